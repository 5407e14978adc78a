package gitea

import (
	"context"
	"net/url"
	"strings"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/providers"
	"github.com/mergelens/mergelens/internal/providers/forgehttp"
)

// Issues implements [providers.Evidence].
func (p *Provider) Issues(ctx context.Context, from pr.Address, addresses []pr.Address) (issues []pr.Issue) {
	type issue struct {
		Title, Body string
		Repository  repository
		PullRequest *struct{} `json:"pull_request"`
	}
	for _, a := range providers.QuotableWithOwn(from, addresses, func(repo string) providers.Visibility { return p.visibility(ctx, repo) }) {
		got, err := forgehttp.Get[issue](ctx, p.client, repoPath(a.Repo)+"/issues/"+url.PathEscape(string(a.Number)))
		if err == nil && got.PullRequest == nil && strings.EqualFold(got.Repository.FullName, a.Repo) {
			issues = append(issues, pr.Issue{Address: a, Title: got.Title, Body: got.Body})
		}
	}
	return issues
}

// visibility counts the owner's too, since it hides repositories that are not private.
func (p *Provider) visibility(ctx context.Context, repo string) providers.Visibility {
	shown, err := forgehttp.Get[struct {
		Private bool
		Owner   struct{ Visibility string }
	}](ctx, p.client, repoPath(repo))
	switch {
	case err != nil:
		return providers.UnknownVisibility
	case shown.Private:
		return providers.Private
	}
	return providers.ParseVisibility(shown.Owner.Visibility)
}
