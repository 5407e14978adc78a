package view

import (
	"strings"

	"github.com/mattn/go-runewidth"
)

// foldIndent starts the further lines of a row that is too wide for one.
const foldIndent = "    "

// table writes a header, and a row for each item. All rows fold at the same columns.
func table[T any](t Text, header []string, items []T, cells func(T) []string) {
	rows := [][]string{header}
	for _, item := range items {
		rows = append(rows, cells(item))
	}
	widths := make([]int, len(header))
	for _, row := range rows {
		for i, cell := range row {
			row[i] = strings.TrimSpace(strings.ReplaceAll(inert(cell), "\t", " "))
			widths[i] = max(widths[i], columns(row[i]))
		}
	}
	look := bold
	for _, row := range rows {
		t.tableRow(look, row, widths)
		look = plain
	}
}

func (t Text) tableRow(look style, cells []string, widths []int) {
	lines := []string{""}
	for i, cell := range cells {
		if i > 0 && t.Width > 0 && columns(lines[len(lines)-1])+widths[i] > t.Width {
			lines = append(lines, foldIndent)
		}
		lines[len(lines)-1] += runewidth.FillRight(cell, widths[i]+2)
	}
	for _, line := range lines {
		if line = strings.TrimRight(line, " "); line != "" {
			t.line(look.of(line))
		}
	}
}
