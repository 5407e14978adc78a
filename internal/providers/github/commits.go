package github

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/providers"
	"github.com/mergelens/mergelens/internal/providers/forgehttp"
)

// MergeBase asks GitHub, since a shallow fetch cannot tell.
func (p *Provider) MergeBase(ctx context.Context, pull pr.PullRequest) (pr.Commit, error) {
	return p.CommonAncestor(ctx, pull, pull.Head, pull.Base)
}

// CommonAncestor implements [providers.Reader]. It asks for the second page of the
// comparison, as the first also holds the patches of up to 300 files.
func (p *Provider) CommonAncestor(ctx context.Context, pull pr.PullRequest, a, b pr.Commit) (pr.Commit, error) {
	path := fmt.Sprintf("repos/%s/compare/%s...%s?per_page=1", pull.Address.Repo, b, a)
	ancestor, err := p.compare(ctx, path+"&page=2")
	if err == nil && ancestor == "" || providers.KindOf(err) == providers.NotFound || forgehttp.Status(err) == http.StatusUnprocessableEntity {
		ancestor, err = p.compare(ctx, path) // there may be no second page
	}
	if err == nil && ancestor == "" {
		err = p.client.Explain(errors.New("a comparison lacks its merge base"))
	}
	if providers.KindOf(err) == providers.Unavailable || forgehttp.Status(err) == http.StatusUnprocessableEntity {
		err = forgehttp.Mark(err, providers.ErrNoComparison)
	}
	return ancestor, err
}

func (p *Provider) compare(ctx context.Context, path string) (pr.Commit, error) {
	var comparison struct {
		MergeBase struct{ SHA pr.Commit } `json:"merge_base_commit"`
	}
	_, err := p.call(ctx, http.MethodGet, path, nil, &comparison)
	return comparison.MergeBase.SHA, err
}

// Remote names the base repository, which also serves the commits of forks.
func (p *Provider) Remote(ctx context.Context, pull pr.PullRequest) (providers.Remote, error) {
	return p.client.Remote(ctx, p.account, pull.Address.Repo, "x-access-token")
}
