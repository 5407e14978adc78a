package app

import (
	"context"

	"github.com/mergelens/mergelens/internal/apply"
	"github.com/mergelens/mergelens/internal/plan"
	"github.com/mergelens/mergelens/internal/pr"
)

// VerdictOptions describe the user's verdict by itself.
type VerdictOptions struct {
	Account string // may be empty
	Address string
	Verdict pr.Verdict
	Message string
	Head    pr.Commit    // that the user read; if empty, the last one that they are known to have seen
	Step    func(string) // may be nil
}

// GiveVerdict approves a pull request or requests changes, with no draft and no model. It
// fails unless the verdict was posted, or was on the forge already. It needs no record.
func (a *App) GiveVerdict(ctx context.Context, o VerdictOptions) (_ plan.Outcome, err error) {
	s, err := a.Open(ctx)
	if err != nil {
		return plan.Outcome{}, err
	}
	defer func() { err = s.Close(err) }()
	world := withoutReviewers(s.world)
	e, err := s.soleEntry(ctx, world, o.Account, o.Address)
	if err != nil {
		return plan.Outcome{}, err
	}
	message := world.Mask(ctx, e.Case.Subject(e.Case.Now), o.Message)
	applier := &apply.Applier{World: world, Watcher: watchSteps(o.Step)}
	outcome := applier.Judge(ctx, e, apply.Judgement{Verdict: o.Verdict, Message: message, Head: o.Head})
	err = unless(outcome, plan.Posted, plan.Result(plan.UpToDate))
	if p := e.Case.PullRequest; err != nil && p.State == pr.Open && !p.Head.HasPrefix(o.Head) {
		err = DiffChangedError{err}
	}
	return outcome, err
}
