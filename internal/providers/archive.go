package providers

import (
	"context"

	"github.com/mergelens/mergelens/internal/pr"
)

// An Archive is a Reader on whose forge the Head and the MergeBase of a pull request
// are no longer reliable once it is merged or closed.
type Archive interface {
	// LastDiff returns the commits that p had when it was merged or closed.
	LastDiff(ctx context.Context, p pr.PullRequest) (head, mergeBase pr.Commit, err error)
}

// LastDiff returns the commits that p had when it was merged or closed, on any forge.
func LastDiff(ctx context.Context, forge Reader, p pr.PullRequest) (head, mergeBase pr.Commit, err error) {
	head = p.Head
	if archive, ok := forge.(Archive); ok {
		head, mergeBase, err = archive.LastDiff(ctx, p)
	} else if head != "" {
		mergeBase, err = forge.MergeBase(ctx, p)
	}
	if err == nil && (head == "" || mergeBase == "" || mergeBase == head) {
		err = Errorf(Refused, "%s is %s, and nothing shows any more which commits it added; "+
			"check out its last commit, and run `mergelens review -base=COMMIT` with the commit before its first", p.Address, p.State)
	}
	return head, mergeBase, err
}
