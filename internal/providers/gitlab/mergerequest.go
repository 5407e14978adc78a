package gitlab

import (
	"context"
	"net/http"
	"net/url"
	"strings"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/providers"
	"github.com/mergelens/mergelens/internal/providers/forgehttp"
)

// PullRequest implements [providers.Reader]. One that is no longer open has no size.
func (p *Provider) PullRequest(ctx context.Context, ref pr.Ref) (pr.PullRequest, error) {
	self, err := p.user(ctx)
	if err != nil {
		return pr.PullRequest{}, err
	}
	raw, err := forgehttp.Get[mergeRequest](ctx, p.client, mergeRequestPath(ref))
	if err != nil {
		return pr.PullRequest{}, err
	}
	pull := pr.PullRequest{
		Ref: p.ref(self, raw.listed),
		URL: raw.URL, Title: raw.Title, Body: raw.Description, Author: raw.Author.Username,
		State: raw.state(), Draft: raw.Draft, Labels: raw.Labels, UpdatedAt: raw.UpdatedAt,
		Head: raw.Head, HeadBranch: raw.SourceBranch, Fork: raw.SourceProject != raw.Project,
		Base: raw.DiffRefs.Start, BaseBranch: raw.TargetBranch,
	}
	if raw.Pipeline.tests(raw.Head) {
		pull.CI = ciState(raw.Pipeline.Status)
	}
	if pull.State == pr.Open {
		if raw.Head == "" || raw.DiffRefs.Head != raw.Head {
			return pr.PullRequest{}, preparing(pull.Address)
		}
		if pull.Base, err = p.baseTip(ctx, pull); err != nil {
			return pr.PullRequest{}, err
		}
		lines, _ := p.sizes.Get(raw.DiffRefs, func() (size, error) { return p.size(ctx, pull.Address), nil })
		pull.Additions, pull.Deletions = lines.Additions, lines.Deletions
	}
	notes, err := p.notes(ctx, pull.Ref)
	if err != nil {
		return pr.PullRequest{}, err
	}
	if pull.Requests, err = p.requests(ctx, self, pull.Ref, notes); err != nil {
		return pr.PullRequest{}, err
	}
	if pull.Reviews, err = p.ownReviews(ctx, self, pull, notes); err != nil {
		return pr.PullRequest{}, err
	}
	return pull, nil
}

func (p *Provider) ref(self user, row listed) pr.Ref {
	name, _, _ := strings.Cut(row.References.Full, "!")
	return providers.NewRef(pr.Address{Host: p.account.Host, Repo: name, Number: pr.Number(row.Number.String())}, self.ID.String(), row.Project.String())
}

func (m mergeRequest) state() pr.State {
	switch m.State {
	case "merged":
		return pr.Merged
	case "closed":
		return pr.Closed
	default: // opened, or locked while a merge that may yet fail is under way
		return pr.Open
	}
}

// baseTip returns the target branch's tip, which a merge request records only
// as of its last push. That has to do if the branch is gone.
func (p *Provider) baseTip(ctx context.Context, pull pr.PullRequest) (pr.Commit, error) {
	type branch struct{ Commit struct{ ID pr.Commit } }
	found, err := forgehttp.Get[branch](ctx, p.client, projectPath(pull.Key.RepoID)+"/repository/branches/"+url.PathEscape(pull.BaseBranch))
	if providers.KindOf(err) == providers.NotFound {
		return pull.Base, nil
	}
	return found.Commit.ID, err
}

const sizeQuery = `query($project: ID!, $number: String!) {
  project(fullPath: $project) { mergeRequest(iid: $number) { diffStatsSummary { additions deletions } } }
}`

type size struct{ Additions, Deletions int }

// size counts the changed lines, or is zero if it cannot: a review counts for itself.
// Only GraphQL has the figures; the diffs that REST gives leave out large files.
func (p *Provider) size(ctx context.Context, a pr.Address) size {
	in := map[string]any{"query": sizeQuery, "variables": map[string]string{"project": a.Repo, "number": string(a.Number)}}
	var out struct {
		Data struct {
			Project struct {
				MergeRequest struct {
					DiffStatsSummary size
				}
			}
		}
	}
	if _, err := p.client.Do(forgehttp.AsRead(ctx), http.MethodPost, "graphql", in, &out); err != nil {
		return size{}
	}
	return out.Data.Project.MergeRequest.DiffStatsSummary
}
