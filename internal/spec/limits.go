package spec

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/mergelens/mergelens/internal/pr"
)

func (l *loader) loadLimits() {
	limits := Limits{ReviewsPerDay: 40, Concurrency: 3, Attempts: 3}
	b := l.single("limits")
	read(b, "reviews_per_day", &limits.ReviewsPerDay, atLeast(1))
	read(b, "concurrency", &limits.Concurrency, atLeast(1))
	read(b, "attempts", &limits.Attempts, atLeast(1))
	read(b, "usd_per_review", &limits.USDPerReview, dollars)
	read(b, "usd_per_day", &limits.USDPerDay, dollars)
	b.checkCosts(limits)
	b.close()
	l.workspace.Limits = limits
}

// A CostReport is what a reviewer says of the cost of its work.
type CostReport int

// The reports that a reviewer can give.
const (
	ReportsDollars CostReport = iota // also for the rules, which cost nothing
	ReportsTokens
	ReportsNothing
)

// CheckCost fails if a dollar limit is set that cannot hold for a reviewer.
func (l Limits) CheckCost(r *Reviewer) error {
	switch limit := l.dollarLimit(); {
	case limit == "" || r.Reports == ReportsDollars || r.Price != nil:
		return nil
	case r.Reports == ReportsTokens:
		return fmt.Errorf("%s cannot hold for reviewer %s, which reports no cost. Add a price block to that reviewer, "+
			"with input, cached_input and output in dollars for a million tokens", limit, r)
	default:
		return fmt.Errorf("%s cannot hold for reviewer %s, which reports no cost and no tokens. "+
			"Use reviews_per_day instead, or another reviewer", limit, r)
	}
}

// dollarLimit names a dollar limit that is set, if one is.
func (l Limits) dollarLimit() string {
	switch {
	case l.USDPerDay > 0:
		return "usd_per_day"
	case l.USDPerReview > 0:
		return "usd_per_review"
	default:
		return ""
	}
}

// checkCosts reports each reviewer in use for which the dollar limits cannot hold.
// A workspace without repositories is for `review` and `fix`, which may use any.
func (b *body) checkCosts(limits Limits) {
	name, repos := limits.dollarLimit(), b.workspace.Repositories
	for _, r := range b.workspace.Reviewers {
		used := len(repos) == 0 || slices.ContainsFunc(repos, func(repo *Repository) bool { return slices.Contains(repo.Reviewers(), r) })
		if err := limits.CheckCost(r); used && err != nil {
			b.errorf(b.at(name), "Unsupported "+name, "%s.", err)
		}
	}
}

func (b *body) readPrice(r *Reviewer, t ReviewerType) {
	switch {
	case t.Command:
		r.Reports = ReportsNothing
	case t.Model && !t.Cost:
		r.Reports = ReportsTokens
	}
	if !t.Model {
		return
	}
	for _, block := range b.children("price") {
		if r.Price != nil {
			b.errorf(block.block.DefRange(), "Duplicate price block", "A reviewer has one price. Remove one of the blocks.")
		}
		const hint = "Give it in dollars for a million tokens, as in %s. Write 0 for a model that costs nothing."
		r.Price = &pr.Price{}
		need(block, "input", &r.Price.Input, tokenPrice, fmt.Sprintf(hint, "input = 1.25"))
		need(block, "output", &r.Price.Output, tokenPrice, fmt.Sprintf(hint, "output = 10"))
		r.Price.CachedInput = r.Price.Input
		read(block, "cached_input", &r.Price.CachedInput, tokenPrice)
		block.close()
	}
}

func tokenPrice(v cty.Value) (float64, error) {
	v, err := primitive(v, cty.Number, "a number of dollars")
	if err != nil {
		return 0, err
	}
	if usd, _ := v.AsBigFloat().Float64(); usd >= 0 && !math.IsInf(usd, 1) {
		return usd, nil
	}
	return 0, errors.New("expected a number of dollars, zero or more")
}

func dollars(v cty.Value) (float64, error) {
	v, err := primitive(v, cty.Number, "a number of dollars")
	if err != nil {
		return 0, err
	}
	if usd, _ := v.AsBigFloat().Float64(); usd > 0 {
		return usd, nil
	}
	return 0, errors.New("expected a number of dollars above zero")
}
