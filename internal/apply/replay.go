package apply

import (
	"context"
	"errors"
	"fmt"

	"github.com/mergelens/mergelens/internal/plan"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/review"
	"github.com/mergelens/mergelens/internal/spec"
)

// A Replay is the review of a past change, which is made only to measure the reviewer.
type Replay struct {
	Label       string // names it for the Watcher
	Repository  *spec.Repository
	PullRequest pr.PullRequest
	MergeBase   pr.Commit
	Forge       review.Forge

	Passes review.PassStore
	Spent  float64 // the dollars of earlier attempts, which count towards usd_per_review
	// Working gets a run's disclosure each time that its model has read or cost something more.
	Working func(context.Context, pr.Disclosure) error
}

// Replay reviews a past change. Consent, pauses and the dollar limits hold, but it does not
// count towards reviews_per_day, and the state gets only its disclosures. The Watcher gets its
// steps, and no outcome.
func (a *Applier) Replay(ctx context.Context, r Replay) (pr.Content, error) {
	c := &plan.Case{
		Repository: a.Repository(r.Repository), PullRequest: r.PullRequest, MergeBase: r.MergeBase,
		Limits: a.Workspace.Limits, Now: a.Clock.Now(), Policy: plan.Policy{SkipCountLimits: true},
	}
	t := &task{Applier: a, c: *c, change: plan.Entry{Address: r.Label, Account: r.Repository.Account.String(), Action: plan.Review, Case: c}}
	if err := t.mayReplay(ctx, r.Spent); err != nil {
		return pr.Content{}, err
	}
	job := t.job(r.Forge, r.MergeBase)
	job.Passes, job.Working = r.Passes, r.Working
	if job.Budget > 0 {
		job.Budget -= r.Spent
	}
	draft, err := t.review(ctx, job, new(t.newAttempt()))
	if err == nil && t.outcome.Warning != "" { // a review without its second reviewer is not what was to be measured
		err = errors.New(t.outcome.Warning)
	}
	return draft.Content, errors.Join(err, t.noteOutage(ctx, err))
}

func (t *task) mayReplay(ctx context.Context, spent float64) error {
	if err := t.c.Repository.Err; err != nil {
		return err
	}
	for _, access := range t.c.Repository.Accesses() {
		if err := t.checkPause(ctx, access.Recipient); err != nil {
			return err
		}
	}
	if err := t.reviewerOutage(); err != nil {
		return err
	}
	if limit := t.c.Limits.USDPerReview; limit > 0 && spent >= limit {
		return leave(plan.Blocked, fmt.Sprintf("$%.2f is spent on this change, and usd_per_review = %g; raise it to continue the review", spent, limit))
	}
	today, err := t.Store.Spent(ctx, plan.StartOfDay(t.c.Now))
	if room := t.c.WithinDailyLimits(today); err == nil && !room.Holds {
		return leave(room.Status, room.Detail)
	}
	return err
}
