package gitea

import (
	"cmp"
	"context"
	"net/url"
	"slices"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/providers"
	"github.com/mergelens/mergelens/internal/providers/forgehttp"
)

// PullRequest implements [providers.Reader]. The server takes the head from the
// branch itself, so it shows every push that has completed.
func (p *Provider) PullRequest(ctx context.Context, ref pr.Ref) (pr.PullRequest, error) {
	self, err := p.user(ctx)
	if err != nil {
		return pr.PullRequest{}, err
	}
	raw, err := p.find(ctx, ref)
	if err != nil {
		return pr.PullRequest{}, err
	}
	pull := pr.PullRequest{
		Ref: p.ref(self, raw.Base.Repo, raw.Number),
		URL: raw.URL, Title: raw.Title, Body: raw.Body, Author: raw.User.Login,
		State: raw.state(), Draft: raw.Draft, Fork: raw.fork(), UpdatedAt: raw.UpdatedAt,
		Head: raw.Head.SHA, HeadBranch: raw.Head.Name,
		Base: raw.Base.SHA, BaseBranch: raw.Base.Name,
		Additions: raw.Additions, Deletions: raw.Deletions,
	}
	for _, label := range raw.Labels {
		pull.Labels = append(pull.Labels, label.Name)
	}
	rows, err := p.reviews(ctx, pull.Address)
	if err != nil {
		return pr.PullRequest{}, err
	}
	if pull.Requests, err = p.requests(ctx, self, rows); err != nil {
		return pr.PullRequest{}, err
	}
	if pull.Reviews, err = p.ownReviews(ctx, self, pull, rows); err != nil {
		return pr.PullRequest{}, err
	}
	return pull, nil
}

// find reads a pull request by its address, or by its repository's id if another
// repository has taken that name.
func (p *Provider) find(ctx context.Context, ref pr.Ref) (pullRequest, error) {
	raw, err := forgehttp.Get[pullRequest](ctx, p.client, pullPath(ref.Address))
	nameMisleads := providers.KindOf(err) == providers.NotFound || err == nil && raw.Base.Repo.ID.String() != ref.Key.RepoID
	if !nameMisleads || ref.Key.RepoID == "" {
		return raw, err
	}
	repo, err := forgehttp.Get[repository](ctx, p.client, "repositories/"+url.PathEscape(ref.Key.RepoID))
	if err != nil {
		return pullRequest{}, err
	}
	ref.Address.Repo = repo.FullName
	return forgehttp.Get[pullRequest](ctx, p.client, pullPath(ref.Address))
}

func (p *Provider) ref(self user, repo repository, number id) pr.Ref {
	return providers.NewRef(pr.Address{Host: p.account.Host, Repo: repo.FullName, Number: pr.Number(number.String())}, self.ID.String(), repo.ID.String())
}

// fork also holds for a head without a branch, which any reader can push to refs/for.
func (p pullRequest) fork() bool {
	return p.Head.Repo.ID != p.Base.Repo.ID || p.Head.Name == ""
}

func (p pullRequest) state() pr.State {
	switch {
	case p.Merged:
		return pr.Merged
	case p.State == "open":
		return pr.Open
	default:
		return pr.Closed
	}
}

// reviews returns everyone's reviews and requests, oldest first.
func (p *Provider) reviews(ctx context.Context, a pr.Address) ([]review, error) {
	rows, err := list[review](ctx, p, pullPath(a)+"/reviews", nil)
	slices.SortFunc(rows, func(a, b review) int { return cmp.Compare(a.ID, b.ID) })
	return rows, err
}

// requests picks the open requests from the rows. A pull request's own list of
// requested reviewers will not do: it has everyone who has reviewed, too.
func (p *Provider) requests(ctx context.Context, self user, rows []review) ([]pr.Request, error) {
	var requests []pr.Request
	for _, row := range rows {
		if row.State != requested {
			continue
		}
		request := pr.Request{ID: row.ID.String(), At: row.At}
		if row.Team != nil && self.ID != actionsID { // which is in no team, and may not ask
			var err error
			if request.Team, err = p.ownTeam(ctx, row.Team.ID); err != nil {
				return nil, err
			}
		}
		if request.Team != "" || row.User.ID == self.ID {
			requests = append(requests, request)
		}
	}
	return requests, nil
}

// ownTeam returns a team's owner/name, or nothing if the user is not in it.
func (p *Provider) ownTeam(ctx context.Context, teamID id) (string, error) {
	teams, err := p.ownTeams(ctx)
	for _, t := range teams {
		if t.ID == teamID {
			return t.Organization.Name + "/" + t.Name, nil
		}
	}
	return "", err
}

func (p *Provider) ownReviews(ctx context.Context, self user, pull pr.PullRequest, rows []review) ([]pr.Review, error) {
	replies, err := p.ownReplies(ctx, self, pull, rows)
	if err != nil {
		return nil, err
	}
	var reviews []pr.Review
	for _, row := range rows {
		if row.User.ID != self.ID || row.State == requested || replies[row.ID] {
			continue
		}
		own := row.review()
		if own.Unsent {
			comments, err := p.inlineComments(ctx, pull.Address, row)
			if err != nil {
				return nil, err
			}
			for _, c := range comments {
				own.InlineBodies = append(own.InlineBodies, c.Body)
			}
		}
		reviews = append(reviews, own)
	}
	return reviews, nil
}

func (r review) review() pr.Review {
	verdicts := map[reviewState]pr.Verdict{approved: pr.Approve, changesRequested: pr.RequestChanges}
	return pr.Review{
		ID: r.ID.String(), URL: r.URL, Body: r.Body, Commit: r.Commit, At: r.At,
		Verdict: verdicts[r.State], Inline: r.Comments, Unsent: r.State == pending,
	}
}

// inlineComments returns a review's comments, oldest first.
func (p *Provider) inlineComments(ctx context.Context, a pr.Address, row review) ([]comment, error) {
	if row.Comments == 0 {
		return nil, nil
	}
	comments, err := forgehttp.Get[[]comment](ctx, p.client, reviewPath(a, row.ID.String())+"/comments")
	slices.SortFunc(comments, func(a, b comment) int { return cmp.Compare(a.ID, b.ID) })
	return comments, err
}
