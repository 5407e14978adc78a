package gitea

import (
	"context"
	"net/url"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/providers/forgehttp"
)

// LastDiff implements [providers.Archive]. The server shows the branch's present tip as the
// head even after a merge, so this reads the pull request's own ref, which stops there.
func (p *Provider) LastDiff(ctx context.Context, pull pr.PullRequest) (head, mergeBase pr.Commit, err error) {
	type ref struct{ Object struct{ SHA pr.Commit } }
	refs, err := forgehttp.Get[[]ref](ctx, p.client, repoPath(pull.Address.Repo)+"/git/refs/pull/"+url.PathEscape(string(pull.Address.Number))+"/head")
	if err != nil || len(refs) == 0 {
		return "", "", err
	}
	head = refs[0].Object.SHA
	if pull.State == pr.Closed && pull.Base != "" {
		// The recorded merge base may lag, so it is used only if the base has since got the head.
		if mergeBase, err = p.CommonAncestor(ctx, pull, head, pull.Base); err != nil || mergeBase != head {
			return head, mergeBase, err
		}
	}
	raw, err := p.find(ctx, pull.Ref)
	return head, raw.MergeBase, err
}
