package agent

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mergelens/mergelens/internal/agent/mask"
	"github.com/mergelens/mergelens/internal/sys/textfile"
	"github.com/mergelens/mergelens/internal/sys/textfile/hidden"
)

const (
	// MaxRow is the most bytes of text on one line of a full page.
	MaxRow = 4_000

	cursorRoom = len("next cursor: 1234567890")
	ownGutter  = "== "
	wrapGutter = "...|"
)

// A Document is a tool's whole result. It is masked before it is cut into pages, so
// no cut can split a credential. Every line starts with a gutter that we chose, so the
// text behind it can pose neither as a heading nor as a cursor.
type Document struct {
	Mask      *mask.Masker
	PageBytes int    // 0 for MaxResult
	RowBytes  int    // 0 for MaxRow, scaled to the page
	Source    Source // of the lines that are added next
	// KeepEnd is for a call that cannot be repeated. The document then has one page,
	// with its first row and as many of the last as fit.
	KeepEnd bool

	heading string // repeated when its section runs on to another page
	lines   []line // that are not on a page yet
	pages   []*Page
}

// A Source says where lines come from. It is zero for what needs no record.
type Source struct {
	Path string
	Part int // for a tool that counts which parts of a file were served
}

// A line is text of any length. One with no gutter has its own line ending.
type line struct {
	gutter, text string
	heading      string
	source       Source
}

// A Page is the result of one call.
type Page struct {
	text    strings.Builder
	footer  string // says how to get the next page
	sources []Source
}

// Message returns a page in our own words.
func Message(text string) *Page {
	p := new(Page)
	p.text.WriteString(text)
	return p
}

// Frame joins pages without their footers, and lets wrap put its own text around them.
func Frame(wrap func(text string) string, pages ...*Page) *Page {
	var text strings.Builder
	framed := new(Page)
	for _, p := range pages {
		text.WriteString(p.text.String())
		framed.sources = append(framed.sources, p.sources...)
	}
	framed.text.WriteString(wrap(text.String()))
	return framed
}

// Sources returns where the lines of the page come from.
func (p *Page) Sources() []Source { return p.sources }

// Section starts a part of the document, under a heading.
func (d *Document) Section(from Source, format string, args ...any) {
	d.heading, d.Source = "", from
	heading := fmt.Sprintf(format, args...)
	d.Line(ownGutter, heading)
	d.heading = heading
}

// Say adds a line in our own words.
func (d *Document) Say(format string, args ...any) {
	d.Line(ownGutter, fmt.Sprintf(format, args...))
}

// Quote adds text that somebody else wrote.
func (d *Document) Quote(text string) {
	for line := range strings.Lines(text) {
		d.Line("> ", strings.TrimRight(line, "\r\n"))
	}
}

// Line adds one line of any length.
func (d *Document) Line(gutter, text string) {
	d.lines = append(d.lines, line{gutter, text, d.heading, d.Source})
}

// Bare adds a line with no gutter. It is cut only if no page can hold it.
func (d *Document) Bare(text string) { d.Line("", text) }

// Scale returns what suits the size of this document's pages, given what suits MaxResult.
func (d *Document) Scale(n int) int { return n * d.pageBytes() / MaxResult }

func (d *Document) pageBytes() int { return cmp.Or(d.PageBytes, MaxResult) }
func (d *Document) rowBytes() int  { return cmp.Or(d.RowBytes, d.Scale(MaxRow)) }

// Page returns the page at a cursor, which is its index.
func (d *Document) Page(cursor int) (*Page, error) {
	if cursor >= len(d.Pages()) {
		return nil, fmt.Errorf("there is no page at cursor %d; leave `cursor` out, or take it from the last line of a page", cursor)
	}
	return d.pages[cursor], nil
}

// Pages masks the lines that have been added, and cuts them into pages.
func (d *Document) Pages() []*Page {
	d.learn()
	var rows []line
	for _, l := range d.lines {
		rows = d.appendRows(rows, l)
	}
	if d.KeepEnd && len(rows) > 0 {
		rows = d.keepEnd(rows)
	}
	for _, row := range rows {
		d.write(row)
	}
	d.lines = nil
	return d.pages
}

// learn finds the credentials in the lines. Those of one file are read together.
func (d *Document) learn() {
	var paths []string
	texts := map[string][]byte{}
	for _, l := range d.lines {
		path := l.source.Path
		if l.gutter == ownGutter {
			path = ""
		}
		if texts[path] == nil {
			paths = append(paths, path)
		}
		texts[path] = append(append(texts[path], strings.TrimSuffix(l.text, "\n")...), '\n')
	}
	for _, path := range paths {
		d.Mask.Learn(path, string(texts[path]))
	}
}

// LearnWithoutPaths also scans the lines as one text. This finds what the rules pass
// over in certain files, such as those of vendored code.
func (d *Document) LearnWithoutPaths() {
	var all strings.Builder
	for _, l := range d.lines {
		all.WriteString(l.text + "\n")
	}
	d.Mask.Learn("", all.String())
}

// appendRows masks a line and cuts it into rows, whose text has the gutter and the ending.
func (d *Document) appendRows(rows []line, l line) []line {
	masked := d.Mask.Replace(l.text)
	gutter, rest, size, ending, wrapped := l.gutter, hidden.Spell(masked), d.rowBytes(), "\n", wrapGutter
	if l.gutter == "" {
		rest, size, ending, wrapped = VisibleLine(masked), MaxResult-cursorRoom, "", ""
	}
	for more := true; more; more = rest != "" {
		var text string
		text, rest = textfile.Cut(rest, size)
		rows = append(rows, line{text: gutter + text + ending, heading: l.heading, source: l.source})
		gutter = wrapped
	}
	return rows
}

func (d *Document) keepEnd(rows []line) []line {
	gap := line{text: ownGutter + "earlier lines are left out\n"}
	room := d.pageBytes() - cursorRoom - len(rows[0].text) - len(gap.text)
	for i, row := range slices.Backward(rows[1:]) {
		if room -= len(row.text); room < 0 {
			return slices.Replace(rows, 1, i+2, gap)
		}
	}
	return rows
}

func (d *Document) write(row line) {
	if len(d.pages) == 0 || d.last().text.Len()+len(row.text) > d.pageBytes()-cursorRoom {
		d.startPage(row.heading)
	}
	p := d.last()
	p.text.WriteString(row.text)
	if row.source.Path != "" && (len(p.sources) == 0 || p.sources[len(p.sources)-1] != row.source) {
		p.sources = append(p.sources, row.source)
	}
}

func (d *Document) startPage(heading string) {
	if len(d.pages) > 0 {
		d.last().footer = fmt.Sprintf("next cursor: %d", len(d.pages))
	}
	d.pages = append(d.pages, new(Page))
	if heading != "" {
		heading, _ = textfile.Cut(hidden.Spell(d.Mask.Replace(heading)), d.rowBytes())
		d.last().text.WriteString(ownGutter + heading + " (continued)\n")
	}
}

func (d *Document) last() *Page { return d.pages[len(d.pages)-1] }

// VisibleLine spells out the hidden characters of a line, and keeps its ending.
func VisibleLine(line string) string {
	text := strings.TrimRight(line, "\r\n")
	return hidden.Spell(text) + line[len(text):]
}
