package setup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/mergelens/mergelens/internal/catalog"
	"github.com/mergelens/mergelens/internal/providers"
	"github.com/mergelens/mergelens/internal/spec"
	"github.com/mergelens/mergelens/internal/sys/secret"
)

// A Login is an account as a person gives it. Where it says where the token is,
// the forge can tell the user, unless that is an email address.
type Login struct {
	Forge, Host, User                 string
	TokenEnv, TokenFile, TokenCommand string

	id string // for account_id
}

func (l Login) hasToken() bool { return l.TokenEnv+l.TokenFile+l.TokenCommand != "" }

var errTokenInCommand = errors.New("the command holds the token itself, and a workspace never holds a secret; " +
	"save it in a file that only you can read and name that (-token-file), or give a command that fetches it, such as `pass show NAME`")

func (l Login) tokenSettings() ([]spec.Setting, error) {
	return secretPlace{l.TokenEnv, l.TokenFile, l.TokenCommand}.settings("token", errTokenInCommand)
}

func (s *Session) accountBlock(l Login, name string) (spec.Block, error) {
	kind, err := lookUp(s.types.Accounts, "forge", l.Forge)
	if err != nil {
		return spec.Block{}, err
	}
	user := spec.Setting{Name: "user", Value: spec.String(l.User)}
	if fallback := catalog.Forge(l.Forge).TokenStore(); fallback != "" && !l.hasToken() {
		user.Comment = "The token comes from " + fallback + "."
	}
	if fold(l.Host) == kind.DefaultHost {
		l.Host = ""
	}
	token, err := l.tokenSettings()
	settings := append([]spec.Setting{user, {Name: "account_id", Value: spec.String(l.id)}, {Name: "host", Value: spec.String(l.Host)}}, token...)
	return spec.Block{Type: "account", Labels: []string{l.Forge, name}, Settings: settings}, err
}

// parseLogin reads a login as the workspace would, and contacts nothing.
func (s *Session) parseLogin(l Login) (*spec.Account, error) {
	if !s.types.Accounts[l.Forge].OnDisk {
		l.User = cmp.Or(l.User, spec.UnknownUser)
	}
	block, err := s.accountBlock(l, l.Forge)
	if err != nil {
		return nil, err
	}
	scratch := spec.Begin(filepath.Join(s.now.Dir, spec.MainFile), "", s.types)
	scratch.Add(block)
	w, err := scratch.Load()
	if err != nil {
		return nil, withoutPlaces(err)
	}
	return w.Accounts[0], nil
}

func (s *Session) connect(a *spec.Account) (providers.Reader, error) {
	account := *a
	if _, err := os.Stat(account.Token.Dir); err != nil {
		account.Token.Dir = "" // a new workspace has no folder yet
	}
	for _, declared := range s.now.Accounts {
		if declared.Host == account.Host { // a login that is only being tried has no ca_file of its own
			account.CAFile = cmp.Or(account.CAFile, declared.CAFile)
		}
	}
	repos := each(s.repositoriesOf(a.String()), func(r *spec.Repository) *spec.Repository {
		return &spec.Repository{Name: r.Name, Path: r.Path, Account: &account}
	})
	forges, err := catalog.Connect(&spec.Workspace{Accounts: []*spec.Account{&account}, Repositories: repos}, &s.keyring)
	return forges[&account], err
}

func (s *Session) reader(a *spec.Account) (providers.Reader, error) {
	if r, ok := s.readers[a.String()]; ok && !s.types.Accounts[a.Type].OnDisk {
		return r, nil
	}
	r, err := s.connect(a)
	if err == nil {
		s.readers[a.String()] = r
	}
	return r, err
}

