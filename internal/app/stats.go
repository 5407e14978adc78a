package app

import (
	"context"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/report/stats"
	"github.com/mergelens/mergelens/internal/state"
)

// Stats adds up what became of the findings of the reviews since a time, which may be
// zero. Targets are addresses or patterns; without any, all repositories count.
func (r *Records) Stats(ctx context.Context, since time.Time, targets []string) (stats.Stats, error) {
	scope, err := r.statsScope(ctx, targets)
	if err != nil {
		return stats.Stats{}, err
	}
	scope.Since = since

	counter := stats.NewCounter(r.app.Clock.Now().Location())
	var costs []state.Cost
	scans, ctx := errgroup.WithContext(ctx)
	scans.Go(func() error { return r.store.EachReview(ctx, scope, counter.AddReview) })
	scans.Go(func() (err error) {
		costs, err = r.store.Costs(ctx, scope)
		return err
	})
	if err := scans.Wait(); err != nil {
		return stats.Stats{}, err
	}
	for _, c := range costs {
		cost := stats.Cost{Runs: c.Runs, Unpriced: c.Unpriced, Estimated: c.Estimated}
		if c.Unpriced < c.Runs {
			cost.USD = &c.USD
		}
		counter.AddCost(c.Repository, cost)
	}
	s := counter.Stats()
	s.Since = since
	return s, nil
}

// statsScope refuses a target that names nothing on record, since a typing error would
// otherwise look like a repository with no findings.
func (r *Records) statsScope(ctx context.Context, targets []string) (state.Scope, error) {
	scope := state.Scope{Account: r.account}
	if len(targets) == 0 {
		return scope, nil
	}
	known, err := r.store.Counted(ctx)
	if err != nil {
		return scope, err
	}
	selected := map[pr.Address]bool{}
	for _, target := range targets {
		addresses, err := r.statsTarget(ctx, target, known)
		if err != nil {
			return scope, fmt.Errorf("-target: %w", err)
		}
		for _, a := range addresses {
			selected[a.Fold()], scope.Numbers = true, scope.Numbers || a.Number != ""
		}
	}
	scope.Covers = func(a pr.Address) bool { return selected[a.Repository()] || selected[a] }
	return scope, nil
}

// statsTarget returns the repositories or the pull request that a target means.
func (r *Records) statsTarget(ctx context.Context, target string, counted []pr.Address) ([]pr.Address, error) {
	selector, err := pr.ParseSelector(target)
	if err != nil {
		return nil, err
	}
	if selector.IsPattern() {
		matches := slices.DeleteFunc(slices.Clone(counted), func(a pr.Address) bool { return !selector.Matches(a) })
		if len(matches) == 0 && len(counted) > 0 {
			return nil, notRecorded(selector)
		}
		return matches, nil
	}
	address, err := selector.Resolve(counted)
	if err != nil { // it may have only drafts so far, or a number that tells two repositories apart
		if address, err = r.resolve(ctx, target); err != nil {
			return nil, err
		}
	}
	if address.Number == "" {
		return []pr.Address{address}, nil
	}
	subjects, err := r.store.Subjects(ctx, address)
	if err != nil {
		return nil, err
	}
	if len(subjects) == 0 {
		return nil, notRecorded(address)
	}
	return []pr.Address{subjects[0].Address}, nil
}
