package catalog

import (
	"errors"
	"fmt"

	"github.com/mergelens/mergelens/internal/pr"
)

// Declared finds a repository that the workspace declares. It contacts nothing.
func (f *Finder) Declared(text string) (t Target, err error) {
	selector, err := pr.ParseSelector(text)
	if err != nil {
		return t, err
	}
	switch t.Address, err = f.Workspace.Resolve(f.accounts(), selector); {
	case errors.Is(err, pr.ErrNoMatch):
		return t, fmt.Errorf("no workspace declares the repository %s; check the name, or run this in a checkout and leave the name out", selector)
	case err != nil:
		return t, err
	case t.Address.Number != "":
		return t, fmt.Errorf("%s is a pull request; name its repository, %s", t.Address, t.Address.Repository())
	}
	accounts := f.accountsFor(t.Address)
	if len(accounts) > 1 {
		return t, fmt.Errorf("several accounts review %s; pick one, such as -account=%s", t.Address, accounts[0])
	}
	if t.Token, err = f.namedToken(accounts[0]); err != nil {
		return t, err
	}
	t.Repository, err = f.Workspace.RepositoryOf(accounts[0], t.Address.Repo)
	return t, err
}
