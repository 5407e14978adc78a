package inbox

import (
	"fmt"
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/dustin/go-humanize/english"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/view"
	"github.com/mergelens/mergelens/internal/view/styled"
)

// glanceTime is how long a preview is on the screen before it takes a y. An earlier one was
// typed blind, as when prose goes to the wrong window.
const glanceTime = 250 * time.Millisecond

// A confirmation is a page that takes a y only from a user who has looked at it.
type confirmation struct {
	page

	glancedAt time.Time
}

func (c *confirmation) ready(m *model) bool {
	return m.reached(c.glancedAt) && !m.mayBeProse() && m.fits() && m.waiting == nil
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
	p.glancedAt = m.redrawAfter(glanceTime)
}

func (p *preview) input(m *model, msg tea.Msg) {
	switch key := keyOf(msg); key {
	case "y":
		if m.meant() && p.ready(m) {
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
		} else {
			m.otherKey(key)
		}
	case "e":
		m.editMessage(p)
	default:
		p.scroll(key)
		m.otherKey(key)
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
