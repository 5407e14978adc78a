package pager

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/view"
	"github.com/mergelens/mergelens/internal/view/markdown"
	"github.com/mergelens/mergelens/internal/view/styled"
)

// A card is a finding as it is shown.
type card struct {
	pr.Finding

	number int
	after  int // the index of the line of its file that it follows, or nowhere

	suggested *chunk // nil if it suggests no code
}

func newCard(number int, f pr.Finding) *card {
	c := &card{Finding: f, number: number, after: nowhere}
	if f.Suggestion != nil && *f.Suggestion != "" {
		c.suggested = &chunk{path: f.Path}
		for l := range strings.Lines(*f.Suggestion) {
			c.suggested.source = append(c.suggested.source, strings.TrimRight(l, "\r\n"))
		}
	}
	return c
}

const (
	nowhere = -1
	// maxProse is the most columns that prose takes, however wide the terminal is.
	maxProse = 100
)

// cardsOf returns a draft's findings, and the earlier ones that are still open.
func cardsOf(d *pr.Draft) (cards []*card) {
	if d == nil {
		return nil
	}
	for i, f := range d.Findings {
		cards = append(cards, newCard(i+1, f))
	}
	for number, e := range d.StillOpen() {
		f := pr.Finding{
			Claim: pr.Claim{Path: e.Path, Severity: e.Severity, Title: e.Title},
			ID:    e.Finding, Placement: pr.InSummary, Why: "still open from an earlier review",
		}
		if e.Dropped {
			f.Placement, f.Why, f.Dropped = pr.Withheld, "you dropped it", true
		}
		cards = append(cards, newCard(number, f))
	}
	return cards
}

// labels says in words all that the card's colour and frame say.
func (c *card) labels() string {
	labels := []string{fmt.Sprintf("%d.", c.number)}
	for _, l := range []struct {
		applies bool
		text    string
	}{
		{c.Dropped, "[dropped]"},
		{c.Outdated, "[out of date]"},
		{c.Placement == pr.Withheld && !c.Dropped && !c.Outdated, "[withheld]"},
		{c.Severity != "", string(c.Severity)},
		{c.Own, "[yours]"},
		{c.Reworded, "[reworded]"},
		{c.Restored, "[restored]"},
		{c.Evidence != "", "[" + string(c.Evidence) + "]"},
	} {
		if l.applies {
			labels = append(labels, l.text)
		}
	}
	return strings.Join(labels, " ")
}

func (c *card) style() styled.Style {
	switch {
	case c.Placement == pr.Withheld:
		return styled.Faint
	case c.Own:
		return styled.Cyan
	case c.Severity == pr.Critical, c.Severity == pr.Major:
		return styled.Red
	case c.Severity == pr.Minor:
		return styled.Yellow
	default:
		return styled.Blue
	}
}

// rows draws the card. One that will not be posted has a dashed frame, and one
// that the user dropped takes a single row.
func (c *card) rows(width int) []styled.Line {
	width = min(width, maxProse)
	frame, rule, side := c.style(), "─", "│ "
	if c.Placement == pr.Withheld {
		rule, side = "╌", "╎ "
	}
	if c.Dropped {
		gist, _, _ := strings.Cut(cmp.Or(c.Title, c.Comment), "\n")
		return []styled.Line{styled.Line{frame.Of("╌╌ " + c.labels() + " "), frame.With(styled.Struck).Of(gist)}.Clip(width)}
	}
	top := styled.Line{frame.Of("╭" + rule + " "), frame.With(styled.Bold).Of(c.labels()), styled.Faint.Of(" " + c.location() + " ")}
	rows := []styled.Line{top.Clip(width).Pad(width, frame, rule)}
	for _, row := range c.body(width - 2) {
		if c.Placement == pr.Withheld {
			row = row.On(styled.Faint)
		}
		rows = append(rows, row.After(frame.Of(side)))
	}
	return append(rows, styled.Line{frame.Of("╰")}.Pad(width, frame, rule))
}

func (c *card) location() string {
	if c.Path != "" && c.Anchor == nil && c.Line == 0 {
		return c.Path
	}
	location := view.Location(c.Finding)
	if c.after != nowhere {
		return "line " + strings.TrimPrefix(location, c.Anchor.Path+":")
	}
	return location
}

func (c *card) suggestionRows(width int) (rows []styled.Line) {
	coloured := c.suggested.lines()
	for i, text := range c.suggested.source {
		line := styled.Line{styled.Plain.Of(text)}
		if coloured != nil {
			line = coloured[i]
		}
		mark := "+ "
		for _, row := range line.Break(width - 2) {
			rows, mark = append(rows, row.After(styled.Green.With(styled.Bold).Of(mark))), "↪ "
		}
	}
	return rows
}

func (c *card) body(width int) (rows []styled.Line) {
	say := func(style styled.Style, text string) {
		if text != "" {
			rows = append(rows, styled.Line{style.Of(text)}.Wrap(width)...)
		}
	}
	code := func(style styled.Style, sign, text string) {
		for l := range strings.Lines(text) {
			for _, row := range (styled.Line{style.Of(strings.TrimRight(l, "\r\n"))}).Break(width - 2) {
				rows = append(rows, row.After(style.Of(sign+" ")))
			}
		}
	}
	if c.after == nowhere {
		for _, l := range c.Excerpt {
			code(styled.Faint, sign(l.Position), l.Text+"\n")
		}
	}
	say(styled.Bold, c.Title)
	rows = append(rows, markdown.Rows(c.Comment, width)...)
	if c.suggested != nil {
		say(styled.Faint, "Suggestion:")
		rows = append(rows, c.suggestionRows(width)...)
	} else if c.Suggestion != nil {
		say(styled.Faint, "Suggestion: delete these lines.")
	}
	if p := c.Proof; p != nil {
		say(styled.Faint, fmt.Sprintf("The test %s fails here, and passes on the %s:", p.Path, p.PassedOn))
		code(styled.Faint, "$", p.Command)
	}
	say(styled.Italic, view.Placement(c.Finding))
	return rows
}
