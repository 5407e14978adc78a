package pager

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/dustin/go-humanize/english"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/view"
	"github.com/mergelens/mergelens/internal/view/styled"
)

// maxLaid is how many items keep their layout, so that reading does not fill the memory.
const maxLaid = 2000

// View draws the window and the status row, in exactly the rows of SetSize.
func (m *Model) View() string {
	rows := make([]string, 0, m.window()+1)
	for p, more := m.top, true; more && len(rows) < m.window(); p.row = 0 {
		drawn, isCode := m.layout(p.item), m.items[p.item].kind == codeItem
		if isCode {
			drawn = m.codeRows(m.items[p.item])
		} else if c := m.items[p.item].card; c != nil && c.suggested != nil {
			drawn = m.rowsOf(m.items[p.item]) // its colours may have come since it was laid out
		}
		for ; p.row < len(drawn) && len(rows) < m.window(); p.row++ {
			row := drawn[p.row]
			if !isCode {
				row = m.search.mark(row)
			}
			rows = append(rows, row.After(m.pointer(p)).Clip(m.width).String())
		}
		p.item, more = m.neighbour(p.item, forward)
	}
	rows = append(rows, make([]string, m.window()-len(rows))...)
	return strings.Join(append(rows, m.status().String())[:max(0, m.height)], "\n")
}

// pointer returns the first column of a row.
func (m *Model) pointer(p place) styled.Span {
	first, last := m.selected()
	switch {
	case p == m.cursor:
		return styled.Bold.With(styled.Reverse).Of(">")
	case first <= p.item && p.item <= last && (m.selecting || m.current().kind == cardItem):
		return styled.Bold.Of("┃")
	default:
		return styled.Plain.Of(" ")
	}
}

// layout returns the rows of an item, of which there is at least one. Those of
// code have no colours or marks, because these change while its size does not.
func (m *Model) layout(i int) []styled.Line {
	rows, ok := m.laid[i]
	if !ok {
		if len(m.laid) >= maxLaid {
			clear(m.laid)
		}
		if rows = m.rowsOf(m.items[i]); len(rows) == 0 {
			rows = []styled.Line{nil}
		}
		m.laid[i] = rows
	}
	return rows
}

func (m *Model) rowsOf(it item) []styled.Line {
	width := m.width - 1
	switch it.kind {
	case sectionItem:
		return []styled.Line{styled.Line{styled.Faint.Of("── "), styled.Bold.Of(it.text + " ")}.Pad(width, styled.Faint, "─")}
	case proseItem:
		return indent(it.block.Rows(min(width-1, maxProse)))
	case noteItem:
		return indent(styled.Line{styled.Italic.Of(it.text)}.Wrap(width - 1))
	case entryItem:
		return []styled.Line{m.describe(it.file, styled.Plain, width-1).After(styled.Plain.Of(" "))}
	case headingItem:
		arrow := "━▾ "
		if it.file.folded {
			arrow = "━▸ "
		}
		return []styled.Line{m.describe(it.file, styled.Bold, width-3).After(styled.Blue.Of(arrow)).Pad(width, styled.Blue, "━")}
	case gapItem:
		return []styled.Line{{styled.Faint.Of(strings.Repeat(" ", 2*it.file.digits) + "⋯  " + it.text)}}
	case blankItem:
		return nil
	case cardItem:
		return indent(it.card.rows(width - 1))
	default:
		return styled.Line{styled.Plain.Of(it.text)}.Break(m.codeWidth(it.file))
	}
}

func indent(rows []styled.Line) []styled.Line {
	for i, row := range rows {
		rows[i] = row.After(styled.Plain.Of(" "))
	}
	return rows
}

