package bitbucket

import (
	"cmp"
	"context"
	"net/url"
	"slices"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/providers"
	"github.com/mergelens/mergelens/internal/providers/forgehttp"
)

// maxForkPoints bounds the calls for the merge base of a fork's branch.
const maxForkPoints = 50

// A revision is a branch at the commit that a pull request shows for it.
type revision struct {
	repo, branch string
	hash         abbrev
}

func (e endpoint) revision() revision {
	return revision{e.Repository.UUID, e.Branch.Name, e.Commit.Hash}
}

type size struct{ added, removed int }

// fromFork holds too where the source is not shown, as for a deleted fork.
func (p pullRequest) fromFork() bool {
	return p.Source.Repository.UUID == "" || p.Source.Repository.UUID != p.Destination.Repository.UUID
}

// addCommits fills in the full names of a pull request's commits, and its size.
func (p *Provider) addCommits(ctx context.Context, pull *pr.PullRequest, raw pullRequest) (err error) {
	pull.Head, err = p.heads.Get(raw.Source.revision(), func() (pr.Commit, error) { return p.head(ctx, raw) })
	if pull.State != pr.Open && !providers.Passing(err) {
		return nil
	}
	if err != nil {
		return err
	}
	if pull.Base, err = p.tips.Get(raw.Destination.revision(), func() (pr.Commit, error) { return p.tip(ctx, raw.Destination) }); err != nil {
		return err
	}
	lines, _ := p.sizes.Get(raw.diffstat(), func() (size, error) { return p.size(ctx, raw), nil })
	pull.Additions, pull.Deletions = lines.added, lines.removed
	return nil
}

// head expands the head's name. A fork may be hidden from the account, but the
// pull request's list of commits is not.
func (p *Provider) head(ctx context.Context, raw pullRequest) (pr.Commit, error) {
	short := raw.Source.Commit.Hash
	if !raw.fromFork() && short != "" {
		c, err := forgehttp.Get[commit](ctx, p.client, repoPath(raw.Source.Repository.FullName)+"/commit/"+url.PathEscape(string(short)))
		if err == nil && !short.names(c.Hash) {
			// A branch or tag can be named like the start of a commit.
			return "", providers.Errorf(providers.Refused, "%s takes %s for another commit than the head; remove any branch or tag of that name",
				p.account.Host, p.client.Quote(string(short)))
		}
		return c.Hash, err
	}
	commits, err := listUntil(ctx, p, raw.path()+"/commits?pagelen=100", func(c commit) bool { return short.names(c.Hash) })
	if err != nil {
		return "", err
	}
	if n := len(commits); n > 0 && short.names(commits[n-1].Hash) {
		return commits[n-1].Hash, nil
	}
	return "", providers.Errorf(providers.NotFound, "%s does not list the head among the pull request's commits; check that its source branch still exists", p.account.Host)
}

// tip asks the branch itself, as a pull request can lag behind its destination.
func (p *Provider) tip(ctx context.Context, e endpoint) (pr.Commit, error) {
	type branch struct{ Target commit }
	b, err := forgehttp.Get[branch](ctx, p.client, repoPath(e.Repository.FullName)+"/refs/branches/"+url.PathEscape(e.Branch.Name))
	return b.Target.Hash, err
}

// size counts the lines of the first page of files, or is zero if it cannot. A
// review counts for itself.
func (p *Provider) size(ctx context.Context, raw pullRequest) size {
	stats, err := forgehttp.Get[page[fileStat]](ctx, p.client, raw.diffstat())
	if err != nil {
		return size{}
	}
	var lines size
	for _, file := range stats.Values {
		lines.added += file.Added
		lines.removed += file.Removed
	}
	return lines
}

// diffstat prefers the pull request's link, to which its own path only redirects.
func (p pullRequest) diffstat() string {
	return withQuery(cmp.Or(p.Links.Diffstat.Href, p.path()+"/diffstat"), url.Values{"pagelen": {"100"}})
}

// MergeBase implements [providers.Reader].
func (p *Provider) MergeBase(ctx context.Context, pull pr.PullRequest) (pr.Commit, error) {
	if _, err := p.user(ctx); err != nil {
		return "", err
	}
	return p.mergeBases.Get([2]pr.Commit{pull.Head, pull.Base}, func() (pr.Commit, error) {
		base, err := p.CommonAncestor(ctx, pull, pull.Head, pull.Base)
		if providers.KindOf(err) == providers.NotFound { // the head is in a fork
			return p.forkPoint(ctx, pull)
		}
		return base, err
	})
}

// CommonAncestor implements [providers.Reader].
func (p *Provider) CommonAncestor(ctx context.Context, pull pr.PullRequest, a, b pr.Commit) (pr.Commit, error) {
	c, err := forgehttp.Get[commit](ctx, p.client, repoPath(pull.Address.Repo)+"/merge-base/"+url.PathEscape(string(a+".."+b)))
	return c.Hash, err
}

// forkPoint returns the latest of the destination's commits that the pull
// request's own commits have as parents.
func (p *Provider) forkPoint(ctx context.Context, pull pr.PullRequest) (pr.Commit, error) {
	commits, err := list[commit](ctx, p, pullPath(pull.Address)+"/commits?pagelen=100")
	if err != nil {
		return "", err
	}
	own := map[pr.Commit]bool{}
	var parents []pr.Commit
	for _, c := range commits {
		own[c.Hash] = true
		for _, parent := range c.Parents {
			parents = append(parents, parent.Hash)
		}
	}
	slices.Sort(parents)
	parents = slices.DeleteFunc(slices.Compact(parents), func(c pr.Commit) bool { return own[c] })
	switch {
	case !own[pull.Head]:
		return "", moved(pull)
	case len(parents) == 0:
		return "", providers.Errorf(providers.Refused, "%s has no commit in common with its destination; have it rebased", pull.Address)
	case len(parents) > maxForkPoints:
		return "", providers.Errorf(providers.Refused, "%s merges its destination more than %d times; have it rebased", pull.Address, maxForkPoints)
	}
	latest := parents[0]
	for _, other := range parents[1:] {
		common, err := p.CommonAncestor(ctx, pull, latest, other)
		if err != nil {
			return "", err
		}
		if common == latest {
			latest = other
		}
	}
	return latest, nil
}

func moved(pull pr.PullRequest) error {
	return providers.Errorf(providers.Unavailable, "%s has moved on from %s; try again", pull.Address, pull.Head.Short())
}
