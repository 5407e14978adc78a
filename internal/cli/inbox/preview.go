package inbox

import (
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	tea "charm.land/bubbletea/v2"
	"github.com/dustin/go-humanize/english"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/view"
	"github.com/mergelens/mergelens/internal/view/styled"
)

// glanceTime is how long a preview is on the screen before it takes a y. An earlier one was
// typed blind, as when prose goes to the wrong window.
const glanceTime = 250 * time.Millisecond

// proseTime is how long a preview takes no y after a letter that means nothing in it.
// Otherwise a word such as "happy", typed outside the editor, would approve and post.
const proseTime = time.Second

// A confirmation is a page that takes a y only from a user who has looked at it.
type confirmation struct {
	page

	holds int // it takes a y when all of these have ended
}

// hold ignores y for some time.
func (c *confirmation) hold(m *model, d time.Duration) {
	c.holds++
	m.command(after(d, func() { c.holds-- }))
}

func (c *confirmation) ready(m *model) bool { return c.holds == 0 && m.fits() && m.waiting == nil }

// otherKey takes a key that is no command. It scrolls, or it may be prose.
func (c *confirmation) otherKey(m *model, key string) {
	const scrollLetters = "jkbgG"
	if c.scroll(key); utf8.RuneCountInString(key) == 1 && !strings.Contains(scrollLetters, key) {
		c.hold(m, proseTime)
	}
}

// A preview shows a post word for word, as Markdown source, so that nothing is hidden.
type preview struct {
	confirmation

	text  pr.Text
	draft *pr.Draft // nil for a verdict alone
}

func (m *model) showPreview(text pr.Text, d *pr.Draft) {
	p := &preview{text: text, draft: d}
	p.write = p.lines
	m.dialog, m.typedAhead = p, nil
	p.hold(m, glanceTime)
}

func (p *preview) input(m *model, msg tea.Msg) {
	switch key := keyOf(msg); key {
	case "y":
		if p.ready(m) {
			m.post(p)
		}
	case "n", "q", "esc":
		m.dialog = nil
		if d := p.draft; d != nil && d.OwnVerdict && d.Verdict != pr.NoVerdict {
			m.tell("Nothing was posted. The draft keeps your verdict, unless you undo it with u.")
		} else {
			m.tell("Nothing was posted.")
		}
	case "a", "r":
		m.propose(verdictOf(key), p.message())
	case "c":
		if p.draft != nil {
			m.propose(pr.NoVerdict, p.message())
		}
	case "e":
		m.editMessage(p)
	default:
		p.otherKey(m, key)
	}
}

// message returns the user's own words for the summary.
func (p *preview) message() string {
	if p.draft == nil {
		return p.text.Summary
	}
	return p.draft.Note
}

func (p *preview) draw(m *model, _ screen) screen {
	r := m.reader
	facts := styled.Line{verdictLabel(p.text.Verdict), styled.Plain.Of(fmt.Sprintf("  as %s, on commit %s, with %s",
		r.Account, r.Head.Short(), english.Plural(len(p.text.Comments), "line comment", "")))}
	facts = append(facts, ciWarning(r.CI)...)
	keys := r.possible([]hint{{"e", "add words"}, {"a", "approve"}, {"r", "request changes"}})
	if p.draft != nil && p.text.Verdict != pr.NoVerdict {
		keys = append(keys, hint{"c", "comment"})
	}
	if p.ready(m) {
		keys = slices.Insert(keys, 0, hint{"y", "post"})
	}
	return screen{
		head: append([]styled.Line{{styled.Bold.Of("Post to "), styled.Cyan.Of(r.Name()), styled.Plain.Of("  " + r.Title)}}, facts.Wrap(m.width)...),
		body: p.body(m.width),
		keys: append(keys, hint{"q", "back"}),
	}
}

func (p *preview) lines(width int) []styled.Line {
	caption := styled.Bold.Of("Summary")
	if p.text.Summary == "" {
		caption = styled.Faint.Of("No summary")
	}
	lines := section(caption, p.text.Summary, width)
	for _, c := range p.text.Comments {
		where := view.Location(pr.Finding{Claim: pr.Claim{Path: c.Anchor.Path}, Anchor: &c.Anchor})
		lines = append(lines, section(styled.Cyan.Of(where), c.Body, width)...)
	}
	return lines
}

// section shows text under a caption. The margin tells it from what the inbox says about it.
func section(caption styled.Span, text string, width int) []styled.Line {
	lines := []styled.Line{rule(styled.Line{caption}, width)}
	for _, row := range prose(styled.Plain, text, width-2) {
		lines = append(lines, row.After(styled.Faint.Of("│ ")))
	}
	return lines
}

func verdictName(v pr.Verdict) string {
	return map[pr.Verdict]string{pr.Approve: "Approve", pr.RequestChanges: "Request changes", pr.NoVerdict: "Comment"}[v]
}

func verdictLabel(v pr.Verdict) styled.Span {
	color := map[pr.Verdict]styled.Style{pr.Approve: styled.Green, pr.RequestChanges: styled.Red}[v]
	return color.With(styled.Bold).Of(verdictName(v))
}
