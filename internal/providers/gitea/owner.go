package gitea

import (
	"context"
	"fmt"
	"net/url"

	"github.com/mergelens/mergelens/internal/providers/forgehttp"
)

// ListOwner implements [providers.OwnerLister]. It searches, because an organization's own
// list takes the scope read:organization, which a review does not need.
func (p *Provider) ListOwner(ctx context.Context, owner string) ([]string, error) {
	found, err := forgehttp.Get[user](ctx, p.client, "users/"+url.PathEscape(owner))
	if err != nil {
		return nil, err
	}
	const path = "repos/search"
	return forgehttp.Pages(p.client, path, func(page int) (names []string, more bool, err error) {
		query := fmt.Sprintf("?uid=%s&exclusive=true&archived=false&sort=id&limit=50&page=%d", found.ID.String(), page)
		reply, err := forgehttp.Get[struct{ Data []repository }](ctx, p.client, path+query)
		for _, repo := range reply.Data {
			names = append(names, repo.FullName)
		}
		return names, len(names) > 0, err // the server may have a smaller limit
	})
}
