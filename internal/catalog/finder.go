package catalog

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/mergelens/mergelens/internal/catalog/ci"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/providers"
	"github.com/mergelens/mergelens/internal/spec"
	"github.com/mergelens/mergelens/internal/sys/secret"
)

// Choices are what the user's flags say. Any may be empty.
type Choices struct {
	Account  string // user@host
	TokenEnv string
	Reviewer string // a name in the workspace, or a type
	Command  string // the command line of a reviewer
	Model    string
	// SecondReviewer is named as Reviewer is, or is spec.NoReviewer.
	SecondReviewer string
}

// A Finder works out the repository, the account and the reviewer for a command that a
// person runs on one pull request or checkout. What the Choices leave open, it takes
// from the workspace, or else from what the machine is logged in to.
type Finder struct {
	Choices

	Workspace *spec.OnDemand
	Catalog   spec.Catalog
	Forges    []providers.ForgeKind

	// Connect returns the forge of a repository's account. A nil token is the account's own.
	Connect func(*spec.Repository, secret.Getter) (providers.Provider, error)
}

// NewFinder loads the workspace at a path, which is empty for none.
func NewFinder(path string, vars spec.Variables, choices Choices, keyring *secret.Keyring) (*Finder, error) {
	types := Types()
	w, err := spec.LoadOnDemand(path, types, vars)
	if err != nil {
		return nil, err
	}
	return &Finder{
		Choices: choices, Workspace: w, Catalog: types, Forges: Forges(),
		Connect: func(repo *spec.Repository, token secret.Getter) (providers.Provider, error) {
			return connect(repo.Account, []*spec.Repository{repo}, token, keyring)
		},
	}, nil
}

// A Target is something to work on.
type Target struct {
	Address    pr.Address
	Repository *spec.Repository // its Reviewer is nil if the workspace settles on none
	// Token is set for an account that does not itself say where its token is.
	Token secret.Getter

	nameless bool // the Repository has only a folder's name, which any folder can have
}

// HasConsent reports whether the workspace lets recipient have the target's code.
func (f *Finder) HasConsent(t Target, recipient string) bool {
	_, ok := f.Workspace.ConsentFor(recipient, t.Repository)
	return ok && !t.nameless
}

// PullRequest finds the pull request at a URL, or at an address in the workspace.
// All that it may ask a forge is whose token it has.
func (f *Finder) PullRequest(ctx context.Context, text string) (_ Target, err error) {
	l, isLink := f.parseLink(text)
	if !isLink {
		if l.address, err = f.resolve(text); err != nil {
			return Target{}, err
		}
	}
	return f.pullRequestAt(ctx, l)
}

func (f *Finder) pullRequestAt(ctx context.Context, l link) (t Target, err error) {
	t.Address = l.address
	if f.Account != "" && !strings.HasSuffix(fold(f.Account), "@"+t.Address.Host) {
		return t, fmt.Errorf("-account is %s, but the pull request is on %s; write it as USER@%[2]s", f.Account, t.Address.Host)
	}
	var account *spec.Account
	switch accounts := f.accountsFor(t.Address); {
	case len(accounts) > 1:
		return t, fmt.Errorf("several accounts could review %s; pick one, such as -account=%s", t.Address, accounts[0])
	case len(accounts) == 1:
		account = accounts[0]
		t.Token, err = f.namedToken(account)
	default:
		account, t.Token, err = f.logIn(ctx, l)
	}
	if err != nil {
		return t, err
	}
	t.Repository, err = f.Workspace.RepositoryOf(account, t.Address.Repo)
	return t, err
}

func (f *Finder) resolve(text string) (pr.Address, error) {
	selector, err := pr.ParseSelector(text)
	if err != nil {
		return pr.Address{}, err
	}
	address, err := f.Workspace.Resolve(f.accounts(), selector)
	if errors.Is(err, pr.ErrNoMatch) || err == nil && address.Number == "" {
		err = fmt.Errorf("%s is neither a pull request's URL nor one in a repository that a workspace declares; "+
			"give a URL such as https://github.com/acme/api/pull/42", selector)
	}
	return address, err
}

// accounts returns those of the workspace that the Choices leave.
func (f *Finder) accounts() []*spec.Account {
	return slices.DeleteFunc(slices.Clone(f.Workspace.Accounts), func(account *spec.Account) bool { return !f.allows(account) })
}

// accountsFor returns the accounts that declare a repository, or else all on its host.
func (f *Finder) accountsFor(a pr.Address) []*spec.Account {
	onHost := slices.DeleteFunc(f.accounts(), func(account *spec.Account) bool { return account.Host != a.Host })
	declaring := slices.DeleteFunc(slices.Clone(onHost), func(account *spec.Account) bool {
		_, err := f.Workspace.Repository(account.String(), a)
		return err != nil
	})
	if len(declaring) > 0 {
		return declaring
	}
	return onHost
}

func (f *Finder) allows(account *spec.Account) bool {
	return f.Account == "" || fold(f.Account) == account.String()
}

func fold(s string) string { return strings.ToLower(strings.TrimSpace(s)) }

// Job finds the pull request that a CI job runs for. The job names its server, so
// its token may go there.
func (f *Finder) Job(ctx context.Context, job *ci.Job) (t Target, err error) {
	server, err := url.Parse(strings.TrimSuffix(job.Server, "/"))
	if err != nil {
		return t, fmt.Errorf("the job's server has no valid URL: %w", err)
	}
	l := link{forge: job.Forge, server: server.String(), user: job.User, address: pr.Address{Host: hostOf(server), Repo: job.Repo, Number: job.Number}}
	if _, ok := repositoryBelow(l.server, server.Path+"/"+job.Repo); !ok || server.Host == "" || !isNumber(job.Number) {
		return t, fmt.Errorf("the job's variables name %q, which is no pull request; give its URL instead", l.address)
	}
	f.TokenEnv = job.TokenVariable
	if job.Limited == nil {
		return f.pullRequestAt(ctx, l)
	}
	account, err := f.newAccount(l.forge, l.server, spec.UnknownUser)
	if err != nil {
		return t, err
	}
	t.Address = l.address
	t.Repository, err = f.Workspace.RepositoryOf(account, job.Repo)
	return t, err
}

func isNumber(n pr.Number) bool { return regexp.MustCompile(`^\d+$`).MatchString(string(n)) }

// Recorded returns the repository of a pull request that the state knows, whether or
// not the workspace declares it. It needs no token, and asks no forge.
func (f *Finder) Recorded(s pr.Subject) (*spec.Repository, error) {
	if repo, err := f.Workspace.Repository(s.Account, s.Address); err == nil {
		return repo, nil
	}
	for _, account := range f.Workspace.Accounts {
		if account.String() == s.Account {
			return f.Workspace.RepositoryOf(account, s.Address.Repo)
		}
	}
	l, ok := f.parseLink(s.URL)
	if !ok {
		return nil, fmt.Errorf("the draft of %s was made with a workspace that has the account %s; name it with -workspace=PATH", s.Address, s.Account)
	}
	account, err := f.newAccount(l.forge, l.server, strings.TrimSuffix(s.Account, "@"+s.Address.Host))
	if err != nil {
		return nil, err
	}
	return f.Workspace.RepositoryOf(account, s.Address.Repo)
}

// TokenOf returns the first token at hand for an account that no workspace declares.
func (f *Finder) TokenOf(account *spec.Account) secret.Getter {
	return func(ctx context.Context) (secret.Value, error) {
		for c := range f.credentials(ctx, *account) {
			return c.token(ctx)
		}
		return secret.Value{}, f.noToken(account)
	}
}
