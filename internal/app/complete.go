package app

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/state"
	"github.com/mergelens/mergelens/internal/sys/home"
)

// mostCompletions is more than anybody reads. A longer prefix reaches the rest.
const mostCompletions = 500

// A Completion is an address that the user may be typing.
type Completion struct{ Address, Title string }

// CompleteAddress lists the pull requests on record whose address starts with prefix, or with
// onlyDrafts those that have a waiting draft. Each has the shortest spelling that fits and is unique.
// It reads only this machine's state file, so it asks nothing, and uses no workspace or network.
func CompleteAddress(ctx context.Context, account, prefix string, onlyDrafts bool) ([]Completion, error) {
	dirs, err := home.Find()
	if err != nil || state.Missing(dirs.State) {
		return nil, err
	}
	store, err := state.OpenToRead(ctx, dirs.State)
	if err != nil {
		return nil, err
	}
	defer store.Close()
	l, list := lookup{store: store}.of(account), store.All
	if onlyDrafts {
		list = store.Waiting
	}
	subjects, err := list(ctx)
	if err != nil {
		return nil, err
	}
	repositories, err := store.Repositories(ctx, l.account)
	if err != nil {
		return nil, err
	}
	return completions(l.filter(subjects), repositories, prefix), nil
}

func completions(subjects []pr.Subject, repositories []pr.Address, prefix string) []Completion {
	var found []Completion
	names, listed := map[pr.Address][]string{}, map[pr.Address]bool{}
	for _, s := range subjects {
		repo := s.Address.Repository()
		if names[repo] == nil {
			names[repo] = uniqueNames(repo, repositories)
		}
		for _, name := range names[repo] {
			address := name + "#" + string(s.Address.Number)
			if !listed[s.Address] && len(address) >= len(prefix) && strings.EqualFold(address[:len(prefix)], prefix) {
				// A shell drops what does not start with the typed letters in their case.
				found, listed[s.Address] = append(found, Completion{prefix + address[len(prefix):], s.Title}), true
			}
		}
		if len(found) == mostCompletions {
			break
		}
	}
	return found
}

// uniqueNames returns the spellings that mean a repository and no other, the shortest first.
func uniqueNames(repo pr.Address, all []pr.Address) []string {
	return slices.DeleteFunc([]string{path.Base(repo.Repo), repo.Repo, repo.String()}, func(name string) bool {
		selector, err := pr.ParseSelector(name)
		if err != nil {
			return true
		}
		meant, err := selector.Resolve(all)
		return err != nil || !meant.Covers(repo)
	})
}
