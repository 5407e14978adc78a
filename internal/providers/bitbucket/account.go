package bitbucket

import (
	"context"
	"net/url"
	"strings"

	"github.com/mergelens/mergelens/internal/providers"
	"github.com/mergelens/mergelens/internal/providers/forgehttp"
)

// Whoami implements [providers.Reader]. The login is half of the credential, so
// any other than the declared one is refused.
func (p *Provider) Whoami(ctx context.Context) (string, error) {
	if _, err := p.owner(ctx); err != nil {
		return "", err
	}
	return p.account.User, nil
}

// AccountID returns the UUID of the credential's owner, as account_id pins it.
func (p *Provider) AccountID(ctx context.Context) (string, error) {
	self, err := p.owner(ctx)
	return self.UUID, err
}

func (p *Provider) owner(ctx context.Context) (user, error) {
	if err := checkHost(p.account); err != nil {
		return user{}, err
	}
	return p.self.Get(struct{}{}, func() (user, error) {
		self, err := forgehttp.Get[user](ctx, p.client, "user")
		if err == nil && self.UUID == "" {
			err = providers.Errorf(providers.Unavailable, "%s did not say whose token it is; check any proxy", p.account.Host)
		}
		return self, err
	})
}

// user returns the credential's owner, who must be the pinned one.
func (p *Provider) user(ctx context.Context) (user, error) {
	self, err := p.owner(ctx)
	if err == nil && p.account.ID != "" && !strings.EqualFold(self.UUID, p.account.ID) {
		err = providers.Errorf(providers.Unauthorized, "the token for %s belongs to %s, not to %s; give the account that user's own token, or correct its account_id",
			p.account, p.client.Quote(self.UUID), p.account.ID)
	}
	return self, err
}

// Repositories implements [providers.Reader]. No list spans the workspaces.
func (p *Provider) Repositories(ctx context.Context) ([]string, error) {
	if _, err := p.user(ctx); err != nil {
		return nil, err
	}
	type membership struct{ Workspace struct{ Slug string } }
	memberships, err := list[membership](ctx, p, "user/workspaces?pagelen=100")
	if err != nil {
		return nil, err
	}
	var names []string
	for _, m := range memberships {
		path := "repositories/" + url.PathEscape(m.Workspace.Slug) + "?role=member&sort=-updated_on&pagelen=100"
		_, err := listUntil(ctx, p, path, func(repo repository) bool {
			names = append(names, repo.FullName)
			return len(names) == providers.MaxListed
		})
		if err != nil && providers.KindOf(err) != providers.NotFound { // as for a workspace that has been shut down
			return nil, err
		}
		if len(names) == providers.MaxListed {
			break
		}
	}
	return names, nil
}

// ListOwner implements [providers.OwnerLister].
func (p *Provider) ListOwner(ctx context.Context, workspace string) ([]string, error) {
	repos, err := list[repository](ctx, p, "repositories/"+url.PathEscape(workspace)+"?role=member&pagelen=100")
	var names []string
	for _, repo := range repos {
		names = append(names, repo.FullName)
	}
	return names, err
}
