package textfile

import (
	"slices"
	"strings"
)

// ReplaceLines puts code in the place of the lines from first to last, counted from 1, as a
// forge applies a suggestion. Empty code deletes them. It reports whether text has those lines.
func ReplaceLines(text string, first, last int, code string) (string, bool) {
	lines := slices.Collect(strings.Lines(text))
	if first < 1 || last < first || last > len(lines) {
		return "", false
	}
	if code != "" {
		code = strings.TrimSuffix(code, "\n") + "\n"
	}
	return strings.Join(slices.Replace(lines, first-1, last, code), ""), true
}
