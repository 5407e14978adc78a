package review

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/mergelens/mergelens/internal/comment"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/review/tools"
)

// memory holds the findings of earlier reviews, oldest first.
type memory []*earlier

// An earlier is a finding that was posted, or that the user dropped.
type earlier struct {
	pr.Claim
	fingerprint

	ID        pr.Digest
	thread    *pr.Thread // ours; nil unless it was posted inline
	dropped   bool
	withdrawn bool // the user conceded it in a reply, so it is dropped too
	own       bool // the user wrote it
	fixed     bool // an earlier review said so

	reproduced bool // it was posted with a failing test

	seenGone     bool // by a finder of this review
	claimedFixed bool // the same, where that can be believed
	raised       bool // again, in this review
}

func (e *earlier) resolved() bool { return e.thread != nil && e.thread.Resolved }

// stands is true of a resolved finding too, since resolving a thread fixes nothing.
func (e *earlier) stands() bool { return !e.dropped && !e.fixed }

// concedes reports whether f, which is withheld for being on e's code, is the very fault
// that the user has withdrawn. Another fault there must still hold back an approval.
func (e *earlier) concedes(f pr.Finding) bool {
	return e.withdrawn && (f.Rejected || f.Rule != "" || sameWords(e.Comment, f.Comment) || f.Title != "" && sameWords(e.Title, f.Title))
}

func (e *earlier) status() string {
	switch {
	case e.withdrawn:
		return "dropped: the person you review for has withdrawn it"
	case e.dropped:
		return "dropped by the person you review for"
	case e.resolved():
		return "resolved"
	case e.reproduced:
		return "open, and a test reproduced it"
	default:
		return "open"
	}
}

func (e *earlier) whyNotAgain() string {
	switch {
	case e.withdrawn:
		return "you withdrew a finding on this code"
	case e.dropped:
		return "you dropped a finding on this code before"
	case e.resolved():
		return "a finding on this code was posted before, and its thread is resolved"
	default:
		return "a finding on this code was posted before"
	}
}

// recall joins what the state and the forge know of earlier findings.
func (rv *review) recall(ctx context.Context) (err error) {
	byID := map[pr.Digest]*earlier{}
	get := func(id pr.Digest, c pr.Claim) *earlier {
		if byID[id] == nil {
			byID[id] = &earlier{Claim: c, fingerprint: parseID(id), ID: id}
			rv.memory = append(rv.memory, byID[id])
		}
		return byID[id]
	}
	for _, f := range rv.Remembered {
		if !f.Own || !f.Dropped { // a comment that the user took back was never public, and judges no finding
			e := get(f.ID, f.Claim)
			e.own, e.dropped = f.Own, f.Dropped // a later draft may have restored it
		}
	}
	if rv.Posted {
		threads, err := rv.threads(ctx)
		if err != nil {
			return fmt.Errorf("read the earlier comments, so as not to repeat them: %w", err)
		}
		for _, r := range comment.Recall(threads) {
			e := get(r.Finding, pr.Claim{Path: r.Path, Line: r.Line, Severity: r.Severity, Title: r.Title, Category: r.Category, Comment: r.Body})
			e.thread, e.fixed, e.reproduced = r.Thread, r.Fixed, r.Reproduced
			e.withdrawn, e.dropped = r.Withdrawn, e.dropped || r.Withdrawn
		}
	}
	if rv.Reviewer == nil || !slices.ContainsFunc(rv.memory, (*earlier).stands) {
		return nil
	}
	rv.revised, err = rv.authorChanged(ctx)
	return err
}

// authorChanged reports whether the patch differs from the one last reviewed.
// Where that is gone, a new head has to do as a sign.
func (rv *review) authorChanged(ctx context.Context) (bool, error) {
	last := rv.Baseline
	for _, r := range rv.PullRequest.Reviews {
		if m, ok := comment.ParseMarker(r.Body); ok && m.IsSummary() && !r.Unsent {
			last = pr.Baseline{Head: m.Head, MergeBase: m.Baseline.MergeBase}
		}
	}
	switch {
	case last.Head == "" || last.Head == rv.PullRequest.Head:
		return false, nil
	case last.Head == rv.since:
		return len(rv.toRead) > 0, nil
	case last.MergeBase == "":
		return true, nil
	}
	files, ok, err := rv.snap.Since(ctx, rv.remote, last.Head, last.MergeBase)
	return !ok || len(files) > 0, err
}

