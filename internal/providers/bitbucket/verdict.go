package bitbucket

import (
	"context"
	"net/http"
	"slices"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/providers"
	"github.com/mergelens/mergelens/internal/providers/forgehttp"
)

// judge gives a verdict, which cannot name its commit. It is the only write that needs
// the scope write:pullrequest:bitbucket.
func (p *Provider) judge(ctx context.Context, pull pr.PullRequest, v pr.Verdict) error {
	if _, err := p.user(ctx); err != nil {
		return err
	}
	path := pullPath(pull.Address) + "/approve"
	if v == pr.RequestChanges {
		path = pullPath(pull.Address) + "/request-changes"
	}
	// A verdict outlasts a push, and must be withdrawn before it can be given on the new head.
	if slices.ContainsFunc(pull.Reviews, func(r pr.Review) bool { return r.Verdict == v }) {
		if _, err := p.client.Do(ctx, http.MethodDelete, path, nil, nil); err != nil && forgehttp.Status(err) != http.StatusNotFound {
			return err
		}
	}
	_, err := p.client.Do(ctx, http.MethodPost, path, nil, nil)
	if providers.KindOf(err) == providers.Refused {
		return &providers.Error{Kind: providers.BadVerdict, Err: err}
	}
	return err
}
