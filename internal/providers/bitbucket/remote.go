package bitbucket

import (
	"context"
	"net/http"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/providers"
	"github.com/mergelens/mergelens/internal/providers/forgehttp"
)

// gitUser goes with an API token, where the API itself wants the email address.
const gitUser = "x-bitbucket-api-token-auth"

// Remote implements [providers.Reader]. A pull request has no ref of its own, so
// its head is only in its source repository.
func (p *Provider) Remote(ctx context.Context, pull pr.PullRequest) (providers.Remote, error) {
	if _, err := p.user(ctx); err != nil {
		return providers.Remote{}, err
	}
	remote, err := p.client.Remote(ctx, p.account, pull.Address.Repo, gitUser)
	remote.BaseBranch, remote.HeadBranch = pull.BaseBranch, pull.HeadBranch
	if err != nil || pull.Address.Number == "" {
		return remote, err
	}
	raw, err := p.find(ctx, pull.Ref)
	patch := func(ctx context.Context) (providers.Patch, error) { return p.patch(ctx, raw) }
	if pull.Past { // its branch may be gone, and after a squash no other leads to the head
		remote.HeadBranch, remote.Patch = "", patch
	}
	if err != nil || pull.Past || !raw.fromFork() {
		return remote, err
	}

	fork := raw.Source.Repository.FullName
	switch readable, err := p.canRead(ctx, fork); {
	case err != nil:
		return providers.Remote{}, err
	case readable:
		remote.ForkURL = forgehttp.GitURL(p.account, fork)
	case !raw.Source.Commit.Hash.names(pull.Head):
		return providers.Remote{}, moved(pull)
	default:
		remote.HeadBranch, remote.Patch = "", patch
	}
	return remote, nil
}

func (p *Provider) canRead(ctx context.Context, repo string) (bool, error) {
	if repo == "" {
		return false, nil
	}
	_, err := forgehttp.Get[repository](ctx, p.client, repoPath(repo))
	if providers.KindOf(err) == providers.NotFound || forgehttp.Status(err) == http.StatusForbidden {
		return false, nil
	}
	return err == nil, err
}
