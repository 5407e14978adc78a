// Package local is the provider for git repositories on disk. A branch stands
// for a pull request, and reviews are git notes.
package local

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/providers"
	"github.com/mergelens/mergelens/internal/spec"
	"github.com/mergelens/mergelens/internal/sys/secret"
)

// There is one host and one user, whatever the account is called.
const (
	host   = "local"
	userID = "local"
)

// A Provider is the repositories of one account.
type Provider struct {
	// There are no teams, no credential, and no page on which to finish a review. Notes
	// have no mark for resolved and are only appended to, and a failed Submit leaves nothing.
	providers.Minimal

	account *spec.Account
	paths   map[string]string
}

// New returns the provider for the paths, which are keyed by declared name.
func New(account *spec.Account, paths map[string]string) *Provider {
	return &Provider{Minimal: providers.Minimal{Can: Capabilities()}, account: account, paths: paths}
}

// Capabilities returns what a note can hold.
func Capabilities() pr.Capabilities {
	return pr.Capabilities{Ranges: true, MaxBody: 1 << 20, MaxComments: 1000}
}

// Whoami implements [providers.Reader]. There is no credential to ask about.
func (p *Provider) Whoami(context.Context) (string, error) { return p.account.User, nil }

// Repositories implements [providers.Reader]. It knows only the declared ones.
func (p *Provider) Repositories(context.Context) ([]string, error) {
	return slices.Sorted(maps.Keys(p.paths)), nil
}

// Observe implements [providers.Reader]. Every open branch is requested, so all
// scopes are alike.
func (p *Provider) Observe(ctx context.Context, q providers.Query) (providers.Observation, error) {
	o := providers.Observation{UserID: userID}
	for _, declared := range q.Repositories {
		repo, err := p.open(ctx, declared.Name)
		if err == nil {
			err = repo.readBranches(ctx, &o)
		}
		o.Repositories = append(o.Repositories, providers.RepositoryStatus{Declared: declared.Name, Name: repo.name, ID: repo.id, Err: err})
	}
	o.PullRequests = slices.DeleteFunc(o.PullRequests, func(pull pr.PullRequest) bool { return pull.State != pr.Open })
	o.Read(ctx, p, slices.DeleteFunc(slices.Clone(q.Tracked), func(ref pr.Ref) bool {
		return slices.ContainsFunc(o.PullRequests, func(pull pr.PullRequest) bool { return pull.Key == ref.Key }) ||
			slices.ContainsFunc(o.Unreadable, func(u providers.Unreadable) bool { return u.Address == ref.Address })
	}))
	o.ReadWatched(ctx, p, q.WatchedRefs()) // the open ones are read already
	return o, nil
}

// PullRequest implements [providers.Reader]. A branch that is gone is closed.
func (p *Provider) PullRequest(ctx context.Context, ref pr.Ref) (pr.PullRequest, error) {
	repo, err := p.find(ctx, ref)
	if err != nil {
		return pr.PullRequest{}, err
	}
	return repo.pullRequest(ctx, string(ref.Address.Number))
}

// MergeBase implements [providers.Reader].
func (p *Provider) MergeBase(ctx context.Context, pull pr.PullRequest) (pr.Commit, error) {
	return p.CommonAncestor(ctx, pull, pull.Head, pull.Base)
}

// CommonAncestor implements [providers.Reader].
func (p *Provider) CommonAncestor(ctx context.Context, pull pr.PullRequest, a, b pr.Commit) (pr.Commit, error) {
	repo, err := p.find(ctx, pull.Ref)
	if err != nil {
		return "", err
	}
	mergeBase, err := repo.mergeBase(ctx, b, a)
	if err == nil && mergeBase == "" {
		err = providers.Errorf(providers.Refused, "%s shares no history with %s; rebase it", pull.Address, pull.BaseBranch)
	}
	return mergeBase, err
}

// Remote implements [providers.Reader].
func (p *Provider) Remote(ctx context.Context, pull pr.PullRequest) (providers.Remote, error) {
	repo, err := p.find(ctx, pull.Ref)
	return providers.Remote{URL: repo.id, Supply: repo.supply}, err
}

// Submit implements [providers.Writer].
func (p *Provider) Submit(ctx context.Context, pull pr.PullRequest, text pr.Text) (pr.Review, error) {
	ctx, cancel := context.WithTimeout(ctx, providers.WriteTimeout)
	defer cancel()
	repo, err := p.find(ctx, pull.Ref)
	if err != nil {
		return pr.Review{}, err
	}
	e, err := repo.appendEntry(ctx, newEntry(pull, text))
	if err != nil {
		return pr.Review{}, err
	}
	return e.review(), nil
}

// open opens the repository that is declared under a name, in any letter case.
func (p *Provider) open(ctx context.Context, name string) (repository, error) {
	for declared, path := range p.paths {
		if strings.EqualFold(declared, name) {
			return openRepository(ctx, declared, path)
		}
	}
	return repository{}, providers.Errorf(providers.NotFound, "no local repository is named %q; declare it with a path", name)
}

// find opens the repository that ref is in, under whatever name it has now.
func (p *Provider) find(ctx context.Context, ref pr.Ref) (repository, error) {
	repo, err := p.open(ctx, ref.Address.Repo)
	if ref.Key.RepoID == "" || repo.id == ref.Key.RepoID {
		return repo, err
	}
	for _, name := range slices.Sorted(maps.Keys(p.paths)) {
		if other, err := p.open(ctx, name); err == nil && other.id == ref.Key.RepoID {
			return other, nil
		}
	}
	if err == nil {
		err = providers.Errorf(providers.NotFound, "%s was in %s, which is no longer declared; check the repository's path", ref.Address, ref.Key.RepoID)
	}
	return repository{}, err
}

// Kind describes git repositories on disk.
func Kind() providers.ForgeKind {
	return providers.ForgeKind{
		Name:    "local",
		Title:   "A git repository on this machine",
		Account: spec.AccountType{OnDisk: true},
		Can:     Capabilities(),
		Connect: func(a *spec.Account, repos []*spec.Repository, _ secret.Getter) (providers.Provider, error) {
			paths := map[string]string{}
			for _, r := range repos {
				paths[r.Name] = r.Path
			}
			return New(a, paths), nil
		},
	}
}
