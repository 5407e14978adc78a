package view

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mergelens/mergelens/internal/plan"
	"github.com/mergelens/mergelens/internal/pr"
)

// mostRoutine is how many entries that need no attention are listed one by one.
const mostRoutine = 20

// Plan writes a plan's entries and its closing line.
func (t Text) Plan(p plan.Plan) {
	p.Unchanged = groupMissingConsent(p.Unchanged)
	layout := newLayout(slices.Concat(p.Changes, p.Unchanged))
	for _, e := range p.Changes {
		sign, color := "+", green
		switch e.Action {
		case plan.Resume, plan.Adopt, plan.Update:
			sign, color = "~", yellow
		case plan.Retire, plan.Delete:
			sign, color = "-", red
		default:
		}
		title, reason := plain.of(clip(e.Title, 72)+" "), faint.f("(%s)", e.Reason)
		if e.Title == "" {
			title, reason = plain.of(e.Reason), span{}
		}
		t.line(color.f("  %s ", sign), plain.of(layout.name(e)), color.f("%-12s", e.Action), title, reason)
	}
	if len(p.Changes) > 0 {
		t.line()
	}
	t.leftAlone(p.Unchanged, layout)
	for _, warning := range p.Warnings {
		t.Warning(warning)
	}
	if p.Paused != nil {
		t.line(yellow.f("Scheduled runs are paused %s.", p.Paused.End()))
	}
	t.line(bold.of(planSummary(p)))
	t.expectedRuns(p.Changes)
}

// groupMissingConsent merges the repositories that one reviewer may not read into one entry.
func groupMissingConsent(entries []plan.Entry) (grouped []plan.Entry) {
	counts := map[string]int{}
	for _, e := range entries {
		counts[e.NeedsConsent]++
	}
	shown := map[string]bool{}
	for _, e := range entries {
		if reviewer, n := e.NeedsConsent, counts[e.NeedsConsent]; reviewer != "" && n > 1 {
			if shown[reviewer] {
				continue
			}
			shown[reviewer] = true
			e.Address += fmt.Sprintf(" and %d more", n-1)
			e.Reason = plan.ConsentReason(reviewer, fmt.Sprintf("these %d repositories", n))
		}
		grouped = append(grouped, e)
	}
	return grouped
}

func (t Text) expectedRuns(changes []plan.Entry) {
	finding, verifying := 0, 0
	for _, e := range changes {
		finding += e.ModelRuns
		if e.Action == plan.Review {
			verifying += min(e.ModelRuns, 1)
		}
	}
	if finding > 0 && verifying == 0 {
		t.Say("Expect %s.", count(finding, "model run"))
	} else if finding > 0 {
		t.Say("Expect %s, and up to %d more to verify what is found.", count(finding, "model run"), verifying)
	}
}

// Why writes each condition for a pull request, and what follows from them.
func (t Text) Why(e plan.Entry, conditions []plan.Condition) {
	t.line(bold.of(e.Address), plain.of("  "+e.Title), faint.of("  as "+e.Account))
	for _, c := range conditions {
		if !c.Holds {
			// Its name says the opposite of what is so.
			t.line(red.of("  NO   "), plain.of(c.Detail))
			continue
		}
		if c.Detail != "" {
			c.Name += ": "
		}
		t.line(green.of("  yes  "), plain.of(c.Name), faint.of(c.Detail))
	}
	t.line(bold.f("%s%s: ", e.Action, e.Status), plain.of(e.Reason))
}

func (t Text) leftAlone(entries []plan.Entry, layout layout) {
	if len(entries) == 0 {
		return
	}
	t.line(plain.of("  Left alone:"))
	upToDate := 0
	for _, e := range entries {
		if e.Status == plan.UpToDate && e.Replies == 0 {
			if upToDate++; upToDate > mostRoutine {
				continue
			}
		}
		t.line(plain.of("    "+layout.name(e)), statusStyle(e.Status).f("%-12s", e.Status), plain.of(e.Reason))
	}
	if upToDate > mostRoutine {
		t.line(faint.f("    and %d more that are up to date; -json lists them", upToDate-mostRoutine))
	}
	t.line()
}

