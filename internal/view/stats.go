package view

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/report/stats"
)

// Stats are statistics, with what they were limited to.
type Stats struct {
	Versioned
	stats.Stats

	Account string
	Targets []string
}

// Scope says what the statistics were limited to, as in "in acme/* since 2026-01-01 00:00".
func (s Stats) Scope() string {
	var parts []string
	if len(s.Targets) > 0 {
		parts = append(parts, "in "+english.WordSeries(s.Targets, "and"))
	}
	if s.Account != "" {
		parts = append(parts, "as "+s.Account)
	}
	if !s.Since.IsZero() {
		parts = append(parts, "since "+when(s.Since))
	}
	return strings.Join(parts, " ")
}

// Heading counts the findings and the reviews.
func (s Stats) Heading() string {
	return fmt.Sprintf("%s and %s", largeCount(s.Reviews, "posted review"), largeCount(s.Total.Findings, "finding"))
}

// Nothing is what to say of empty statistics.
func (s Stats) Nothing() string {
	if scope := s.Scope(); scope != "" {
		return "No review is on record " + scope + "."
	}
	return "Nothing has been reviewed yet, so there is nothing to count. `mergelens plan` shows what is waiting."
}

// A Figure is one of the main results, with what it rests on.
type Figure struct {
	Name, Value, Basis string
}

// Figures returns the share that authors acted on, its cost, and the time to a review.
func (s Stats) Figures() []Figure {
	return []Figure{actedOnFigure(s.Total), costFigure(s.Total), waitFigure(s.Wait)}
}

func actedOnFigure(g stats.Group) Figure {
	f := Figure{Name: "Acted on", Value: ActedOn(g), Basis: "These are the fixed and changed findings, out of all that were posted. Open ones count as not acted on."}
	switch {
	case g.Posted == 0:
		f.Value, f.Basis = "none", "No finding of a reviewer has been posted."
	case g.ActedOnShare == nil:
		f.Basis += fmt.Sprintf(" A share needs at least %d.", stats.MinPosted)
	}
	return f
}

func costFigure(g stats.Group) Figure {
	f, c := Figure{Name: "Cost of each", Value: "unknown"}, g.Cost
	switch {
	case c == nil:
		f.Basis = "No model run is on record."
		return f
	case c.USD == nil:
		f.Basis = fmt.Sprintf("No cost was reported for %s.", largeCount(c.Runs, "model run"))
		return f
	}
	f.Basis = fmt.Sprintf("%s for %s, with failed runs and answers", money(*c.USD), largeCount(c.Runs-c.Unpriced, "model run"))
	if c.USDPerActedOn == nil {
		f.Value = "none yet"
		f.Basis += ". No finding has been acted on yet."
	} else {
		f.Value = atLeast(c) + money(*c.USDPerActedOn)
		f.Basis += fmt.Sprintf(", divided by %s acted on.", largeCount(g.ActedOn, "finding"))
	}
	if c.Unpriced > 0 {
		f.Basis += fmt.Sprintf(" No cost was reported for %s.", largeCount(c.Unpriced, "more run"))
	}
	if c.Estimated > 0 {
		f.Basis += fmt.Sprintf(" The cost of %s is partly estimated.", largeCount(c.Estimated, "run"))
	}
	return f
}

func waitFigure(w stats.Wait) Figure {
	f := Figure{Name: "Request to review", Value: "unknown", Basis: "No posted review has the time of its request."}
	if w.MedianSeconds != nil {
		f.Value = roughly(time.Duration(*w.MedianSeconds * float64(time.Second)))
		f.Basis = fmt.Sprintf("This is the median of %s with a known time of request.", largeCount(w.Reviews, "review"))
	}
	return f
}

// GroupName shortens a name, which a model may have chosen.
func GroupName(g stats.Group) string { return clip(g.Name, 60) }

// ActedOn writes the counts of a group, and their share if there are enough.
func ActedOn(g stats.Group) string {
	text := Number(g.ActedOn) + " of " + Number(g.Posted)
	if g.ActedOnShare != nil {
		text += " (" + percent(*g.ActedOnShare) + ")"
	}
	return text
}

// CostOfEach writes what a group paid for each finding that was acted on, or a dash.
func CostOfEach(g stats.Group) string {
	if g.Cost == nil || g.Cost.USDPerActedOn == nil {
		return "-"
	}
	return atLeast(g.Cost) + money(*g.Cost.USDPerActedOn)
}

