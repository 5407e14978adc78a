package pager

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/dustin/go-humanize/english"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/view"
	"github.com/mergelens/mergelens/internal/view/highlight"
	"github.com/mergelens/mergelens/internal/view/markdown"
	"github.com/mergelens/mergelens/internal/view/styled"
)

type kind uint8

const (
	sectionItem kind = iota // a rule with a title
	proseItem               // a block of Markdown
	noteItem                // a remark of ours
	entryItem               // a file in the list of files
	headingItem             // the first item of a file
	gapItem                 // unchanged lines that are left out
	codeItem
	cardItem // a finding
	blankItem
)

// An item is one thing on the screen.
type item struct {
	kind  kind
	file  *file
	line  *line
	card  *card
	block *markdown.Block
	// text is a title, Markdown, a remark, or a piece of a line. A very long line has
	// several items, so that none takes long to lay out.
	text   string
	offset int // of the piece in its line
}

const filesTitle = "Files"

// build makes the list of items.
func (m *Model) build() {
	m.items, m.cards, m.laid = m.items[:0], nil, map[int][]styled.Line{}

	m.addSection("Description", cmp.Or(strings.TrimSpace(m.pull.Description), "*The author wrote no description.*"))
	if d := m.pull.Draft; d != nil {
		m.addReview(d.Content)
	}
	if loose := m.distribute(); len(loose) > 0 {
		m.add(item{kind: sectionItem, text: "Findings outside these files"})
		m.addCards(nil, loose)
		m.add(item{kind: blankItem})
	}
	m.add(item{kind: sectionItem, text: filesTitle})
	m.addNote(nil, m.filesNote())
	for _, f := range m.files {
		m.add(item{kind: entryItem, file: f})
	}
	m.add(item{kind: blankItem})
	for _, f := range m.files {
		m.addFile(f)
	}
}

func (m *Model) filesNote() string {
	switch {
	case !m.since:
		return m.pull.NoDiff
	case len(m.files) == 0:
		return "Nothing has changed since your last review."
	default:
		return "Only the changes since your last review are shown."
	}
}

func (m *Model) add(it item) { m.items = append(m.items, it) }

func (m *Model) addNote(f *file, text string) {
	if text != "" {
		m.add(item{kind: noteItem, file: f, text: text})
	}
}

func (m *Model) addSection(title, source string) {
	if source == "" {
		return
	}
	if m.parsed[source] == nil {
		m.parsed[source] = markdown.Parse(source)
	}
	m.add(item{kind: sectionItem, text: title})
	blocks := m.parsed[source]
	for i := range blocks {
		m.add(item{kind: proseItem, block: &blocks[i], text: blocks[i].Source})
	}
	m.add(item{kind: blankItem})
}

func (m *Model) addReview(c pr.Content) {
	m.addSection("Your note", c.Note)
	m.addSection("Summary", c.Summary)
	if verdict := view.Verdict(c); c.OwnVerdict {
		m.addSection("Your verdict", cmp.Or(verdict, "comment"))
	} else {
		m.addSection("The reviewer's verdict", verdict)
	}
	if len(c.Unread) > 0 {
		m.add(item{kind: sectionItem, text: "Not read by the reviewer"})
	}
	for _, u := range c.Unread {
		m.addNote(nil, u.Path+": "+u.Why)
	}
}

// distribute gives each file its findings, and returns those that have no file.
func (m *Model) distribute() (loose []*card) {
	for _, f := range m.files {
		f.cards = nil
	}
	for _, c := range cardsOf(m.pull.Draft) {
		f := m.fileAt(c.Path)
		if f == nil {
			loose = append(loose, c)
			continue
		}
		// Since the last review, the base is another commit than the finding's.
		if a := c.Anchor; a != nil && (!m.since || a.Side != pr.BaseSide) {
			c.after = f.indexOf(a.Side, a.End.On(a.Side))
		}
		f.cards = append(f.cards, c)
	}
	return loose
}

