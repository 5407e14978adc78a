package web

import (
	"strings"

	"github.com/mattn/go-runewidth"
)

// What a page shows of a fix. A revert can be as large as the change that it undoes.
const (
	maxFixLines   = 200
	maxFixColumns = 400
)

// A fixDiff is the start of a unified diff.
type fixDiff struct {
	Lines   []fixLine
	Omitted int
}

type fixLine struct {
	Class string // added, deleted, heading, or empty for a line that stays
	Text  string
}

// startAt moves the files of a diff that come before one path to the end, so that a long
// changelog or test cannot push the defect's own file off the page.
func startAt(unified, path string) string {
	at := strings.Index(unified, "\ndiff --git a/"+path+" ")
	if at < 0 {
		return unified
	}
	return strings.TrimSuffix(unified[at+1:], "\n") + "\n" + unified[:at+1]
}

func newFixDiff(unified string) (diff fixDiff) {
	inHunk := false
	for text := range strings.Lines(unified) {
		text = strings.TrimRight(text, "\r\n")
		line := fixLine{Class: "heading", Text: text}
		switch {
		case strings.HasPrefix(text, "diff "):
			inHunk = false
			continue
		case strings.HasPrefix(text, "@@"):
			inHunk = true
		case !inHunk && strings.HasPrefix(text, "index "):
			continue
		case !inHunk:
		case strings.HasPrefix(text, "+"):
			line = fixLine{Class: "added", Text: text[1:]}
		case strings.HasPrefix(text, "-"):
			line = fixLine{Class: "deleted", Text: text[1:]}
		case text == "" || text[0] == ' ':
			line = fixLine{Text: strings.TrimPrefix(text, " ")}
		}
		if len(diff.Lines) == maxFixLines {
			diff.Omitted++
			continue
		}
		line.Text = runewidth.Truncate(line.Text, maxFixColumns, "…")
		diff.Lines = append(diff.Lines, line)
	}
	return diff
}
