// Package snapshot holds one state of a pull request: its git objects, its diff,
// and the places in that diff where a comment can go. There is no checkout, so
// nothing in a pull request can act.
package snapshot

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"strings"

	"github.com/gofrs/flock"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/sys/home"
)

// A Snapshot is what a pull request changes, from its merge base to its head.
// It is safe for concurrent use.
type Snapshot struct {
	Head, MergeBase, Base pr.Commit
	Files                 []*File // in git's order

	head    pr.Commit // git's name for Head, which differs if it was built from a patch
	key     pr.Key
	ignore  []string
	repo    repository
	use     *flock.Flock // keeps repo from being removed; nil if another snapshot holds it
	scratch string       // a folder for what git needs beside the shared cache
	temp    *home.Temp   // holds scratch; nil if another snapshot does
	trees   map[pr.Commit]tree
	byPath  map[string]*File
}

// A File is one changed file.
type File struct {
	Path    string
	OldPath string // set for a renamed file
	Status  Status

	Additions, Deletions int
	// Hunks are those that the forge shows. A skipped text file has them too,
	// unless it is very large, so that it can be scanned for secrets.
	Hunks []Hunk

	Skipped string // why it is not for a model to read
	LeftOut string // the machine-made text among its changes, if a model reads only the rest
	Note    string // what the hunks do not show, such as a change of mode

	before, after               version
	outputsBefore, outputsAfter outputs // of a notebook
	abridges                    bool    // Hunks may have machine-made text
	inBulk                      bool    // so much of it that shorter lines count too
}

// PathOn returns the name that f has on one side of the diff.
func (f *File) PathOn(side pr.Side) string {
	if side == pr.BaseSide && f.OldPath != "" {
		return f.OldPath
	}
	return f.Path
}

// Lines yields the lines of all hunks.
func (f *File) Lines() iter.Seq[pr.Line] {
	return func(yield func(pr.Line) bool) {
		for _, h := range f.Hunks {
			for _, line := range h.Lines {
				if !yield(line) {
					return
				}
			}
		}
	}
}

// Status says what became of a file.
type Status string

// The statuses. The type of a file is regular, symbolic link or submodule.
const (
	Added       Status = "added"
	Modified    Status = "modified"
	Deleted     Status = "deleted"
	Renamed     Status = "renamed"
	TypeChanged Status = "type changed"
	Reverted    Status = "reverted" // only from Since: the pull request no longer changes it
)

// A Hunk is a run of changed lines with their context. Its text is valid UTF-8.
type Hunk struct {
	Section string // git's guess at the enclosing function
	Lines   []pr.Line

	edits []edit
}

// A TooLargeError refuses a pull request for the number of lines it changes,
// among those that are for a model to read.
type TooLargeError struct{ Lines, Limit int }

func (e *TooLargeError) Error() string {
	return fmt.Sprintf("%d changed lines are more than the limit of %d; raise max_changed_lines or add to ignore", e.Lines, e.Limit)
}

// load computes the diff of commits that are in the repository.
func (s *Snapshot) load(ctx context.Context, src Source) (err error) {
	if s.temp, err = home.NewTemp("snapshot"); err != nil {
		return err
	}
	s.scratch = s.temp.Dir

	// The trees come first: their limit keeps git from diffing an endless one.
	s.trees = map[pr.Commit]tree{}
	for _, commit := range src.commits() {
		name := commit
		if commit == s.Head {
			name = s.head
		}
		if s.trees[commit], err = s.repo.tree(ctx, name); err != nil {
			return err
		}
	}
	if s.Files, err = s.repo.changes(ctx, s.MergeBase, s.head); err != nil {
		return err
	}
	s.byPath = make(map[string]*File, len(s.Files))
	for _, f := range s.Files {
		s.byPath[f.Path] = f
		if f.OldPath != "" {
			s.byPath[f.OldPath] = f
		}
	}
	if err := s.skip(ctx); err != nil {
		return err
	}
	return s.diff(ctx, s.Files, src.MaxChangedLines)
}

// Close removes the snapshot's temporary files. Its objects stay in the cache.
func (s *Snapshot) Close() error { return errors.Join(s.temp.Remove(), s.use.Close()) }

// File returns the changed file that has or had this path, or nil. The path may
// start with ./, a/ or b/.
func (s *Snapshot) File(path string) *File {
	for _, spelling := range spellings(path) {
		if f := s.byPath[spelling]; f != nil {
			return f
		}
	}
	return nil
}

// spellings returns the paths that a model may mean, the likeliest first.
func spellings(path string) []string {
	all := []string{path}
	for _, prefix := range []string{"", "./", "/", "a/", "b/"} {
		if rest, ok := strings.CutPrefix(strings.TrimSpace(path), prefix); ok {
			all = append(all, rest)
		}
	}
	return all
}

// commit returns the commit whose line numbers are those of a side of the diff.
func (s *Snapshot) commit(side pr.Side) pr.Commit {
	if side == pr.BaseSide {
		return s.MergeBase
	}
	return s.Head
}

func (f *File) note(text string) {
	if f.Note != "" {
		f.Note += "; "
	}
	f.Note += text
}
