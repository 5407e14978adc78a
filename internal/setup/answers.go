package setup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mergelens/mergelens/internal/catalog"
	"github.com/mergelens/mergelens/internal/providers"
	"github.com/mergelens/mergelens/internal/spec"
)

// Answers stand in for the forms. What is empty stays as it is.
type Answers struct {
	Reviewer               string // TYPE or TYPE.NAME
	Command, Model, Effort string
	Server                 Server
	Passes                 string

	Login         Login
	Account       string // whose repositories are meant, where there are several
	RemoveAccount string

	Repositories, RemoveRepositories []string

	Teams            []string // "none" empties the list
	Post             string
	Notify           *bool
	Every, Scheduler string

	Consent  bool // for the repositories that the other answers name or change
	Withdraw []string
}

// Start fills a new workspace, with the first reviewer that is logged in and the
// only known login unless the answers name others.
func (s *Session) Start(ctx context.Context, a Answers) error {
	if len(a.Repositories) == 0 {
		return errors.New("name a repository to review with -repo=OWNER/NAME, or give no flags to be asked")
	}
	if a.Reviewer == "" {
		first := s.offers(ctx)[0]
		if !first.ready {
			return errors.New("no reviewer is installed and logged in; name one with -reviewer=TYPE")
		}
		a.Reviewer = first.name
	}
	if !a.Login.hasToken() {
		known := keep(s.knownLogins(), func(l Login) bool {
			fits := func(given, value string) bool { return given == "" || fold(given) == fold(value) }
			return fits(a.Login.Forge, l.Forge) && fits(a.Login.Host, l.Host) && fits(a.Login.User, l.User)
		})
		if len(known) == 1 {
			a.Login = known[0]
		}
	}
	if a.Login == (Login{}) {
		return errors.New("name the account with -forge=TYPE, and -user or a -token flag")
	}
	return s.Apply(ctx, a)
}

// Apply makes the changes that the answers ask for.
func (s *Session) Apply(ctx context.Context, a Answers) error {
	if err := s.applyReviewer(ctx, a); err != nil {
		return err
	}
	named, err := s.applyRepositories(ctx, a)
	if err != nil {
		return err
	}
	if err := s.applyRemovals(a); err != nil {
		return err
	}
	if err := s.applySettings(ctx, a); err != nil {
		return err
	}
	changed, err := s.settle(named...)
	if err != nil || !a.Consent {
		return err
	}
	grants, err := s.missingConsent(ctx, changed)
	if err != nil {
		return err
	}
	return s.consentTo(grants)
}

// ConsentToAll gives all the consent that one account lacks, or with "" every account.
func (s *Session) ConsentToAll(ctx context.Context, account string) error {
	if account != "" {
		if _, err := s.namedAccount(account); err != nil {
			return err
		}
	}
	grants, err := s.missingConsent(ctx, func(r *spec.Repository) bool { return s.isOf(account, r.Account.String()) })
	if err != nil {
		return err
	}
	return s.consentTo(grants)
}

func (s *Session) consentTo(grants []spec.Consent) error {
	if len(grants) > 0 {
		s.stateConsent(grants)
	}
	return s.grant(grants)
}

func (s *Session) applyReviewer(ctx context.Context, a Answers) error {
	if a.Reviewer+a.Command+a.Model+a.Effort == "" && a.Server == (Server{}) {
		return nil
	}
	typeName, name, _ := strings.Cut(fold(a.Reviewer), ".")
	switch declared := s.now.Reviewers; {
	case len(declared) == 0:
		name = cmp.Or(name, firstReviewer)
	case len(declared) == 1 && name == "":
		if a.Command != "" && !s.types.Reviewers[declared[0].Type].Process { // its own type runs no program
			typeName = cmp.Or(typeName, "command")
		}
		name, typeName = declared[0].Name, cmp.Or(typeName, declared[0].Type)
	case s.reviewer(name) == nil:
		return fmt.Errorf("say which reviewer with -reviewer=TYPE.NAME; the workspace has %s", strings.Join(each(declared, (*spec.Reviewer).String), ", "))
	}
	if old := s.reviewer(name); s.isAPI(typeName) && a.Model == "" && (old == nil || old.Type != typeName) {
		return fmt.Errorf("%s has no default model; name one with -model=NAME", typeName)
	}
	command, commandErr := s.commandSettings(name, a.Command)
	server, serverErr := s.serverSettings(name, a.Server)
	if err := cmp.Or(commandErr, serverErr); err != nil {
		return err
	}
	if err := s.setReviewer(name, typeName, slices.Concat(command, tuning("model", a.Model), tuning("effort", a.Effort), server)...); err != nil {
		return err
	}
	if a.Reviewer+a.Command != "" || s.isAPI(typeName) {
		if o := s.check(ctx, s.reviewer(name)); o.err != nil {
			s.out.Warning(o.err.Error())
		}
	}
	return nil
}

