package catalog

import (
	"context"
	"slices"

	"github.com/mergelens/mergelens/internal/providers"
	"github.com/mergelens/mergelens/internal/spec"
)

// ListMembers asks a forge which repositories take their settings from a pattern now. Beside
// the owner's list, it takes those with a review request, since the list may lack them.
func ListMembers(ctx context.Context, w *spec.Workspace, forge providers.Reader, pattern *spec.Repository) ([]*spec.Repository, error) {
	seen, err := forge.Observe(ctx, providers.Query{}) // which also checks whose token it is
	if err != nil {
		return nil, err
	}
	names, err := providers.RepositoriesOf(ctx, forge, pattern.Address().Owner())
	if err != nil {
		return nil, err
	}
	for _, request := range seen.Elsewhere {
		names = append(names, request.Ref.Address.Repo)
	}
	members, err := w.Members(pattern.Account, names)
	return slices.DeleteFunc(members, func(r *spec.Repository) bool { return r.Pattern != pattern.Name }), err
}
