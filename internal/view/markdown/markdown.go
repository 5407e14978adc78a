// Package markdown draws untrusted Markdown for a terminal. It hides nothing: the
// address of a link and HTML, comments included, are shown as text.
package markdown

import (
	"slices"
	"strconv"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	extast "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"

	"github.com/mergelens/mergelens/internal/view/styled"
)

// minWidth is the fewest columns that a quote or a list leaves for its text.
// Deeper levels are not indented.
const minWidth = 12

// Rows draws Markdown in rows of at most width columns.
func Rows(source string, width int) (rows []styled.Line) {
	for _, b := range Parse(source) {
		rows = append(rows, b.Rows(width)...)
	}
	return rows
}

// A Block is a part of a text that can be drawn without the others, such as a
// paragraph or an item of a list.
type Block struct {
	Source string

	document document
	node     ast.Node
	number   int  // in its list
	spaced   bool // a blank row follows it
}

// Rows draws the block in rows of at most width columns.
func (b Block) Rows(width int) (rows []styled.Line) {
	if list, ok := b.node.Parent().(*ast.List); ok {
		rows = b.document.listItem(list, b.node, b.number, width)
	} else {
		rows = b.document.block(b.node, width)
	}
	if b.spaced {
		rows = append(rows, nil)
	}
	return rows
}

// Parse divides Markdown into its blocks.
func Parse(source string) (blocks []Block) {
	d := document(strings.ReplaceAll(source, "\r\n", "\n"))
	// With no paragraph transformer, the definition of a link stays in the text.
	p := parser.NewParser(parser.WithBlockParsers(parser.DefaultBlockParsers()...), parser.WithInlineParsers(parser.DefaultInlineParsers()...))
	md := goldmark.New(goldmark.WithParser(p), goldmark.WithExtensions(extension.Table, extension.Strikethrough))
	for n := md.Parser().Parse(text.NewReader(d)).FirstChild(); n != nil; n = n.NextSibling() {
		if list, ok := n.(*ast.List); ok {
			for item, number := n.FirstChild(), list.Start; item != nil; item, number = item.NextSibling(), number+1 {
				blocks = append(blocks, Block{document: d, node: item, number: number})
			}
		} else {
			blocks = append(blocks, Block{document: d, node: n})
		}
		blocks[len(blocks)-1].spaced = n.NextSibling() != nil
	}
	end := len(d)
	for i := range slices.Backward(blocks) {
		start := min(max(0, blocks[i].node.Pos()), end)
		if blocks[i].node.Pos() < 0 && i > 0 {
			start = end // its text counts to the block before it
		}
		blocks[i].Source, end = string(d[start:end]), start
	}
	return blocks
}

// A document is the source that the nodes of a tree point into.
type document []byte

func (d document) blocks(parent ast.Node, width int) (rows []styled.Line) {
	for n := parent.FirstChild(); n != nil; n = n.NextSibling() {
		if len(rows) > 0 && (parent.Kind() != ast.KindListItem || n.HasBlankPreviousLines()) {
			rows = append(rows, nil)
		}
		rows = append(rows, d.block(n, width)...)
	}
	return rows
}

func (d document) block(node ast.Node, width int) []styled.Line {
	switch n := node.(type) {
	case *ast.Heading:
		lines := d.inline(n, styled.Bold)
		lines[0] = lines[0].After(styled.Faint.Of(strings.Repeat("#", n.Level) + " "))
		return wrap(lines, width)
	case *ast.ThematicBreak:
		return []styled.Line{styled.Line{}.Pad(width, styled.Faint, "─")}
	case *ast.Blockquote:
		return d.indented(n, width, "│ ", "│ ")
	case *ast.List:
		return d.list(n, width)
	case *ast.FencedCodeBlock, *ast.CodeBlock:
		return d.verbatim(n.Lines().Sliced(0, n.Lines().Len()), width, "  ", styled.Cyan)
	case *ast.HTMLBlock:
		lines := n.Lines().Sliced(0, n.Lines().Len())
		if n.HasClosure() {
			lines = append(slices.Clip(lines), n.ClosureLine)
		}
		return d.verbatim(lines, width, "", styled.Faint)
	case *extast.Table:
		return d.table(n, width)
	default:
		return wrap(d.inline(n, styled.Plain), width)
	}
}

func (d document) list(list *ast.List, width int) (rows []styled.Line) {
	number := list.Start
	for item := list.FirstChild(); item != nil; item = item.NextSibling() {
		rows = append(rows, d.listItem(list, item, number, width)...)
		number++
	}
	return rows
}

func (d document) listItem(list *ast.List, item ast.Node, number, width int) []styled.Line {
	if !list.IsOrdered() {
		return d.indented(item, width, "• ", "  ")
	}
	marker := strconv.Itoa(number) + ". "
	return d.indented(item, width, marker, strings.Repeat(" ", len(marker)))
}

func (d document) indented(n ast.Node, width int, first, others string) []styled.Line {
	inner := width - styled.Line{styled.Plain.Of(first)}.Width()
	if inner < minWidth {
		return d.blocks(n, width)
	}
	rows := d.blocks(n, inner)
	for i, row := range rows {
		rows[i], first = row.After(styled.Faint.Of(first)), others
	}
	return rows
}

func (d document) verbatim(lines []text.Segment, width int, indent string, style styled.Style) (rows []styled.Line) {
	for _, segment := range lines {
		line := styled.Line{style.Of(strings.TrimSuffix(string(segment.Value(d)), "\n"))}
		for _, row := range line.Break(width - len(indent)) {
			rows = append(rows, row.After(styled.Plain.Of(indent)))
		}
	}
	return rows
}

// table aligns the columns if they fit. Otherwise each row wraps like prose.
func (d document) table(table *extast.Table, width int) []styled.Line {
	const separator = " │ "
	var cells [][]styled.Line
	widths := make([]int, len(table.Alignments))
	style := styled.Bold
	for row := table.FirstChild(); row != nil; row = row.NextSibling() {
		var found []styled.Line
		for cell := row.FirstChild(); cell != nil && len(found) < len(widths); cell = cell.NextSibling() {
			line := slices.Concat(d.inline(cell, style)...)
			widths[len(found)] = max(widths[len(found)], line.Width())
			found = append(found, line)
		}
		cells, style = append(cells, found), styled.Plain
	}
	total := 3 * (len(widths) - 1)
	for _, w := range widths {
		total += w
	}
	lines := make([]styled.Line, len(cells))
	for i, row := range cells {
		for column, cell := range row {
			if total <= width {
				cell = cell.Pad(widths[column], styled.Plain, " ")
			}
			if column > 0 {
				cell = cell.After(styled.Faint.Of(separator))
			}
			lines[i] = append(lines[i], cell...)
		}
	}
	return wrap(lines, width)
}

func wrap(lines []styled.Line, width int) (rows []styled.Line) {
	for _, line := range lines {
		rows = append(rows, line.Wrap(width)...)
	}
	return rows
}
