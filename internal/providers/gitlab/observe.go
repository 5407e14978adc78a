package gitlab

import (
	"context"
	"maps"
	"net/url"
	"slices"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/providers"
	"github.com/mergelens/mergelens/internal/providers/forgehttp"
)

// Observe implements [providers.Reader]. A reviewer stays one after reviewing,
// so one list serves both the Requested and the Followed scope.
func (p *Provider) Observe(ctx context.Context, q providers.Query) (providers.Observation, error) {
	self, err := p.user(ctx)
	if err != nil {
		return providers.Observation{}, err
	}
	// open lists the open merge requests within a project, a group or the server.
	open := func(within string, filters ...string) (rows []providers.Row, err error) {
		requests, err := list[listed](ctx, p, within+"/merge_requests", append(filters, "state=opened")...)
		for _, r := range requests {
			rows = append(rows, providers.Row{
				Sighting: providers.Sighting{Ref: p.ref(self, r), Title: r.Title},
				Version:  providers.Version{Head: r.Head, BaseBranch: r.TargetBranch, UpdatedAt: r.UpdatedAt},
			})
		}
		return rows, err
	}
	return providers.Lists{
		Repository: func(name string) (string, string, error) {
			found, err := forgehttp.Get[project](ctx, p.client, projectPath(name))
			return found.Path, found.ID.String(), err
		},
		InRepository: func(r providers.RepositoryStatus) ([]providers.Row, error) { return open(projectPath(r.ID)) },
		// A user's namespace has no list, nor has a group that the account cannot see.
		OfOwner: func(group string) ([]providers.Row, error) { return open("v4/groups/" + url.PathEscape(group)) },
		// Without scope=all, GitLab looks only among the user's own merge requests.
		Requested: func() ([]providers.Row, error) {
			return open("v4", "scope=all", "non_archived=true", "reviewer_id="+self.ID.String())
		},
		StillOpen: func(refs []pr.Ref) ([]providers.Row, error) { return stillOpen(refs, open) },
	}.Observe(ctx, p, self.ID.String(), q)
}

// stillOpen asks each project for some merge requests by number. GitLab has no list of
// those that a user has commented on.
func stillOpen(refs []pr.Ref, open func(within string, filters ...string) ([]providers.Row, error)) ([]providers.Row, error) {
	filters := map[string][]string{} // by project
	for _, ref := range refs {
		filters[ref.Key.RepoID] = append(filters[ref.Key.RepoID], url.Values{"iids[]": {string(ref.Key.Number)}}.Encode())
	}
	var rows []providers.Row
	for _, project := range slices.Sorted(maps.Keys(filters)) {
		for numbers := range slices.Chunk(filters[project], 100) {
			found, err := open(projectPath(project), numbers...)
			if err != nil && providers.KindOf(err) != providers.NotFound {
				return rows, err
			}
			rows = append(rows, found...)
		}
	}
	return rows, nil
}
