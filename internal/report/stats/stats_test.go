package stats_test

import (
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/mergelens/mergelens/internal/draft/outcome"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/report/stats"
)

func TestCounter(t *testing.T) {
	api, web := pr.Address{Host: "h", Repo: "api"}, pr.Address{Host: "h", Repo: "web"}
	some := func(n int, o pr.FindingOutcome, s pr.Severity) []outcome.Class {
		return slices.Repeat([]outcome.Class{{Outcome: o, Severity: s}}, n)
	}
	lateInMarch := time.Date(2026, 3, 31, 23, 0, 0, 0, time.UTC)
	c := stats.NewCounter(time.FixedZone("east", 2*60*60))
	c.AddReview(web, outcome.Review{At: lateInMarch, Posted: true, Waited: time.Minute, Findings: slices.Concat(
		some(3, pr.FindingFixed, pr.Nit), some(1, pr.FindingChanged, pr.Nit), some(6, pr.FindingOpen, pr.Nit), some(5, pr.FindingDropped, pr.Nit))})
	c.AddReview(api, outcome.Review{At: lateInMarch.Add(-2 * time.Hour), Posted: true, Waited: 3 * time.Minute, Findings: []outcome.Class{
		{Outcome: pr.FindingFixed, Severity: pr.Critical, Reworded: true}, {Outcome: pr.FindingFixed, Own: true},
	}})
	c.AddReview(api, outcome.Review{At: lateInMarch, Posted: true})
	c.AddCost(web, stats.Cost{Runs: 4, USD: new(2.0)})
	c.AddCost(api, stats.Cost{Runs: 1, Unpriced: 1})

	large := stats.Group{Fixed: 3, Changed: 1, Open: 6, Dropped: 5, Findings: 15, Posted: 10, ActedOn: 4, ActedOnShare: new(0.4)}
	small := stats.Group{Fixed: 1, Findings: 1, Posted: 1, ActedOn: 1, Reworded: 1}
	all := stats.Group{Fixed: 4, Changed: 1, Open: 6, Dropped: 5, Findings: 16, Posted: 11, ActedOn: 5, Reworded: 1, ActedOnShare: new(5.0 / 11)}
	as := func(g stats.Group, name string, cost *stats.Cost) stats.Group {
		g.Name, g.Cost = name, cost
		return g
	}
	want := stats.Stats{
		Reviews: 3, OwnComments: 1, Wait: stats.Wait{Reviews: 2, MedianSeconds: new(120.0)},
		Total: as(all, "", &stats.Cost{Runs: 5, Unpriced: 1, USD: new(2.0), USDPerActedOn: new(0.4)}),
		Repositories: []stats.Group{
			as(large, "h/web", &stats.Cost{Runs: 4, USD: new(2.0), USDPerActedOn: new(0.5)}), as(small, "h/api", &stats.Cost{Runs: 1, Unpriced: 1}),
		},
		Severities: []stats.Group{as(small, "critical", nil), as(large, "nit", nil)},
		Months:     []stats.Group{as(small, "2026-03", nil), as(large, "2026-04", nil)},
		Categories: []stats.Group{all}, Reviewers: []stats.Group{all},
	}
	if diff := cmp.Diff(want, c.Stats()); diff != "" {
		t.Error(diff)
	}
}
