package apply

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/mergelens/mergelens/internal/agent"
	"github.com/mergelens/mergelens/internal/plan"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/reviewers"
	"github.com/mergelens/mergelens/internal/spec"
	"github.com/mergelens/mergelens/internal/state"
)

// These say why a reviewer can be given no work but a review.
var (
	ErrNoModel     = errors.New("has no model")
	ErrOnlyReviews = errors.New("uses the OpenMergeLens protocol, which can only review")
)

// A Model is a repository's first reviewer, with consent to read that repository. It does the
// work that belongs to no pull request. Work on a pull request is an attempt in its record.
type Model struct {
	// Uncounted leaves reviews_per_day to the real reviews. The dollar limits still hold.
	Uncounted bool

	world *World
	repo  *plan.Repository
}

// Model returns a repository's model, or says why it cannot be used. It runs nothing.
func (w *World) Model(declared *spec.Repository) (*Model, error) {
	alone := *declared
	alone.SecondReviewer = nil // it reads nothing here, so it needs no consent
	switch repo := w.Repository(&alone); {
	case repo.Err != nil:
		return nil, repo.Err
	case repo.Recipient == "":
		return nil, fmt.Errorf("its reviewer, %s, %w", repo.Reviewer, ErrNoModel)
	case repo.OnlyReviews():
		return nil, fmt.Errorf("its reviewer, %s, %w", repo.Reviewer, ErrOnlyReviews)
	default:
		return &Model{world: w, repo: repo}, nil
	}
}

// Recipient names who gets what the model reads.
func (m *Model) Recipient() string { return m.repo.Recipient }

// Run calls work with a job that has the reviewer, the budget and the disclosure, unless a
// pause or a daily limit forbids that. work adds the prompts and the mask, and may run the
// job several times. All of it counts as one review, unless the model is Uncounted. The
// usage is known beside an error too.
func (m *Model) Run(ctx context.Context, work func(agent.Job) error) (pr.Usage, error) {
	w, repo := m.world, m.repo
	if err := w.checkPause(ctx, repo.Recipient); err != nil {
		return pr.Usage{}, err
	}
	budget, err := m.start(ctx)
	if err != nil {
		return pr.Usage{}, err
	}
	err = work(agent.Job{
		Reviewer: w.Reviewers[repo.Reviewer].Model, Timeout: repo.Reviewer.Timeout, Budget: budget, Audit: w.Store,
		Disclosure: pr.Disclosure{
			At: w.Clock.Now(), Machine: w.Machine, Account: repo.Account.String(), Address: repo.Address(), Consent: repo.Consent,
		},
	})
	if outage, ok := errors.AsType[*reviewers.UnavailableError](err); ok {
		err = errors.Join(err, w.storePause(ctx, repo.Recipient, outage))
	}
	return budget.Spent(), err
}

// start counts one review of the day, and returns what it may spend.
func (m *Model) start(ctx context.Context) (*agent.Budget, error) {
	now, limits := m.world.Clock.Now(), m.world.Workspace.Limits
	c := plan.Case{Limits: limits, Repository: m.repo}
	c.SkipCountLimits = m.Uncounted
	budget := &agent.Budget{Limit: limits.USDPerReview}
	var room plan.Condition
	err := m.world.Store.StartAlone(ctx, m.repo.Account.String(), now, plan.StartOfDay(now), func(today pr.Spend) bool {
		if left := limits.USDPerDay - today.USD; left > 0 {
			budget.Limit = min(cmp.Or(limits.USDPerReview, left), left)
		}
		room = c.WithinDailyLimits(today)
		return room.Holds && !m.Uncounted // nothing is stored after false
	})
	if err == nil && !room.Holds {
		err = leave(room.Status, room.Detail)
	}
	return budget, err
}

// checkPause fails while a recipient is paused.
func (w *World) checkPause(ctx context.Context, recipient string) error {
	pause, err := w.Store.Paused(ctx, state.Recipient(recipient))
	if now := w.Clock.Now(); err == nil && pause.Lasts(now) {
		return leave(plan.Deferred, recipient+" is "+plan.PausedReason(pause, now))
	}
	return err
}

// storePause keeps later runs from a recipient that is unavailable.
func (w *World) storePause(ctx context.Context, recipient string, outage *reviewers.UnavailableError) error {
	return w.Store.Pause(ctx, state.Recipient(recipient), pr.NewPause(w.Clock.Now(), outage.Until, outage.Reason))
}
