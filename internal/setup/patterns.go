package setup

import (
	"context"
	"fmt"
	"slices"

	"github.com/mergelens/mergelens/internal/catalog"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/spec"
)

// withConsented returns a workspace's blocks, and the repositories of its patterns that a
// consent names.
func withConsented(w *spec.Workspace) []*spec.Repository {
	repos := slices.Clone(w.Repositories)
	for _, account := range w.Accounts {
		members, _ := w.Members(account, w.ConsentedNames(account)) // a prompt that cannot be read has no bearing on consent
		repos = append(repos, members...)
	}
	return repos
}

// consentKeys returns what to withdraw to end the consent of some blocks.
func (s *Session) consentKeys(blocks []*spec.Repository) []repoKey {
	return each(keep(withConsented(s.now), func(r *spec.Repository) bool {
		return slices.ContainsFunc(blocks, func(b *spec.Repository) bool { return b == r || b.Account == r.Account && b.Name == r.Pattern })
	}), keyOf)
}

func (s *Session) listMembers(ctx context.Context, pattern *spec.Repository) ([]*spec.Repository, error) {
	reader, err := s.reader(pattern.Account)
	if err != nil {
		return nil, err
	}
	members, err := catalog.ListMembers(ctx, s.now, reader, pattern)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", pattern.Name, err)
	}
	return members, nil
}

// missingConsent returns the consent that some blocks lack. For a pattern, it names the
// repositories that the forge has now.
func (s *Session) missingConsent(ctx context.Context, wanted func(*spec.Repository) bool) ([]spec.Consent, error) {
	repos := keep(s.now.Repositories, wanted)
	for _, pattern := range keep(repos, (*spec.Repository).IsPattern) {
		members, err := s.listMembers(ctx, pattern)
		if err != nil {
			return nil, err
		}
		repos = append(repos, members...)
	}
	return s.kit.MissingConsent(s.now, repos)
}

// checkPattern warns of a new pattern that covers nothing, as it may be misspelt.
func (s *Session) checkPattern(ctx context.Context, pattern *spec.Repository) error {
	members, err := s.listMembers(ctx, pattern)
	if err == nil && len(members) == 0 {
		s.out.Warning(fmt.Sprintf("%s covers no repository that %s can see now; check the spelling", pattern.Name, pattern.Account))
	}
	return err
}

// membersNamed returns the repositories of patterns that a name or an address means, among
// those of one account or else of all.
func (s *Session) membersNamed(account, name string) ([]*spec.Repository, error) {
	selector, err := pr.ParseSelector(name)
	if err != nil {
		return nil, err
	}
	var found []*spec.Repository
	for _, a := range keep(s.now.Accounts, func(a *spec.Account) bool { return s.isOf(account, a.String()) }) {
		named := keep(s.now.Choices(a, selector), func(c pr.Address) bool { return isAddressOf(name, c.Fold().String()) })
		members, err := s.now.Members(a, each(named, func(c pr.Address) string { return c.Repo }))
		if err != nil {
			return nil, err
		}
		found = append(found, members...)
	}
	return found, nil
}

// coveredNames returns, folded, those of some names that an account reviews through a pattern alone.
func (s *Session) coveredNames(account *spec.Account, names []string) []string {
	members, _ := s.now.Members(account, names) // a prompt that cannot be read has no bearing on this
	return each(members, func(r *spec.Repository) string { return fold(r.Name) })
}

// removeNamed removes a repository's block, and makes it an exception of each pattern that
// would still cover it.
func (s *Session) removeNamed(account, name string) error {
	blocks, err := s.matching(account, []string{name})
	switch members, _ := s.membersNamed(account, name); { // the error of matching says more
	case len(blocks)+len(members) > 1:
		return severalAccountsHave(name)
	case len(members) == 1:
		account = members[0].Account.String()
	case err != nil:
		return err
	default:
		account = blocks[0].Account.String()
	}
	if err := s.removeRepositories(blocks); err != nil {
		return err
	}
	return s.except(account, name)
}

// except makes a repository an exception of each pattern of an account that covers it.
func (s *Session) except(account, name string) error {
	for {
		members, err := s.membersNamed(account, name)
		if err != nil || len(members) == 0 {
			return err
		}
		pattern := keep(s.now.Patterns(members[0].Account), func(p *spec.Repository) bool { return p.Name == members[0].Pattern })[0]
		except := spec.Setting{Name: "except", Value: spec.Strings(append(slices.Clone(pattern.Except), members[0].Name))}
		if err := s.change(func(e *spec.Editor) error { return e.SetRepository(s.now, pattern, except) }); err != nil {
			return err
		}
	}
}

// checkWithdrawn fails if the consent to a whole owner still covers a repository or a
// pattern, since the user would believe that its code stays at home.
func (s *Session) checkWithdrawn(account, name string) error {
	for _, c := range s.now.Consents {
		if !slices.ContainsFunc(c.Accounts, func(id string) bool { return s.isOf(account, id) }) {
			continue
		}
		for _, address := range c.Repositories {
			var owner pr.Address
			if owner.UnmarshalText([]byte(address)) == nil && (pr.MatchName(owner.Repo, fold(name)) || pr.MatchName(address, fold(name))) {
				return s.stillCovered(account, name, address)
			}
		}
	}
	return nil
}

// stillCovered explains that the consent to an owner covers a name, and names the commands that help.
func (s *Session) stillCovered(account, name, owner string) error {
	config := "mergelens config"
	if account != "" && len(s.now.Accounts) > 1 {
		config += " -account=" + account
	}
	steps := fmt.Sprintf("To withdraw the whole consent, run `%s -withdraw='%s'`.\nThen `mergelens consent -target=NAME` gives it back to single repositories", config, owner)
	blocks, _ := s.matching(account, []string{name}) // an error means that there is nothing to remove
	members, _ := s.membersNamed(account, name)
	if len(blocks)+len(members) > 0 && !pr.IsPattern(name) {
		steps = fmt.Sprintf("To stop its reviews and keep the others, run `%s -remove-repo=%s`.\n%s", config, name, steps)
	}
	return fmt.Errorf("the consent to %s covers %s, and it has no exceptions.\n%s", owner, name, steps)
}
