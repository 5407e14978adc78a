package app

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/mergelens/mergelens/internal/post"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/state"
	"github.com/mergelens/mergelens/internal/sys/home"
)

// Remove forgets the pull requests or repositories at some addresses, and wipes their
// code. It calls removed for each address, and stops at the first failure.
func (r *Records) Remove(ctx context.Context, addresses []string, removed func(pr.Address)) (err error) {
	for _, text := range addresses {
		var address pr.Address
		if address, err = r.resolve(ctx, text); err == nil {
			err = r.forget(ctx, address)
		}
		if err != nil {
			break
		}
		removed(address)
	}
	// Copies of removed records are in the database's free space, and in the cache. They are wiped
	// after an error too: records may have gone before it, or in a run that was interrupted.
	if wipeErr := errors.Join(r.store.Scrub(ctx), clearCache(r.dirs)); wipeErr != nil {
		return errors.Join(err, fmt.Errorf("removed code may still be on the disk; run the command again to wipe it: %w", wipeErr))
	}
	return err
}

func (r *Records) forget(ctx context.Context, address pr.Address) error {
	subjects, err := r.store.Subjects(ctx, address)
	if err != nil {
		return err
	}
	pins, err := r.store.Pins(ctx)
	if err != nil {
		return err
	}
	listings, err := r.store.Listings(ctx)
	if err != nil {
		return err
	}
	listings = slices.DeleteFunc(listings, func(l pr.Listing) bool { return !r.includes(l.Account) || !address.Covers(l.Address) })
	subjects = r.filter(subjects)
	pins = slices.DeleteFunc(pins, func(p state.Pin) bool { return !r.includes(p.Account) || !address.Covers(p.Repository) })
	if len(subjects)+len(pins)+len(listings) == 0 {
		return notRecorded(address)
	}
	for _, s := range subjects {
		if err := r.removeRecord(ctx, s.Key); err != nil {
			return fmt.Errorf("%s: %w", s.Address, err)
		}
	}
	if err := r.store.ChangeListings(ctx, state.ListingChange{Remove: listings}); err != nil {
		return err
	}
	for _, pin := range pins {
		cache := gitCache(r.dirs)
		if err := errors.Join(cache.Drop(ctx, pin.Repository.Host, pin.ID), cache.DropPast(ctx, pin.Repository)); err != nil {
			return err
		}
		if err := r.store.Unpin(ctx, pin); err != nil {
			return err
		}
	}
	return reportStore(r.dirs).Forget(func(account string, other pr.Address) bool { return r.includes(account) && address.Covers(other) })
}

func (r *Records) removeRecord(ctx context.Context, key pr.Key) error {
	return r.store.WithRecord(ctx, key, func(_ *state.Lease, record pr.Record) error {
		if p, ok := record.InFlight(); ok && r.app.Clock.Now().Before(post.SettlesAt(p)) {
			return errors.New("a review may still be on its way to the forge; run `mergelens apply`, or try again in a minute")
		}
		// The record goes last, so that the command can be run again after a failure.
		if err := errors.Join(gitCache(r.dirs).Forget(ctx, key), removeEdits(r.dirs, record), removeHistories(r.dirs, key)); err != nil {
			return err
		}
		return r.store.Remove(ctx, key)
	})
}

// clearCache removes what is not kept by pull request: pages, and the output of checks.
func clearCache(dirs home.Dirs) error {
	paths, err := dirs.CacheContents().Paths()
	for _, path := range paths {
		if filepath.Dir(path) != gitCache(dirs).Dir {
			err = errors.Join(err, os.RemoveAll(path))
		}
	}
	return err
}
