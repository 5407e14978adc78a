package github

import (
	"context"
	"fmt"
	"net/http"
	"strings"

	"github.com/mergelens/mergelens/internal/providers"
	"github.com/mergelens/mergelens/internal/providers/forgehttp"
)

const ssoHeader = "X-GitHub-SSO"

// call is [forgehttp.Client.Do], and also explains a refusal for single sign-on.
func (p *Provider) call(ctx context.Context, method, path string, in, out any) (http.Header, error) {
	header, err := p.client.Do(ctx, method, path, in, out)
	if link, ok := strings.CutPrefix(forgehttp.Reply(err).Header.Get(ssoHeader), "required; url="); ok {
		err = providers.Errorf(providers.Refused, "the organization requires single sign-on; authorize the token of %s at %s", p.account, p.client.Quote(link))
	}
	return header, err
}

// list reads a REST list until it has most items. Each filter is an escaped name=value.
func list[T any](ctx context.Context, p *Provider, path string, most int, filters ...string) ([]T, error) {
	const pageSize = 100
	return forgehttp.Pages(p.client, path, func(page int) (items []T, more bool, err error) {
		query := strings.Join(append(filters, fmt.Sprintf("per_page=%d&page=%d", pageSize, page)), "&")
		_, err = p.call(ctx, http.MethodGet, path+"?"+query, nil, &items)
		return items, len(items) >= pageSize && page*pageSize < most, err
	})
}
