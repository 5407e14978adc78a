package gitlab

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
		Title, Description string
		Confidential       bool
		References         struct{ Full string } // group/project#42
	}
	for _, a := range addresses {
		got, err := forgehttp.Get[issue](ctx, p.client, projectPath(a.Repo)+"/issues/"+url.PathEscape(string(a.Number)))
		if err == nil && !got.Confidential && strings.EqualFold(got.References.Full, a.Short()) {
			issues = append(issues, pr.Issue{Address: a, Title: got.Title, Body: got.Description})
		}
	}
	return issues
}
