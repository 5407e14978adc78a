package gitea

import (
	"context"
	"net/url"
	"strings"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/providers/forgehttp"
)

// Issues implements [providers.Evidence].
func (p *Provider) Issues(ctx context.Context, addresses []pr.Address) (issues []pr.Issue) {
	type issue struct {
		Title, Body string
		Repository  repository
		PullRequest *struct{} `json:"pull_request"`
	}
	for _, a := range addresses {
		got, err := forgehttp.Get[issue](ctx, p.client, repoPath(a.Repo)+"/issues/"+url.PathEscape(string(a.Number)))
		if err == nil && got.PullRequest == nil && strings.EqualFold(got.Repository.FullName, a.Repo) {
			issues = append(issues, pr.Issue{Address: a, Title: got.Title, Body: got.Body})
		}
	}
	return issues
}
