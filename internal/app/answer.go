package app

import (
	"context"
	"fmt"
	"slices"

	"github.com/mergelens/mergelens/internal/apply"
	"github.com/mergelens/mergelens/internal/catalog"
	"github.com/mergelens/mergelens/internal/plan"
	"github.com/mergelens/mergelens/internal/pr"
)

// AnswerOptions name the finding whose replies are to be answered.
type AnswerOptions struct {
	Account string // may be empty
	Address string
	Number  int
	Step    func(string) // may be nil
}

// DraftAnswer has the reviewer check the replies to a finding against the code, and holds
// its answer. It sends nothing. An answer that is held already is returned without a
// model run, unless it is outdated and the user has not edited it.
func (a *App) DraftAnswer(ctx context.Context, o AnswerOptions) (_ pr.Answer, err error) {
	s, err := a.Open(ctx)
	if err != nil {
		return pr.Answer{}, err
	}
	defer func() { err = s.Close(err) }()
	// Reading the threads needs no reviewer, and neither does an answer that is held.
	e, err := s.soleEntry(ctx, withoutReviewers(s.world), o.Account, o.Address)
	if err != nil {
		return pr.Answer{}, err
	}
	e.Case.Repository = s.world.Repository(e.Case.Repository.Repository)
	applier := &apply.Applier{World: s.world, Watcher: watchSteps(o.Step)}
	answer, outcome := applier.DraftAnswer(ctx, e, o.Number)
	return answer, unless(outcome, plan.Result(plan.Held))
}

// EditAnswer stores the user's words for a drafted answer. No run replaces them. The answer
// that it returns has a new ID if a run has replaced the one that the user was editing.
func (a *App) EditAnswer(ctx context.Context, account, address string, id pr.ID, text string) (pr.Answer, error) {
	return a.changeAnswer(ctx, account, address, id, func(w *apply.World, s pr.Subject) (pr.Answer, error) {
		return w.EditAnswer(ctx, s.Key, id, w.Mask(ctx, s, text))
	})
}

// DiscardAnswer throws a drafted answer away.
func (a *App) DiscardAnswer(ctx context.Context, account, address string, id pr.ID) (pr.Answer, error) {
	return a.changeAnswer(ctx, account, address, id, func(w *apply.World, s pr.Subject) (pr.Answer, error) {
		return w.DiscardAnswer(ctx, s.Key, id)
	})
}

// changeAnswer calls change for the record that has an answer.
func (a *App) changeAnswer(ctx context.Context, account, address string, id pr.ID,
	change func(*apply.World, pr.Subject) (pr.Answer, error),
) (_ pr.Answer, err error) {
	r, finder, err := a.startWithFinder(ctx, catalog.Choices{Account: account}, func() (string, error) { return a.stateWorkspace(ctx) })
	if err != nil {
		return pr.Answer{}, err
	}
	defer func() { err = r.Close(err) }()
	record, err := r.of(account).recordWithAnswer(ctx, address, id)
	if err != nil {
		return pr.Answer{}, err
	}
	world, err := r.worldOf(record.Subject, finder)
	if err != nil {
		return pr.Answer{}, err
	}
	return change(world, record.Subject)
}

func (l lookup) recordWithAnswer(ctx context.Context, address string, id pr.ID) (pr.Record, error) {
	records, err := l.History(ctx, address)
	if err != nil {
		return pr.Record{}, err
	}
	for _, record := range records {
		if slices.ContainsFunc(record.Answers, func(answer pr.Answer) bool { return answer.ID == id }) {
			return record, nil
		}
	}
	return pr.Record{}, fmt.Errorf("%s has no drafted answer %s", address, id)
}