// identify tries a login on its forge, and returns whose it is.
func (s *Session) identify(ctx context.Context, l Login) (*spec.Account, error) {
	account, err := s.parseLogin(l)
	if err != nil || s.types.Accounts[l.Forge].OnDisk {
		return account, err
	}
	if l.User == "" && s.types.Accounts[l.Forge].Email {
		return nil, fmt.Errorf("a %s token does not identify its user; give your account's email address with -user", l.Forge)
	}
	if l.User == "" && !l.hasToken() {
		return nil, errors.New("say where the token is with -token-file, -token-command or -token-env, or whose login to use with -user")
	}
	reader, err := s.connect(account)
	if err != nil {
		return nil, err
	}
	user, err := reader.Whoami(ctx)
	switch command := strings.Join(account.Token.Command, " "); {
	case err != nil:
		return nil, err
	case secret.Redact(command, s.keyring.Values()...) != command: // whatever its form
		return nil, errTokenInCommand
	case user == "":
		return nil, fmt.Errorf("%s does not answer as a %s server does; check the host", account.Host, l.Forge)
	case l.User != "" && fold(user) != fold(account.User):
		return nil, fmt.Errorf("the token belongs to %s, not to %s", user, account.User)
	}
	account.User = user
	if pinner, ok := reader.(pinner); ok {
		account.ID, err = pinner.AccountID(ctx)
	}
	return account, err
}

// A pinner is the provider of a type of account that takes account_id.
type pinner interface {
	AccountID(context.Context) (string, error)
}

// addAccount declares an account, or else changes where its token is. It returns
// the account as user@host.
func (s *Session) addAccount(ctx context.Context, l Login) (string, error) {
	_, err := s.parseLogin(l) // as typed, which may be the token itself
	if err == nil {
		l.TokenFile, err = savedPath(l.TokenFile)
	}
	if err != nil {
		return "", err
	}
	account, err := s.identify(ctx, l)
	if err != nil {
		return "", err
	}
	id := account.String()
	delete(s.readers, id)
	if old := s.account(id); old != nil {
		if old.ID != "" && !strings.EqualFold(old.ID, account.ID) {
			return "", fmt.Errorf("the token belongs to %s, and the account_id of %s is %s; use that user's own token", account.ID, id, old.ID)
		}
		token, err := l.tokenSettings()
		if err != nil {
			return "", err
		}
		return id, s.set("account", old.Name, token...)
	}
	if !s.types.Accounts[l.Forge].OnDisk {
		l.User, l.id = account.User, account.ID
	}
	block, err := s.accountBlock(l, s.freeAccountName(l.Forge))
	if err != nil {
		return "", err
	}
	return id, s.change(func(e *spec.Editor) error {
		e.Add(block)
		if len(s.now.Accounts) != 1 || s.now.Defaults.Account != nil {
			return nil
		}
		// The repositories so far had no need to name theirs.
		return e.Set("defaults", "", spec.Setting{Name: "account", Value: spec.Reference("account", s.now.Accounts[0].Name)})
	})
}

func (s *Session) freeAccountName(forge string) string {
	name := forge
	for n := 2; slices.ContainsFunc(s.now.Accounts, func(a *spec.Account) bool { return fold(a.Name) == name }); n++ {
		name = forge + strconv.Itoa(n)
	}
	return name
}

// removeAccount removes its repositories too.
func (s *Session) removeAccount(a *spec.Account) error {
	return s.change(func(e *spec.Editor) error {
		if err := e.RemoveRepositories(s.now, s.repositoriesOf(a.String())); err != nil {
			return err
		}
		if s.now.Defaults.Account == a {
			if err := e.Set("defaults", "", spec.Setting{Name: "account"}); err != nil {
				return err
			}
		}
		return e.Remove("account", a.Name)
	})
}

// account finds one by user@host or by its name, or returns nil.
func (s *Session) account(id string) *spec.Account {
	if i := slices.IndexFunc(s.now.Accounts, func(a *spec.Account) bool { return a.String() == fold(id) || fold(a.Name) == fold(id) }); i >= 0 {
		return s.now.Accounts[i]
	}
	return nil
}

// isOf reports whether -account, which may be empty, admits the account user@host.
// That need not be declared any more.
func (s *Session) isOf(given, id string) bool {
	return given == "" || fold(given) == id || s.account(given) != nil && s.account(given).String() == id
}

// knownLogins returns the accounts that other tools are logged in to.
func (s *Session) knownLogins() []Login {
	var logins []Login
	for _, forge := range catalog.Forges() {
		for _, a := range forge.Logins() {
			logins = append(logins, Login{Forge: forge.Name, Host: a.Host, User: a.User})
		}
	}
	return logins
}

func (l Login) String() string { return strings.ToLower(l.User + "@" + l.Host) }
