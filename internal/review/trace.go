package review

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/providers"
	"github.com/mergelens/mergelens/internal/snapshot"
)

// ErrUnreachable says that git could not reach the forge, so a later try may do better.
var ErrUnreachable = errors.New("git cannot reach the repository")

// A Posted is a finding with the diff that it was posted on.
type Posted struct {
	pr.Finding

	Baseline pr.Baseline // its MergeBase may be unknown
	// Recalled says that only the forge knows the finding. A forge may have moved its
	// line, so its ID must find the code.
	Recalled bool
}

// A Trace says what has become of a finding's code. Path and Line are set if it is unchanged.
type Trace struct {
	Code pr.CodeState
	Path string
	Line int
}

var codeChanged = Trace{Code: pr.CodeChanged}

// Trace implements Locator.
func (l GitLocator) Trace(ctx context.Context, forge providers.Reader, p pr.PullRequest, posted []Posted) (map[pr.Digest]Trace, error) {
	remote, err := forge.Remote(ctx, p)
	if err != nil {
		return nil, err
	}
	byDiff := map[pr.Baseline][]Posted{}
	for _, f := range posted {
		byDiff[f.Baseline] = append(byDiff[f.Baseline], f)
	}
	traces := map[pr.Digest]Trace{}
	for baseline, findings := range byDiff {
		t := &tracer{cache: l.Cache, forge: forge, remote: remote, pull: p, baseline: baseline}
		err = errors.Join(err, t.traceAll(ctx, findings, traces), t.close())
	}
	if _, refused := errors.AsType[*snapshot.FetchError](err); refused && snapshot.Reach(ctx, remote) != nil {
		err = errors.Join(ErrUnreachable, err)
	}
	return traces, err
}

// A tracer follows the findings of one review to the present head.
type tracer struct {
	cache    snapshot.Cache
	forge    providers.Reader
	remote   providers.Remote
	pull     pr.PullRequest
	baseline pr.Baseline

	between   *snapshot.Snapshot // from the reviewed head to the present one
	then, now *snapshot.Snapshot // the pull request's own diffs; nil until a finding needs them
}

func (t *tracer) close() (err error) {
	for _, s := range []*snapshot.Snapshot{t.between, t.then, t.now} {
		if s != nil {
			err = errors.Join(err, s.Close())
		}
	}
	return err
}

func (t *tracer) source(head, mergeBase pr.Commit) snapshot.Source {
	return snapshot.Source{Key: t.pull.Key, Remote: t.remote, Head: head, MergeBase: mergeBase, Base: mergeBase}
}

func (t *tracer) traceAll(ctx context.Context, findings []Posted, traces map[pr.Digest]Trace) (err error) {
	// Two heads are compared without a merge base, unless one must be built from a patch.
	base := cmp.Or(t.baseline.MergeBase, t.pull.Base)
	earlier, later := t.source(t.baseline.Head, base), t.source(t.pull.Head, base)
	if t.remote.Patch != nil {
		if base, err = t.forge.MergeBase(ctx, t.pull); err != nil {
			return err
		}
		later = t.source(t.pull.Head, base)
	}
	var paths []string
	for i, f := range findings {
		if f.Anchor != nil {
			findings[i].Path, findings[i].Side = f.Anchor.Path, f.Anchor.Side
		} else if f.Recalled && parseID(f.ID).kind&onBase != 0 {
			findings[i].Side = pr.BaseSide
		}
		paths = append(paths, findings[i].Path)
	}
	if t.between, err = t.cache.Compare(ctx, earlier, later, paths); err != nil {
		return err
	}
	for _, f := range findings {
		trace, failure := t.trace(ctx, f)
		traces[f.ID], err = trace, cmp.Or(err, failure)
	}
	return err
}

func (t *tracer) trace(ctx context.Context, f Posted) (Trace, error) {
	file, same := t.between.File(f.Path), Trace{Code: pr.CodeUnchanged, Path: f.Path, Line: f.Line}
	switch {
	case f.Path == "":
		return t.traceWholeChange(ctx)
	case !t.between.Has(pr.BaseSide, f.Path):
		return t.traceDeletedFile(ctx, f)
	case file == nil:
		return same, nil
	case file.Status == snapshot.Deleted:
		return codeChanged, nil
	case file.SameContent():
		same.Path = file.Path
		return same, nil
	case f.Side == pr.BaseSide && f.Line > 0:
		return t.traceRemoval(ctx, f, file)
	}
	before := t.between.Text(ctx, file, pr.BaseSide)
	switch at, ok := f.linesIn(before); {
	case ok:
		return t.traceLines(ctx, file, at), nil
	case f.Line == 0:
		return t.traceWholeFile(ctx, file)
	default:
		return Trace{}, nil
	}
}

