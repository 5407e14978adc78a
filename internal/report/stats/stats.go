// Package stats adds up what became of findings, and what they cost.
package stats

import (
	"slices"
	"time"

	"github.com/mergelens/mergelens/internal/pr"
)

// MinPosted is the fewest posted findings of which a share is given. Among fewer, a
// single finding moves it by more than ten points.
const MinPosted = 10

// Stats say whether reviews are worth their cost.
type Stats struct {
	Since time.Time

	Reviews     int // that were posted
	OwnComments int // that the user wrote, which no Group counts
	Total       Group

	// Months and severities are in their own order. The others start with the most findings.
	Repositories, Severities, Categories, Reviewers, Months []Group

	Wait Wait
}

// Empty reports whether there is nothing to count.
func (s Stats) Empty() bool {
	return s.Reviews == 0 && s.Total.Findings == 0 && s.Total.Cost == nil
}

// A Group counts the findings that have something in common.
type Group struct {
	Name string // empty for the total, and for findings that lack what the others are named by

	Fixed, Changed, Open, Ignored, Dismissed, Withdrawn, Dropped int

	Findings int // of any outcome
	Posted   int // all but the dropped ones
	ActedOn  int // the fixed and the changed ones
	Reworded int
	// ActedOnShare is ActedOn over Posted, and nil below MinPosted. Open findings count
	// against it, since leaving them out would favour those that a review has seen fixed.
	ActedOnShare *float64

	Cost *Cost // of the total and of repositories, if a model has run
}

// Count returns how many findings have an outcome.
func (g Group) Count(o pr.FindingOutcome) int { return *g.counter(o) }

func (g *Group) counter(o pr.FindingOutcome) *int {
	switch o {
	case pr.FindingFixed:
		return &g.Fixed
	case pr.FindingChanged:
		return &g.Changed
	case pr.FindingIgnored:
		return &g.Ignored
	case pr.FindingDismissed:
		return &g.Dismissed
	case pr.FindingWithdrawn:
		return &g.Withdrawn
	case pr.FindingDropped:
		return &g.Dropped
	default:
		return &g.Open
	}
}

// summed returns g with all that follows from its outcomes and its runs.
func (g Group) summed() Group {
	g.ActedOn = g.Fixed + g.Changed
	g.Posted = g.ActedOn + g.Open + g.Ignored + g.Dismissed + g.Withdrawn
	g.Findings = g.Posted + g.Dropped
	if g.Posted >= MinPosted {
		g.ActedOnShare = new(float64(g.ActedOn) / float64(g.Posted))
	}
	if g.Cost != nil && g.Cost.USD != nil && g.ActedOn > 0 {
		g.Cost.USDPerActedOn = new(*g.Cost.USD / float64(g.ActedOn))
	}
	return g
}

// Sum joins groups into one with a name.
func Sum(name string, groups []Group) Group {
	sum := Group{Name: name}
	for _, g := range groups {
		for _, o := range pr.FindingOutcomes() {
			*sum.counter(o) += g.Count(o)
		}
		sum.Reworded += g.Reworded
		if g.Cost != nil {
			sum.spend(*g.Cost)
		}
	}
	return sum.summed()
}

// A Cost is what models were paid, for failed runs and drafted answers too. If some runs
// are unpriced, the real amounts are higher.
type Cost struct {
	Runs      int
	Unpriced  int // the runs that reported no cost
	Estimated int // the runs whose cost is partly an estimate

	USD           *float64 // nil if no run reported a cost
	USDPerActedOn *float64 // nil also if no finding was acted on
}

func (g *Group) spend(c Cost) {
	if g.Cost == nil {
		g.Cost = &Cost{}
	}
	sum := g.Cost
	sum.Runs, sum.Unpriced, sum.Estimated = sum.Runs+c.Runs, sum.Unpriced+c.Unpriced, sum.Estimated+c.Estimated
	if c.USD != nil {
		if sum.USD == nil {
			sum.USD = new(0.0)
		}
		*sum.USD += *c.USD
	}
}

// A Wait is the time from a request to its review.
type Wait struct {
	Reviews       int      // of which the time is known
	MedianSeconds *float64 // nil if there are none
}

func newWait(waits []time.Duration) Wait {
	n := len(waits)
	if n == 0 {
		return Wait{}
	}
	slices.Sort(waits)
	return Wait{Reviews: n, MedianSeconds: new((waits[(n-1)/2].Seconds() + waits[n/2].Seconds()) / 2)}
}
