// Package reconcile is one run over a workspace: observe, plan, apply. Each run
// looks at the world afresh, so a missed run or a crash needs no special case.
package reconcile

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/mergelens/mergelens/internal/apply"
	"github.com/mergelens/mergelens/internal/plan"
	"github.com/mergelens/mergelens/internal/state"
)

// A Run is a plan, with what was learned in making it.
type Run struct {
	Plan plan.Plan

	whole      plan.Plan // as it was made, since a saved plan may narrow Plan
	world      *apply.World
	options    plan.Options
	pins       []state.Pin
	observers  []*observer
	refreshing bool // it only brings the inbox up to date
}

// Plan reads the forges and the state, and decides what to do. It writes nothing
// to a forge and changes no record.
func Plan(ctx context.Context, world *apply.World, request Request) (*Run, error) {
	accounts, options, err := request.Resolve(world.Workspace)
	if err != nil {
		return nil, err
	}
	pins, err := world.Store.Pins(ctx)
	if err != nil {
		return nil, err
	}
	waiting, err := world.Store.Waiting(ctx)
	if err != nil {
		return nil, err
	}

	run := &Run{world: world, options: options, pins: pins}
	in := plan.Input{Limits: world.Workspace.Limits, Options: options}
	var group errgroup.Group
	if request.coversSchedule() {
		group.Go(func() error {
			in.Schedule = world.Scheduler.Observe(ctx)
			return nil
		})
	}
	for _, account := range accounts {
		o := newObserver(world, account, options, pins)
		run.observers = append(run.observers, o)
		group.Go(func() error { return o.observe(ctx, waiting, request.approved) })
	}
	if err := errors.Join(group.Wait(), context.Cause(ctx)); err != nil {
		return nil, err
	}

	in.Now = world.Clock.Now()
	if in.Today, err = world.Store.Spent(ctx, plan.StartOfDay(in.Now)); err != nil {
		return nil, err
	}
	for _, o := range run.observers {
		in.Accounts = append(in.Accounts, o.account)
	}
	if request.InJob {
		run.Plan = plan.Make(in)
	} else {
		run.Plan = run.planWithCI(ctx, in)
	}
	run.whole = run.Plan
	for _, e := range run.Plan.Unchanged {
		if e.Failed {
			world.Log.Error("unplanned", "address", e.Address, "account", e.Account, "status", e.Status, "reason", e.Reason)
		} else {
			world.Log.Debug("left alone", "address", e.Address, "account", e.Account, "status", e.Status, "reason", e.Reason)
		}
	}
	world.Log.Info("plan", "changes", len(run.Plan.Changes), "unchanged", len(run.Plan.Unchanged))
	return run, nil
}

// ErrNotOpen is CheckNamed's complaint.
var ErrNotOpen = errors.New("not an open pull request: it is closed, merged, or hidden from the account")

// CheckNamed fails if -target or -replace names a pull request that is neither
// open nor on record, unless the plan already says why it could not be read.
func (p *Run) CheckNamed() error {
	entries := p.entries()
	if slices.ContainsFunc(entries, func(e plan.Entry) bool { return e.Failed || e.Case == nil && e.Status == plan.Deferred }) {
		return nil
	}
	for _, named := range slices.Concat(p.options.Targets, p.options.Replace) {
		found := slices.ContainsFunc(entries, func(e plan.Entry) bool {
			return e.Case != nil && named.Covers(e.Case.PullRequest.Address)
		})
		if named.Number != "" && !found {
			return fmt.Errorf("%s is %w", named, ErrNotOpen)
		}
	}
	return nil
}

// Apply carries out the plan's changes.
func (p *Run) Apply(ctx context.Context, applier *apply.Applier) ([]plan.Outcome, error) {
	if err := p.remember(ctx); err != nil {
		return nil, err
	}
	defer p.tidyCache(ctx)
	outcomes := applier.Apply(ctx, p.Plan.Changes)
	p.listOutcomes(ctx, outcomes)
	return outcomes, nil
}

// Preview drafts the plan's reviews and posts nothing. The plan then says what
// is left to do.
func (p *Run) Preview(ctx context.Context, applier *apply.Applier) ([]plan.Outcome, error) {
	if err := p.remember(ctx); err != nil {
		return nil, err
	}
	defer p.tidyCache(ctx)
	isReview := func(e plan.Entry) bool { return e.Action == plan.Review }
	outcomes := applier.Apply(ctx, slices.DeleteFunc(slices.Clone(p.Plan.Changes), func(e plan.Entry) bool { return !isReview(e) }))
	p.listOutcomes(ctx, outcomes)

	changes := p.Plan.Changes
	p.Plan.Changes = []plan.Entry{}
	for _, e := range changes {
		if !isReview(e) {
			p.Plan.Add(e)
			continue
		}
		var err error
		if e.Case.Record, err = p.world.Store.Record(context.WithoutCancel(ctx), e.Case.PullRequest.Key); err != nil {
			return nil, err
		}
		e.Case.DraftOnly = false
		if e = e.Case.Decide(); isReview(e) {
			// Approving this plan must not post words that nobody has read.
			e = e.LeftAlone(plan.Deferred, "no draft was made")
		}
		p.Plan.Add(e)
	}
	return outcomes, nil
}
