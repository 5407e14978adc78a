package view

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/dustin/go-humanize/english"

	"github.com/mergelens/mergelens/internal/pr"
)

// Draft writes a review word for word as it would be posted, each comment under
// its code, and then what is not posted.
func (t Text) Draft(address, title string, d pr.Draft) {
	margin := faint.of("  │ ")
	t.line(bold.of(address), plain.of("  "+title))
	t.line(faint.of("  " + join(", ", "commit "+d.Head.Short(), ReviewerOf(d.Origin), spent(d.Origin.Usage))))
	if verdict := Verdict(d.Content); verdict != "" {
		t.line(bold.of("  Verdict: "), plain.of(verdict))
	}
	t.line()
	t.block(margin, plain.of(d.Text.Summary))
	for _, c := range d.Text.Comments {
		t.line()
		if i := slices.IndexFunc(d.Findings, func(f pr.Finding) bool { return f.ID == c.Finding }); i >= 0 {
			t.findingHeading(i, d.Findings[i])
			t.excerpt(d.Findings[i].Excerpt, c.Anchor)
		}
		t.block(margin, plain.of(c.Body))
	}
	for i, f := range d.Findings {
		if f.Placement != pr.Inline {
			t.line()
			t.findingHeading(i, f)
			t.line(faint.of("  " + Placement(f)))
			if f.Placement == pr.Withheld {
				t.block(plain.of("    "), faint.of(f.Comment))
			}
		}
	}
	for number, f := range d.StillOpen() {
		t.line()
		t.line(plain.f("  %d. ", number), cyan.of(cmp.Or(f.Path, "the whole change")), plain.of("  "), severityStyle(f.Severity).of(string(f.Severity)))
		if f.Dropped {
			t.line(faint.of("  not posted: you dropped it"))
		} else {
			t.line(faint.of("  in the summary: still open from an earlier review"))
		}
		t.block(plain.of("    "), faint.of(f.Title))
	}
	t.line()
}

// Verdict says what a review concludes, or why it does not conclude what was
// proposed. It is empty where nothing was.
func Verdict(c pr.Content) string {
	if c.OwnVerdict {
		return cmp.Or(string(c.Verdict), "comment") + " (your own)"
	}
	if r := c.Refused; r != nil {
		return fmt.Sprintf("none; %s was proposed, but %s", r.Verdict, r.Why)
	}
	return string(c.Verdict)
}

func (t Text) findingHeading(i int, f pr.Finding) {
	var evidence, finders string
	if f.Evidence != "" {
		evidence = "  " + string(f.Evidence)
	}
	switch {
	case f.Own:
		finders = "  your comment"
	case f.Reworded:
		finders = "  edited by you"
	case len(f.FoundBy) > 0:
		finders = "  " + FoundBy(f)
	}
	t.line(plain.f("  %d. ", i+1), cyan.of(Location(f)), plain.of("  "), severityStyle(f.Severity).of(string(f.Severity)), bold.of(evidence), faint.of(finders))
}

// FoundBy names the reviewers that found a finding.
func FoundBy(f pr.Finding) string { return "found by " + english.WordSeries(f.FoundBy, "and") }

func (t Text) excerpt(lines []pr.Line, a pr.Anchor) {
	for _, l := range lines {
		sign, color, number, pointer := " ", faint, l.Head, " "
		switch {
		case l.Base == 0:
			sign, color = "+", green
		case l.Head == 0:
			sign, color, number = "-", red, l.Base
		}
		if Anchored(l, a) {
			pointer = ">"
		}
		t.row(bold.of("  "+pointer), faint.f("%5d ", number), color.of(sign+" "+clip(l.Text, 200)))
	}
}

// Anchored reports whether a line is one of those that a comment is about.
func Anchored(l pr.Line, a pr.Anchor) bool {
	n := l.On(a.Side)
	return n >= a.Start.On(a.Side) && n <= a.End.On(a.Side)
}

// Location names a finding's lines, as in main.go:10-12.
func Location(f pr.Finding) string {
	a := f.Anchor
	if f.Path == "" {
		return "the whole change"
	}
	if a == nil {
		return fmt.Sprintf("%s:%d", f.Path, f.Line)
	}
	text := fmt.Sprintf("%s:%d", a.Path, a.Start.On(a.Side))
	if a.End != a.Start {
		text += "-" + strconv.Itoa(a.End.On(a.Side))
	}
	if a.Side == pr.BaseSide {
		text += " (deleted)"
	}
	return text
}

// Placement says why a finding is not inline, or nothing if it is.
func Placement(f pr.Finding) string {
	switch f.Placement {
	case pr.InSummary:
		return "in the summary: " + f.Why
	case pr.Withheld:
		return "not posted: " + f.Why
	default:
		return ""
	}
}

func severityStyle(s pr.Severity) style {
	switch s {
	case pr.Critical, pr.Major:
		return red
	case pr.Minor:
		return yellow
	default:
		return faint
	}
}

// ReviewerOf names the reviewers of a review, each with its model.
func ReviewerOf(o pr.Origin) string {
	return join(" and ", withModel(o.Reviewer, o.Model), withModel(o.Second.Reviewer, o.Second.Model))
}

func withModel(reviewer, model string) string {
	if model == "" {
		return reviewer
	}
	return fmt.Sprintf("%s (%s)", reviewer, model)
}
