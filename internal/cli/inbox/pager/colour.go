package pager

import (
	"fmt"
	"image/color"
	"sync/atomic"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/view/highlight"
	"github.com/mergelens/mergelens/internal/view/styled"
)

// A lexer that starts within a long comment or string takes it for code. So a chunk
// ends where a declaration seems to begin, once it has minChunk lines.
const (
	minChunk = 100
	maxChunk = 400
)

// A chunk is lines of one side that follow each other, and are coloured together.
type chunk struct {
	path      string
	source    []string
	requested bool
	coloured  atomic.Pointer[[]styled.Line] // set by the command of Highlight
}

// lines returns the chunk's lines with their colours, or nil while they have none.
func (c *chunk) lines() []styled.Line {
	if coloured := c.coloured.Load(); coloured != nil {
		return *coloured
	}
	return nil
}

// divide puts each line in a chunk.
func (f *file) divide() {
	f.divideSide(pr.HeadSide)
	f.divideSide(pr.BaseSide)
}

// divideSide takes the removed lines for the base, and all others for the head.
func (f *file) divideSide(side pr.Side) {
	var c *chunk
	var previous *line
	for i := range f.lines {
		l := &f.lines[i]
		if l.removed() != (side == pr.BaseSide) {
			continue
		}
		if c == nil || l.On(side) != previous.On(side)+1 || len(c.source) >= maxChunk ||
			len(c.source) >= minChunk && previous.Text == "" && l.Text != "" && l.Text[0] > ' ' {
			c = &chunk{path: f.Path}
		}
		l.chunk, l.inChunk, previous = c, len(c.source), l
		c.source = append(c.source, l.Text)
	}
}

// chunk returns the code that an item shows, or nil.
func (it item) chunk() *chunk {
	switch {
	case it.line != nil:
		return it.line.chunk
	case it.card != nil:
		return it.card.suggested
	default:
		return nil
	}
}

// highlighted is the message that has the screen drawn again.
type highlighted struct{}

// Highlight returns a command that colours the code in and near the window, or nil
// if there is none to colour. Call it after each change. No key waits for a lexer:
// code is plain until the command has run.
func (m *Model) Highlight() tea.Cmd {
	var chunks []*chunk
	i := m.top.item
	for range 2 * m.window() {
		if c := m.items[i].chunk(); c != nil && !c.requested {
			c.requested = true
			chunks = append(chunks, c)
		}
		i, _ = m.neighbour(i, forward)
	}
	if chunks == nil {
		return nil
	}
	return func() tea.Msg {
		for _, c := range chunks {
			lines := highlight.Lines(c.path, c.source)
			c.coloured.Store(&lines)
		}
		return highlighted{}
	}
}

// A theme is what the terminal has said of itself.
type theme struct {
	profile    colorprofile.Profile
	background color.Color
}

// tints returns the backgrounds of a changed line, and of the words that changed
// in it. Only a terminal with a known background and enough colours gets any.
func (t theme) tints(added bool) (line, words styled.Style) {
	if t.background == nil || t.profile < colorprofile.ANSI256 {
		return styled.Plain, styled.Bold
	}
	if t.profile == colorprofile.TrueColor {
		hue := color.RGBA{R: 255, G: 60, B: 60}
		if added {
			hue = color.RGBA{R: 30, G: 200, B: 80}
		}
		return t.blend(hue, 13), t.blend(hue, 32)
	}
	switch dark := (tea.BackgroundColorMsg{Color: t.background}).IsDark(); {
	case dark: // the darkest green and red of the 256 are too loud for whole lines
		if added {
			return styled.Plain, "48;5;22"
		}
		return styled.Plain, "48;5;52"
	case added:
		return "48;5;194", "48;5;157"
	default:
		return "48;5;224", "48;5;217"
	}
}

func (t theme) blend(hue color.RGBA, percent uint32) styled.Style {
	mix := func(ground uint32, c uint8) uint32 { return ((ground>>8)*(100-percent) + uint32(c)*percent) / 100 }
	r, g, b, _ := t.background.RGBA()
	return styled.Style(fmt.Sprintf("48;2;%d;%d;%d", mix(r, hue.R), mix(g, hue.G), mix(b, hue.B)))
}
