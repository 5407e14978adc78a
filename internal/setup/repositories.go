package setup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/providers"
	"github.com/mergelens/mergelens/internal/spec"
)

func (s *Session) repositoriesOf(account string) []*spec.Repository {
	return keep(s.now.Repositories, func(r *spec.Repository) bool { return r.Account.String() == account })
}

// addRepositories declares those that the account lacks. Without a server, each
// is given by its path.
func (s *Session) addRepositories(id string, names []string) error {
	account := s.account(id)
	shared := s.settingsFor(account)
	seen := map[string]bool{}
	for _, r := range s.repositoriesOf(id) {
		seen[cmp.Or(r.Path, fold(r.Name))] = true
	}
	var blocks []spec.Block
	for _, name := range names {
		var path string
		if s.types.Accounts[account.Type].OnDisk {
			var err error
			if path, err = absolute(name); err != nil {
				return err
			}
			name = strings.Join(regexp.MustCompile(`[\pL\pN._-]+`).FindAllString(filepath.Base(path), -1), "-")
		}
		if key := cmp.Or(path, fold(name)); !seen[key] {
			seen[key] = true
			settings := append([]spec.Setting{{Name: "path", Value: spec.String(path)}}, shared...)
			blocks = append(blocks, spec.Block{Type: "repository", Labels: []string{name}, Settings: settings})
		}
	}
	return s.change(func(e *spec.Editor) error { return e.AddRepositories(s.now, account, blocks) })
}

// settingsFor returns what a new repository of an account cannot inherit.
func (s *Session) settingsFor(account *spec.Account) []spec.Setting {
	kind, defaults := s.types.Accounts[account.Type], s.now.Defaults
	var settings []spec.Setting
	if len(s.now.Accounts) > 1 && defaults.Account != account {
		settings = append(settings, spec.Setting{Name: "account", Value: spec.Reference("account", account.Name)})
	}
	if len(s.now.Reviewers) > 1 && defaults.Reviewer == nil {
		used := each(s.repositoriesOf(account.String()), func(r *spec.Repository) *spec.Reviewer { return r.Reviewer })
		reviewer := keep(slices.Concat(used, s.now.Reviewers), func(r *spec.Reviewer) bool { return r != defaults.SecondReviewer })[0]
		settings = append(settings, spec.Setting{Name: "reviewer", Value: spec.Reference("reviewer", reviewer.Name)})
	}
	if len(defaults.Teams) > 0 && !kind.Teams {
		settings = append(settings, noTeams)
	}
	if defaults.Post == spec.PostPending && !kind.Unsent {
		settings = append(settings, spec.Setting{Name: "post", Value: spec.String(string(spec.PostManual))})
	}
	return settings
}

// absolute expands a leading ~, which no shell has seen in a form or after a =.
func absolute(path string) (string, error) {
	path, err := spec.Resolve(".", path)
	if err != nil {
		return "", err
	}
	return filepath.Abs(path)
}

// addTyped declares repositories that no list has vouched for, and checks that
// the account can read each.
func (s *Session) addTyped(ctx context.Context, id string, names []string) error {
	old := keyed(s.now.Repositories)
	if err := s.addRepositories(id, names); err != nil {
		return err
	}
	reader, err := s.reader(s.account(id))
	if err != nil {
		return err
	}
	for _, repo := range s.repositoriesOf(id) {
		if old[keyOf(repo)] != nil {
			continue
		}
		if repo.IsPattern() {
			if err := s.checkPattern(ctx, repo); err != nil {
				return err
			}
			continue
		}
		seen, err := reader.Observe(ctx, providers.Query{Repositories: []providers.Repository{{Name: repo.Name}}})
		for _, status := range seen.Repositories {
			err = errors.Join(err, status.Err)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", repo.Name, err)
		}
	}
	return nil
}

func (s *Session) removeRepositories(repos []*spec.Repository) error {
	return s.change(func(e *spec.Editor) error { return e.RemoveRepositories(s.now, repos) })
}

// means reports whether what a person typed to add a repository stands for r.
func means(typed string, r *spec.Repository) bool {
	path, err := absolute(typed)
	return fold(typed) == fold(r.Name) || err == nil && path == r.Path
}

// isAddressOf reports whether name is a folded address, with or without its host.
func isAddressOf(name, address string) bool {
	_, short, _ := strings.Cut(address, "/")
	return fold(name) == address || fold(name) == short
}

// coversAddress is isAddressOf for a name that may be a pattern.
func coversAddress(name, address string) bool {
	_, short, _ := strings.Cut(address, "/")
	return pr.MatchName(fold(name), address) || pr.MatchName(fold(name), short)
}

func severalAccountsHave(name string) error {
	return fmt.Errorf("several accounts have %s; choose one with -account=USER@HOST", name)
}

var errUndeclared = errors.New("the workspace does not declare")

// matching returns the repositories that some names or addresses mean, among
// those of one account or else of all.
func (s *Session) matching(account string, names []string) ([]*spec.Repository, error) {
	var found []*spec.Repository
	for _, name := range names {
		repos := keep(s.now.Repositories, func(r *spec.Repository) bool {
			return isAddressOf(name, keyOf(r).address) && s.isOf(account, r.Account.String())
		})
		switch {
		case len(repos) == 0:
			return nil, fmt.Errorf("%w %s", errUndeclared, name)
		case len(repos) > 1:
			return nil, severalAccountsHave(name)
		}
		found = append(found, repos[0])
	}
	return found, nil
}
