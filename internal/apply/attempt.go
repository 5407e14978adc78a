package apply

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/mergelens/mergelens/internal/plan"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/providers"
	"github.com/mergelens/mergelens/internal/reviewers"
	"github.com/mergelens/mergelens/internal/snapshot"
	"github.com/mergelens/mergelens/internal/state"
)

func (t *task) newAttempt() pr.Attempt {
	repo := t.c.Repository
	attempt := pr.Attempt{
		ID: pr.NewID(), Head: t.c.PullRequest.Head, StartedAt: t.Clock.Now(), Outcome: pr.Unfinished, Replace: t.c.Replace,
		Origin: pr.Origin{
			Reviewer: repo.Reviewer.String(), Recipient: repo.Recipient, Model: repo.Reviewer.Model,
			Consent: repo.Consent, Workspace: t.Workspace.Revision,
		},
	}
	if access, reviewer := repo.Second, repo.SecondReviewer; access != nil {
		attempt.Origin.Second = pr.SecondOrigin{Reviewer: reviewer.String(), Recipient: access.Recipient, Model: reviewer.Model, Consent: access.Consent}
	}
	return attempt
}

// startAttempt starts an attempt at the review.
func (t *task) startAttempt(ctx context.Context) (pr.Attempt, error) {
	attempt := t.newAttempt()
	return attempt, t.start(ctx, attempt)
}

// start stores an attempt before any work, so that it counts even if the run is killed.
func (t *task) start(ctx context.Context, attempt pr.Attempt) error {
	now := attempt.StartedAt
	var room plan.Condition
	part := pr.Record{Subject: t.c.Subject(now), Attempts: []pr.Attempt{attempt}}
	err := t.Store.Start(ctx, part, plan.StartOfDay(now), func(today pr.Spend) bool {
		room = t.c.WithinDailyLimits(today)
		return room.Holds
	})
	switch {
	case err != nil:
	case !room.Holds:
		err = leave(room.Status, room.Detail)
	case t.c.Replace:
		for _, a := range t.c.Repository.Accesses() {
			err = errors.Join(err, t.Store.EndPause(ctx, state.Recipient(a.Recipient)))
		}
	}
	return err
}

// A runningCost stores what an attempt has cost so far, which a killed run could
// not do at its end.
type runningCost struct {
	task *task

	mu      sync.Mutex
	attempt pr.Attempt
	runs    map[pr.ID]pr.Usage // of the models that have begun to work
}

func (c *runningCost) note(ctx context.Context, run pr.Disclosure) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	before := c.runs[run.ID]
	if c.runs[run.ID] = run.Usage; before == run.Usage {
		return nil
	}
	c.attempt.Origin.Usage = pr.Usage{}
	for _, usage := range c.runs {
		c.attempt.Origin.Usage = c.attempt.Origin.Usage.Plus(usage)
	}
	return c.task.save(ctx, pr.Record{Attempts: []pr.Attempt{c.attempt}})
}

// failAttempt stores why an attempt gave no draft, and returns cause. Once a model
// has worked, the attempt counts against the limits whatever stopped it.
func (t *task) failAttempt(ctx context.Context, attempt pr.Attempt, worked bool, cause error) error {
	switch blameless := ctx.Err() != nil || slept(attempt) || isOutage(cause); {
	case !blameless && attempt.TooLarge == nil:
		attempt.Outcome = pr.Failed
	case worked:
		attempt.Outcome = pr.CutShort
	default:
		attempt.Outcome = pr.Excused
	}
	attempt.Error = cause.Error()
	return errors.Join(cause, t.noteOutage(ctx, cause), t.save(ctx, pr.Record{Attempts: []pr.Attempt{attempt}}))
}

// isOutage reports whether a failure would have met any pull request.
func isOutage(err error) bool {
	_, reviewer := errors.AsType[*reviewers.UnavailableError](err)
	_, fetch := errors.AsType[*snapshot.FetchError](err)
	return reviewer || fetch || providers.Passing(err) || providers.KindOf(err) == providers.Unauthorized
}

// slept reports whether the machine was suspended during an attempt, which the
// wall clock counts and the monotonic one does not.
func slept(a pr.Attempt) bool {
	return a.EndedAt.Round(0).Sub(a.StartedAt.Round(0))-a.EndedAt.Sub(a.StartedAt) > time.Minute
}

// noteOutage spares the other pull requests a reviewer that has just turned one
// away: for this run, and for later ones if it said until when.
func (t *task) noteOutage(ctx context.Context, err error) error {
	outage, ok := errors.AsType[*reviewers.UnavailableError](err)
	if !ok {
		return nil
	}
	return t.pause(ctx, t.c.Repository.Recipient, outage)
}

// noteSecondFailure warns that a review was made without its second reviewer. If that one
// said when it is back, other reviews wait for it. Otherwise they go on without it too.
func (t *task) noteSecondFailure(ctx context.Context, failure error) {
	second := t.c.Repository.Second
	if second == nil || failure == nil {
		return
	}
	t.outcome.Warning = fmt.Sprintf("the second reviewer, %s, failed: %v", t.c.Repository.SecondReviewer, failure)
	if outage, ok := errors.AsType[*reviewers.UnavailableError](failure); ok && outage.Until.After(t.Clock.Now()) {
		// A pause that cannot be stored must not cost the finished review.
		failure = errors.Join(failure, t.pause(ctx, second.Recipient, outage))
	}
	t.Log.Warn("second reviewer failed", "address", t.change.Address, "error", failure.Error())
}

func (t *task) pause(ctx context.Context, recipient string, outage *reviewers.UnavailableError) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.unavailable == nil {
		t.unavailable = map[string]*reviewers.UnavailableError{}
	}
	t.unavailable[recipient] = outage
	return t.storePause(ctx, recipient, outage)
}

func (t *task) reviewerOutage() error {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, a := range t.c.Repository.Accesses() {
		if outage, ok := t.unavailable[a.Recipient]; ok {
			return outage
		}
	}
	return nil
}
