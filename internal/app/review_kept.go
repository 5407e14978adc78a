package app

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/mergelens/mergelens/internal/plan"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/reconcile"
	"github.com/mergelens/mergelens/internal/reviewers"
	"github.com/mergelens/mergelens/internal/sys/home"
)

// The bounds on the reviews of checkouts and closed pull requests that are kept, so that
// they are not paid for twice. They may quote uncommitted work.
const (
	keptReviewLife    = 7 * 24 * time.Hour
	mostKeptReviews   = 20
	maxKeptReviewSize = 4 << 20
)

func keptReviewsDir(dirs home.Dirs) string { return filepath.Join(dirs.Cache, "reviews") }

// keptReviewFile names a review after all that it depends on: the code, the base, the
// reviewers, the settings and this program.
func (r *ReviewSession) keptReviewFile(p pr.PullRequest, mergeBase pr.Commit, first, second reviewers.Resolved) (string, error) {
	repo := r.narrow(first, second)
	settings, err := json.Marshal([]any{repo.Settings, r.finder.Workspace.Limits, first.NoFinders})
	key := pr.DigestOf(
		repo.Account.String(), p.Address.String(), string(p.Head), string(p.Base), string(mergeBase), p.BaseBranch, p.Title, p.Body,
		first.Recipient(), second.Recipient(), string(repo.Digest()), string(r.finder.Workspace.Revision), string(settings), Version(),
	)
	return filepath.Join(keptReviewsDir(r.dirs), string(key)+".json"), err
}

// keptReview returns the review in a file, unless the user wants a fresh one. An unfinished
// one will do for -fix, and for a pull request, as its draft would. A file that cannot be
// read only costs another review.
func (r *ReviewSession) keptReview(path string) (result reconcile.Review, ok bool) {
	r.app.sweepCache(r.dirs)
	if r.Replace || r.Keep {
		return result, false
	}
	data, err := os.ReadFile(path)
	if err != nil || json.Unmarshal(data, &result) != nil || result.Draft == nil {
		return reconcile.Review{}, false
	}
	if r.OfCheckout() && !r.Fix && isUnfinished(result.Draft.Content) {
		return reconcile.Review{}, false
	}
	what := "pull request"
	if r.OfCheckout() {
		what = "branch"
	}
	r.app.User.Tell(fmt.Sprintf("Nothing has changed since this %s was reviewed %s, so that review is used; -replace reviews it again.",
		what, plan.Ago(result.Draft.CreatedAt, r.app.Clock.Now())))
	return result, true
}

// isUnfinished reports whether another try at the same work may tell more. A check may have
// lacked a tool, a sandbox or the network, and the user may have mended that outside the checkout.
func isUnfinished(c pr.Content) bool {
	undecided := func(check pr.Check) bool { return check.Status != pr.CheckPassed && check.Status != pr.CheckFailed }
	return c.Unusable > 0 || slices.ContainsFunc(c.Checks, undecided)
}

// keepReview keeps a review that a model was paid for, unless one of its reviewers failed.
func (r *ReviewSession) keepReview(path string, result reconcile.Review) {
	if result.Draft == nil || result.Draft.Origin.Recipient == "" || result.Warning != "" {
		return
	}
	result.Usage, result.Kept = pr.Usage{}, "" // they are about this run
	data, err := json.Marshal(result)
	if err == nil && len(data) > maxKeptReviewSize {
		err = fmt.Errorf("it is larger than %d MiB", maxKeptReviewSize>>20)
	}
	if err == nil {
		err = writePrivate(path, data)
	}
	if err != nil {
		r.app.User.Warn(fmt.Sprintf("the review could not be kept, so the next one runs the model again: %v", err))
	}
	r.app.sweepCache(r.dirs)
}
