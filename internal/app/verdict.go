package app

import (
	"context"
	"errors"
	"fmt"

	"github.com/mergelens/mergelens/internal/apply"
	"github.com/mergelens/mergelens/internal/plan"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/providers"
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

// entryEvenIfClosed is soleEntry for work that a closed pull request takes too.
func entryEvenIfClosed(ctx context.Context, world *apply.World, account, address string) (plan.Entry, error) {
	e, notOpen := soleEntry(ctx, world, VerdictOptions{Account: account, Address: address})
	if !errors.Is(notOpen, reconcile.ErrNotOpen) {
		return e, notOpen
	}
	accounts, options, err := reconcile.Request{Account: account, Targets: []string{address}}.Resolve(world.Workspace)
	if err != nil {
		return plan.Entry{}, err
	}
	for _, account := range accounts {
		repo, err := world.Workspace.Repository(account.String(), options.Targets[0])
		if err != nil {
			continue
		}
		ctx, charge := world.CountCalls(ctx, account)
		p, err := world.Forge(account).PullRequest(ctx, pr.Ref{Address: options.Targets[0]})
		charge()
		if providers.KindOf(err) == providers.NotFound {
			break
		}
		c := &plan.Case{Repository: world.Repository(repo), PullRequest: p, Now: world.Clock.Now()}
		return plan.Entry{Address: p.Address.String(), Account: account.String(), Title: p.Title, URL: p.URL, Case: c}, err
	}
	return plan.Entry{}, notOpen
}