// A Breakdown is the findings by one of the things that they differ in.
type Breakdown struct {
	Name     string
	Groups   []stats.Group // each has a name
	WithCost bool
}

// Breakdowns returns those that have findings, each with at most n groups and one for the rest.
func (s Stats) Breakdowns(n int) []Breakdown {
	if s.Total.Findings == 0 {
		return nil
	}
	months := s.Months
	if cut := len(months) - n; cut > 1 {
		months = append([]stats.Group{stats.Sum("before "+months[cut].Name, months[:cut])}, months[cut:]...)
	}
	first := func(groups []stats.Group, unnamed string) []stats.Group {
		groups = slices.Clone(groups)
		if len(groups) > n+1 {
			groups = append(groups[:n], stats.Sum("("+largeCount(len(groups)-n, "other")+")", groups[n:]))
		}
		for i, g := range groups {
			groups[i].Name = cmp.Or(g.Name, unnamed)
		}
		return groups
	}
	return []Breakdown{
		{Name: "Repository", Groups: first(s.Repositories, ""), WithCost: true},
		{Name: "Severity", Groups: first(s.Severities, "(none)")},
		{Name: "Category", Groups: first(s.Categories, "(none)")},
		{Name: "Reviewer", Groups: first(s.Reviewers, "(unknown)")},
		{Name: "Month", Groups: months},
	}
}

// Aside counts what the user did beside the outcomes. It may be empty.
func (s Stats) Aside() string {
	var reworded, own string
	if s.Total.Reworded > 0 {
		reworded = fmt.Sprintf("You reworded %s.", largeCount(s.Total.Reworded, "finding"))
	}
	if s.OwnComments > 0 {
		own = fmt.Sprintf("The counts leave out %s of your own.", largeCount(s.OwnComments, "comment"))
	}
	return join(" ", reworded, own)
}

// listedGroups is how many rows of a breakdown the text has room for.
const listedGroups = 12

// Stats writes the main figures, and then the outcomes by each breakdown.
func (t Text) Stats(s Stats) {
	if s.Empty() {
		t.Say("%s", s.Nothing())
		return
	}
	t.line(bold.of(join(" ", s.Heading(), s.Scope())))
	t.line()
	for _, f := range s.Figures() {
		t.line(plain.of(f.Name+": "), bold.of(f.Value))
		t.wrapped(plain.of("  "), faint.of(f.Basis))
	}
	if s.Total.Findings > 0 {
		t.line()
		table(t, []string{"OUTCOME", "FINDINGS", "MEANING"}, pr.FindingOutcomes(), func(o pr.FindingOutcome) []string {
			return []string{string(o), Number(s.Total.Count(o)), Meaning(o)}
		})
	}
	if aside := s.Aside(); aside != "" {
		t.Say("\n%s", aside)
	}
	for _, b := range s.Breakdowns(listedGroups) {
		t.line()
		t.breakdown(b)
	}
}

func (t Text) breakdown(b Breakdown) {
	header := []string{strings.ToUpper(b.Name), "ACTED ON"}
	for _, o := range pr.FindingOutcomes() {
		header = append(header, strings.ToUpper(string(o)))
	}
	if b.WithCost {
		header = append(header, "COST OF EACH")
	}
	table(t, header, b.Groups, func(g stats.Group) []string {
		row := []string{GroupName(g), ActedOn(g)}
		for _, o := range pr.FindingOutcomes() {
			row = append(row, Number(g.Count(o)))
		}
		return append(row, CostOfEach(g))[:len(header)]
	})
}

// Number writes a count with commas between its thousands.
func Number(n int) string { return humanize.Comma(int64(n)) }

func largeCount(n int, noun string) string { return Number(n) + " " + english.PluralWord(n, noun, "") }

func money(usd float64) string {
	if usd < 1000 {
		return dollars(usd)
	}
	return "$" + humanize.FormatFloat("#,###.##", usd)
}

func atLeast(c *stats.Cost) string {
	if c.Unpriced > 0 {
		return "at least "
	}
	return ""
}

// roughly writes a duration in the one unit that suits it.
func roughly(d time.Duration) string {
	unit, name := 24*time.Hour, "day"
	switch {
	case d < 2*time.Minute:
		unit, name = time.Second, "second"
	case d < 2*time.Hour:
		unit, name = time.Minute, "minute"
	case d < 72*time.Hour:
		unit, name = time.Hour, "hour"
	}
	return count(max(1, int(d.Round(unit)/unit)), name)
}
