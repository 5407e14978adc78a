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

// soleEntry reads the one pull request that an address names.
func soleEntry(ctx context.Context, world *apply.World, account, address string) (plan.Entry, error) {
	request := reconcile.Request{Account: account, Targets: []string{address}, Intent: plan.PostDraft}
	accounts, options, err := request.Resolve(world.Workspace)
	if err != nil {
		return plan.Entry{}, err
	}
	if len(options.Targets) != 1 || options.Targets[0].Number == "" {
		return plan.Entry{}, fmt.Errorf("%s is not one pull request; name one, such as acme/api#42", address)
	}
	var reviewing []string
	for _, account := range accounts {
		if _, err := world.Workspace.Repository(account.String(), options.Targets[0]); err == nil {
			reviewing = append(reviewing, account.String())
		}
	}
	if len(reviewing) > 1 {
		return plan.Entry{}, fmt.Errorf("several accounts review %s; pick one, such as -account=%s", address, reviewing[0])
	}
	pass, err := reconcile.Plan(ctx, world, request)
	if err != nil {
		return plan.Entry{}, err
	}
	e, err := pass.Sole()
	if err == nil && (e.Case == nil || e.Case.Unread) {
		err = fmt.Errorf("%s could not be read within the forge's rate limit; try again later", address)
	}
	return e, err
}

// entryEvenIfClosed is soleEntry for work that a closed pull request takes too.
func entryEvenIfClosed(ctx context.Context, world *apply.World, account, address string) (plan.Entry, error) {
	e, notOpen := soleEntry(ctx, world, account, address)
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
