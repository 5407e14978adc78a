package review

import (
	"context"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/providers"
	"github.com/mergelens/mergelens/internal/snapshot"
)

// A Locator finds the code that comments are about.
type Locator interface {
	// Place makes findings of new comments on a job's diff. It gives them IDs that are
	// not taken, and adds those to taken.
	Place(ctx context.Context, job Job, comments []pr.Claim, taken map[pr.Digest]bool) ([]pr.Finding, error)
	// Follow moves some findings of an old draft to their lines in a job's diff, and returns
	// them by their index. It leaves out those whose code has changed or cannot be fetched.
	Follow(ctx context.Context, job Job, old pr.Draft, findings []pr.Finding) map[int]pr.Finding
	// Trace says what has become of the code of posted findings at p's head.
	// If it fails for some findings, it still returns the others.
	Trace(ctx context.Context, forge providers.Reader, p pr.PullRequest, posted []Posted) (map[pr.Digest]Trace, error)
}

// A GitLocator reads the code from the cache, and fetches what that lacks.
type GitLocator struct{ Cache snapshot.Cache }

// Place implements Locator.
func (l GitLocator) Place(ctx context.Context, job Job, comments []pr.Claim, taken map[pr.Digest]bool) ([]pr.Finding, error) {
	diff, err := OpenDiff(ctx, l.Cache, job)
	if err != nil {
		return nil, err
	}
	defer diff.Close()
	findings := make([]pr.Finding, len(comments))
	for i, c := range comments {
		if findings[i], err = diff.Place(ctx, c, taken); err != nil {
			return nil, err
		}
		taken[findings[i].ID] = true
	}
	return findings, nil
}

// Follow implements Locator.
func (l GitLocator) Follow(ctx context.Context, job Job, old pr.Draft, findings []pr.Finding) map[int]pr.Finding {
	to, err := OpenDiff(ctx, l.Cache, job)
	if err != nil {
		return nil
	}
	defer to.Close()
	job.PullRequest.Head, job.PullRequest.Base, job.MergeBase = old.Head, old.Base, old.MergeBase
	from, err := OpenDiff(ctx, l.Cache, job)
	if err != nil {
		return nil
	}
	defer from.Close()
	followed := map[int]pr.Finding{}
	for i, f := range findings {
		if moved, err := to.Follow(ctx, from, f); err == nil {
			followed[i] = moved
		}
	}
	return followed
}
