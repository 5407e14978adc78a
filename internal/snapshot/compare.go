package snapshot

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/sys/home"
)

// Compare returns the diff from one head of a pull request to a later one, which need
// not descend from it. Its base side is the earlier head. Files has only those that had
// one of the paths there.
func (c Cache) Compare(ctx context.Context, earlier, later Source, paths []string) (*Snapshot, error) {
	earlier.Remote.Patch, earlier.earlier = nil, true // a patch gives the present head alone
	if err := errors.Join(earlier.check(), later.check()); err != nil {
		return nil, err
	}
	repo, err := c.repository(later.Key)
	if err != nil {
		return nil, err
	}
	s := &Snapshot{Head: later.Head, MergeBase: earlier.Head, Base: earlier.Head, key: later.Key, repo: repo}
	if s.use, err = repo.lock(ctx, usersLock, shared); err != nil {
		return nil, err
	}
	var from pr.Commit
	err = repo.writing(ctx, func() (err error) {
		if s.head, err = repo.obtainSound(ctx, later); err == nil {
			from, err = repo.obtain(ctx, earlier)
		}
		return cmp.Or(err, os.Chtimes(repo.Dir, time.Time{}, time.Now()))
	})
	if err == nil {
		ctx, cancel := context.WithTimeoutCause(ctx, diffTimeout, fmt.Errorf("the diff took more than %s", diffTimeout))
		defer cancel()
		err = repo.reading(ctx, func() error { return s.loadPaths(ctx, from, paths) })
	}
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// loadPaths is load for some files. from is git's name for the base side.
func (s *Snapshot) loadPaths(ctx context.Context, from pr.Commit, paths []string) (err error) {
	if s.temp, err = home.NewTemp("snapshot"); err != nil {
		return err
	}
	s.scratch, s.trees, s.byPath = s.temp.Dir, map[pr.Commit]tree{}, map[string]*File{}
	for commit, name := range map[pr.Commit]pr.Commit{s.MergeBase: from, s.Head: s.head} {
		if s.trees[commit], err = s.repo.tree(ctx, name); err != nil {
			return err
		}
	}
	if s.Files, err = s.repo.rawChanges(ctx, from, s.head); err != nil {
		return err
	}
	s.Files = slices.DeleteFunc(s.Files, func(f *File) bool { return !slices.Contains(paths, f.PathOn(pr.BaseSide)) })
	for _, f := range s.Files {
		s.byPath[f.PathOn(pr.BaseSide)] = f
	}
	if err := s.repo.examine(ctx, s.Files); err != nil {
		return err
	}
	return s.diff(ctx, s.Files, 0)
}

// Has reports whether one side of the diff has a file at exactly this path.
func (s *Snapshot) Has(side pr.Side, path string) bool {
	_, ok := s.trees[s.commit(side)].find(path)
	return ok
}

// SameContent reports whether no more than the file's name or mode has changed.
func (f *File) SameContent() bool { return f.before.id == f.after.id }

// Edits digests the lines that the diff adds and removes, wherever they are. So it stays
// the same through a rebase. Without hunks, it digests the file's new content.
func (f *File) Edits() pr.Digest {
	if len(f.Hunks) == 0 {
		return pr.DigestOf(f.after.id)
	}
	var sums []string
	for _, e := range f.patch() {
		sums = append(sums, string(e.sum[:]))
	}
	return pr.DigestOf(sums...)
}

// Successors returns the lines of the head that stand where some lines of the base stood.
// If there are none, then from is the line after the gap, and to the one before it.
func (f *File) Successors(first, last int) (from, to int) {
	p := f.patch()
	before, _ := p.follow(first - 1)
	_, to = p.follow(last)
	return before + 1, to
}

// An Effect is what a diff does to some lines of its base side.
type Effect int

// The effects.
const (
	Untouched Effect = iota
	Extended         // they stay, and code is inserted among them or right beside them
	Rewritten        // some of them are replaced, removed or moved away
)

// EffectOn says what the diff does to some lines of the base, and where untouched ones
// start in the head. It also takes a gap, as Successors gives one.
func (f *File) EffectOn(first, last int) (effect Effect, line int) {
	p := f.patch()
	hasCode := func(l pr.Line) bool { return strings.TrimSpace(l.Text) != "" }
	for _, e := range p {
		touches := e.base <= last && e.base+e.removed >= first-1
		inserts := e.removed == 0 || first > last && e.added > e.removed
		switch {
		case e.removed > 0 && e.base < last && e.base+e.removed >= first:
			return Rewritten, 0
		case touches && inserts && slices.ContainsFunc(e.lines, hasCode):
			effect = Extended
		}
	}
	_, before := p.follow(first - 1)
	return effect, before + 1
}
