package catalog

import (
	"context"
	"fmt"
	"strings"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/spec"
	"github.com/mergelens/mergelens/internal/sys/secret"
)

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
