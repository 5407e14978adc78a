package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/mergelens/mergelens/internal/agent"
	"github.com/mergelens/mergelens/internal/apply"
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

	Own   spec.Learnings // the repository's own lines
	Model *apply.Model   // nil if Err is set
	Err   error          // why no model can run, if none can

	history     *learning.History
	historyFile string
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
			study.history, err = readHistory(study.historyFile)
		}
		if err != nil {
			return nil, err
		}
		studies = append(studies, study)
	}
	return studies, nil
}

func (s *Session) newStudy(repo *spec.Repository, evidence []state.Evidence) (Study, error) {
	w := s.world.Workspace
	own, err := w.LearningsOf(repo)
	common, commonErr := w.LearningsOf(nil)
	if err := cmp.Or(err, commonErr); err != nil {
		return Study{}, err
	}
	lessons := make([]pr.Lesson, len(evidence))
	for i, e := range evidence {
		lessons[i] = learning.LessonOf(e.Subject.Address, e.Finding)
	}
	model, err := s.world.Model(repo)
	switch {
	case errors.Is(err, apply.ErrNoModel):
		err = fmt.Errorf("%w; learnings are only for a reviewer with one", err)
	case errors.Is(err, apply.ErrOnlyReviews):
		err = fmt.Errorf("%w; add lines with `mergelens learn`", err)
	}
	material := learning.NewMaterial(own, common, lessons, repo.Reviewer.Portions(), s.world.Secrets())
	return Study{Material: material, Own: own, Model: model, Err: err, history: &learning.History{}, historyFile: s.historyFile(evidence[0].Subject.Key)}, nil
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
	var proposals []pr.Proposal
	usage, err := study.Model.Run(ctx, func(job agent.Job) (err error) {
		proposals, err = learning.Suggest(ctx, job, study.Material)
		if errors.Is(err, reviewers.ErrOverBudget) {
			err = fmt.Errorf("%w of $%.2f; raise usd_per_review or usd_per_day, or name one pull request", err, job.Budget.Limit)
		}
		return err
	})
	if err != nil {
		return nil, usage, err
	}
	defer s.saveHistory(study)
	return study.history.NoteRun(study.Lessons, proposals), usage, nil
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
