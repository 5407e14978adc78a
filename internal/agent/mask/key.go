package mask

import (
	"iter"
	"slices"
	"strings"

	"github.com/mergelens/mergelens/internal/sys/lazy"
)

const (
	keyWords = "PRIVATE KEY"
	dashes   = "-----"
	// maxKeyGap is how many bytes may stand between two lines of a key, for headers,
	// indentation, quotes or the prefix of a log.
	maxKeyGap = 200
)

var (
	afterKeyStart = lazy.Compile(`BEGIN[ A-Z0-9]*PRIVATE KEY[ A-Z]*-----$`)
	beforeKeyEnd  = lazy.Compile(`^-----END[ A-Z0-9]*PRIVATE KEY`)
	plainWord     = lazy.Compile(`^(?:[A-Z]?[a-z]*|\d*)$`)

	// lineEscapes blanks the line breaks of a key in a string literal.
	lineEscapes = strings.NewReplacer(`\n`, "  ", `\r`, "  ")
)

// MayBePartOfKey reports whether a line could belong to a private key, which only
// the rest of its file can tell.
func MayBePartOfKey(line string) bool {
	for start, end := range base64Runs(line) {
		if isKeyLine(line[start:end]) {
			return true
		}
	}
	return strings.Contains(line, keyWords)
}

// Keys masks only the private keys in text, also one that has lost its start or its end.
func Keys(text string) string {
	var m Masker
	for _, part := range keyParts(text) {
		m.known.add(keyKind, part)
	}
	return m.Replace(text)
}

// keyParts returns the lines of the private keys in text. One end of a key is enough,
// since a program's output or an excerpt may have lost the other.
func keyParts(text string) (parts []string) {
	if !strings.Contains(text, keyWords) {
		return nil
	}
	text = lineEscapes.Replace(text)
	for _, b := range blocks(text) {
		before, after := text[max(0, b.start-maxKeyGap):b.start], text[b.end:min(len(text), b.end+maxKeyGap)]
		if i := strings.LastIndex(before, dashes); i >= 0 {
			before = before[:i+len(dashes)]
		}
		rest, _, _ := strings.Cut(after, dashes)
		switch {
		case beforeKeyEnd.Get().MatchString(after[len(rest):]):
			parts = append(append(parts, b.lines...), lastKeyLines(rest)...)
		case afterKeyStart.Get().MatchString(before):
			parts = append(parts, b.lines...)
		}
	}
	return parts
}

// lastKeyLines returns the short lines with which a key ends.
func lastKeyLines(text string) (lines []string) {
	for start, end := range base64Runs(text) {
		lines = append(lines, text[start:end])
	}
	return slices.DeleteFunc(lines, plainWord.Get().MatchString)
}

// A block is a series of lines of base64.
type block struct {
	start, end int
	lines      []string
}

func blocks(text string) (all []*block) {
	var last *block
	for start, end := range base64Runs(text) {
		if !isKeyLine(text[start:end]) {
			continue
		}
		if last == nil || start-last.end > maxKeyGap || strings.Contains(text[last.end:start], dashes) {
			last = &block{start: start}
			all = append(all, last)
		}
		last.end, last.lines = end, append(last.lines, text[start:end])
	}
	return all
}

// isKeyLine tells a line of base64 from a name, a hexadecimal hash and a ruler.
func isKeyLine(run string) bool {
	long := len(run) >= 40 || len(run) >= 24 && strings.ContainsAny(run, "0123456789")
	return long && run != strings.ToLower(run)
}

// base64Runs gives the start and the end of each run of the characters of base64.
func base64Runs(text string) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		start := 0
		for i := 0; i <= len(text); i++ {
			if i < len(text) && !notBase64(rune(text[i])) {
				continue
			}
			if i > start && !yield(start, i) {
				return
			}
			start = i + 1
		}
	}
}

func notBase64(r rune) bool { return !isAlphanumeric(r) && r != '+' && r != '/' && r != '=' }
