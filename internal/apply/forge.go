package apply

import (
	"context"
	"errors"
	"fmt"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/providers"
	"github.com/mergelens/mergelens/internal/snapshot"
	"github.com/mergelens/mergelens/internal/spec"
)

// Forge returns an account's forge. Where that fails to compare two commits, git does it.
func (w *World) Forge(account *spec.Account) providers.Provider {
	return comparingForge{w.Forges[account]}
}

type comparingForge struct{ providers.Provider }

func (f comparingForge) MergeBase(ctx context.Context, p pr.PullRequest) (pr.Commit, error) {
	return f.compare(ctx, p, p.Head, p.Base, func() (pr.Commit, error) { return f.Provider.MergeBase(ctx, p) })
}

func (f comparingForge) CommonAncestor(ctx context.Context, p pr.PullRequest, a, b pr.Commit) (pr.Commit, error) {
	return f.compare(ctx, p, a, b, func() (pr.Commit, error) { return f.Provider.CommonAncestor(ctx, p, a, b) })
}

func (f comparingForge) compare(ctx context.Context, p pr.PullRequest, a, b pr.Commit, askForge func() (pr.Commit, error)) (pr.Commit, error) {
	ancestor, failure := askForge()
	if !errors.Is(failure, providers.ErrNoComparison) {
		return ancestor, failure
	}
	remote, err := f.Remote(ctx, p)
	if err != nil {
		return "", err
	}
	if ancestor, err = snapshot.CommonAncestor(ctx, remote, a, b); err != nil {
		return "", fmt.Errorf("%w; git could not find the merge base either: %w", failure, err)
	}
	return ancestor, nil
}

// CountCalls returns a context that counts calls to a forge, and a function that charges
// them to the account's allowance, if it has one.
func (w *World) CountCalls(ctx context.Context, account *spec.Account) (_ context.Context, charge func()) {
	ctx, counter := providers.CountCalls(ctx)
	return ctx, func() {
		if counter.Calls() == 0 || !w.Forges[account].Capabilities().Rationed {
			return
		}
		// What the calls did matters more than a failure to count them.
		if err := w.Store.Charge(ctx, account.String(), counter.Calls(), w.Clock.Now()); err != nil {
			w.Log.Warn("calls not charged", "error", err)
		}
	}
}
