package doctor

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/mergelens/mergelens/internal/plan"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/providers"
	"github.com/mergelens/mergelens/internal/snapshot"
	"github.com/mergelens/mergelens/internal/spec"
	"github.com/mergelens/mergelens/internal/state"
)

// repository returns a declared one as a run sees it.
func (e *exam) repository(declared *spec.Repository) *plan.Repository {
	return plan.NewRepository(e.Workspace, declared, e.Reviewers)
}

func (e *exam) consent(context.Context) []Result {
	var results []Result
	covered := 0
	for _, declared := range e.Workspace.Repositories {
		repo := e.repository(declared)
		if err := repo.CheckConsent(); err != nil && !e.inUse(repo) {
			results = append(results, Consent.Result(Fault, "%v", err).of(repo.Address()))
		} else if len(repo.Accesses()) > 0 {
			covered++
		}
	}
	if covered > 0 {
		results = slices.Insert(results, 0, Consent.Result(OK, "given for %s", english.Plural(covered, "repository", "")))
	}
	return results
}

func (e *exam) accounts(ctx context.Context) []Result {
	if e.ForgesErr != nil {
		return []Result{Account.Result(Fault, "%v", e.ForgesErr)}
	}
	return each(e.Workspace.Accounts, func(a *spec.Account) []Result {
		return e.excuseUnused(e.account(ctx, a), func(repo *spec.Repository) bool { return repo.Account == a })
	})
}

func (e *exam) account(ctx context.Context, account *spec.Account) []Result {
	if pause, ok := e.paused(ctx, state.Account(account.String())); ok {
		return []Result{Account.Result(Warning, "not checked: %s", plan.PausedReason(pause, e.Now)).of(account)}
	}
	patterns, sample := e.patterns(ctx, account)
	repos, forge := e.repositoriesOf(ctx, account, sample), e.Forges[account]
	seen, err := askInTurns(ctx, forge, repos)
	if err != nil {
		return []Result{
			Account.Result(Fault, "%v", err).of(account),
			Repository.Result(Skipped, "those of %s are not checked until the account works", account),
		}
	}
	results := []Result{Account.Result(OK, "can be read as %s", account.User).of(account)}
	for _, gap := range seen.Gaps {
		results = append(results, Account.Result(Warning, "%s", gap).of(account))
	}
	for _, u := range seen.Unreadable {
		results = append(results, Account.Result(Fault, "cannot read %s: %v", u.Address, u.Err).of(account))
	}
	return slices.Concat(results, patterns, each(repos, func(repo *plan.Repository) []Result {
		return []Result{checkRepository(ctx, forge, repo, seen.Repositories).of(repo.Address())}
	}))
}

func (e *exam) repositoriesOf(ctx context.Context, account *spec.Account, members []*spec.Repository) []*plan.Repository {
	pinned := map[pr.Address]string{}
	if e.store != nil {
		pins, _ := e.store.Pins(ctx) // damage is for the state's check to report
		for _, pin := range pins {
			if pin.Account == account.String() {
				pinned[pin.Repository] = pin.ID
			}
		}
	}
	var repos []*plan.Repository
	for _, declared := range slices.Concat(e.Workspace.Repositories, members) {
		if declared.Account == account && !declared.IsPattern() {
			repo := e.repository(declared)
			repo.PinnedID = pinned[repo.Address().Fold()]
			repos = append(repos, repo)
		}
	}
	return repos
}

// askInTurns asks a forge for each repository that has consent. One observation
// may cover only the first few.
func askInTurns(ctx context.Context, forge providers.Reader, repos []*plan.Repository) (providers.Observation, error) {
	var waiting []providers.Repository
	for _, repo := range repos {
		if repo.Err == nil {
			waiting = append(waiting, providers.Repository{Name: repo.Name})
		}
	}
	var all providers.Observation
	for {
		limited, cancel := step(ctx)
		seen, err := forge.Observe(limited, providers.Query{Repositories: waiting})
		cancel()
		if err != nil {
			return all, err
		}
		all.Repositories = append(all.Repositories, seen.Repositories...)
		all.Gaps = seen.Gaps // those of an earlier turn may speak of repositories that were still to come
		for _, u := range seen.Unreadable {
			if !slices.ContainsFunc(all.Unreadable, func(known providers.Unreadable) bool { return known.Address == u.Address }) {
				all.Unreadable = append(all.Unreadable, u)
			}
		}
		asked := len(waiting)
		waiting = slices.DeleteFunc(waiting, func(r providers.Repository) bool {
			return slices.ContainsFunc(seen.Repositories, isStatusOf(r.Name))
		})
		if len(waiting) == 0 || len(waiting) == asked {
			return all, nil
		}
	}
}

func isStatusOf(name string) func(providers.RepositoryStatus) bool {
	return func(s providers.RepositoryStatus) bool { return strings.EqualFold(s.Declared, name) }
}

func checkRepository(ctx context.Context, forge providers.Reader, repo *plan.Repository, seen []providers.RepositoryStatus) Result {
	i := slices.IndexFunc(seen, isStatusOf(repo.Name))
	switch {
	case repo.Err != nil:
		return Repository.Result(Skipped, "not checked, because consent is missing")
	case i < 0:
		return Repository.Result(Fault, "the forge did not answer for it; try again later")
	}
	// The planner judges what the name means now, so that the two cannot disagree.
	alone := plan.Account{Account: repo.Account, Repositories: []*plan.Repository{repo}}
	alone.Seen.Repositories = seen[i : i+1]
	if stopped := plan.Make(plan.Input{Accounts: []plan.Account{alone}}).Unchanged; len(stopped) > 0 {
		return Repository.Result(Fault, "%s", stopped[0].Reason)
	}
	ctx, cancel := step(ctx)
	defer cancel()
	remote, err := forge.Remote(ctx, pr.PullRequest{Ref: pr.Ref{Address: repo.Address()}})
	if err == nil {
		err = snapshot.Reach(ctx, remote)
	}
	if refusal, ok := errors.AsType[*snapshot.FetchError](err); ok {
		return Repository.Result(Fault, "git cannot reach %s: %v; see that git's proxy and certificates suit this host", refusal.URL, refusal.Err)
	}
	if err != nil {
		return Repository.Result(Fault, "git cannot reach it: %v", err)
	}
	switch err := forge.CheckWrite(ctx, seen[i].Name); {
	case providers.Passing(err):
		return Repository.Result(Warning, "found, but it is not known whether a review can be posted: %v", err)
	case err != nil:
		return Repository.Result(Fault, "no review can be posted: %v", err)
	}
	return Repository.Result(OK, "found, and git can reach it")
}
