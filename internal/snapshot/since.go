package snapshot

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/providers"
)

// Since returns what the author has changed since an earlier review. Each patch
// is taken against its own merge base, so a rebase or a merge alone gives nothing.
//
// The files are copies of those that are not skipped, with only the hunks that
// differ. What no hunk can show, such as a change that was taken back, is in a
// file's Note, so a file may have no hunks. Reverted files come last.
//
// ok is false if neither the cache nor the remote can give the earlier commits.
func (s *Snapshot) Since(ctx context.Context, remote providers.Remote, head, mergeBase pr.Commit) (files []*File, ok bool, err error) {
	remote.Patch = nil // it gives the present head alone
	src := Source{Key: s.key, Remote: remote, Head: head, MergeBase: mergeBase, Base: s.Base, earlier: true}
	if src.check() != nil {
		return nil, false, nil //nolint:nilerr // such commits are nowhere
	}
	earlier := &Snapshot{Head: head, MergeBase: mergeBase, Base: s.Base, ignore: s.ignore, repo: s.repo, trees: s.trees}
	err = s.repo.writing(ctx, func() (err error) {
		earlier.head, err = s.repo.obtain(ctx, src)
		return err
	})
	if _, refused := errors.AsType[*FetchError](err); refused || errors.Is(err, errBadRemote) {
		return nil, false, nil
	}
	if err != nil {
		return nil, false, err
	}
	if earlier.scratch, err = os.MkdirTemp(s.scratch, "earlier-"); err != nil { // it goes when s is closed
		return nil, false, err
	}
	err = s.repo.reading(ctx, func() (err error) {
		files, err = s.compare(ctx, earlier)
		return err
	})
	return files, err == nil, err
}

// A history is what one of the current files was at the earlier review.
type history struct {
	earlier *File
	drift   *File // from the earlier merge base to the current one
}

func (s *Snapshot) compare(ctx context.Context, earlier *Snapshot) (files []*File, err error) {
	if earlier.Files, err = s.repo.changes(ctx, earlier.MergeBase, earlier.head); err != nil {
		return nil, err
	}
	untouched := map[*File]bool{}
	earlier.Files = slices.DeleteFunc(earlier.Files, func(e *File) bool {
		f := s.byPath[e.Path]
		same := f != nil && f.Path == e.Path && f.OldPath == e.OldPath && f.before == e.before && f.after == e.after
		if same {
			untouched[f] = true
		}
		return same
	})
	if err := earlier.skip(ctx); err != nil {
		return nil, err
	}
	// What was skipped was not read, so it vouches for nothing.
	earlier.Files = slices.DeleteFunc(earlier.Files, func(e *File) bool { return e.Skipped != "" })

	histories, reverted, err := s.trace(ctx, earlier)
	if err != nil {
		return nil, err
	}
	for _, f := range s.Files {
		if f.Skipped != "" || untouched[f] {
			continue
		}
		if changed := f.since(histories[f]); changed != nil {
			files = append(files, changed)
		}
	}
	return append(files, reverted...), nil
}

// trace finds what has become of each earlier file, and diffs those that remain.
func (s *Snapshot) trace(ctx context.Context, earlier *Snapshot) (histories map[*File]history, reverted []*File, err error) {
	if len(earlier.Files) == 0 {
		return nil, nil, nil
	}
	drifted, err := s.repo.rawChanges(ctx, earlier.MergeBase, s.MergeBase)
	if err != nil {
		return nil, nil, err
	}
	renamed := map[string]string{} // the new paths of the files that the base branch has moved
	for _, f := range drifted {
		if f.Status == Renamed {
			renamed[f.OldPath] = f.Path
		}
	}
	histories = map[*File]history{}
	var pending []*File
	for _, e := range earlier.Files {
		path := e.PathOn(pr.BaseSide)
		path = cmp.Or(renamed[path], path)
		f := cmp.Or(s.byPath[path], s.byPath[e.Path])
		_, taken := histories[f]
		switch now, _ := s.trees[s.Head].find(e.Path); {
		case f != nil && !taken:
			h := history{e, &File{Status: Modified, before: e.before, after: f.before}}
			histories[f], pending = h, append(pending, h.earlier, h.drift)
		case now.object != e.after.object: // or else the base branch has made the same change
			note := "the earlier review saw it " + string(e.Status) + "; that change is gone"
			reverted = append(reverted, &File{Path: e.Path, Status: Reverted, Note: note})
		}
	}
	return histories, reverted, earlier.diff(ctx, pending, 0)
}

