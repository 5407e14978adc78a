package app

import (
	"context"
	"errors"
	"slices"

	"github.com/mergelens/mergelens/internal/catalog"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/reconcile"
	"github.com/mergelens/mergelens/internal/spec"
)

// spellOut returns the whole address for a short one such as api#1, in a workspace that
// declares acme/*. The state places it, or else the only pattern that covers it. That may
// name no repository, so the caller must ask the forge. Any other text stays as it is.
func (l lookup) spellOut(ctx context.Context, w *spec.Workspace, text string) string {
	tryWorkspace := func(text string) error {
		_, _, err := reconcile.Request{Account: l.account, Targets: []string{text}}.Resolve(w)
		return err
	}
	err := tryWorkspace(text)
	if _, ambiguous := errors.AsType[*pr.AmbiguousError](err); ambiguous || err == nil {
		return text
	}
	short, isShort := errors.AsType[*spec.NoOwnerError](err)
	address, err := l.resolve(ctx, text)
	if ambiguous, ok := errors.AsType[*pr.AmbiguousError](err); ok {
		l.app.User.Warn(ambiguous.Error())
	} else if err != nil && isShort && len(short.Candidates) == 1 {
		return short.Candidates[0].String()
	}
	if err != nil || tryWorkspace(address.String()) != nil {
		return text
	}
	return address.String()
}

// spellOutRequest applies spellOut to each address of a request.
func (s *Session) spellOutRequest(ctx context.Context, request reconcile.Request) reconcile.Request {
	request.Targets, request.Replace = slices.Clone(request.Targets), slices.Clone(request.Replace)
	for _, texts := range [][]string{request.Targets, request.Replace} {
		for i, text := range texts {
			texts[i] = s.of(request.Account).spellOut(ctx, s.world.Workspace, text)
		}
	}
	return request
}

// TargetRepository returns the repository of a request's first target, or zero if it has none.
// It does not repeat the warnings about the workspace.
func (a *App) TargetRepository(ctx context.Context, request reconcile.Request) (pr.Address, error) {
	path, err := a.findWorkspace(ctx)
	if err != nil {
		return pr.Address{}, err
	}
	w, err := spec.Load(path, catalog.Types(), a.values())
	if err != nil {
		return pr.Address{}, err
	}
	_, options, err := request.Resolve(w)
	if err != nil || len(options.Targets) == 0 {
		return pr.Address{}, err
	}
	return options.Targets[0].Repository(), nil
}
