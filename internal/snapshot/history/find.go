// Package history finds the cases of a backtest with git alone: past changes with a
// defect that a later change mended.
//
// Many commits that say "fix" mend nothing, and blame often names the wrong commit.
// So wherever a rule here is in doubt, it gives up the case.
package history

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/spec/cases"
)

// batchSize is the number of changes whose fixes one git process lists the files of.
const batchSize = 200

// Options bound a search.
type Options struct {
	Tip      pr.Commit      // where the history ends; HEAD if empty
	Last     int            // how many cases are wanted; 0 for as many as a file can hold
	Since    time.Time      // older commits are not read
	Progress func(Progress) // may be nil
}

// Progress says how far a search has come.
type Progress struct {
	Commits int // examined so far
	Cases   int
}

// Found is the result of a search.
type Found struct {
	Cases    []cases.Case // the newest change comes first
	Commits  int          // how many were examined
	Warnings []string     // sentences that say why cases may be missing
}

// Find searches the history of the repository at dir, which may be bare or shallow, but not
// partial. It writes nothing there, downloads nothing, and follows none of the user's git settings.
func Find(ctx context.Context, dir string, opts Options) (Found, error) {
	if opts.Last <= 0 || opts.Last > cases.MaxCases {
		opts.Last = cases.MaxCases
	}
	repo, err := open(ctx, dir, cmp.Or(opts.Tip, "HEAD"))
	if err != nil {
		return Found{}, err
	}
	defer repo.close()

	log, err := repo.log(ctx, opts.Since)
	if err != nil {
		return Found{}, fmt.Errorf("read the history of %s: %w", dir, err)
	}
	s := &search{opts: opts, repo: repo, log: log, defects: map[*change][]cases.Defect{}, taken: map[pr.Digest]bool{}}
	if s.ignored, err = repo.ignoredRevisions(ctx); err == nil {
		err = s.walk(ctx)
	}
	if err != nil {
		return Found{}, fmt.Errorf("search the history of %s: %w", dir, err)
	}
	s.found.Warnings = s.warnings()
	return s.found, nil
}

// A search is one run of Find.
type search struct {
	opts    Options
	repo    *repository
	log     *log
	ignored map[pr.Commit]bool         // by .git-blame-ignore-revs
	defects map[*change][]cases.Defect // of the changes that the walk has yet to reach
	taken   map[pr.Digest]bool         // the patches of the cases
	blaming time.Duration              // so far
	indexed bool
	found   Found
}

// walk goes from the newest change to the oldest. When it reaches a change it has seen
// every later fix, so the case is complete, and stopping early loses no defect.
func (s *search) walk(ctx context.Context) error {
	for batch := range slices.Chunk(s.log.changes, batchSize) {
		fixes, err := s.fixesIn(ctx, batch)
		if err != nil {
			return err
		}
		for _, c := range batch {
			s.reach(c)
			if s.satisfied() {
				s.report()
				return nil
			}
			if err := s.traceAll(ctx, fixes[c]); err != nil {
				return err
			}
		}
		s.report()
	}
	return nil
}

func (s *search) satisfied() bool { return len(s.found.Cases) >= s.opts.Last }

func (s *search) report() {
	if s.opts.Progress != nil {
		s.opts.Progress(Progress{Commits: s.found.Commits, Cases: len(s.found.Cases)})
	}
}

// reach counts a change, and makes it a case if it has defects. Copies of one change,
// as on release branches, are one case: each would count the same defect again.
func (s *search) reach(c *change) {
	s.found.Commits += c.size()
	defects := s.defects[c]
	delete(s.defects, c)
	if len(defects) == 0 || s.taken[c.patch] {
		return
	}
	s.taken[c.patch] = true
	defects = defects[max(0, len(defects)-cases.MaxDefects):] // those that were mended first
	slices.SortStableFunc(defects, func(a, b cases.Defect) int {
		return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Line, b.Line))
	})
	name := c.head.Short() + " " + plain(c.title(), maxNameLength)
	s.found.Cases = append(s.found.Cases, cases.Case{Name: name, Base: c.base, Head: c.head, Defects: defects})
}

// traceAll records the defects that the fixes of one change mend. Two of its commits
// that lead to the same earlier change are taken for one fix.
func (s *search) traceAll(ctx context.Context, fixes []*fix) error {
	traced := map[*change]cases.Defect{}
	for _, f := range fixes {
		origin, defect, err := s.trace(ctx, f)
		switch {
		case errors.Is(err, errNoCase):
		case err != nil:
			return fmt.Errorf("trace the fix %s: %w", f.commit.id.Short(), err)
		default:
			traced[origin] = defect
		}
	}
	for origin, defect := range traced {
		s.record(origin, defect)
	}
	return nil
}

// record adds a defect. A later fix of the same lines is a second attempt at the same
// defect, so the earlier fix replaces it.
func (s *search) record(origin *change, d cases.Defect) {
	others := slices.DeleteFunc(s.defects[origin], func(other cases.Defect) bool {
		return other.Path == d.Path && other.Line <= max(d.Line, d.EndLine) && d.Line <= max(other.Line, other.EndLine)
	})
	s.defects[origin] = append(others, d)
}

func (s *search) warnings() []string {
	var warnings []string
	if s.repo.shallow && s.log.isWhole() && !s.satisfied() {
		warnings = append(warnings, "This clone is shallow, so defects from before its oldest commit cannot be traced. "+
			"Run `git fetch --unshallow` to get the whole history.")
	}
	if len(s.log.commits) == maxCommits && !s.satisfied() {
		warnings = append(warnings, fmt.Sprintf("Only the newest %d commits were searched.", maxCommits))
	}
	return warnings
}
