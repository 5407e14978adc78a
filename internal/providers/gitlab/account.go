package gitlab

import (
	"context"
	"net/url"
	"slices"
	"strings"

	"github.com/mergelens/mergelens/internal/providers"
	"github.com/mergelens/mergelens/internal/providers/forgehttp"
	"github.com/mergelens/mergelens/internal/spec"
)

func tokenPage(account *spec.Account) string {
	return forgehttp.Join(account.BaseURL, "-/user_settings/personal_access_tokens")
}

// Whoami implements [providers.Reader].
func (p *Provider) Whoami(ctx context.Context) (string, error) {
	self, err := p.tokenOwner(ctx)
	return self.Username, err
}

func (p *Provider) tokenOwner(ctx context.Context) (user, error) {
	self, err := forgehttp.Get[user](ctx, p.client, "v4/user")
	return self, p.explainScope(err)
}

// user returns the token's owner, who must be the declared user.
func (p *Provider) user(ctx context.Context) (user, error) {
	return p.self.Get(struct{}{}, func() (user, error) {
		self, err := p.tokenOwner(ctx)
		if err == nil && !strings.EqualFold(self.Username, p.account.User) {
			err = p.client.WrongUser(self.Username)
		}
		return self, err
	})
}

// explainScope names the scope, if err is the refusal of a token that lacks it.
func (p *Provider) explainScope(err error) error {
	if strings.Contains(forgehttp.Reply(err).Message, "insufficient_scope") {
		return p.lacksScope()
	}
	return err
}

func (p *Provider) lacksScope() error {
	return providers.Errorf(providers.Unauthorized, "the token for %s lacks the scope api; create one that has it at %s", p.account, tokenPage(p.account))
}

type accessToken struct {
	Scopes []string `json:"scopes"`
}

// CheckWrite implements [providers.Reader]. Whoever can read a merge request can
// comment on it, so only the token's scopes matter. GitLab shows none for an OAuth
// token, and a fine-grained token has others.
func (p *Provider) CheckWrite(ctx context.Context, _ string) error {
	token, err := p.token.Get(struct{}{}, func() (accessToken, error) {
		token, err := forgehttp.Get[accessToken](ctx, p.client, "v4/personal_access_tokens/self")
		if providers.Passing(err) {
			return token, err
		}
		return token, nil
	})
	if slices.Contains(token.Scopes, "read_api") && !slices.Contains(token.Scopes, "api") {
		return p.lacksScope()
	}
	return err
}

// Repositories implements [providers.Reader].
func (p *Provider) Repositories(ctx context.Context) ([]string, error) {
	return p.listNames(ctx, "v4/projects", "membership=true")
}

// ListOwner implements [providers.OwnerLister]. Only a group has a list. By default, that
// lacks its subgroups, and has the projects that others share with it.
func (p *Provider) ListOwner(ctx context.Context, group string) ([]string, error) {
	return p.listNames(ctx, "v4/groups/"+url.PathEscape(group)+"/projects", "include_subgroups=true", "with_shared=false")
}

func (p *Provider) listNames(ctx context.Context, path string, filters ...string) ([]string, error) {
	projects, err := list[project](ctx, p, path, append(filters, "archived=false", "simple=true")...)
	var names []string
	for _, project := range projects {
		names = append(names, project.Path)
	}
	return names, err
}