func (rv *review) claimFixed(ids []pr.Digest) {
	for _, e := range rv.memory {
		e.seenGone = e.seenGone || slices.Contains(ids, e.ID)
		e.claimedFixed = e.seenGone && rv.revised && e.stands() && !e.byRule()
	}
}

// namedIn returns the findings whose ID is in a verifier's reason for a rejection,
// which is how it says that a candidate repeats them.
func (m memory) namedIn(why string) []*earlier {
	return slices.DeleteFunc(slices.Clone(m), func(e *earlier) bool {
		return e.fixed && !e.dropped || e.ID == "" || !strings.Contains(why, string(e.ID))
	})
}

func markRaised(findings []*earlier) {
	for _, e := range findings {
		e.raised = true
	}
}

// shown returns what passes see. A fixed finding is left out, as it would be new.
func (m memory) shown() []tools.Earlier {
	var shown []tools.Earlier
	for _, e := range m {
		if e.fixed && !e.dropped {
			continue
		}
		view := tools.Earlier{ID: e.ID, Claim: e.Claim, Status: e.status()}
		if e.thread != nil {
			view.Replies = e.thread.Remarks[1:]
		}
		shown = append(shown, view)
	}
	return shown
}

// followUps says what became of the findings that stand, once this review's have IDs.
// One whose thread is resolved is named only if it is fixed.
func (rv *review) followUps(ctx context.Context) []pr.FollowUp {
	var all []pr.FollowUp
	for _, e := range rv.memory {
		if !e.stands() {
			continue
		}
		f := pr.FollowUp{
			Finding:  e.ID,
			Path:     rv.mask.text(rv.currentPath(e.Path)),
			Title:    rv.titleOf(e),
			Severity: e.Severity,
			Fixed:    !e.raised && (e.claimedFixed || rv.wouldFindAgain(ctx, e)),
		}
		if e.resolved() && !f.Fixed {
			continue
		}
		if e.IsViolation() {
			f.Category = e.Category
		}
		// Only the user resolves a thread in their own words. Without the state, a missing severity shows those.
		if e.thread != nil && !e.resolved() && !e.own && e.Severity != "" {
			f.Thread = e.thread.ID
		}
		all = append(all, f)
	}
	return all
}

// wouldFindAgain reports whether e is the finding of a rule that has now run.
func (rv *review) wouldFindAgain(ctx context.Context, e *earlier) bool {
	switch e.kind &^ onBase {
	case ofLint:
		return rv.rechecked(ctx, e, pr.Lint)
	case ofBuild:
		return rv.rechecked(ctx, e, pr.Build)
	case ofTests:
		return rv.rechecked(ctx, e, pr.Test)
	case ofImports:
		return rv.rules.File != "" && rv.rules.Problem == ""
	default:
		return e.byRule() && !rv.mayBeAmongOthers(e)
	}
}

func (rv *review) titleOf(e *earlier) string {
	opening, _, _ := strings.Cut(strings.TrimSpace(e.Comment), "\n")
	return fmt.Sprintf("%.100s", rv.mask.text(cmp.Or(e.Title, opening)))
}

// A discussion is fetched at most once for all passes, and only when it is needed.
type discussion struct {
	mu      sync.Mutex
	fetched bool
	threads []pr.Thread
}

func (rv *review) threads(ctx context.Context) (_ []pr.Thread, err error) {
	d := &rv.discussion
	d.mu.Lock()
	defer d.mu.Unlock()
	if !d.fetched {
		d.threads, err = rv.Forge.Discussion(ctx, rv.PullRequest)
		d.fetched = err == nil
	}
	return d.threads, err
}
