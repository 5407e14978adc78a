package reconcile

import (
	"context"
	"errors"
	"fmt"

	"golang.org/x/sync/errgroup"

	"github.com/mergelens/mergelens/internal/apply"
	"github.com/mergelens/mergelens/internal/plan"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/state"
)

// These limit what a refresh asks of each account, beyond what a run does.
const (
	refreshedVerdicts = 20 // the newest posted reviews that wait for a verdict
	refreshedJobs     = 50 // pull requests whose CI takes a call of its own
)

// Refresh reads the forges, and stores what the inbox shows. It runs no model and writes
// to no forge. An account that cannot be read keeps its listings, and is named in the
// error. The account may be empty.
func Refresh(ctx context.Context, world *apply.World, account string) error {
	accounts, _, err := Request{Account: account}.Resolve(world.Workspace)
	if err != nil {
		return err
	}
	failures := make([]error, len(accounts))
	var group errgroup.Group
	for i, a := range accounts {
		group.Go(func() error {
			if err := refreshAccount(ctx, world, a.String(), world.Forges[a].Capabilities()); err != nil {
				failures[i] = fmt.Errorf("%s: %w", a, err)
			}
			return nil
		})
	}
	_ = group.Wait() // one account's failure must not stop another
	return errors.Join(failures...)
}

func refreshAccount(ctx context.Context, world *apply.World, account string, can pr.Capabilities) error {
	request := Request{Account: account}
	if !can.Rationed { // there, the calls are kept for reviews and posts
		var err error
		if request.approved, err = listedByName(ctx, world.Store, account); err != nil {
			return err
		}
	}
	run, err := Plan(ctx, world, request)
	if err != nil {
		return err
	}
	run.refreshing = true
	o := run.observers[0]
	if can.CI && !can.Rationed {
		run.readMissingCI(ctx, o)
	}
	if err := run.remember(ctx); err != nil {
		return err
	}
	switch now := world.Clock.Now(); {
	case o.account.Pause.Lasts(now):
		return errors.New(plan.PausedReason(o.account.Pause, now))
	case o.account.Err != nil:
		return errors.New(run.redact(o.account.Err.Error()))
	}
	return nil
}

// readMissingCI asks for the jobs of listed pull requests that came without the state of
// their CI, unless it is known to have passed. One whose jobs cannot be read shows none.
func (p *Run) readMissingCI(ctx context.Context, o *observer) {
	ctx, cancel := context.WithTimeout(ctx, ciTimeout)
	defer cancel()
	forge, left := p.world.Forge(o.account.Account), refreshedJobs
	var group errgroup.Group
	group.SetLimit(4)
	for _, e := range p.entries() {
		if e.Case == nil || e.Case.Unread || e.Case.PullRequest.CI != pr.CIUnknown || left == 0 {
			continue
		}
		stored, err := p.world.Store.Listing(ctx, listingOf(e).ID())
		if l, wanted := p.relist(e, stored); err != nil || !wanted || l.Closed || l.CI == pr.CIPassed {
			continue
		}
		left--
		group.Go(func() (err error) {
			e.Case.PullRequest.Jobs, err = forge.Jobs(ctx, e.Case.PullRequest)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		p.world.Log.Warn("CI could not be read", "account", o.account.String(), "error", err)
	}
}

// listedByName names the rows that a forge's search may have lost sight of. A run reads
// them as it does the changes of a saved plan.
func listedByName(ctx context.Context, store *state.Store, account string) (entries []plan.Entry, err error) {
	unanswered, err := store.Unanswered(ctx, account, refreshedVerdicts)
	if err != nil {
		return nil, err
	}
	for _, s := range unanswered {
		entries = append(entries, plan.Entry{Account: account, Address: s.Address.String()})
	}
	due, err := store.Due(ctx, account)
	for _, l := range due {
		if l.Due == pr.ReviewDue {
			entries = append(entries, plan.Entry{Account: account, Address: l.Address.String()})
		}
	}
	return entries, err
}
