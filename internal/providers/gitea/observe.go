package gitea

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"sync"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/providers"
	"github.com/mergelens/mergelens/internal/providers/forgehttp"
)

// Observe implements [providers.Reader].
func (p *Provider) Observe(ctx context.Context, q providers.Query) (providers.Observation, error) {
	self, err := p.user(ctx)
	if err != nil {
		return providers.Observation{}, err
	}
	// A row has no head, as a search gives none. A push moves the time of the last update.
	rows := func(path string, filter url.Values) (rows []providers.Row, err error) {
		hits, err := list[hit](ctx, p, path, filter)
		for _, h := range hits {
			rows = append(rows, providers.Row{
				Sighting: providers.Sighting{Ref: p.ref(self, cmp.Or(h.Repository, h.Base.Repo), h.Number), Title: h.Title},
				Version:  providers.Version{UpdatedAt: h.UpdatedAt},
			})
		}
		return rows, err
	}
	search := func(filter, value string) ([]providers.Row, error) {
		return rows("repos/issues/search", url.Values{"type": {"pulls"}, "state": {"open"}, filter: {value}})
	}
	reviewed := sync.OnceValues(func() ([]providers.Row, error) { return search("reviewed", "true") })
	return providers.Lists{
		Repository: func(name string) (string, string, error) {
			repo, err := forgehttp.Get[repository](ctx, p.client, repoPath(name))
			return repo.FullName, repo.ID.String(), err
		},
		InRepository: func(r providers.RepositoryStatus) ([]providers.Row, error) {
			return rows(repoPath(r.Name)+"/pulls", url.Values{"state": {"open"}})
		},
		OfOwner:   func(owner string) ([]providers.Row, error) { return search("owner", owner) },
		Requested: func() ([]providers.Row, error) { return search("review_requested", "true") },
		Reviewed:  reviewed,
		StillOpen: func(refs []pr.Ref) ([]providers.Row, error) {
			found, err := reviewed()
			if err != nil || hasAll(found, refs) {
				return found, err
			}
			// That search leaves out the user's own pull requests.
			own, err := search("created", "true")
			return slices.Concat(found, own), err
		},
	}.Observe(ctx, p, self.ID.String(), q)
}

func hasAll(rows []providers.Row, refs []pr.Ref) bool {
	listed := map[pr.Key]bool{}
	for _, row := range rows {
		listed[row.Ref.Key] = true
	}
	return !slices.ContainsFunc(refs, func(ref pr.Ref) bool { return !listed[ref.Key] })
}
