package app

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/mergelens/mergelens/internal/catalog"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/providers"
	"github.com/mergelens/mergelens/internal/snapshot"
	"github.com/mergelens/mergelens/internal/snapshot/worktree"
	"github.com/mergelens/mergelens/internal/state"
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
	if err := s.identify(ctx, forge); err != nil {
		return providers.Remote{}, err
	}
	return forge.Remote(ctx, pr.PullRequest{Ref: pr.Ref{Address: s.Target.Address}})
}

// identify fails unless the declared name still means the repository that got the consent.
// Git goes by the name alone, and follows a rename. A name that is new gets its pin.
func (s pastSource) identify(ctx context.Context, forge providers.Reader) error {
	repo, address, store := s.Target.Repository, s.Target.Address, s.run.store
	seen, err := forge.Observe(ctx, providers.Query{Repositories: []providers.Repository{{Name: repo.Name}}})
	if err != nil {
		return fmt.Errorf("%s: %w", address, err)
	}
	if len(seen.Repositories) == 0 {
		return fmt.Errorf("the forge did not say which repository %s is; try again later", address)
	}
	status := seen.Repositories[0]
	switch {
	case status.Err != nil:
		return fmt.Errorf("%s: %w", address, status.Err)
	case !strings.EqualFold(status.Name, repo.Name):
		return fmt.Errorf("%s is now called %s; change its name in the workspace, and run `mergelens consent`", address, status.Name)
	}
	pin := state.Pin{Account: repo.Account.String(), Repository: pr.Address{Host: address.Host, Repo: status.Name}, ID: status.ID, Workspace: s.finder.Workspace.Path}
	if err := s.run.checkPin(ctx, pin); err != nil {
		return err
	}
	// A plan gives the records a repository's new name only while that name has no pin.
	if err := store.Rename(ctx, pin.ID, pin.Repository); err != nil {
		return err
	}
	return store.SavePins(ctx, []state.Pin{pin})
}

// checkPin fails if a name was pinned to another repository than the one that it means now.
// Consent was given for the repository that had the name.
func (r *run) checkPin(ctx context.Context, now state.Pin) error {
	pins, err := r.store.Pins(ctx)
	for _, pin := range pins {
		if pin.Account == now.Account && pin.Repository == now.Repository.Fold() && pin.ID != now.ID {
			return fmt.Errorf("%s now means another repository; to review that one, run `mergelens state rm %[1]s`", pin.Repository)
		}
	}
	return err
}