// linesIn finds the finding in the text that it was posted on.
func (f Posted) linesIn(text string) (extent, bool) {
	l := newListing(text)
	switch {
	case f.Recalled:
		p := parseID(f.ID)
		m, ok := l.find(p)
		return m.extent, ok && p.span > 0
	case f.Anchor != nil:
		return linesOf(f.Finding), f.Line > 0 && linesOf(f.Finding).last <= len(l)
	}
	at, ok := l.seek(f.Finding)
	if ok && at.first == f.Line {
		at.last = min(len(l), linesOf(f.Finding).last)
	}
	return at, ok
}

// traceLines follows some lines of the reviewed head through the changes to their file.
func (t *tracer) traceLines(ctx context.Context, file *snapshot.File, at extent) Trace {
	if len(file.Hunks) == 0 {
		return Trace{} // it is binary or too large
	}
	effect, line := file.EffectOn(at.first, at.last)
	if effect == snapshot.Rewritten && at.first <= at.last {
		// A diff shows moved code as removed, and so it does code with new line endings.
		lines := func(side pr.Side) []string {
			return strings.Split(strings.ReplaceAll(t.between.Text(ctx, file, side), "\r\n", "\n"), "\n")
		}
		if there, ok := follow(lines(pr.BaseSide), lines(pr.HeadSide), at); ok {
			effect, line = snapshot.Untouched, there.first
		}
	}
	if effect != snapshot.Untouched {
		return codeChanged
	}
	return Trace{Code: pr.CodeUnchanged, Path: file.Path, Line: line}
}

// traceRemoval follows a finding on removed lines by what the reviewed head has in their place.
func (t *tracer) traceRemoval(ctx context.Context, f Posted, file *snapshot.File) (Trace, error) {
	reviewed, err := t.reviewedFile(ctx, f.Path)
	if reviewed == nil {
		return Trace{}, err
	}
	at, ok := f.linesIn(t.then.Text(ctx, reviewed, pr.BaseSide))
	if !ok {
		return Trace{}, nil
	}
	at.first, at.last = reviewed.Successors(at.first, at.last)
	trace := t.traceLines(ctx, file, at)
	if trace.Code == pr.CodeUnchanged {
		trace.Line = f.Line // the head does not have the lines
	}
	return trace, nil
}

// traceDeletedFile follows a finding on a file that the reviewed head did not have.
func (t *tracer) traceDeletedFile(ctx context.Context, f Posted) (Trace, error) {
	switch reviewed, err := t.reviewedFile(ctx, f.Path); {
	case reviewed == nil || reviewed.Status != snapshot.Deleted:
		return Trace{}, err
	case t.between.Has(pr.HeadSide, f.Path):
		return codeChanged, nil
	default:
		return Trace{Code: pr.CodeUnchanged, Path: f.Path, Line: f.Line}, nil
	}
}

// traceWholeFile tells the author's changes to a file from those that a rebase brought in.
func (t *tracer) traceWholeFile(ctx context.Context, file *snapshot.File) (Trace, error) {
	if ok, err := t.openDiffs(ctx); !ok {
		return Trace{}, err
	}
	edits := func(s *snapshot.Snapshot, path string) (d pr.Digest) {
		if f := s.File(path); f != nil {
			d = f.Edits()
		}
		return d
	}
	if edits(t.then, file.PathOn(pr.BaseSide)) != edits(t.now, file.Path) {
		return codeChanged, nil
	}
	return Trace{Code: pr.CodeUnchanged, Path: file.Path}, nil
}

// traceWholeChange follows a finding that names no file. If the author has changed
// anything, nothing tells whether that was the finding's code.
func (t *tracer) traceWholeChange(ctx context.Context) (Trace, error) {
	same := func(a, b *snapshot.File) bool { return a.Path == b.Path && a.Edits() == b.Edits() }
	if ok, err := t.openDiffs(ctx); !ok || !slices.EqualFunc(t.then.Files, t.now.Files, same) {
		return Trace{}, err
	}
	return Trace{Code: pr.CodeUnchanged}, nil
}

// reviewedFile returns nil if the reviewed diff is not known, or does not have the path.
func (t *tracer) reviewedFile(ctx context.Context, path string) (*snapshot.File, error) {
	if ok, err := t.openReviewed(ctx); !ok {
		return nil, err
	}
	return t.then.File(path), nil
}

func (t *tracer) openReviewed(ctx context.Context) (ok bool, err error) {
	if t.then == nil && t.baseline.MergeBase != "" {
		t.then, err = t.cache.Cached(ctx, t.source(t.baseline.Head, t.baseline.MergeBase))
	}
	return t.then != nil, err
}

// openDiffs opens the reviewed diff and the present one, and reports whether both are known.
func (t *tracer) openDiffs(ctx context.Context) (ok bool, err error) {
	if ok, err := t.openReviewed(ctx); !ok || t.now != nil {
		return ok, err
	}
	mergeBase, err := t.forge.MergeBase(ctx, t.pull)
	if err != nil || mergeBase == t.pull.Head { // a merge can leave no diff to look at
		return false, err
	}
	t.now, err = t.cache.Fetch(ctx, t.source(t.pull.Head, mergeBase))
	return err == nil, err
}
