package app

import (
	"context"
	"errors"
	"fmt"

	"github.com/mergelens/mergelens/internal/apply"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/providers"
	"github.com/mergelens/mergelens/internal/snapshot"
	"github.com/mergelens/mergelens/internal/spec"
	"github.com/mergelens/mergelens/internal/state"
	"github.com/mergelens/mergelens/internal/view"
)

// A forgeLink reads one pull request from its forge, when that is first needed.
type forgeLink struct {
	providers.Reader // nil until connect

	inbox   *Inbox
	subject pr.Subject
	world   *apply.World
	repo    *spec.Repository
	pull    pr.PullRequest
	err     error // why connect failed; it is not tried twice
}

// connect reads the pull request as it is now.
func (f *forgeLink) connect(ctx context.Context) error {
	if f.Reader != nil || f.err != nil {
		return f.err
	}
	world, repo, err := f.inbox.worldFor(f.subject)
	if err != nil {
		f.err = err
		return err
	}
	account := repo.Account
	ctx, charge := world.CountCalls(ctx, account)
	defer charge()
	ctx, cancel := context.WithTimeoutCause(ctx, forgeTimeout, fmt.Errorf("%s did not answer within %s", account.Host, forgeTimeout))
	defer cancel()
	ref := f.subject.Ref
	if ref.Key.IsProvisional() {
		ref.Key = pr.Key{}
	}
	f.Reader, f.world, f.repo = world.Forge(account), world, repo
	f.pull, f.err = f.PullRequest(ctx, ref)
	return f.err
}

// worldFor prefers the workspace's connection to an account, whose token may be at hand already.
func (in *Inbox) worldFor(s pr.Subject) (*apply.World, *spec.Repository, error) {
	if world, err := in.wholeWorld(); err == nil {
		if repo, err := world.Workspace.Repository(s.Account, s.Address); err == nil {
			return world, repo, nil
		}
	}
	world, err := in.worldOf(s, in.finder)
	if err != nil {
		return nil, nil, err
	}
	return world, world.Workspace.Repositories[0], nil
}

// describe fills in p and its listing from the forge. Unless p has a diff, it gets the present one.
func (f *forgeLink) describe(ctx context.Context, p *view.PullRequest, l pr.Listing) (pr.Listing, error) {
	if err := f.connect(ctx); err != nil {
		return l, err
	}
	l = l.Showing(f.pull)
	l.Ref = p.Ref
	p.Title, p.Author, p.Additions, p.Deletions, p.CI = l.Title, l.Author, l.Additions, l.Deletions, l.CI
	if err := f.inbox.store.ChangeListings(ctx, state.ListingChange{Save: []pr.Listing{l}}); err != nil || p.MergeBase != "" {
		return l, err
	}
	mergeBase, err := f.MergeBase(ctx, f.pull)
	if err == nil {
		p.Head, p.MergeBase, p.Base = f.pull.Head, mergeBase, f.pull.Base
	}
	return l, err
}

func (f *forgeLink) remote(ctx context.Context) (providers.Remote, error) {
	if err := f.connect(ctx); err != nil {
		return providers.Remote{}, err
	}
	return f.Remote(ctx, f.pull)
}

// withSnapshot calls use with the diff of p, which it fetches unless the cache has it.
func (f *forgeLink) withSnapshot(ctx context.Context, p view.PullRequest, use func(*snapshot.Snapshot) error) error {
	src := snapshot.Source{Key: p.Key, Head: p.Head, MergeBase: p.MergeBase, Base: p.Base}
	s, err := f.inbox.cache.Cached(ctx, src)
	if err != nil {
		if src.Remote, err = f.remote(ctx); err != nil {
			return err
		}
		if f.pull.Head != p.Head {
			src.Remote.Patch = nil // it gives the present head alone
		}
		if s, err = f.inbox.cache.Fetch(ctx, src); err != nil {
			return err
		}
	}
	return errors.Join(use(s), s.Close())
}