// since returns a copy of f with only what differs from its history, or nil.
func (f *File) since(h history) *File {
	cut := *f
	if h.earlier == nil || h.earlier.Skipped != "" || h.earlier.inBulk && !f.inBulk { // then it was not all read
		return &cut
	}
	current, drift := f.patch(), h.drift.patch()
	gone, fresh := differences(h.earlier.patch(), current, drift)
	if f.readsLike(h.earlier) {
		gone, fresh = nil, nil
	}

	shown := map[int]bool{}
	for _, e := range fresh {
		shown[e.hunk] = true
	}
	for _, e := range gone {
		shown[current.hunkAt(drift.follow(e.base))] = true
	}
	cut.Hunks, cut.Additions, cut.Deletions = nil, 0, 0
	for i, hunk := range f.Hunks {
		if shown[i] {
			cut.Hunks = append(cut.Hunks, hunk)
			for _, e := range hunk.edits {
				cut.Additions += e.added
				cut.Deletions += e.removed
			}
		}
	}
	cut.noteHistory(h.earlier)
	cut.noteTakenBack(takenBack(gone, fresh, current, drift))
	if len(cut.Abridged().Hunks) == 0 && cut.Note == f.Note {
		return nil
	}
	return &cut
}

// readsLike reports whether two changes to one file differ only in machine-made text,
// as when a notebook has been run again.
func (f *File) readsLike(earlier *File) bool {
	sameLine := func(a, b pr.Line) bool { return a.Base == b.Base && a.Changed() == b.Changed() && a.Text == b.Text }
	sameHunk := func(a, b Hunk) bool { return slices.EqualFunc(a.Lines, b.Lines, sameLine) }
	return f.LeftOut != "" && f.before == earlier.before && slices.EqualFunc(f.Abridged().Hunks, earlier.Abridged().Hunks, sameHunk)
}

// noteHistory notes how f differs from earlier in other ways than by its lines.
func (f *File) noteHistory(earlier *File) {
	switch renamed := f.Status == Renamed || earlier.Status == Renamed; {
	case renamed && f.Path != earlier.Path:
		f.note(fmt.Sprintf("the earlier review saw it as %q", earlier.Path))
	case f.Status != earlier.Status:
		f.note("the earlier review saw it " + string(earlier.Status))
	}
	if f.newMode() != earlier.newMode() && f.after.mode != "" && earlier.after.mode != "" {
		f.note("the earlier review saw it with mode " + earlier.after.mode)
	}
}

// newMode returns the mode that the change gives to f, or "" if it keeps its own.
func (f *File) newMode() string {
	if f.before.mode == f.after.mode {
		return ""
	}
	return f.after.mode
}

// takenBack returns about where in the head each edit that is gone has lost a
// line. One that has only grown has lost none.
func takenBack(gone, fresh, current, drift patch) (places []int) {
	type change struct {
		hunk  int
		added bool
		text  string
	}
	remaining := map[change]int{}
	for _, e := range fresh {
		for _, l := range e.lines {
			remaining[change{e.hunk, l.Base == 0, l.Text}]++
		}
	}
	for _, e := range gone {
		first, last := drift.follow(e.base)
		hunk := current.hunkAt(first, last)
		for i, l := range e.lines {
			c := change{hunk, l.Base == 0, l.Text}
			if remaining[c]--; remaining[c] < 0 {
				before, _ := current.follow(first)
				places = append(places, before+1+max(0, i-e.removed))
				break
			}
		}
	}
	return places
}

func (f *File) noteTakenBack(places []int) {
	const most = 8
	if len(places) == 0 {
		return
	}
	var lines []string
	for _, line := range places[:min(len(places), most)] {
		lines = append(lines, strconv.Itoa(line))
	}
	if len(places) > most {
		lines = append(lines, "and more")
	}
	f.note("changes that the earlier review saw are taken back or rewritten near line " + strings.Join(lines, ", "))
}
