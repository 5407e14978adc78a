// Package styled holds text with its styles for a full-screen program, and fits it
// to a width. It uses the terminal's own 16 colours, and a Palette replaces those
// that are hard to read on its background.
package styled

import (
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/mergelens/mergelens/internal/view"
)

// A Style is the parameters of an SGR escape sequence.
type Style string

// The styles.
const (
	Plain     Style = ""
	Bold      Style = "1"
	Faint     Style = "2"
	Italic    Style = "3"
	Underline Style = "4"
	Reverse   Style = "7"
	Struck    Style = "9"
	Red       Style = "31"
	Green     Style = "32"
	Yellow    Style = "33"
	Blue      Style = "34"
	Magenta   Style = "35"
	Cyan      Style = "36"
)

// With returns both styles together. Where they disagree, other wins.
func (s Style) With(other Style) Style {
	if s == Plain || other == Plain {
		return s + other
	}
	return s + ";" + other
}

// Of returns anyone's text in this style, inert and on one line.
func (s Style) Of(text string) Span { return Span{s, Inert(text)} }

// A Span is a run of inert text in one style. Style.Of is the only way to make one.
type Span struct {
	style Style
	text  string
}

const tabWidth = 4

// Inert returns text as one line in which nothing acts on a terminal. Tabs become spaces.
func Inert(text string) string {
	if !strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' }) {
		return text
	}
	var b strings.Builder
	column := 0
	for _, r := range view.Visible(text) {
		switch r {
		case '\t':
			b.WriteString(strings.Repeat(" ", tabWidth-column%tabWidth))
			column = 0
			continue
		case '\r':
			r = '␍'
		case '\n', '\u2028', '\u2029':
			r = '␤'
		}
		b.WriteRune(r)
		column++
	}
	return b.String()
}

// A Line is spans that follow each other.
type Line []Span

// Text returns the line without its styles.
func (l Line) Text() string {
	var b strings.Builder
	for _, s := range l {
		b.WriteString(s.text)
	}
	return b.String()
}

// String returns the line with the escape sequences of its styles.
func (l Line) String() string {
	var b strings.Builder
	for _, s := range l {
		if s.style == Plain || s.text == "" {
			b.WriteString(s.text)
		} else {
			b.WriteString("\x1b[" + string(s.style) + "m" + s.text + "\x1b[m")
		}
	}
	return b.String()
}

// Width returns how many columns the line takes.
func (l Line) Width() int { return ansi.StringWidth(l.Text()) }

// After returns the line with a prefix.
func (l Line) After(prefix ...Span) Line { return slices.Concat(prefix, l) }

// On returns the line with a style beneath its own.
func (l Line) On(style Style) Line {
	out := make(Line, len(l))
	for i, s := range l {
		out[i] = Span{style.With(s.style), s.text}
	}
	return out
}

// Mark returns the line with a style added to the bytes of its Text from start to end.
func (l Line) Mark(start, end int, style Style) Line {
	before, rest := l.split(start)
	marked, after := rest.split(end - start)
	for i := range marked {
		marked[i].style = marked[i].style.With(style)
	}
	return slices.Concat(before, marked, after)
}

// split returns a copy of the first n bytes, and the rest.
func (l Line) split(n int) (head, rest Line) {
	for i, s := range l {
		if n < len(s.text) {
			return append(head, Span{s.style, s.text[:n]}), l[i+1:].After(Span{s.style, s.text[n:]})
		}
		head, n = append(head, s), n-len(s.text)
	}
	return head, nil
}

// Pad fills the line up to a width, with a character of one column.
func (l Line) Pad(width int, style Style, fill string) Line {
	return append(slices.Clip(l), style.Of(strings.Repeat(fill, max(0, width-l.Width()))))
}

// Clip shortens the line to a width. An ellipsis shows that it did.
func (l Line) Clip(width int) Line {
	text := l.Text()
	if ansi.StringWidth(text) <= width {
		return l
	}
	if width <= 0 {
		return nil
	}
	head, _ := l.split(len(ansi.Truncate(text, width-1, "")))
	return append(head, Faint.Of("…"))
}

// ClipStart is like Clip, but keeps the end of the line.
func (l Line) ClipStart(width int) Line {
	text := l.Text()
	excess := ansi.StringWidth(text) - width
	if excess <= 0 {
		return l
	}
	if width <= 0 {
		return nil
	}
	// The cut can fall within a wide character, which then goes too.
	cut := fitting(text, excess+1)
	if ansi.StringWidth(text[cut:]) >= width {
		cut += fitting(text[cut:], 1)
	}
	_, rest := l.split(cut)
	return rest.After(Faint.Of("…"))
}

// Break divides code into rows of a width. There is always at least one row.
func (l Line) Break(width int) []Line { return l.rows(width, false) }

// Wrap divides prose into rows of a width, between words where it can.
func (l Line) Wrap(width int) []Line { return l.rows(width, true) }

func (l Line) rows(width int, byWord bool) []Line {
	var rows []Line
	rest, used := slices.Clone(l), 0 // used is the bytes of rest[0] that rows already have
	take := func(n int) (row Line) {
		for n > 0 {
			s := rest[0]
			part := s.text[used:min(len(s.text), used+n)]
			row, n, used = append(row, Span{s.style, part}), n-len(part), used+len(part)
			if used == len(s.text) {
				rest, used = rest[1:], 0
			}
		}
		return row
	}
	for text := l.Text(); text != "" || rows == nil; {
		end, skip := fitting(text, width), 0
		if byWord && end < len(text) {
			if space := strings.LastIndexByte(text[:end+1], ' '); space > 0 {
				end, skip = space, 1
			}
		}
		rows = append(rows, take(end))
		take(skip)
		text = text[end+skip:]
	}
	return rows
}

// fitting returns how many bytes of text fit in a width. It takes at least one character.
func fitting(text string, width int) (end int) {
	for end < len(text) {
		cluster, columns := ansi.FirstGraphemeCluster(text[end:], ansi.GraphemeWidth)
		if width -= columns; width < 0 && end > 0 {
			break
		}
		end += len(cluster)
	}
	return end
}
