package app

import (
	"context"
	"fmt"
	"path/filepath"

	"github.com/mergelens/mergelens/internal/catalog"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/providers"
	"github.com/mergelens/mergelens/internal/snapshot"
	"github.com/mergelens/mergelens/internal/snapshot/worktree"
)

// A pastSource is a repository whose history has not been opened yet. Consent can be
// asked for its Target before any code is fetched.
type pastSource struct {
	Target catalog.Target

	run      *run
	finder   *catalog.Finder
	checkout *worktree.Checkout // nil for a declared repository
}

// findPast finds a declared repository, or the current checkout if name is empty. It
// contacts nothing.
func (r *run) findPast(ctx context.Context, finder *catalog.Finder, name string) (s pastSource, err error) {
	s = pastSource{run: r, finder: finder}
	if name != "" {
		s.Target, err = finder.Declared(name)
		return s, err
	}
	if s.checkout, err = worktree.Open(ctx, "."); err != nil {
		return s, fmt.Errorf("%w\nrun this in a git checkout, or name a repository of the workspace", err)
	}
	s.Target, err = finder.Checkout(s.checkout)
	s.Target.Address = s.Target.Address.Repository()
	return s, err
}

// open returns the whole history, which must be closed. That of a repository on a forge
// is cloned into the cache, or brought up to date there.
func (s pastSource) open(ctx context.Context) (*snapshot.Past, error) {
	remote, err := s.remote(ctx)
	if err != nil {
		return nil, err
	}
	var past *snapshot.Past
	if filepath.IsAbs(remote.URL) {
		past, err = snapshot.BorrowPast(ctx, s.Target.Address, remote)
	} else {
		past, err = s.run.cache.ClonePast(ctx, s.Target.Address, remote)
	}
	if err != nil {
		return nil, err
	}
	// Someone who has no workspace never runs apply, which would trim the cache.
	if err := s.run.cache.Trim(ctx, s.run.app.Clock.Now()); err != nil {
		s.run.log.Warn("cache not tidied", "error", err)
	}
	return past, nil
}

func (s pastSource) remote(ctx context.Context) (providers.Remote, error) {
	if s.checkout != nil {
		return s.checkout.Remote(), nil
	}
	forge, err := s.finder.Connect(s.Target.Repository, s.Target.Token)
	if err != nil {
		return providers.Remote{}, err
	}
	return forge.Remote(ctx, pr.PullRequest{Ref: pr.Ref{Address: s.Target.Address}})
}
