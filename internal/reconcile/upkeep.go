package reconcile

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mergelens/mergelens/internal/apply"
	"github.com/mergelens/mergelens/internal/plan"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/state"
)

// remember stores what the run learned by the way: what each name means, and
// what was looked up, so that the next run takes others.
func (p *Run) remember(ctx context.Context) error {
	for _, o := range p.observers {
		if err := p.saveListings(ctx, o); err != nil {
			return err
		}
		if o.account.Err != nil {
			continue
		}
		if err := errors.Join(o.savePins(ctx), o.saveChecks(ctx), o.saveImported(ctx), o.markChecked(ctx, p.entries())); err != nil {
			return err
		}
		if err := o.saveThreads(ctx, slices.Concat(p.whole.Changes, p.whole.Unchanged)); err != nil {
			return err
		}
	}
	return nil
}

func (o *observer) savePins(ctx context.Context) error {
	pins := o.sightedPins()
	first := map[pr.Address]string{} // the ids of the names that had no pin
	for i, pin := range pins {
		pins[i].Workspace = o.Workspace.Path
		if old, known := o.pins[pin.Repository.Fold().Repo]; known {
			if o.options.SkipUpkeep {
				pins[i] = *old // one pull request was checked, and maybe through no workspace
			}
			continue
		}
		if err := o.Store.Rename(ctx, pin.ID, pin.Repository); err != nil {
			return fmt.Errorf("follow a rename: %w", err)
		}
		first[pin.Repository.Fold()] = pin.ID
	}
	if err := o.Store.SavePins(ctx, pins); err != nil || len(first) == 0 {
		return err
	}
	return o.confirmPins(ctx, first)
}

// confirmPins fails if another run has meanwhile pinned a name to another
// repository than the one that this run planned for.
func (o *observer) confirmPins(ctx context.Context, planned map[pr.Address]string) error {
	stored, err := o.Store.Pins(ctx)
	for _, pin := range stored {
		if id, ok := planned[pin.Repository]; ok && pin.Account == o.account.String() && pin.ID != id {
			return fmt.Errorf("%s came to mean another repository during this run; plan again", pin.Repository)
		}
	}
	return err
}

func (o *observer) saveChecks(ctx context.Context) error {
	if o.options.SkipUpkeep {
		return nil
	}
	return o.Store.SaveRepositoryChecks(ctx, o.account.String(), slices.Collect(maps.Values(o.newChecks)))
}

// sightedPins returns what the declared names were seen to mean in this run.
func (o *observer) sightedPins() []state.Pin {
	var pins []state.Pin
	name, host := o.account.String(), o.account.Host
	for _, status := range o.account.Seen.Repositories {
		if status.Err == nil && strings.EqualFold(status.Name, status.Declared) {
			pins = append(pins, state.Pin{Account: name, Repository: pr.Address{Host: host, Repo: status.Name}, ID: status.ID})
		}
	}
	add := func(ref pr.Ref) {
		if repo := ref.Address.Repository(); o.isQueried(repo) {
			pins = append(pins, state.Pin{Account: name, Repository: repo, ID: ref.Key.RepoID})
		}
	}
	for _, p := range o.account.Seen.PullRequests {
		add(p.Ref)
	}
	for _, s := range o.account.Seen.Settled {
		add(s.Ref)
	}
	return pins
}

func (o *observer) saveImported(ctx context.Context) error {
	for _, record := range o.imported {
		if err := o.Store.Save(ctx, record); err != nil {
			return err
		}
		if err := o.Store.Remove(ctx, pr.ProvisionalKey(o.account.String(), record.Address)); err != nil {
			return err
		}
	}
	return nil
}

func (o *observer) markChecked(ctx context.Context, entries []plan.Entry) error {
	checks := map[pr.Key]state.Check{}
	for _, s := range o.rotation {
		checks[s.Key] = state.Check{Key: s.Key}
	}
	for _, e := range entries {
		c := e.Case
		if c == nil || c.Repository.Account != o.account.Account {
			continue
		}
		p := c.PullRequest
		if c.Unread {
			delete(checks, p.Key) // it keeps its place
			continue
		}
		check := state.Check{
			Key: p.Key, Head: p.Head, BaseBranch: p.BaseBranch, Covered: o.covered[p.Key], Outgrown: len(c.Outgrown.Posts) > 0,
			Answered: c.Answered(), PostsAtWithdrawal: c.PostsIfWithdrawn(),
		}
		if !o.threads.behind[p.Key] {
			check.QuietSince = apply.QuietSince(p, o.forge.Capabilities(), o.observedAt)
		}
		checks[p.Key] = check
	}
	return o.Store.MarkChecked(ctx, slices.Collect(maps.Values(checks)), o.Clock.Now())
}

// tidyCache drops the code of repositories that the workspace no longer allows, and keeps the
// rest within bounds. The work of the run does not depend on it.
func (p *Run) tidyCache(ctx context.Context) {
	repos := p.withMembers()
	allowed := make(map[pr.Address]bool, len(repos))
	for _, declared := range repos {
		repo := plan.NewRepository(p.world.Workspace, declared, p.world.Reviewers)
		address := declared.Address().Fold()
		allowed[address] = allowed[address] || repo.CheckConsent() == nil
	}
	var err error
	for _, pin := range p.pins {
		// On demand, the world has only the one repository.
		if pin.Workspace == p.world.Workspace.Path && !allowed[pin.Repository] && !p.options.SkipUpkeep {
			err = errors.Join(err, p.world.Cache.Drop(ctx, pin.Repository.Host, pin.ID), p.world.Cache.DropPast(ctx, pin.Repository))
		}
	}
	if err := errors.Join(err, p.world.Cache.Trim(ctx, p.world.Clock.Now())); err != nil && ctx.Err() == nil {
		p.world.Log.Warn("cache not tidied", "error", err)
	}
}

func (p *Run) entries() []plan.Entry {
	return slices.Concat(p.Plan.Changes, p.Plan.Unchanged)
}
