package view

import (
	"strings"

	"github.com/mattn/go-runewidth"

	"github.com/mergelens/mergelens/internal/sys/lazy"
)

// MaxWidth is the most columns that text takes, however wide the terminal is.
const MaxWidth = 80

var (
	// A word includes any code in backticks, so that a command can be copied whole.
	word = lazy.Compile("(?:`[^`]*`|[^ ])+")
	// A gap is the indent of a line, the space before a column, or an item's bullet.
	gap = lazy.Compile(`^ *[-*] +|^ +|  +`)
	// Outside fences, code is a row of a table, or an indented line that is no item of a list.
	codeLine = lazy.Compile(`^(\||\t|  +([^ *\d-]|[*-][^ ]))`)
)

// wrap breaks a line between words into rows of at most width columns. A word that
// is longer has a row to itself. With a width of 0, the line stays whole.
func wrap(spans []span, width int) [][]span {
	var whole strings.Builder
	for _, s := range spans {
		whole.WriteString(s.text)
	}
	text := whole.String()
	if width <= 0 || columns(text) <= width {
		return [][]span{spans}
	}
	var rows [][]span
	var indent span
	hanging := plain.of(strings.Repeat(" ", lastColumn(text, width/2)))
	start, end, used := 0, 0, 0
	for _, w := range word.Get().FindAllStringIndex(text, -1) {
		used += columns(text[end:w[1]])
		// A break helps only if it moves the word to the left.
		if moved := len(hanging.text) + columns(text[w[0]:w[1]]); used > width && moved < used && end > start {
			rows = append(rows, append([]span{indent}, cut(spans, start, end)...))
			indent, start, used = hanging, w[0], moved
		}
		end = w[1]
	}
	return append(rows, append([]span{indent}, cut(spans, start, end)...))
}

// lastColumn returns where the last column of a line starts, of those that start by limit.
func lastColumn(text string, limit int) (column int) {
	for _, g := range gap.Get().FindAllStringIndex(text, limit) {
		if at := columns(text[:g[1]]); at <= limit {
			column = at
		}
	}
	return column
}

// cut returns the bytes from start to end of the spans' text, in their styles.
func cut(spans []span, start, end int) (part []span) {
	for _, s := range spans {
		if from, to := max(start, 0), min(end, len(s.text)); from < to {
			part = append(part, s.style.of(s.text[from:to]))
		}
		start, end = start-len(s.text), end-len(s.text)
	}
	return part
}

// columns measures text, with each tab at its widest.
func columns(text string) int {
	return runewidth.StringWidth(text) + 8*strings.Count(text, "\t")
}
