package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/mergelens/mergelens/internal/agent"
	"github.com/mergelens/mergelens/internal/plan"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/reconcile"
	"github.com/mergelens/mergelens/internal/review/learning"
	"github.com/mergelens/mergelens/internal/reviewers"
	"github.com/mergelens/mergelens/internal/spec"
	"github.com/mergelens/mergelens/internal/state"
)

// A Study is what one run of a model would read in order to suggest learnings. It is about
// one repository, so that no reviewer gets the text of another.
type Study struct {
	*learning.Material

	Own    spec.Learnings // the repository's own lines
	Access plan.Access    // of its first reviewer
	Err    error          // why no model can run, if none can

	history *learning.History
}

// HasNews reports whether the study has evidence that no model has read. If not, none runs.
func (s Study) HasNews() bool { return !s.history.HasStudied(s.Lessons) }

// Studies returns one for each requested repository that has evidence. No model runs,
// and no forge is asked. With afresh, what earlier runs have read and proposed is ignored.
func (s *Session) Studies(ctx context.Context, request reconcile.Request, afresh bool) ([]Study, error) {
	w := s.world.Workspace
	repos, wants, err := requested(w, request, func(account *spec.Account) ([]*spec.Repository, error) {
		recorded, err := s.store.Repositories(ctx, account.String())
		if err != nil {
			return nil, err
		}
		names := make([]string, len(recorded))
		for i, address := range recorded {
			names[i] = address.Repo
		}
		return w.Members(account, names)
	})
	if err != nil {
		return nil, err
	}
	var studies []Study
	for _, repo := range repos {
		if repo.IsPattern() {
			continue
		}
		covers := func(a pr.Address) bool { return repo.Address().Covers(a) && wants(a) }
		evidence, err := s.store.Evidence(ctx, state.Scope{Account: repo.Account.String(), Covers: covers}, learning.MaxLessons)
		if err != nil {
			return nil, err
		}
		if len(evidence) == 0 {
			continue
		}
		study, err := s.newStudy(repo, evidence)
		if err == nil && !afresh {
			study.history, err = s.readHistory(repo)
		}
		if err != nil {
			return nil, err
		}
		studies = append(studies, study)
	}
	return studies, nil
}

func (s *Session) newStudy(repo *spec.Repository, evidence []state.Evidence) (Study, error) {
	w, reviewer := s.world.Workspace, s.world.Reviewers[repo.Reviewer]
	own, err := w.LearningsOf(repo)
	common, commonErr := w.LearningsOf(nil)
	if err := cmp.Or(err, commonErr); err != nil {
		return Study{}, err
	}
	lessons := make([]pr.Lesson, len(evidence))
	for i, e := range evidence {
		lessons[i] = learning.LessonOf(e.Subject.Address, e.Finding)
	}
	alone := *repo
	alone.SecondReviewer = nil // it reads nothing here, so it needs no consent
	allowed := s.world.Repository(&alone)
	study := Study{
		Material: learning.NewMaterial(own, common, lessons, repo.Reviewer.Portions(), s.world.Secrets()),
		Own:      own, Access: allowed.Access, Err: allowed.Err, history: &learning.History{},
	}
	switch {
	case study.Err != nil:
	case reviewer.Model == nil:
		study.Err = fmt.Errorf("its reviewer, %s, has no model; learnings are only for a reviewer with one", repo.Reviewer)
	case repo.Reviewer.Protocol == spec.OpenMergeLens:
		study.Err = fmt.Errorf("its reviewer, %s, uses the OpenMergeLens protocol, which can only review; add lines with `mergelens learn`", repo.Reviewer)
	}
	return study, nil
}

// Suggest runs the model of a study, on record and within the limits. It changes no learnings.
// Without new evidence, it returns the earlier proposals that the user has not answered.
func (s *Session) Suggest(ctx context.Context, study Study) ([]pr.Proposal, pr.Usage, error) {
	if study.Err != nil {
		return nil, pr.Usage{}, study.Err
	}
	if !study.HasNews() {
		return study.history.Undecided(study.Material), pr.Usage{}, nil
	}
	repo, clock := study.Own.Repository, s.app.Clock
	budget, err := s.startStudy(ctx, study)
	if err != nil {
		return nil, pr.Usage{}, err
	}
	proposals, usage, err := learning.Suggest(ctx, agent.Job{
		Reviewer: s.world.Reviewers[repo.Reviewer].Model, Timeout: repo.Reviewer.Timeout, Budget: budget, Audit: s.store,
		Disclosure: pr.Disclosure{
			At: clock.Now(), Machine: s.world.Machine, Account: repo.Account.String(), Address: repo.Address(), Consent: study.Access.Consent,
		},
	}, study.Material)
	if outage, ok := errors.AsType[*reviewers.UnavailableError](err); ok {
		err = errors.Join(err, s.store.Pause(ctx, state.Recipient(study.Access.Recipient), pr.NewPause(clock.Now(), outage.Until, outage.Reason)))
	}
	if errors.Is(err, reviewers.ErrOverBudget) {
		err = fmt.Errorf("%w of $%.2f; raise usd_per_review or usd_per_day, or name one pull request", err, budget.Limit)
	}
	if err != nil {
		return nil, usage, err
	}
	defer s.saveHistory(study)
	return study.history.NoteRun(study.Lessons, proposals), usage, nil
}

// startStudy counts a run as one review of the day, and returns what it may spend.
func (s *Session) startStudy(ctx context.Context, study Study) (*agent.Budget, error) {
	now, limits, recipient := s.app.Clock.Now(), s.world.Workspace.Limits, study.Access.Recipient
	pause, err := s.store.Paused(ctx, state.Recipient(recipient))
	if err != nil {
		return nil, err
	}
	if pause.Lasts(now) {
		return nil, fmt.Errorf("%s is %s", recipient, plan.PausedReason(pause, now))
	}
	c := plan.Case{Limits: limits, Repository: &plan.Repository{Repository: study.Own.Repository, Access: study.Access}}
	budget := &agent.Budget{Limit: limits.USDPerReview}
	var room plan.Condition
	err = s.store.StartAlone(ctx, c.Repository.Account.String(), now, plan.StartOfDay(now), func(today pr.Spend) bool {
		if left := limits.USDPerDay - today.USD; left > 0 {
			budget.Limit = min(cmp.Or(limits.USDPerReview, left), left)
		}
		room = c.WithinDailyLimits(today)
		return room.Holds
	})
	if err == nil && !room.Holds {
		err = errors.New(room.Detail)
	}
	return budget, err
}

// SharesLearnings reports whether the reviewers of other repositories read a study's file too.
func (s *Session) SharesLearnings(study Study) bool {
	return s.world.Workspace.SharesLearnings(study.Own.Repository)
}

// Accept makes a proposal's change in the repository's own file, which it returns.
func (s *Session) Accept(study Study, p pr.Proposal) (file string, err error) {
	return s.changeLearnings(study.Own.Repository, p)
}

// AcceptForAll is Accept for the file that the reviewers of every repository read. The
// user must have chosen that, and the proposal must replace no line.
func (s *Session) AcceptForAll(p pr.Proposal) (file string, err error) {
	return s.changeLearnings(nil, p)
}

func (s *Session) changeLearnings(repo *spec.Repository, p pr.Proposal) (string, error) {
	file, err := s.world.Workspace.LearningsFile(repo)
	if err != nil {
		return "", err
	}
	return file, spec.ChangeLearnings(file, spec.LearningChange{Add: p.Add, Remove: p.Remove})
}
