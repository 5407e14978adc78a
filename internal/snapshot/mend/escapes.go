// Package mend undoes the slips that models make when they write prose, quote code or
// suggest a change. It changes a text only where there is no doubt about what was meant.
package mend

import (
	"encoding/json"
	"strings"

	"github.com/mergelens/mergelens/internal/sys/lazy"
)

const (
	// literals matches the strings of most languages. Its first part passes over an apostrophe.
	literals = `\b[A-Za-z]{2,}'[a-z]|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|` + "`[^`\n]*`"
	// escapes matches an escaped backslash too, so that the letter after it is left alone.
	escapes = `\\\\|(?:\\r)?\\n|\\t`
)

var (
	literal = lazy.Compile(literals)
	// codeToken passes over an escape that starts a pattern or a class, as in /\n/.
	codeToken  = lazy.Compile(literals + `|[/\[^?|](?:\\[nrt])+|` + escapes)
	proseToken = lazy.Compile("```.*?```|`[^`]*`|\"[^\"]*\"|" + `'(?:\\[nrt])+'| (?:\\[nrt])+[ .,)]|\b[A-Za-z]:(?:\\[\w.-]+)+|` + escapes)
	// lineBreak matches a break where only a new line, and no mention of one, makes sense.
	lineBreak = lazy.Compile(`[.:!?。](?:\n+[^a-z\n]|\n\n|\n$)|\S\n\n\S|\S\n(?:[-*] |\d+\. |` + "```)|```\\w*\n")

	openingFence = lazy.Compile("^\\s*(`{3,}|~{3,})\\s*([^`\\s]*)[^`]*$")
)

// Prose returns Markdown without a fence around all of it, and with real line breaks if
// they were escaped twice. A `\n` that the text speaks of, or that is in its code, stays.
func Prose(text string) string {
	if !strings.Contains(strings.TrimSpace(text), "\n") && strings.Contains(text, `\n`) {
		if undone := unescapeProse(text); lineBreak.Get().MatchString(undone) {
			text = undone
		}
	}
	if inner, info, ok := Unfence(text); ok && (info == "markdown" || info == "md") {
		return inner
	}
	return text
}

func unescapeProse(text string) string {
	if decoded, ok := decodeWhole(text); ok {
		return decoded
	}
	return proseToken.Get().ReplaceAllStringFunc(text, func(token string) string {
		if code, isBlock := strings.CutPrefix(token, "```"); isBlock {
			return "```" + unescapeCode(strings.TrimSuffix(code, "```")) + "```"
		}
		return unescapeToken(token)
	})
}

// unescapeCode undoes the escapes of line breaks and tabs that are outside string literals.
func unescapeCode(code string) string {
	if decoded, ok := decodeWhole(code); ok {
		return decoded
	}
	return codeToken.Get().ReplaceAllStringFunc(code, unescapeToken)
}

func unescapeToken(token string) string {
	switch token {
	case `\n`, `\r\n`:
		return "\n"
	case `\t`:
		return "\t"
	default:
		return token
	}
}

// decodeWhole reads text as the inside of a JSON string, if its quotes or backslashes
// show that all of it was escaped.
func decodeWhole(text string) (decoded string, ok bool) {
	ok = (strings.Contains(text, `\"`) || strings.Contains(text, `\\n`)) && json.Unmarshal([]byte(`"`+text+`"`), &decoded) == nil
	return decoded, ok
}

// Unfence returns what is in a fenced block and the block's language, if text is one block.
func Unfence(text string) (inner, info string, ok bool) {
	lines := splitLines(strings.TrimSpace(text))
	if len(lines) < 2 {
		return "", "", false
	}
	opening := openingFence.Get().FindStringSubmatch(lines[0])
	if opening == nil {
		return "", "", false
	}
	for i, line := range lines[1:] {
		if strings.TrimSpace(line) == opening[1] {
			return strings.Join(lines[1:i+1], "\n"), strings.ToLower(opening[2]), i+2 == len(lines)
		}
	}
	return "", "", false
}

// unspan returns what is in a code span, if text is one.
func unspan(text string) (inner string, ok bool) {
	text = strings.TrimSpace(text)
	inner = strings.Trim(text, "`")
	ticks := text[:(len(text)-len(inner))/2]
	return inner, ticks != "" && text == ticks+inner+ticks && !strings.Contains(inner, ticks)
}

func splitLines(text string) []string {
	if text == "" {
		return nil
	}
	return strings.Split(strings.TrimSuffix(strings.ReplaceAll(text, "\r\n", "\n"), "\n"), "\n")
}
