package app

import (
	"context"

	"github.com/mergelens/mergelens/internal/apply"
	"github.com/mergelens/mergelens/internal/plan"
	"github.com/mergelens/mergelens/internal/pr"
)

// A Watcher follows changes while they are carried out. It is called from several
// goroutines, and closed after the last change.
type Watcher interface {
	apply.Watcher
	Close()
}

// An Offer is a draft that is posted if the user agrees.
type Offer struct {
	Entry plan.Entry
	Draft pr.Draft
	Shown func() // records that the user has seen the draft
}

// A Confirm answers whether to post a draft.
type Confirm func(context.Context, Offer) bool

// A Watch is called when the work on a plan starts. Its Confirm is nil if nobody is to be asked.
type Watch func() (Watcher, Confirm)

// newApplier returns an applier, and the function to call when it has finished.
func (r *run) newApplier(world *apply.World, watch Watch) (_ *apply.Applier, done func()) {
	watcher, confirm := watch()
	applier := &apply.Applier{World: world, Watcher: watcher}
	if confirm != nil {
		applier.Confirm = func(ctx context.Context, e plan.Entry, d pr.Draft) bool {
			return confirm(ctx, Offer{e, d, func() { r.NoteSeen(ctx, e.Case.PullRequest.Key, d) }})
		}
	}
	return applier, watcher.Close
}