// applyRepositories returns those that the answers name, new or not.
func (s *Session) applyRepositories(ctx context.Context, a Answers) ([]repoKey, error) {
	id := a.Account
	if a.Login != (Login{}) {
		login, err := s.complete(a.Login, a.Account)
		if err != nil {
			return nil, err
		}
		if id, err = s.addAccount(ctx, login); err != nil {
			return nil, err
		}
	}
	if len(a.Repositories) == 0 {
		return nil, nil
	}
	account, err := s.namedAccount(id)
	if err != nil {
		return nil, err
	}
	if err := s.addTyped(ctx, account.String(), a.Repositories); err != nil {
		return nil, err
	}
	return each(keep(s.repositoriesOf(account.String()), func(r *spec.Repository) bool {
		return slices.ContainsFunc(a.Repositories, func(name string) bool { return means(name, r) })
	}), keyOf), nil
}

// complete takes a token alone to be that of a declared account.
func (s *Session) complete(l Login, account string) (Login, error) {
	if l.Forge = fold(l.Forge); l.Forge != "" {
		return l, nil
	}
	if l.Host+l.User != "" || len(s.now.Accounts) == 0 {
		forges := each(catalog.Forges(), func(k providers.ForgeKind) string { return k.Name })
		return l, fmt.Errorf("say what kind of account it is with -forge=TYPE: one of %s", strings.Join(forges, ", "))
	}
	a, err := s.namedAccount(account)
	if err != nil {
		return l, err
	}
	if l.Forge = a.Type; a.BaseURL != nil {
		l.Host, l.User = a.BaseURL.String(), a.User
	}
	return l, nil
}

// namedAccount needs no name where there is only one.
func (s *Session) namedAccount(id string) (*spec.Account, error) {
	declared := cmp.Or(strings.Join(each(s.now.Accounts, (*spec.Account).String), ", "), "none")
	switch {
	case id == "" && len(s.now.Accounts) == 1:
		return s.now.Accounts[0], nil
	case id == "":
		return nil, fmt.Errorf("say which account with -account=USER@HOST; the workspace has %s", declared)
	case s.account(id) == nil:
		return nil, fmt.Errorf("the workspace has no account %s; it has %s", id, declared)
	}
	return s.account(id), nil
}

func (s *Session) applyRemovals(a Answers) error {
	for _, name := range a.Withdraw {
		if err := s.withdrawNamed(a.Account, name); err != nil {
			return err
		}
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(each(a.RemoveRepositories, fold)))) {
		if err := s.removeNamed(a.Account, name); err != nil {
			return err
		}
	}
	if a.RemoveAccount == "" {
		return nil
	}
	account, err := s.namedAccount(a.RemoveAccount)
	if err != nil {
		return err
	}
	return s.removeAccount(account)
}

func (s *Session) applySettings(ctx context.Context, a Answers) error {
	var errs []error
	if a.Passes != "" {
		errs = append(errs, s.setPasses(a.Passes))
	}
	if len(a.Teams) > 0 {
		errs = append(errs, s.setTeams(slices.DeleteFunc(slices.Clone(a.Teams), func(team string) bool { return fold(team) == "none" })))
	}
	if a.Post != "" {
		errs = append(errs, s.setPost(spec.PostMode(fold(a.Post))))
	}
	if a.Notify != nil {
		errs = append(errs, s.setNotify(*a.Notify))
	}
	if a.Every+a.Scheduler != "" {
		errs = append(errs, s.setSchedule(ctx, a.Every, a.Scheduler))
	}
	return errors.Join(errs...)
}
