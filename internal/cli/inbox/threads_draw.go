package inbox

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/view"
	"github.com/mergelens/mergelens/internal/view/markdown"
	"github.com/mergelens/mergelens/internal/view/styled"
)

// maxProse is the most columns that a thread's text takes, however wide the terminal is.
const maxProse = 100

// conversationScreen lists the threads, and shows the open one below them.
func (m *model) conversationScreen() screen {
	c := m.conversation
	var state styled.Line
	if c.reading {
		state = append(state, styled.Faint.Of("refreshing  "))
	}
	if c.State != pr.Open && c.State != "" {
		state = append(state, styled.Magenta.Of(string(c.State)+"  "))
	}
	t, ok := c.current()
	if ok {
		state = append(state, styled.Faint.Of(fmt.Sprintf("thread %d/%d", c.cursor+1, len(c.Threads.Threads))))
	}
	s := screen{
		head: []styled.Line{titleBar(styled.Line{styled.Cyan.Of(c.row.Name()), styled.Bold.Of("  " + c.Title)}, state, m.width)},
		keys: m.conversationKeys(),
	}
	if !ok {
		text := "  You have posted no finding on this pull request."
		if c.reading {
			text = "  Looking for your comments…"
		}
		s.body = func(height int) []string {
			return rendered([]styled.Line{nil, {styled.Plain.Of(text)}}[:min(2, height)], m.width)
		}
		return s
	}
	rows := m.height / 8
	if m.dialog != nil {
		rows = 1
	}
	s.head = append(s.head, c.overview(rows, m.width)...)
	s.body = func(height int) []string { return c.body(t, m.width, height) }
	return s
}

func (m *model) conversationKeys() []hint {
	t, ok := m.conversation.current()
	last := []hint{{"t", "diff"}, {"?", "help"}, {"q", "back"}}
	if !ok {
		return last
	}
	keys := []hint{{"j/k", "scroll"}, {"n", "next"}, {"r", "reply"}, {"x", "resolve"}, {"w", "withdraw"}, {"L", "withdraw and learn"}}
	if t.Answer != nil {
		keys = append(keys, hint{"p", "send answer"}, hint{"e", "edit"}, hint{"d", "discard"})
	}
	return slices.Concat(keys, []hint{{"D", "draft answer"}}, last)
}

// overview gives a row to each of the threads around the open one.
func (c *conversation) overview(rows, width int) (lines []styled.Line) {
	threads := c.Threads.Threads
	top := max(0, min(c.cursor-rows/2, len(threads)-rows))
	for i := top; i < min(top+rows, len(threads)); i++ {
		t := threads[i]
		margin, style := styled.Plain.Of("  "), styled.Plain
		if i == c.cursor {
			margin, style = styled.Cyan.Of("▌ "), styled.Bold
		}
		var state styled.Line
		if t.Answer != nil {
			state = append(state, styled.Green.Of("drafted  "))
		} else if n := len(t.Unanswered); n > 0 {
			state = append(state, styled.Yellow.Of(fmt.Sprintf("%d unanswered  ", n)))
		}
		state = append(state, outcomeStyle(t.Outcome).Of(string(t.Outcome)))
		gist, _, _ := strings.Cut(cmp.Or(t.Title, t.Comment), "\n")
		lines = append(lines, titleBar(styled.Line{margin, style.Of(fmt.Sprintf("%d. %s", t.Number, gist))}, state, width))
	}
	return lines
}

func outcomeStyle(o pr.FindingOutcome) styled.Style {
	switch o {
	case pr.FindingFixed, pr.FindingChanged:
		return styled.Green
	case pr.FindingOpen:
		return styled.Blue
	default:
		return styled.Faint
	}
}

// body draws the open thread under a rule that says where it is.
func (c *conversation) body(t view.Thread, width, height int) []string {
	if c.page.width != width {
		c.page.lines, c.waitsAt = threadLines(t, width)
		c.page.width = width
	}
	if !c.scrolled {
		c.page.top = c.waitsAt // the page takes it back as far as its end allows
	}
	rows := c.page.body(width)(max(1, height-1))
	caption := styled.Line{styled.Cyan.Of(view.Location(t.Finding.Finding))}.ClipStart(width / 2)
	caption = append(caption, severityStyle(t.Severity).Of("  "+string(t.Severity)))
	if c.page.top > 0 {
		caption = append(caption, styled.Yellow.Of(fmt.Sprintf("  ↑ %d more; k scrolls", c.page.top)))
	}
	return append([]string{rule(caption, width).String()}, rows...)[:height]
}

// threadLines lays out a thread, and returns the line at which the part that waits starts.
func threadLines(t view.Thread, width int) (lines []styled.Line, waitsAt int) {
	say := func(style styled.Style, text string) { lines = append(lines, prose(style, text, width)...) }
	say(styled.Faint, strings.Join(t.Facts(), ", "))
	lines = append(lines, excerptLines(t.Finding.Finding)...)
	lines = append(lines, quoted("│ ", t.Comment, width)...)
	for _, r := range t.Thread.Replies {
		style := styled.Bold
		if slices.Contains(t.Unanswered, r) {
			style, waitsAt = styled.Yellow.With(styled.Bold), cmp.Or(waitsAt, len(lines))
		}
		say(style, t.Byline(r))
		lines = append(lines, quoted("│ ", r.Body, width)...)
	}
	if t.Answer != nil {
		waitsAt = cmp.Or(waitsAt, len(lines))
		say(styled.Green.With(styled.Bold), t.AnswerHeading())
		lines = append(lines, quoted("╎ ", t.Answer.Text, width)...)
	}
	say(styled.Yellow, strings.Join(t.Warnings(), "\n"))
	return lines, waitsAt
}

// quoted draws anyone's Markdown behind a margin, so that it cannot pass for a byline.
func quoted(margin, text string, width int) []styled.Line {
	rows := markdown.Rows(text, min(width, maxProse)-2)
	for i, row := range rows {
		rows[i] = row.After(styled.Faint.Of(margin))
	}
	return rows
}

func excerptLines(f pr.Finding) (lines []styled.Line) {
	for _, l := range f.Excerpt {
		sign, style, number, pointer := " ", styled.Plain, l.Head, " "
		switch {
		case l.Base == 0:
			sign, style = "+", styled.Green
		case l.Head == 0:
			sign, style, number = "-", styled.Red, l.Base
		}
		if f.Anchor != nil && view.Anchored(l, *f.Anchor) {
			pointer = ">"
		}
		lines = append(lines, styled.Line{styled.Bold.Of(pointer), styled.Faint.Of(fmt.Sprintf("%5d ", number)), style.Of(sign + " " + l.Text)})
	}
	return lines
}