func (m *Model) addCards(f *file, cards []*card) {
	for _, c := range cards {
		m.cards = append(m.cards, len(m.items))
		m.add(item{kind: cardItem, file: f, card: c})
	}
}

func (m *Model) addFile(f *file) {
	after := map[int][]*card{}
	for _, c := range f.cards {
		after[c.after] = append(after[c.after], c)
	}
	f.start = len(m.items)
	m.add(item{kind: headingItem, file: f})
	m.addNote(f, f.Note)
	m.addCards(f, after[nowhere])
	var passed pr.Position
	for i := range f.lines {
		l := &f.lines[i]
		if skipped := max(l.Head-passed.Head, l.Base-passed.Base) - 1; skipped > 0 {
			m.addGap(f, l, skipped)
			passed = pr.Position{Base: passed.Base + skipped, Head: passed.Head + skipped}
		}
		passed = pr.Position{Base: max(passed.Base, l.Base), Head: max(passed.Head, l.Head)}
		m.addLine(f, l)
		m.addCards(f, after[i])
	}
	m.add(item{kind: blankItem, file: f})
	f.end = len(m.items)
}

func (m *Model) addGap(f *file, before *line, skipped int) {
	text := english.Plural(skipped, "unchanged line", "")
	if before.hunk != outside && f.Hunks[before.hunk].Section != "" {
		text += " · " + f.Hunks[before.hunk].Section
	}
	m.add(item{kind: gapItem, file: f, line: before, text: text})
}

func (m *Model) addLine(f *file, l *line) {
	for start := 0; start == 0 || start < len(l.Text); {
		end := min(start+highlight.MaxLine, len(l.Text))
		for back := 1; back < utf8.UTFMax && end < len(l.Text) && !utf8.RuneStart(l.Text[end]); back++ {
			end--
		}
		m.add(item{kind: codeItem, file: f, line: l, text: l.Text[start:end], offset: start})
		start = max(end, 1)
	}
}

// rebuild makes the list again, and keeps the cursor on its item and on its row of the window.
func (m *Model) rebuild() {
	was, at, offset := m.current(), m.cursor, m.cursorOffset()
	m.selecting = false
	m.build()
	if i := slices.IndexFunc(m.items, was.same); i >= 0 {
		at.item = i
	} else {
		at = place{item: m.nearest(was, at.item)}
	}
	m.unfold(at.item)
	m.putCursor(at, offset)
	m.search.from = m.cursor // the place that it had is in the old list
}

// same reports whether other, of a newer list, is the same thing as it.
func (it item) same(other item) bool {
	switch {
	case it.kind != other.kind:
		return false
	case it.card != nil:
		return it.card.number == other.card.number && it.card.ID == other.card.ID
	case (it.file == nil) != (other.file == nil), it.file != nil && it.file.Path != other.file.Path:
		return false
	case it.line != nil && it.line.removed():
		return it.line.Line == other.line.Line && it.offset == other.offset
	case it.line != nil:
		return it.line.Head == other.line.Head && it.offset == other.offset
	default:
		return it.text == other.text && it.block == other.block
	}
}

// nearest returns the item that takes the place of one that is gone from an index.
func (m *Model) nearest(gone item, index int) int {
	if gone.card != nil || gone.file == nil {
		return min(index, len(m.items)-1)
	}
	f := m.fileAt(gone.file.Path)
	if f == nil {
		return m.fileList()
	}
	if gone.line != nil && !f.folded {
		number := cmp.Or(gone.line.Head, gone.line.Base)
		if i := slices.IndexFunc(m.items[f.start:f.end], func(it item) bool { return it.kind == codeItem && it.line.Head >= number }); i >= 0 {
			return f.start + i
		}
	}
	return f.start
}

// fileList returns the title of the list of files.
func (m *Model) fileList() int {
	return slices.IndexFunc(m.items, func(it item) bool { return it.kind == sectionItem && it.text == filesTitle })
}
