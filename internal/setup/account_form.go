package setup

import (
	"context"
	"fmt"

	"github.com/mergelens/mergelens/internal/catalog"
	"github.com/mergelens/mergelens/internal/spec"
)

// askAccount asks for an account until one works, and returns it as user@host.
func (s *Session) askAccount(ctx context.Context) (id string, err error) {
	var options []option[Login]
	for _, l := range s.knownLogins() {
		if s.account(l.String()) == nil {
			options = append(options, option[Login]{fmt.Sprintf("%s (%s)", l, catalog.Forge(l.Forge).TokenStore()), l})
		}
	}
	for _, forge := range catalog.Forges() {
		options = append(options, option[Login]{forge.Title + "…", Login{Forge: forge.Name}})
	}
	err = s.insist(ctx, func(ctx context.Context) error {
		login, err := choose(ctx, s, question{title: "Where are the pull requests?"}, Login{}, options...)
		if err == nil && login.User == "" && !s.types.Accounts[login.Forge].OnDisk {
			login, err = s.askLogin(ctx, login.Forge)
		}
		if err == nil {
			id, err = s.addAccount(ctx, login)
		}
		return err
	})
	return id, err
}

func (s *Session) checkLogin(l Login) error {
	_, err := s.parseLogin(l)
	return err
}

func (s *Session) askLogin(ctx context.Context, forge string) (l Login, err error) {
	l.Forge = forge
	q := question{"Which server?", "A host name or a URL, such as git.example.com."}
	l.Host, err = s.input(ctx, q, s.types.Accounts[forge].DefaultHost, func(host string) error { return s.checkLogin(Login{Forge: forge, Host: host}) })
	if err == nil && s.types.Accounts[forge].Email { // no token tells it
		l.User, err = s.askUser(ctx, question{"Which email address do you log in with?", "The token works only together with this address."}, l)
	}
	if err != nil {
		return l, err
	}
	return s.askToken(ctx, l)
}

func (s *Session) askUser(ctx context.Context, q question, l Login) (string, error) {
	return s.input(ctx, q, "", func(user string) error { return s.checkLogin(Login{Forge: l.Forge, Host: l.Host, User: user}) })
}

func (s *Session) askToken(ctx context.Context, l Login) (Login, error) {
	forge, labels := catalog.Forge(l.Forge), []string{inFile, inCommand, inVariable}
	if forge.TokenStore() != "" {
		labels = append(labels, "In "+forge.TokenStore())
	}
	q := question{"Where is your token?", "Only its location is saved, never the token."}
	if len(forge.Scopes) > 0 {
		q.help += "\nIt needs " + forge.NeededScopes() + "."
	}
	label, err := choose(ctx, s, q, inFile, named(labels...)...)
	if err != nil {
		return l, err
	}
	place, err := s.askPlace(ctx, label, l.Forge, "token", func(p secretPlace) error { return s.checkLogin(l.withToken(p)) })
	if err == nil && place == (secretPlace{}) && l.User == "" {
		l.User, err = s.askUser(ctx, question{title: "For which user?"}, l)
	}
	return l.withToken(place), err
}

func (l Login) withToken(p secretPlace) Login {
	l.TokenEnv, l.TokenFile, l.TokenCommand = p.env, p.file, p.command
	return l
}

// askAccounts adds an account, moves one's token, or removes one.
func (s *Session) askAccounts(ctx context.Context) error {
	type step struct {
		label string
		run   func(context.Context) error
	}
	steps := []step{{"Add an account", s.askNewAccount}}
	for _, a := range s.now.Accounts {
		if a.BaseURL != nil {
			steps = append(steps, step{"Change where the token of " + a.String() + " is", func(ctx context.Context) error { return s.askMovedToken(ctx, a) }})
		}
		steps = append(steps, step{"Remove " + a.String(), func(ctx context.Context) error { return s.askRemoval(ctx, a) }})
	}
	labels := each(steps, func(st step) string { return st.label })
	chosen, err := s.chooseIndex(ctx, question{title: "Accounts"}, 0, append(labels, "Back")...)
	if err != nil || chosen == len(steps) {
		return err
	}
	return steps[chosen].run(ctx)
}

func (s *Session) askNewAccount(ctx context.Context) error {
	id, err := s.askAccount(ctx)
	if err != nil {
		return err
	}
	return s.insist(ctx, func(ctx context.Context) error { return s.askRepositoriesOf(ctx, id) })
}

func (s *Session) askMovedToken(ctx context.Context, a *spec.Account) error {
	login, err := s.askToken(ctx, Login{Forge: a.Type, Host: a.BaseURL.String(), User: a.User})
	if err != nil {
		return err
	}
	_, err = s.addAccount(ctx, login)
	return err
}

func (s *Session) askRemoval(ctx context.Context, a *spec.Account) error {
	q := question{"Remove " + a.String() + "?", "This also removes its repositories and their consent. Their history stays."}
	sure, err := s.confirm(ctx, q, false, "Remove it", "Keep it")
	if err != nil || !sure {
		return err
	}
	return s.removeAccount(a)
}