// describe names a file and sums up its change. A long path loses its start.
func (m *Model) describe(f *file, style styled.Style, width int) styled.Line {
	facts := styled.Line{styled.Green.Of(fmt.Sprintf("  +%d", f.Additions)), styled.Red.Of(fmt.Sprintf(" -%d ", f.Deletions))}
	if f.Status != "modified" && f.Status != "" {
		facts = append(facts, styled.Faint.Of(" "+f.Status+" "))
	}
	raised := 0
	for _, c := range f.cards {
		if c.Placement != pr.Withheld {
			raised++
		}
	}
	if raised > 0 {
		facts = append(facts, styled.Yellow.Of(" "+english.Plural(raised, "finding", "")+" "))
	}
	if m.seen[f.Path] {
		facts = append(facts, styled.Green.Of(" ✓ seen "))
	}
	name := f.Path
	if f.OldPath != "" && f.OldPath != f.Path {
		name = f.OldPath + " → " + f.Path
	}
	return slices.Concat(styled.Line{style.Of(name)}.ClipStart(width-facts.Width()), facts)
}

// codeWidth leaves room for the pointer, two numbers, the mark of a finding and the sign.
func (m *Model) codeWidth(f *file) int { return max(2, m.width-2*f.digits-5) }

// codeRows draws a line with its numbers. It has as many rows as its layout.
func (m *Model) codeRows(it item) []styled.Line {
	l, f := it.line, it.file
	gutter, tint := styled.Faint, styled.Plain
	text := styled.Line{styled.Plain.Of(it.text)}
	if coloured := l.chunk.lines(); coloured != nil && len(it.text) == len(l.Text) {
		text = coloured[l.inChunk]
	}
	if l.added() || l.removed() {
		var words styled.Style
		tint, words = m.theme.tints(l.added())
		if gutter = styled.Green; l.removed() {
			gutter = styled.Red
		}
		if l.removed() && tint == styled.Plain {
			text = styled.Line{styled.Red.Of(it.text)} // with no background, only this tells it from the new code
		}
		if p := l.partner; p != nil && len(it.text) == len(l.Text) && len(p.Text) <= 2*len(l.Text) {
			start, end := difference(text.Text(), styled.Inert(p.Text))
			text = text.Mark(start, end, words)
		}
	}
	rows := m.search.mark(text).Break(m.codeWidth(f))
	for i, row := range rows {
		base, head := number(l.Base), number(l.Head)
		if i > 0 || it.offset > 0 {
			base, head = "", "↪"
		}
		numbers := gutter.Of(fmt.Sprintf("%*s %*s", f.digits, base, f.digits, head))
		if row = row.After(numbers, f.findingMark(l), gutter.With(styled.Bold).Of(sign(l.Position)+" ")); tint != styled.Plain {
			row = row.Pad(m.width-1, styled.Plain, " ").On(tint)
		}
		rows[i] = row
	}
	return rows
}

// findingMark points out the lines that a finding is about.
func (f *file) findingMark(l *line) styled.Span {
	for _, c := range f.cards {
		if c.after != nowhere && !c.Dropped && view.Anchored(l.Line, *c.Anchor) {
			return c.style().Of("▐")
		}
	}
	return styled.Plain.Of(" ")
}

func number(n int) string {
	if n == 0 {
		return ""
	}
	return strconv.Itoa(n)
}

func sign(p pr.Position) string {
	switch {
	case p.Base == 0:
		return "+"
	case p.Head == 0:
		return "-"
	default:
		return " "
	}
}

// difference returns the bytes of text between the words that it shares with other
// at its start and at its end. It returns none if the lines have little in common.
func difference(text, other string) (start, end int) {
	shorter := min(len(text), len(other))
	for start < shorter && text[start] == other[start] {
		start++
	}
	end = len(text)
	for len(text)-end < shorter-start && text[end-1] == other[len(other)-len(text)+end-1] {
		end--
	}
	inWord := func(b byte) bool {
		return b >= utf8.RuneSelf || unicode.IsLetter(rune(b)) || unicode.IsDigit(rune(b))
	}
	for start > 0 && inWord(text[start-1]) {
		start--
	}
	for end < len(text) && inWord(text[end]) {
		end++
	}
	if 3*(end-start) > 2*len(strings.TrimSpace(text)) {
		return 0, 0
	}
	return start, end
}
