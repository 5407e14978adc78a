package github

import (
	"context"
	"encoding/json"
	"strings"

	"github.com/mergelens/mergelens/internal/pr"
)

var issueQuery = query{
	name: "Issue", params: `$owner#: String!, $name#: String!, $number#: Int!`, batch: detailBatch,
	field: `repository(owner: $owner#, name: $name#) { issue(number: $number#) { title body repository { nameWithOwner } } }`,
}

// Issues implements [providers.Evidence].
func (p *Provider) Issues(ctx context.Context, addresses []pr.Address) (issues []pr.Issue) {
	type issue struct {
		Title, Body string
		Repository  repositoryNode
	}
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