func statusStyle(s plan.Status) style {
	switch s {
	case plan.Blocked:
		return red
	case plan.Held, plan.Deferred:
		return yellow
	default:
		return faint
	}
}

func planSummary(p plan.Plan) string {
	counts := map[plan.Action]int{}
	for _, e := range p.Changes {
		counts[e.Action]++
		if e.Posts {
			counts[plan.Post]++
		}
	}
	summary := "No changes."
	if len(p.Changes) > 0 {
		summary = fmt.Sprintf("Plan: %d to review, %d to post", counts[plan.Review], counts[plan.Post])
		if n := counts[plan.Answer]; n > 0 {
			summary += fmt.Sprintf(", %d to draft answers for", n)
		}
		for _, action := range []plan.Action{plan.Resume, plan.Adopt, plan.Retire} {
			if counts[action] > 0 {
				summary += fmt.Sprintf(", %d to %s", counts[action], action)
			}
		}
		if counts[plan.Create]+counts[plan.Update]+counts[plan.Delete] > 0 {
			summary += ", 1 schedule change"
		}
		summary += "."
	}
	if n := p.Replies(); n == 1 {
		summary += " 1 reply waits for you."
	} else if n > 1 {
		summary += fmt.Sprintf(" %d replies wait for you.", n)
	}
	if p.Failed() {
		summary += " Not everything could be planned: see above."
	}
	return summary
}

// A layout lines up the names of entries.
type layout struct {
	shared map[string]bool // addresses that several accounts have
	width  int
}

func newLayout(entries []plan.Entry) layout {
	l := layout{shared: map[string]bool{}}
	for _, e := range entries {
		_, seen := l.shared[e.Address]
		l.shared[e.Address] = seen
	}
	width := 0
	for _, e := range entries {
		width = max(width, len([]rune(l.name(e))))
	}
	l.width = min(width, 60)
	return l
}

func (l layout) name(e plan.Entry) string {
	name := e.Address
	if l.shared[name] {
		name += " as " + e.Account[:max(0, strings.LastIndex(e.Account, "@"))]
	}
	return fmt.Sprintf("%-*s", l.width, name+"  ")
}

// Outcome writes what came of one change.
func (t Text) Outcome(o plan.Outcome) {
	color := green
	switch o.Result {
	case plan.Failed:
		color = red
	case plan.Result(plan.Blocked), plan.Result(plan.Held), plan.Result(plan.Deferred):
		color = statusStyle(plan.Status(o.Result))
	default:
	}
	reason, more, _ := strings.Cut(o.Reason, "\n")
	t.line(color.f("  %-9s ", o.Result), plain.of(join("  ", o.Address, reason)), faint.of("  "+o.URL))
	t.block(plain.of("            "), faint.of(more))
	t.block(plain.of("            "), yellow.of(o.Warning))
}

// Applied writes the closing line of an apply.
func (t Text) Applied(outcomes []plan.Outcome) {
	counts := map[plan.Result]int{}
	var order []plan.Result
	var usage pr.Usage
	for _, o := range outcomes {
		if counts[o.Result]++; counts[o.Result] == 1 {
			order = append(order, o.Result)
		}
		usage = usage.Plus(o.Usage)
	}
	heading := green.of("Apply complete: ")
	if counts[plan.Failed] > 0 {
		heading = red.of("Apply finished with failures: ")
	}
	t.line()
	t.line(heading, bold.of(join("; ", tally(order, counts), spent(usage))+"."))
}

// tally lists the results that have a count, as in "2 posted, 1 up to date".
func tally[R ~string](order []R, counts map[R]int) string {
	var parts []string
	for _, result := range order {
		if n := counts[result]; n > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", n, strings.ReplaceAll(string(result), "_", " ")))
		}
	}
	return strings.Join(parts, ", ")
}
