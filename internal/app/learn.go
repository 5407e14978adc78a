package app

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/reconcile"
	"github.com/mergelens/mergelens/internal/spec"
)

// Learn adds a correction for the requested repository, or for all of them. It returns
// the file that has it.
func (a *App) Learn(ctx context.Context, request reconcile.Request, all bool, correction string) (file string, err error) {
	w, err := a.loadWorkspace(ctx)
	if err != nil {
		return "", err
	}
	repos, _, err := request.Repositories(w)
	switch {
	case err != nil:
		return "", err
	case all:
		repos = nil
	case slices.ContainsFunc(request.Targets, pr.IsPattern):
		return "", errors.New("a correction is for one repository; name it in full, or use -all for every repository")
	}
	var repo *spec.Repository
	for _, r := range repos {
		if repo != nil {
			return "", fmt.Errorf("several accounts review %s; pick one, such as -account=%s", r.Address(), r.Account)
		}
		repo = r
	}
	if file, err = w.LearningsFile(repo); err != nil {
		return "", err
	}
	return file, spec.AddLearning(file, correction)
}

// Learnings returns the lines in force for the requested repositories, starting with those
// for every repository. A file with no lines is left out.
func (a *App) Learnings(ctx context.Context, request reconcile.Request) ([]spec.Learnings, error) {
	w, err := a.loadWorkspace(ctx)
	if err != nil {
		return nil, err
	}
	repos, _, err := requested(w, request, w.TaughtMembers)
	if err != nil {
		return nil, err
	}
	var sources []spec.Learnings
	for _, repo := range append([]*spec.Repository{nil}, repos...) {
		source, err := w.LearningsOf(repo)
		if err != nil {
			return nil, err
		}
		// A pattern's setting is listed once, under the pattern.
		inherited := source.InSetting && slices.ContainsFunc(repos, func(r *spec.Repository) bool { return r.Account == repo.Account && r.Name == repo.Pattern })
		if len(source.Lines) > 0 && !inherited {
			sources = append(sources, source)
		}
	}
	return sources, nil
}

// requested returns the blocks and repositories that a request means. If it means a pattern,
// members gives the repositories to choose from. The function tells which pull requests it means.
func requested(w *spec.Workspace, request reconcile.Request, members func(*spec.Account) ([]*spec.Repository, error)) ([]*spec.Repository, func(pr.Address) bool, error) {
	repos, wants, err := request.Repositories(w)
	if err != nil {
		return nil, nil, err
	}
	for _, account := range w.Accounts {
		if !slices.ContainsFunc(repos, func(r *spec.Repository) bool { return r.Account == account && r.IsPattern() }) {
			continue
		}
		found, err := members(account)
		if err != nil {
			return nil, nil, err
		}
		for _, member := range found {
			if wants(member.Address()) {
				repos = append(repos, member)
			}
		}
	}
	return repos, wants, nil
}
