package app

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/mergelens/mergelens/internal/apply"
	"github.com/mergelens/mergelens/internal/catalog"
	"github.com/mergelens/mergelens/internal/plan"
	"github.com/mergelens/mergelens/internal/reconcile"
	"github.com/mergelens/mergelens/internal/spec"
	"github.com/mergelens/mergelens/internal/view"
)

// An Inbox reads all that needs the user. It is safe for concurrent use, and must be closed.
type Inbox struct {
	*run

	finder *catalog.Finder

	mu    sync.Mutex
	world *apply.World // of the whole workspace, as it was last read
}

// OpenInbox opens the state, and contacts no forge. It needs no workspace, since drafts may
// come from `review URL`. If an account is named, only its rows are listed.
func (a *App) OpenInbox(ctx context.Context, account string) (*Inbox, error) {
	r, finder, err := a.startWithFinder(ctx, catalog.Choices{Account: account}, func() (string, error) { return a.stateWorkspace(ctx) })
	if err != nil {
		return nil, err
	}
	r.lookup = r.of(account)
	return &Inbox{run: r, finder: finder}, nil
}

// List returns the rows from the state alone, the gravest first.
func (in *Inbox) List(ctx context.Context) ([]view.InboxRow, error) {
	rows, err := in.rows(ctx)
	return slices.DeleteFunc(rows, func(r view.InboxRow) bool {
		if r.Need == view.NeedsVerdict {
			return in.whyNoVerdict(r) != ""
		}
		// No run will ever take back what was due for an account that the workspace has lost.
		return r.Need != view.NeedsPosting && r.Need != view.NeedsAnswer && in.declared(r.Account) == nil
	}), err
}

// declared returns the workspace's account of a name, or nil.
func (in *Inbox) declared(account string) *spec.Account {
	for _, a := range in.finder.Workspace.Accounts {
		if a.String() == account {
			return a
		}
	}
	return nil
}

// whyNoVerdict says why a verdict on a row is sure to be refused, or else nothing.
func (in *Inbox) whyNoVerdict(r view.InboxRow) string {
	switch account := in.declared(r.Account); {
	case account == nil:
		return ""
	case !in.finder.Catalog.Accounts[account.Type].Verdicts:
		return "this forge takes only comments"
	case strings.EqualFold(r.Author, account.User):
		return "this is your own pull request"
	default:
		return ""
	}
}

// Refresh reads the forges, and returns the new list. It runs no model and posts nothing.
// A forge that cannot be read keeps its rows, which are returned with the error.
func (in *Inbox) Refresh(ctx context.Context) ([]view.InboxRow, error) {
	world, err := in.wholeWorld()
	if err == nil {
		err = reconcile.Refresh(ctx, world, in.account)
	} else if errors.Is(err, errNoWorkspace) {
		err = nil
	}
	rows, listErr := in.List(ctx)
	return rows, errors.Join(err, listErr)
}

var errNoWorkspace = errors.New("there is no workspace; `mergelens init` makes one")

// wholeWorld reads the workspace again, so that an inbox that stays open follows a change of
// consent or of a limit. While nothing changes, no token is asked for twice.
func (in *Inbox) wholeWorld() (*apply.World, error) {
	path := in.finder.Workspace.Path
	if path == "" {
		return nil, errNoWorkspace
	}
	w, err := spec.Load(path, catalog.Types(), in.app.values())
	if err != nil {
		return nil, err
	}
	in.mu.Lock()
	defer in.mu.Unlock()
	if in.world == nil || in.world.Workspace.Revision != w.Revision {
		forges, err := catalog.Connect(w, in.keyring)
		if err != nil {
			return nil, err
		}
		in.world = in.newWorld(w, forges, nil)
	}
	world := *in.world
	world.Reviewers = catalog.ResolveReviewers(world.Workspace) // a reviewer's own settings can change its recipient
	return &world, nil
}

// ReviewNow drafts a review of one pull request as `review` does, and holds the draft.
// It never posts. It calls progress with each step, from any goroutine.
func (in *Inbox) ReviewNow(ctx context.Context, row view.InboxRow, progress func(step string)) (view.InboxRow, error) {
	if row.Address.Number == "" {
		return row, fmt.Errorf("%s is not a pull request: %s", row.Name(), row.Reason)
	}
	world, err := in.wholeWorld()
	if err != nil {
		return row, err
	}
	request := reconcile.Request{Account: row.Account, Targets: []string{row.Address.String()}, Intent: plan.ReviewNow}
	if d := row.Draft; d != nil && d.Waits() && d.Unreviewed {
		request.Replace = request.Targets // the user began this draft, and no reviewer has read the diff
	}
	pass, err := reconcile.Plan(ctx, world, request)
	if err != nil {
		return row, err
	}
	e, err := pass.Sole()
	switch {
	case err != nil:
		return row, err
	case e.Action == plan.Review:
		applier, done := in.newApplier(world, func() (Watcher, Confirm) { return stepWatcher(progress), nil })
		defer done()
		outcomes, err := pass.Apply(ctx, applier)
		if err != nil {
			return row, err
		}
		if o := outcomes[0]; o.Draft == nil || o.Result == plan.Failed {
			return row, fmt.Errorf("%s was not reviewed: %s", row.Name(), o.Reason)
		}
	case e.Review == nil:
		return row, fmt.Errorf("%s was not reviewed: %s", row.Name(), e.Reason)
	}
	row.Ref = e.Case.PullRequest.Ref
	record, listing, err := in.stored(ctx, row)
	if err == nil {
		record, err = in.hold(ctx, record)
	}
	if err != nil {
		return row, err
	}
	return rowOfRecord(record, listing), nil
}

// A stepWatcher passes on the steps of one review.
type stepWatcher func(step string)

func (w stepWatcher) Step(_ plan.Entry, step string) { w(step) }
func (stepWatcher) Done(plan.Outcome)                {}
func (stepWatcher) Close()                           {}
