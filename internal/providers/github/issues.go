package github

import (
	"context"
	"encoding/json"
	"net/http"
	"strings"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/providers"
	"github.com/mergelens/mergelens/internal/providers/forgehttp"
)

var issueQuery = query{
	name: "Issue", params: `$owner#: String!, $name#: String!, $number#: Int!`, batch: detailBatch,
	field: `repository(owner: $owner#, name: $name#) { issue(number: $number#) { title body repository { nameWithOwner } } }`,
}

// Issues implements [providers.Evidence].
func (p *Provider) Issues(ctx context.Context, from pr.Address, addresses []pr.Address) (issues []pr.Issue) {
	type issue struct {
		Title, Body string
		Repository  repositoryNode
	}
	addresses = providers.QuotableWithOwn(from, addresses, func(repo string) providers.Visibility { return p.visibility(ctx, repo) })
	var sets []variables
	for _, a := range addresses {
		owner, name, _ := strings.Cut(a.Repo, "/")
		sets = append(sets, variables{"owner": owner, "name": name, "number": json.Number(a.Number)})
	}
	for i, a := range ask[struct{ Issue issue }](ctx, p, issueQuery, sets...) {
		if got := a.value.Issue; a.err == nil && strings.EqualFold(got.Repository.NameWithOwner, addresses[i].Repo) {
			issues = append(issues, pr.Issue{Address: addresses[i], Title: got.Title, Body: got.Body})
		}
	}
	return issues
}

func (p *Provider) visibility(ctx context.Context, repo string) providers.Visibility {
	var shown struct{ Visibility string }
	if _, err := p.call(ctx, http.MethodGet, "repos/"+forgehttp.EscapeName(repo), nil, &shown); err != nil {
		return providers.UnknownVisibility
	}
	return providers.ParseVisibility(shown.Visibility)
}
