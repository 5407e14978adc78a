package view

import (
	"math"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/olekukonko/tablewriter"
	"github.com/olekukonko/tablewriter/tw"

	"github.com/mergelens/mergelens/internal/sys/lazy"
)

// foldIndent starts the further lines of a row that is too wide for one.
const foldIndent = "    "

// table writes a header, and a row for each item.
func table[T any](t Text, header []string, items []T, cells func(T) []string) {
	none := tw.Rendition{
		Borders: tw.BorderNone, Symbols: tw.NewSymbols(tw.StyleNone),
		Settings: tw.Settings{Lines: tw.LinesNone, Separators: tw.SeparatorsNone},
	}
	var b strings.Builder
	grid := tablewriter.NewTable(&b, tablewriter.WithRendition(none), tablewriter.WithPadding(tw.Padding{Right: "  ", Overwrite: true}),
		tablewriter.WithHeaderAutoFormat(tw.Off), tablewriter.WithHeaderAlignment(tw.AlignLeft))
	grid.Header(header)
	for _, item := range items {
		row := cells(item)
		for i, cell := range row {
			row[i] = inert(cell)
		}
		_ = grid.Append(row) // it fails only for cells that are not strings
	}
	_ = grid.Render() // a strings.Builder takes every write

	lines := strings.Split(strings.TrimSuffix(b.String(), "\n"), "\n")
	edges, look := folds(lines, t.Width), bold
	for _, line := range lines {
		from, indent := 0, ""
		for _, to := range edges {
			if part := strings.TrimRight(ansi.Cut(line, from, to), " "); part != "" {
				t.line(plain.of(indent), look.of(part))
			}
			from, indent = to, foldIndent
		}
		look = plain
	}
}

var columnGap = lazy.Compile(`  +`)

// folds returns where each line of a row ends, so that all rows fold at the same columns.
func folds(lines []string, width int) (edges []int) {
	if width <= 0 {
		return []int{math.MaxInt}
	}
	var starts []int
	for _, g := range columnGap.Get().FindAllStringIndex(strings.TrimRight(lines[0], " "), -1) {
		starts = append(starts, g[1])
	}
	widest := 0
	for _, line := range lines {
		widest = max(widest, ansi.StringWidth(strings.TrimRight(line, " ")))
	}
	ends, limit := slices.Concat(starts, []int{widest + 2})[1:], width
	for i, start := range starts {
		if ends[i]-2 > limit {
			edges, limit = append(edges, start), start+width-len(foldIndent)
		}
	}
	return append(edges, math.MaxInt)
}
