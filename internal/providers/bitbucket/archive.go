package bitbucket

import (
	"context"
	"net/url"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/providers"
	"github.com/mergelens/mergelens/internal/providers/forgehttp"
)

// LastDiff implements [providers.Archive]. The record keeps the short names that both
// branches had at the end. The commits are empty if the server has lost them.
func (p *Provider) LastDiff(ctx context.Context, pull pr.PullRequest) (head, mergeBase pr.Commit, err error) {
	raw, err := p.find(ctx, pull.Ref)
	if err != nil {
		return "", "", err
	}
	if pull.Head == "" { // a fork's branch is gone, but a merge has copied its commits
		if pull.Head, err = p.expand(ctx, pull.Address.Repo, raw.Source.Commit.Hash); err != nil || pull.Head == "" {
			return "", "", err
		}
	}
	if pull.Base, err = p.expand(ctx, pull.Address.Repo, raw.Destination.Commit.Hash); err != nil || pull.Base == "" {
		return "", "", err
	}
	mergeBase, err = p.MergeBase(ctx, pull)
	return pull.Head, mergeBase, err
}

// expand returns the full name of a commit, or nothing if the repository lacks it.
func (p *Provider) expand(ctx context.Context, repo string, short abbrev) (pr.Commit, error) {
	if short == "" {
		return "", nil
	}
	c, err := forgehttp.Get[commit](ctx, p.client, repoPath(repo)+"/commit/"+url.PathEscape(string(short)))
	if providers.KindOf(err) == providers.NotFound || err == nil && !short.names(c.Hash) {
		return "", nil
	}
	return c.Hash, err
}
