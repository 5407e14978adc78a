package stats

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/mergelens/mergelens/internal/draft/outcome"
	"github.com/mergelens/mergelens/internal/pr"
)

// A Counter makes Stats from one review at a time, so that it holds none of them.
type Counter struct {
	zone *time.Location

	reviews, own int
	waits        []time.Duration

	repositories                      groups[pr.Address]
	months                            groups[month]
	severities, categories, reviewers groups[string]
}

// NewCounter returns an empty Counter, whose months are those of a time zone.
func NewCounter(zone *time.Location) *Counter {
	return &Counter{
		zone: zone, repositories: groups[pr.Address]{}, months: groups[month]{},
		severities: groups[string]{}, categories: groups[string]{}, reviewers: groups[string]{},
	}
}

// AddReview counts a review in a repository.
func (c *Counter) AddReview(repository pr.Address, r outcome.Review) {
	if r.Posted {
		c.reviews++
	}
	if r.Waited > 0 {
		c.waits = append(c.waits, r.Waited)
	}
	year, m, _ := r.At.In(c.zone).Date()
	inRepository, inMonth := c.repositories.of(repository), c.months.of(month{year, m})
	for _, f := range r.Findings {
		if f.Own {
			c.own++
			continue
		}
		for _, g := range [...]*Group{inRepository, inMonth, c.severities.of(string(f.Severity)), c.categories.of(f.Category), c.reviewers.of(f.Reviewer)} {
			*g.counter(f.Outcome)++
			if f.Reworded {
				g.Reworded++
			}
		}
	}
}

// AddCost counts runs of models in a repository.
func (c *Counter) AddCost(repository pr.Address, cost Cost) {
	c.repositories.of(repository).spend(cost)
}

// Stats returns what has been counted.
func (c *Counter) Stats() Stats {
	byName := func(a, b Group) int { return cmp.Compare(a.Name, b.Name) }
	// No order is by share, which would put small groups at both ends by chance.
	largest := func(a, b Group) int { return cmp.Or(cmp.Compare(b.Findings, a.Findings), byName(a, b)) }
	gravest := func(a, b Group) int { return cmp.Or(pr.Severity(a.Name).Compare(pr.Severity(b.Name)), byName(a, b)) }
	s := Stats{
		Reviews: c.reviews, OwnComments: c.own, Wait: newWait(c.waits),
		Repositories: c.repositories.sorted(largest), Months: c.months.sorted(byName),
		Severities: c.severities.sorted(gravest), Categories: c.categories.sorted(largest), Reviewers: c.reviewers.sorted(largest),
	}
	s.Total = Sum("", s.Repositories)
	return s
}

type month struct {
	year  int
	month time.Month
}

func (m month) String() string { return fmt.Sprintf("%04d-%02d", m.year, m.month) }

// groups has one for each value of something that findings are told apart by.
type groups[K comparable] map[K]*Group

func (gs groups[K]) of(key K) *Group {
	g := gs[key]
	if g == nil {
		g = &Group{Name: fmt.Sprint(key)}
		gs[key] = g
	}
	return g
}

func (gs groups[K]) sorted(compare func(a, b Group) int) []Group {
	sorted := make([]Group, 0, len(gs))
	for _, g := range gs {
		sorted = append(sorted, g.summed())
	}
	slices.SortFunc(sorted, compare)
	return sorted
}
