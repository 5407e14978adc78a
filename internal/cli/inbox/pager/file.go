package pager

import (
	"sort"
	"strings"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/view"
)

// contextStep is how many lines the first widening adds around each hunk.
// Each further one doubles the total.
const contextStep = 20

// A file is a changed file as it is shown.
type file struct {
	view.File

	lines   []line
	digits  int      // of its highest line number
	text    []string // its lines at the head, or nil until they are needed
	context int      // how many lines are added around each hunk
	folded  bool

	cards      []*card
	start, end int // its items, starting with its heading
}

// A line is a line of the diff, or an unchanged one that widening added.
type line struct {
	pr.Line

	lower   string // its text, for searching
	hunk    int    // an index in Hunks, or outside
	partner *line  // the line that it replaces or is replaced by, if that is clear
	chunk   *chunk
	inChunk int
}

// outside is the hunk of a line that is not in the diff.
const outside = -1

func (l *line) added() bool   { return l.Base == 0 }
func (l *line) removed() bool { return l.Head == 0 }

func newFiles(files []view.File) []*file {
	out := make([]*file, len(files))
	for i, f := range files {
		out[i] = &file{File: f}
		out[i].collect()
	}
	return out
}

func (f *file) holds(item int) bool { return f.start <= item && item < f.end }

func (f *file) setText(text string) {
	f.text = make([]string, 0, strings.Count(text, "\n")+1)
	for l := range strings.Lines(text) {
		f.text = append(f.text, strings.TrimSuffix(strings.TrimSuffix(l, "\n"), "\r"))
	}
}

func (f *file) widen() {
	f.context, f.folded = max(contextStep, 2*f.context), false
	f.collect()
}

// complete reports whether every line at the head is known to be shown.
func (f *file) complete() bool {
	shown := 0
	for i := range f.lines {
		if !f.lines[i].removed() {
			shown++
		}
	}
	return f.text != nil && shown >= len(f.text)
}

// collect gathers the lines of the hunks and of the context around them.
func (f *file) collect() {
	size := 0
	for _, h := range f.Hunks {
		size += len(h.Lines)
	}
	f.lines = make([]line, 0, size+min(len(f.text), 2*f.context*len(f.Hunks)))
	add := func(l pr.Line, hunk int) {
		f.lines = append(f.lines, line{Line: l, lower: strings.ToLower(l.Text), hunk: hunk})
	}
	// next is the first line at the head that is not yet passed, and shift is
	// how much higher the numbers are there than at the base.
	next, shift := 1, 0
	unchangedUpTo := func(end int) {
		for ; next < min(end, len(f.text)+1); next++ {
			add(pr.Line{Position: pr.Position{Base: next - shift, Head: next}, Text: f.text[next-1]}, outside)
		}
	}
	for i, h := range f.Hunks {
		if len(h.Lines) == 0 {
			continue
		}
		start := h.Lines[0].Head
		if start == 0 {
			start = h.Lines[0].Base + shift
		}
		if i > 0 {
			unchangedUpTo(min(start, next+f.context))
		}
		next = max(next, start-f.context)
		unchangedUpTo(start)
		next = start
		for _, l := range h.Lines {
			add(l, i)
			if l.Head == 0 {
				shift--
				continue
			}
			if next++; l.Base == 0 {
				shift++
			}
		}
	}
	unchangedUpTo(next + f.context)

	f.digits = 1
	for highest := max(next, next-shift) - 1; highest >= 10; highest /= 10 {
		f.digits++
	}
	f.pair()
	f.divide()
}

// pair finds the partners in each run of removed lines that as many added lines follow.
func (f *file) pair() {
	runEnd := func(from int, in func(*line) bool) int {
		for from < len(f.lines) && in(&f.lines[from]) {
			from++
		}
		return from
	}
	for start := 0; start < len(f.lines); {
		middle := runEnd(start, (*line).removed)
		end := runEnd(middle, (*line).added)
		if count := middle - start; count == end-middle {
			for i := range count {
				before, after := &f.lines[start+i], &f.lines[middle+i]
				before.partner, after.partner = after, before
			}
		}
		start = max(end, start+1)
	}
}

// indexOf returns the index of the line with a number on one side, or nowhere.
func (f *file) indexOf(side pr.Side, number int) int {
	// A line that is not on this side counts as the next one that is, which keeps the order.
	onSide := func(i int) int {
		for i < len(f.lines) && f.lines[i].On(side) == 0 {
			i++
		}
		return i
	}
	i := onSide(sort.Search(len(f.lines), func(i int) bool {
		i = onSide(i)
		return i == len(f.lines) || f.lines[i].On(side) >= number
	}))
	if i == len(f.lines) || f.lines[i].On(side) != number {
		return nowhere
	}
	return i
}
