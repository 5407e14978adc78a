package web

import (
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/report/stats"
	"github.com/mergelens/mergelens/internal/view"
)

// listedGroups is how many rows of a breakdown the page has room for.
const listedGroups = 24

// A segment is the part of a bar that one outcome takes.
type segment struct {
	Outcome  pr.FindingOutcome
	Meaning  string
	Count    string
	X, Width percent
}

// segments divides a bar, whose whole width stands for a number of findings.
func segments(g stats.Group, whole int) []segment {
	var all []segment
	var x percent
	for _, o := range pr.FindingOutcomes() {
		width := percent(100 * float64(g.Count(o)) / float64(max(1, whole)))
		all = append(all, segment{Outcome: o, Meaning: view.Meaning(o), Count: view.Number(g.Count(o)), X: x, Width: width})
		x += width
	}
	return all
}

// An outcomeChart has a bar for each group. A bar is as long as its group is large, so
// that a handful of findings does not look like a result.
type outcomeChart struct {
	Name     string
	WithCost bool
	Rows     []outcomeBar
}

type outcomeBar struct {
	Name, ActedOn, Cost string
	Segments            []segment
}

func newOutcomeChart(b view.Breakdown) outcomeChart {
	largest := 0
	for _, g := range b.Groups {
		largest = max(largest, g.Findings)
	}
	c := outcomeChart{Name: b.Name, WithCost: b.WithCost}
	for _, g := range b.Groups {
		c.Rows = append(c.Rows, outcomeBar{Name: view.GroupName(g), ActedOn: view.ActedOn(g), Cost: view.CostOfEach(g), Segments: segments(g, largest)})
	}
	return c
}

// Stats draws what became of the findings.
func Stats(s view.Stats) ([]byte, error) {
	page := struct {
		Heading, Scope, Nothing, Aside string
		Figures                        []view.Figure
		Total                          []segment
		Charts                         []outcomeChart
		MinPosted                      int
	}{
		Heading: s.Heading(), Scope: s.Scope(), Aside: s.Aside(), Figures: s.Figures(),
		Total: segments(s.Total, s.Total.Findings), MinPosted: stats.MinPosted,
	}
	if s.Empty() {
		page.Nothing = s.Nothing()
	}
	for _, b := range s.Breakdowns(listedGroups) {
		page.Charts = append(page.Charts, newOutcomeChart(b))
	}
	return render("stats", page)
}
