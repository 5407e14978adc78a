package view

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/mergelens/mergelens/internal/comment"
	"github.com/mergelens/mergelens/internal/draft/outcome"
	"github.com/mergelens/mergelens/internal/pr"
)

// An Event is one entry of a record's history.
type Event struct {
	At      time.Time
	What    string // "reviewed", "retired", or else the pr.Outcome or pr.PostStatus
	Text    string
	URL     string
	Details []string // some may be empty
	Draft   *pr.Draft

	style style
}

// History lists what happened to a pull request, the earliest first.
func History(r pr.Record) []Event {
	var events []Event
	for _, a := range r.Attempts {
		events = append(events, attemptEvent(r, a))
	}
	for _, p := range r.Posts {
		events = append(events, postEvent(r, p))
	}
	if !r.RetiredAt.IsZero() {
		events = append(events, Event{At: r.RetiredAt, What: "retired", Text: "closed or merged", style: faint})
	}
	slices.SortStableFunc(events, func(a, b Event) int { return a.At.Compare(b.At) })
	return events
}

// Record writes one pull request's whole history.
func (t Text) Record(r pr.Record) {
	t.line(bold.of(r.Address.String()), plain.of("  "+r.Title))
	t.line(faint.of("  " + join("  ", "as "+r.Account, r.URL)))
	t.line()
	for _, e := range History(r) {
		t.line(faint.of("  "+when(e.At)+"  "), e.style.f("%-11s", e.What), plain.of(join("  ", e.Text, e.URL)))
		if e.Draft != nil {
			e.Details = append(e.Details, outline(*e.Draft)...)
		}
		for _, detail := range e.Details {
			for line := range strings.Lines(detail) {
				t.wrapped(plain.of("      "), plain.of(strings.TrimRight(line, "\r\n")))
			}
		}
	}
}

func outcomeWord(a pr.Attempt) string {
	if a.TooLarge != nil {
		return "too large"
	}
	return string(a.Outcome)
}

func attemptEvent(r pr.Record, a pr.Attempt) Event {
	e := Event{At: a.StartedAt, What: outcomeWord(a), Text: fmt.Sprintf("commit %s by %s", a.Head.Short(), ReviewerOf(a.Origin)), style: red}
	if !a.EndedAt.IsZero() {
		e.Text += fmt.Sprintf(" in %s", a.EndedAt.Sub(a.StartedAt).Round(10*time.Millisecond))
	}
	authority := "no code was sent to a model"
	if a.Origin.Recipient != "" {
		authority = fmt.Sprintf("consent %s for %s", a.Origin.Consent, a.Origin.Recipient)
	}
	if second := a.Origin.Second; second.Recipient != "" {
		authority += fmt.Sprintf(", consent %s for %s", second.Consent, second.Recipient)
	}
	e.Details = []string{spent(a.Origin.Usage), fmt.Sprintf("workspace %s, %s", a.Origin.Workspace, authority), a.Error}
	if a.Question != (pr.Question{}) {
		e.Text = "an answer to a reply, at " + e.Text
	}
	if a.Outcome == pr.Answered {
		e.What, e.style = "drafted", green
	}
	if d, ok := r.Draft(a.ID); ok {
		e.What, e.Draft, e.style = "reviewed", &d, green
		e.Details = append(e.Details, fmt.Sprintf("%s read; %s; draft %s", count(d.Read, "file"), d.Tally(), Standing(r, d)))
	}
	return e
}

// outline gives a line to the verdict, and to each check, finding and unread file.
func outline(d pr.Draft) (lines []string) {
	if verdict := Verdict(d.Content); verdict != "" {
		lines = append(lines, fmt.Sprintf("  %-8s  %s", "verdict", inert(verdict)))
	}
	for _, c := range d.Checks {
		lines = append(lines, fmt.Sprintf("  %-8s  %s", c.Step, inert(join("  ", c.Status.Phrase(), c.Command, c.Why))))
		for _, f := range c.Failures {
			lines = append(lines, fmt.Sprintf("  %-8s    %s %s", "", inert(f.Name), f.Cause.Phrase()))
		}
	}
	for _, f := range d.Findings {
		firstLine, _, _ := strings.Cut(f.Comment, "\n")
		text := fmt.Sprintf("  %-8s  %s  %s", f.Severity, Location(f), clip(cmp.Or(f.Title, firstLine), 100))
		if f.Placement != pr.Inline {
			text += " (" + Placement(f) + ")"
		}
		lines = append(lines, text)
	}
	for _, f := range d.Earlier {
		lines = append(lines, fmt.Sprintf("  %-8s  %s  %s", followUpWord(f), inert(f.Path), inert(f.Title)))
	}
	for _, u := range d.Unread {
		lines = append(lines, fmt.Sprintf("  %-8s  %s  %s", "unread", inert(u.Path), u.Why))
	}
	return lines
}

func followUpWord(f pr.FollowUp) string {
	switch {
	case f.Fixed:
		return "fixed"
	case f.Dropped:
		return "dropped"
	default:
		return "stands"
	}
}

// Standing says in a word or two what became of one of a record's drafts.
func Standing(r pr.Record, d pr.Draft) string {
	switch {
	case d.Status == pr.Sent || d.Status == pr.Discarded:
		return string(d.Status)
	case d.Head != r.Head || d.ID != r.Drafts[len(r.Drafts)-1].ID:
		return "superseded"
	case d.Status == pr.Ready:
		return "ready"
	default:
		return fmt.Sprintf("held (%s)", d.Status)
	}
}

func postEvent(r pr.Record, p pr.Post) Event {
	e := Event{At: p.SentAt, What: string(p.Status), Text: "commit " + p.Head.Short(), URL: p.URL, Details: []string{p.Note}, style: green}
	if !p.Landed() && p.Status != pr.Replied {
		e.style = yellow
	}
	if p.Reply != nil {
		e.Text, e.Details = replyLine(r, *p.Reply), append(e.Details, comment.Unmark(p.Text.Summary))
	}
	if p.Text.Verdict != pr.NoVerdict {
		e.Text += ", with the verdict " + string(p.Text.Verdict)
	}
	if p.Unsent {
		e.Details = append(e.Details, "left unsent, for you to finish on the forge")
	}
	return e
}

func replyLine(r pr.Record, reply pr.Reply) string {
	line := "reply about a finding"
	for _, f := range outcome.Posted(r) {
		if f.ID == reply.Finding {
			line = fmt.Sprintf("reply about finding %d", f.Number)
		}
	}
	if reply.Withdraw {
		line += ", to withdraw it"
	}
	return line
}

// Latest says in a few words where a record stands.
func Latest(r pr.Record) string {
	if p, ok := r.InFlight(); ok && p.Reply != nil {
		return "reply interrupted"
	} else if ok {
		return "post interrupted"
	}
	text, at := "", time.Time{}
	for _, a := range r.Attempts {
		if a.Question != (pr.Question{}) {
			continue
		}
		text, at = outcomeWord(a), a.StartedAt
		if d, ok := r.Draft(a.ID); ok {
			text = fmt.Sprintf("draft %s: %s", Standing(r, d), d.Tally())
		}
	}
	for _, p := range r.Posts {
		if !p.Landed() || p.SentAt.Before(at) {
			continue
		}
		text, at = string(p.Status), p.SentAt
		if d, ok := r.Draft(p.Draft); ok {
			text += ": " + d.Tally()
		}
	}
	if !r.RetiredAt.IsZero() {
		text = join("; ", text, "retired")
	}
	return text
}
