package github

import (
	"context"
	"math"
	"net/url"
)

// ListOwner implements [providers.OwnerLister]. Only an organization has a list with
// its private repositories.
func (p *Provider) ListOwner(ctx context.Context, owner string) ([]string, error) {
	return p.listNames(ctx, "orgs/"+url.PathEscape(owner)+"/repos", math.MaxInt, "sort=full_name")
}

// listNames reads a list of repositories, and leaves out the archived ones.
func (p *Provider) listNames(ctx context.Context, path string, most int, order string) ([]string, error) {
	repos, err := list[struct {
		FullName string `json:"full_name"`
		Archived bool
	}](ctx, p, path, most, order)
	var names []string
	for _, repo := range repos {
		if !repo.Archived {
			names = append(names, repo.FullName)
		}
	}
	return names, err
}
