package snapshot

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"

	"github.com/mergelens/mergelens/internal/pr"
)

// The limits to which Trim holds a cache.
const (
	MaxCacheAge  = 30 * 24 * time.Hour // since a repository was last used
	MaxCacheSize = 2 << 30             // in bytes
)

// Drop removes all the objects of a repository. Those that a review is reading
// stay for a later Drop.
func (c Cache) Drop(ctx context.Context, host, repoID string) error {
	repo, err := c.repository(pr.Key{Host: host, RepoID: repoID})
	if err != nil {
		return err
	}
	if _, err := os.Stat(repo.Dir); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	_, err = repo.removeIfIdle(ctx)
	return err
}

// Trim removes whole repositories, the least recently used first, until the cache
// is within its limits. It passes over those that a review is reading.
func (c Cache) Trim(ctx context.Context, now time.Time) error {
	all, total, err := c.measure(ctx)
	if err != nil {
		return err
	}
	slices.SortFunc(all, func(a, b footprint) int { return a.used.Compare(b.used) })
	var failures []error
	for _, f := range all {
		if total <= MaxCacheSize && now.Sub(f.used) <= MaxCacheAge {
			break
		}
		removed, err := isolated(f.dir).removeIfIdle(ctx)
		if removed {
			total -= f.size
		}
		failures = append(failures, err)
	}
	return errors.Join(failures...)
}

// Size returns how many bytes the cache holds.
func (c Cache) Size(ctx context.Context) (int64, error) {
	_, total, err := c.measure(ctx)
	return total, err
}

// A footprint is what one repository takes up.
type footprint struct {
	dir  string
	size int64
	used time.Time
}

func (c Cache) measure(ctx context.Context) (all []footprint, total int64, err error) {
	entries, err := os.ReadDir(c.Dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, 0, fmt.Errorf("measure the cache: %w", err)
	}
	for _, entry := range entries {
		if !entry.IsDir() || filepath.Ext(entry.Name()) != ".git" {
			continue
		}
		f := footprint{dir: filepath.Join(c.Dir, entry.Name())}
		err := filepath.Walk(f.dir, func(path string, info fs.FileInfo, err error) error {
			switch {
			case errors.Is(err, fs.ErrNotExist): // another run has removed it meanwhile
			case err != nil:
				return err
			case path == f.dir:
				f.used = info.ModTime()
			case !info.IsDir():
				f.size += info.Size()
			}
			return context.Cause(ctx)
		})
		if err != nil {
			return nil, 0, fmt.Errorf("measure the cache: %w", err)
		}
		all, total = append(all, f), total+f.size
	}
	return all, total, nil
}

func (r repository) removeIfIdle(ctx context.Context) (removed bool, err error) {
	lock := flock.New(r.Dir + usersLock)
	defer lock.Close()
	idle, err := lock.TryLock()
	if err != nil {
		return false, fmt.Errorf("lock the cache: %w", err)
	}
	if !idle {
		return false, nil
	}
	err = r.writing(ctx, func() error {
		// Without HEAD it is no repository, so what a crash leaves is never trusted.
		if err := os.RemoveAll(filepath.Join(r.Dir, "HEAD")); err != nil {
			return err
		}
		return os.RemoveAll(r.Dir)
	})
	return err == nil, err
}
