package providers

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/mergelens/mergelens/internal/pr"
)

// A Watch is a pull request that was open when its threads were last read.
type Watch struct {
	Ref pr.Ref
	// UpdatedAt is the pull request's own, as of that reading. If it is zero, the pull
	// request counts as changed, unless it was last updated before ReviewedAt.
	UpdatedAt time.Time
	// ReviewedAt is when our review was posted. It is set only if the threads were never read.
	ReviewedAt time.Time
}

// Changed reports whether a list that shows this time shows a change.
func (w Watch) Changed(updatedAt time.Time) bool {
	if w.UpdatedAt.IsZero() {
		return updatedAt.IsZero() || !updatedAt.Before(w.ReviewedAt)
	}
	return w.UpdatedAt.UnixMilli() != updatedAt.UnixMilli() // the state keeps no finer time
}

// WatchedRefs returns the refs of the watched pull requests, by repository and number.
func (q Query) WatchedRefs() []pr.Ref {
	refs := make([]pr.Ref, 0, len(q.Watched))
	for _, watch := range q.Watched {
		refs = append(refs, watch.Ref)
	}
	slices.SortFunc(refs, func(a, b pr.Ref) int {
		return cmp.Or(cmp.Compare(a.Address.Repo, b.Address.Repo), cmp.Compare(a.Key.Number, b.Key.Number))
	})
	return refs
}

// ReadWatched is [Observation.Read] for watched pull requests. It skips those that o has
// dealt with. One that the forge no longer shows is not reported, as every run would repeat that.
func (o *Observation) ReadWatched(ctx context.Context, forge Reader, refs []pr.Ref) {
	read, failed := map[pr.Key]bool{}, map[pr.Address]bool{}
	for _, p := range o.PullRequests {
		read[p.Key] = true
	}
	for _, u := range o.Unreadable {
		failed[u.Address.Fold()] = true
	}
	o.Read(ctx, forge, slices.DeleteFunc(slices.Clone(refs), func(r pr.Ref) bool { return read[r.Key] || failed[r.Address.Fold()] }))
	o.Unreadable = slices.DeleteFunc(o.Unreadable, func(u Unreadable) bool {
		return !failed[u.Address.Fold()] && KindOf(u.Err) == NotFound
	})
}

// WatchGap words the failure of the list that shows which watched pull requests have changed.
func WatchGap(err error) string { return fmt.Sprintf("New replies may be missing: %v.", err) }
