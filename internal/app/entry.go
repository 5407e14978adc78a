package app

import (
	"context"
	"fmt"

	"github.com/mergelens/mergelens/internal/apply"
	"github.com/mergelens/mergelens/internal/plan"
	"github.com/mergelens/mergelens/internal/reconcile"
)

// soleEntry reads the one pull request that an address names.
func (s *Session) soleEntry(ctx context.Context, world *apply.World, account, address string) (plan.Entry, error) {
	request := s.spellOutRequest(ctx, reconcile.Request{Account: account, Targets: []string{address}, Intent: plan.PostDraft})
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

// entryAt reads one pull request, which may be closed, or in no workspace. It returns the
// world that reaches its forge too.
func (in *Inbox) entryAt(ctx context.Context, address string) (*apply.World, plan.Entry, error) {
	subject, err := in.subjectAt(ctx, address)
	if err != nil {
		return nil, plan.Entry{}, err
	}
	forge := &forgeLink{inbox: in, subject: subject}
	if err := forge.connect(ctx); err != nil {
		return nil, plan.Entry{}, fmt.Errorf("%s: %w", subject.Address, err)
	}
	world, p := forge.world, forge.pull
	c := &plan.Case{Repository: world.Repository(forge.repo), PullRequest: p, Now: world.Clock.Now()}
	return world, plan.Entry{Address: p.Address.String(), Account: forge.repo.Account.String(), Title: p.Title, URL: p.URL, Case: c}, nil
}
