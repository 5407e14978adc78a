package app

import (
	"context"
	"fmt"

	"github.com/mergelens/mergelens/internal/apply"
	"github.com/mergelens/mergelens/internal/plan"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/reconcile"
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
	e, err := soleEntry(ctx, world, o)
	if err != nil {
		return plan.Outcome{}, err
	}
	message := world.Mask(ctx, e.Case.Subject(e.Case.Now), o.Message)
	applier := &apply.Applier{World: world, Watcher: watchSteps(o.Step)}
	outcome := applier.Judge(ctx, e, apply.Judgement{Verdict: o.Verdict, Message: message, Head: o.Head})
	return outcome, unless(outcome, plan.Posted, plan.Result(plan.UpToDate))
}

// soleEntry reads the one pull request that a verdict is about.
func soleEntry(ctx context.Context, world *apply.World, o VerdictOptions) (plan.Entry, error) {
	request := reconcile.Request{Account: o.Account, Targets: []string{o.Address}, Intent: plan.PostDraft}
	accounts, options, err := request.Resolve(world.Workspace)
	if err != nil {
		return plan.Entry{}, err
	}
	if len(options.Targets) != 1 || options.Targets[0].Number == "" {
		return plan.Entry{}, fmt.Errorf("%s is not one pull request; name one, such as acme/api#42", o.Address)
	}
	var reviewing []string
	for _, account := range accounts {
		if _, err := world.Workspace.Repository(account.String(), options.Targets[0]); err == nil {
			reviewing = append(reviewing, account.String())
		}
	}
	if len(reviewing) > 1 {
		return plan.Entry{}, fmt.Errorf("several accounts review %s; pick one, such as -account=%s", o.Address, reviewing[0])
	}
	pass, err := reconcile.Plan(ctx, world, request)
	if err != nil {
		return plan.Entry{}, err
	}
	e, err := pass.Sole()
	if err == nil && (e.Case == nil || e.Case.Unread) {
		err = fmt.Errorf("%s could not be read within the forge's rate limit; try again later", o.Address)
	}
	return e, err
}
