package setup

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/providers"
	"github.com/mergelens/mergelens/internal/spec"
	"github.com/mergelens/mergelens/internal/sys/git"
)

// A candidate is a repository to offer.
type candidate struct {
	name     string
	declared bool
	waiting  int  // review requests
	here     bool // the current folder is a checkout of it
}

func (c candidate) suggested() bool { return c.waiting > 0 || c.here }

func (c candidate) option() option[string] {
	var notes []string
	if c.waiting > 0 {
		notes = append(notes, english.Plural(c.waiting, "request", "")+" waiting")
	}
	if c.here {
		notes = append(notes, "this checkout")
	}
	if notes == nil {
		return option[string]{c.name, c.name}
	}
	return option[string]{c.name + "  (" + strings.Join(notes, ", ") + ")", c.name}
}

// candidates lists an account's repositories: the declared ones, the suggested
// ones, then the rest. What cannot be listed can still be typed. A pattern stands for
// the repositories that it covers, since an empty box would say that they are not reviewed.
func (s *Session) candidates(ctx context.Context, account *spec.Account) ([]candidate, error) {
	reader, err := s.reader(account)
	if err != nil {
		return nil, err
	}
	var list []candidate
	index := map[string]int{}
	at := func(name string) *candidate {
		if _, ok := index[fold(name)]; !ok {
			index[fold(name)], list = len(list), append(list, candidate{name: name})
		}
		return &list[index[fold(name)]]
	}
	for _, repo := range s.repositoriesOf(account.String()) {
		at(repo.Name).declared = true
	}
	seen, seenErr := reader.Observe(ctx, providers.Query{})
	for _, request := range seen.Elsewhere {
		at(request.Ref.Address.Repo).waiting++
	}
	names, err := reader.Repositories(ctx)
	if err := errors.Join(seenErr, err); err != nil {
		s.out.Warning("the list may be incomplete: " + err.Error())
	}
	here := checkouts(ctx, account)
	for _, name := range names {
		at(name).here = slices.Contains(here, fold(name))
	}
	covered := s.coveredNames(account, each(list, func(c candidate) string { return c.name }))
	list = keep(list, func(c candidate) bool { return !slices.Contains(covered, fold(c.name)) })
	first := func(c candidate) bool { return c.declared || c.suggested() }
	return append(keep(list, first), keep(list, func(c candidate) bool { return !first(c) })...), nil
}

// checkouts returns the folded names of the account's repositories that are
// remotes of the current folder.
func checkouts(ctx context.Context, account *spec.Account) []string {
	if account.BaseURL == nil {
		return nil
	}
	out, _ := git.Repo{Dir: "."}.Output(ctx, nil, "remote", "--verbose") // there may be no checkout
	var names []string
	for remote := range strings.Lines(out) { // name\tURL (fetch)
		fields := strings.Fields(remote)
		if len(fields) < 2 {
			continue
		}
		for _, u := range git.Locations(fields[1]) {
			if fold(u.Hostname()) == account.BaseURL.Hostname() {
				path := strings.TrimPrefix(fold(u.Path), fold(account.BaseURL.Path)+"/")
				names = append(names, strings.Trim(path, "/"))
			}
		}
	}
	return names
}

func (s *Session) askRepositories(ctx context.Context) error {
	ids := each(s.now.Accounts, (*spec.Account).String)
	switch len(ids) {
	case 0:
		return s.askNewAccount(ctx)
	case 1:
		return s.askRepositoriesOf(ctx, ids[0])
	}
	id, err := choose(ctx, s, question{title: "Of which account?"}, "", named(ids...)...)
	if err != nil {
		return err
	}
	return s.askRepositoriesOf(ctx, id)
}

func (s *Session) askRepositoriesOf(ctx context.Context, id string) error {
	const another = ""
	declared := s.repositoriesOf(id)
	candidates, err := s.candidates(ctx, s.account(id))
	if err != nil {
		return err
	}
	if len(candidates) == 0 {
		return s.askUnlisted(ctx, id)
	}
	// Suggestions are ticked only at the start: later they may have been turned down.
	ticked := keep(candidates, func(c candidate) bool { return c.declared || c.suggested() && len(declared) == 0 })
	q := question{"Which repositories should be reviewed?", "As " + id + ". Press / to search."}
	chosen, err := chooseMany(ctx, s, q, each(ticked, func(c candidate) string { return c.name }),
		append(each(candidates, candidate.option), option[string]{"another…", another}))
	if err != nil {
		return err
	}
	if len(chosen)+len(s.now.Repositories) == 0 {
		return errors.New("tick at least one repository, with the space bar")
	}
	isNew := func(name string) bool {
		return name != another && !slices.ContainsFunc(declared, func(r *spec.Repository) bool { return r.Name == name })
	}
	if err := s.addRepositories(id, keep(chosen, isNew)); err != nil {
		return err
	}
	if slices.Contains(chosen, another) {
		if err := s.askUnlisted(ctx, id); err != nil {
			return err
		}
	}
	return s.removeUnticked(id, keep(declared, func(r *spec.Repository) bool { return !slices.Contains(chosen, r.Name) }), chosen)
}

// removeUnticked removes blocks of an account. A pattern that stays ticked must not take
// their repositories over.
func (s *Session) removeUnticked(id string, unticked []*spec.Repository, ticked []string) error {
	gone := keyed(unticked)
	if err := s.removeRepositories(keep(s.now.Repositories, func(r *spec.Repository) bool { return gone[keyOf(r)] != nil })); err != nil {
		return err
	}
	for _, r := range unticked {
		if !r.IsPattern() && slices.ContainsFunc(ticked, func(name string) bool { return pr.MatchName(name, r.Name) }) {
			if err := s.except(id, r.Name); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *Session) askUnlisted(ctx context.Context, id string) error {
	var suggested string
	q, split := question{"Which repository?", "As owner/name, or owner/* for all. Put spaces between several."}, strings.Fields
	switch kind := s.types.Accounts[s.account(id).Type]; {
	case kind.Nested:
		q.help = "With all its groups, as group/subgroup/name, or group/* for all. Put spaces between several."
	case kind.OnDisk:
		q, split = question{"Where is the git repository?", "Its branches are reviewed."}, func(path string) []string { return []string{path} }
		top, _ := git.Repo{Dir: "."}.Output(ctx, nil, "rev-parse", "--show-toplevel") // there may be no checkout
		suggested = strings.TrimSpace(top)
	}
	return s.insist(ctx, func(ctx context.Context) error {
		answer, err := s.input(ctx, q, suggested, anything)
		if err != nil {
			return err
		}
		return s.addTyped(ctx, id, split(answer))
	})
}
