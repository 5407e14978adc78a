package gitlab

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
		Title, Description string
		Confidential       bool
		References         struct{ Full string } // group/project#42
	}
	for _, a := range providers.Quotable(from, addresses, func(repo string) providers.Readers { return p.readers(ctx, repo) }) {
		got, err := forgehttp.Get[issue](ctx, p.client, projectPath(a.Repo)+"/issues/"+url.PathEscape(string(a.Number)))
		if err == nil && !got.Confidential && strings.EqualFold(got.References.Full, a.Short()) {
			issues = append(issues, pr.Issue{Address: a, Title: got.Title, Body: got.Description})
		}
	}
	return issues
}

// readers knows that a public project can keep its issues or merge requests to its members.
func (p *Provider) readers(ctx context.Context, repo string) providers.Readers {
	shown, err := forgehttp.Get[struct {
		Visibility    string
		Issues        string `json:"issues_access_level"`
		MergeRequests string `json:"merge_requests_access_level"`
	}](ctx, p.client, projectPath(repo))
	if err != nil {
		return providers.Readers{}
	}
	visibility := func(level string) providers.Visibility {
		if level == "private" {
			return providers.Private
		}
		return providers.ParseVisibility(shown.Visibility)
	}
	return providers.Readers{PullRequests: visibility(shown.MergeRequests), Issues: visibility(shown.Issues)}
}
