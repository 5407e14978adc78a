// Package hidden deals with the characters that a reader cannot see. It spells them
// out for a model, and removes them from what people read unless a script needs them.
package hidden

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/mergelens/mergelens/internal/sys/lazy"
)

var spelling = lazy.Compile(`<U\+[0-9A-F]{4,5}>`)

// Spell returns valid UTF-8, with the characters spelled out that could break
// a line, reorder it, or carry words that a person would not see.
func Spell(text string) string {
	text = strings.ToValidUTF8(text, string(utf8.RuneError))
	if !strings.ContainsFunc(text, isSpelled) {
		return text
	}
	var b strings.Builder
	for _, r := range text {
		if isSpelled(r) {
			fmt.Fprintf(&b, "<%U>", r)
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

func isSpelled(r rune) bool {
	if r <= unicode.MaxLatin1 {
		return r != '\t' && unicode.IsControl(r)
	}
	isTag := 0xE0000 <= r && r <= 0xE007F
	return isTag || unicode.In(r, unicode.Zl, unicode.Zp, unicode.Bidi_Control)
}

// Restore undoes Spell in a text that was written after reading source. A spelling that
// source itself has stays. It is an error if source has both the spelling and the
// character, or neither, since then either could be meant.
func Restore(text, source string) (string, error) {
	var err error
	meanings := map[string]string{}
	restored := spelling.Get().ReplaceAllStringFunc(text, func(spelled string) string {
		code, _ := strconv.ParseInt(spelled[len("<U+"):len(spelled)-1], 16, 32) // the pattern admits only numbers
		char := string(rune(code))
		if Spell(char) != spelled {
			return spelled
		}
		if meanings[spelled] == "" {
			meanings[spelled] = spelled
			switch hasChar := strings.Contains(source, char); {
			case hasChar == strings.Contains(source, spelled):
				err = fmt.Errorf("%s could mean an invisible character or just that text", spelled)
			case hasChar:
				meanings[spelled] = char
			}
		}
		return meanings[spelled]
	})
	return restored, err
}
