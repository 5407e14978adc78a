package spec

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/mergelens/mergelens/internal/pr"
)

// IsPattern reports whether the block stands for many repositories. Nothing is reviewed
// under a pattern's own name: [Workspace.Members] gives its repositories.
func (r *Repository) IsPattern() bool { return pr.IsPattern(r.Name) }

// isPattern reports whether s is a name with a * in its last part, and nowhere else.
func isPattern(s string) bool {
	return pr.IsPattern(s) && !strings.Contains(path.Dir(s), "*") && isNested(strings.ReplaceAll(s, "*", "x"))
}

// nameOrPattern is repositoryName for a place that also takes a pattern.
func (t AccountType) nameOrPattern(s string) (string, error) {
	switch {
	case t.OnDisk || !strings.Contains(s, "*"):
		return t.repositoryName(s)
	case !isPattern(s) || !t.Nested && strings.Count(s, "/") > 1:
		return "", fmt.Errorf(`%q is not a pattern such as "acme/*" or "acme/web-*". Write the owner in full, with no host`, s)
	}
	return s, nil
}

// readExcept refuses an entry that could match nothing, since the repository that the
// user meant to leave out would be reviewed.
func (b *body) readExcept(t *template, kind AccountType) {
	read(b, "except", &t.Except, listOf(refine(kind.nameOrPattern)))
	if len(t.Except) == 0 || t.Name == "" {
		return
	}
	if !t.IsPattern() {
		b.errorf(b.at("except"), "Unsupported except", `Only a pattern such as "acme/*" has exceptions. Remove this setting.`)
		return
	}
	owner := t.Address().Owner() + "/"
	for _, name := range t.Except {
		if !strings.HasPrefix(fold(name), owner) {
			b.errorf(b.at("except"), "Invalid except", "%s does not cover %q. Start each exception with %q.", t.Name, name, owner)
		}
	}
}

// covering returns the pattern that gives an account's repository its settings, or nil. Of
// several, that is the one with the most characters besides *, and then the first.
func covering(templates []*template, catalog Catalog, account *Account, name string) (best *template) {
	// The name may come from a forge, and it becomes a part of the paths of files.
	if !isNested(name) || !catalog.Accounts[account.Type].Nested && strings.Count(name, "/") > 1 {
		return nil
	}
	// An exception that names a subgroup leaves out all that is in it.
	excepts := func(entry string) bool { return pr.MatchName(entry, name) || pr.MatchName(entry+"/*", name) }
	spelled := func(t *template) int { return len(t.Name) - strings.Count(t.Name, "*") }
	for _, t := range templates {
		covers := t.Account == account && t.IsPattern() && pr.MatchName(t.Name, name) && !slices.ContainsFunc(t.Except, excepts)
		if covers && (best == nil || spelled(t) > spelled(best)) {
			best = t
		}
	}
	return best
}

// member returns the template of one of a pattern's repositories.
func (t template) member(name string) *template {
	t.Pattern, t.Name, t.Except = t.Name, name, nil
	return &t
}

// Members returns those of some names that the account's patterns cover and that have no
// block of their own, each once. It reads their prompt and learnings files.
func (w *Workspace) Members(account *Account, names []string) ([]*Repository, error) {
	if len(w.patterns) == 0 || len(names) == 0 {
		return nil, nil
	}
	taken := map[string]bool{}
	for _, repo := range w.Repositories {
		if repo.Account == account {
			taken[fold(repo.Name)] = true
		}
	}
	l := &loader{workspace: w}
	notes := newNotes(l)
	var members []*Repository
	for _, name := range names {
		if pattern := covering(w.patterns, w.catalog, account, name); pattern != nil && !taken[fold(name)] {
			t := pattern.member(name)
			notes.fill(t)
			members, taken[fold(name)] = append(members, &t.Repository), true
		}
	}
	return members, l.err()
}

// Patterns returns the account's blocks that are patterns.
func (w *Workspace) Patterns(account *Account) (patterns []*Repository) {
	for _, repo := range w.Repositories {
		if repo.Account == account && repo.IsPattern() {
			patterns = append(patterns, repo)
		}
	}
	return patterns
}

// ConsentedNames returns, in order, the names that a consent lists for an account and that
// one of its patterns covers.
func (w *Workspace) ConsentedNames(account *Account) (names []string) {
	if len(w.patterns) == 0 {
		return nil
	}
	for _, c := range w.Consents {
		if !slices.Contains(c.Accounts, account.String()) {
			continue
		}
		for _, address := range c.Repositories {
			name, onHost := strings.CutPrefix(address, account.Host+"/")
			if onHost && covering(w.patterns, w.catalog, account, name) != nil {
				names = append(names, name)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// HasConsent reports whether recipient may get a block's code. For a pattern, one of its
// repositories is enough.
func (w *Workspace) HasConsent(recipient string, block *Repository) bool {
	consented := func(repo *Repository) bool {
		_, ok := w.ConsentFor(recipient, repo)
		return ok
	}
	return consented(block) || block.IsPattern() && slices.ContainsFunc(w.ConsentedNames(block.Account), func(name string) bool {
		t := covering(w.patterns, w.catalog, block.Account, name)
		return t.Name == block.Name && consented(&t.member(name).Repository)
	})
}

// Choices returns the repositories of an account among which a selector is to be resolved:
// those with a block, those with consent by name, and the one that it spells in full if a
// pattern covers that.
func (w *Workspace) Choices(account *Account, s pr.Selector) []pr.Address {
	var choices []pr.Address
	for _, repo := range w.Repositories {
		switch {
		case repo.Account != account:
		case !repo.IsPattern():
			choices = append(choices, repo.Address())
		default:
			if a, ok := s.Below(account.Host, repo.Address().Owner()); ok && covering(w.patterns, w.catalog, account, a.Repo) != nil {
				choices = append(choices, a.Repository())
			}
		}
	}
	for _, name := range w.ConsentedNames(account) {
		choices = append(choices, pr.Address{Host: account.Host, Repo: name})
	}
	return choices
}

// blockFor returns the block that calls for the consent to an address with no block of its
// own: the pattern that covers a name, or any block that overlaps an owner. It may return nil.
func (w *Workspace) blockFor(account *Account, address string) *Repository {
	name, onHost := strings.CutPrefix(address, account.Host+"/")
	if !onHost {
		return nil
	}
	if t := covering(w.patterns, w.catalog, account, name); t != nil {
		return &t.Repository
	}
	for _, repo := range w.Repositories {
		if repo.Account == account && pr.IsPattern(name) && (pr.MatchName(name, repo.Name) || pr.MatchName(repo.Name, name)) {
			return repo
		}
	}
	return nil
}
