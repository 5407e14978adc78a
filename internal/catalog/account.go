package catalog

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"net/url"
	"os"
	"strings"

	"github.com/mergelens/mergelens/internal/providers"
	"github.com/mergelens/mergelens/internal/spec"
	"github.com/mergelens/mergelens/internal/sys/git"
	"github.com/mergelens/mergelens/internal/sys/secret"
)

// isFor reports whether a variable's token may go to a host.
func isFor(v providers.Variable, host string) bool {
	for _, name := range v.HostFrom {
		if value := strings.TrimSpace(os.Getenv(name)); value != "" {
			if !strings.Contains(value, "://") {
				value = "https://" + value
			}
			u, err := url.Parse(value)
			return err == nil && hostOf(u) == host
		}
	}
	return v.Host == host
}

// A credential is a token that may be the user's.
type credential struct {
	source string
	user   string // if its source says
	token  secret.Getter
}

// logIn finds an account that the workspace lacks. Only with -account does it pass
// over a token, so that a fault cannot lead to posting as someone else.
func (f *Finder) logIn(ctx context.Context, l link) (*spec.Account, secret.Getter, error) {
	wanted := strings.TrimSuffix(fold(f.Account), "@"+l.address.Host)
	account, err := f.newAccount(l.forge, l.server, cmp.Or(wanted, spec.UnknownUser))
	if err != nil {
		return nil, nil, err
	}
	var refusals error
	for c := range f.credentials(ctx, *account) {
		user, err := f.owner(ctx, *account, cmp.Or(wanted, c.user, l.user), c.token)
		if err == nil && (wanted == "" || fold(user) == wanted) {
			account.User = user
			return account, c.token, nil
		}
		err = cmp.Or(err, fmt.Errorf("it belongs to %s, not to %s", user, wanted))
		if refusals = errors.Join(refusals, fmt.Errorf("the token from %s: %w", c.source, err)); wanted == "" {
			break
		}
	}
	return nil, nil, cmp.Or(refusals, f.noToken(account))
}

// newAccount makes an account that no workspace declares, with the token that -token-env names.
func (f *Finder) newAccount(forge, server, user string) (*spec.Account, error) {
	return f.Catalog.NewAccount(forge,
		spec.Setting{Name: "user", Value: spec.String(user)},
		spec.Setting{Name: "host", Value: spec.String(server)},
		spec.Setting{Name: "token_env", Value: spec.String(f.TokenEnv)})
}

func (f *Finder) owner(ctx context.Context, account spec.Account, user string, token secret.Getter) (string, error) {
	if f.Catalog.Accounts[account.Type].Email && !strings.Contains(user, "@") {
		return "", fmt.Errorf("it works only with its owner's email address; give that as -account=EMAIL@%s", account.Host)
	}
	account.User = cmp.Or(user, spec.UnknownUser)
	forge, err := f.Connect(&spec.Repository{Account: &account}, token)
	if err != nil {
		return "", err
	}
	if user, err = forge.Whoami(ctx); err == nil && user == "" {
		err = fmt.Errorf("%s does not answer as a %s server does; check the URL", account.Host, account.Type)
	}
	return user, err
}

// credentials yields the tokens at hand for an account's host, the most deliberate first.
func (f *Finder) credentials(ctx context.Context, account spec.Account) iter.Seq[credential] {
	return func(yield func(credential) bool) {
		if !account.Token.IsZero() {
			yield(credential{source: account.Token.Env, token: account.Token.Read})
			return
		}
		for _, c := range credentialsAt(forgeNamed(f.Forges, account.Type), account.Host) {
			if !yield(c) {
				return
			}
		}
		// The helper comes last, as it may have a keychain to unlock.
		var wanted string
		if f.Account != "" {
			wanted = account.User
		}
		user, token, ok := git.Login(ctx, account.BaseURL, wanted)
		if !ok && wanted != "" {
			user, token, ok = git.Login(ctx, account.BaseURL, "")
		}
		if ok {
			yield(credential{"git's credential helper", user, func(context.Context) (secret.Value, error) { return token, nil }})
		}
	}
}

func credentialsAt(forge providers.ForgeKind, host string) []credential {
	var found []credential
	for _, v := range forge.Variables {
		if os.Getenv(v.Name) != "" && isFor(v, host) {
			found = append(found, credential{source: v.Name, token: secret.Source{Env: v.Name}.Read})
		}
	}
	for _, login := range forge.Logins() {
		if login.Host == host {
			token := func(ctx context.Context) (secret.Value, error) { return forge.DefaultToken(ctx, &login) }
			found = append(found, credential{"the login of " + login.User, login.User, token})
		}
	}
	return found
}

func (f *Finder) noToken(account *spec.Account) error {
	for _, v := range forgeNamed(f.Forges, account.Type).Variables {
		if os.Getenv(v.Name) != "" {
			return fmt.Errorf("found no token for %s: nothing says that %s is for that host; if it is, use -token-env=%[2]s", account.Host, v.Name)
		}
	}
	return fmt.Errorf("found no token for %s; log in with gh or git's credential helper, "+
		"or put one in a variable and name that with -token-env=NAME", account.Host)
}

// namedToken returns the token that -token-env gives a declared account, or nil.
func (f *Finder) namedToken(declared *spec.Account) (secret.Getter, error) {
	if f.TokenEnv == "" {
		return nil, nil
	}
	account, err := f.newAccount(declared.Type, declared.Host, declared.User)
	if err != nil {
		return nil, err
	}
	return account.Token.Read, nil
}
