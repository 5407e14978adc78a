package providers

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/mergelens/mergelens/internal/pr"
)

// An Owner is an organisation, group or user whose repositories a pattern covers.
type Owner struct {
	Name  string // in lower case
	Scope Scope
}

// A Hit is a pull request that the search for a scope has shown.
type Hit struct {
	Sighting

	Scope Scope
}

// An OwnerLister is a Reader whose forge has a list of an owner's repositories.
type OwnerLister interface {
	// ListOwner returns the names of those that the account can see, with those in subgroups
	// and without archived ones. It fails with NotFound for an owner that has no list.
	ListOwner(ctx context.Context, owner string) ([]string, error)
}

// RepositoriesOf returns the names of an owner's repositories, in order. For an owner without
// a list, such as a person, they are those that the account works in.
func RepositoriesOf(ctx context.Context, forge Reader, owner string) ([]string, error) {
	var names []string
	var err error
	lister, listed := forge.(OwnerLister)
	if listed {
		names, err = lister.ListOwner(ctx, strings.ToLower(owner))
	}
	if !listed || KindOf(err) == NotFound {
		names, err = forge.Repositories(ctx)
	}
	if err != nil {
		return nil, fmt.Errorf("list the repositories of %s: %w", owner, err)
	}
	names = slices.DeleteFunc(names, func(name string) bool { return !pr.MatchName(owner+"/*", name) })
	slices.SortFunc(names, func(a, b string) int { return strings.Compare(strings.ToLower(a), strings.ToLower(b)) })
	return slices.Compact(names), nil
}

// Follows reports whether the pull requests that the account has reviewed matter anywhere.
func (q Query) Follows() bool {
	return slices.ContainsFunc(q.Repositories, func(r Repository) bool { return r.Scope == Followed }) ||
		slices.ContainsFunc(q.Owners, func(o Owner) bool { return o.Scope == Followed })
}
