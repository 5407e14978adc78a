package bitbucket

import (
	"context"
	"net/url"
	"slices"
	"time"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/providers"
	"github.com/mergelens/mergelens/internal/providers/forgehttp"
)

// PullRequest implements [providers.Reader]. One that is no longer open has no
// Base or size, and no Head if that has gone.
func (p *Provider) PullRequest(ctx context.Context, ref pr.Ref) (pr.PullRequest, error) {
	self, err := p.user(ctx)
	if err != nil {
		return pr.PullRequest{}, err
	}
	raw, err := p.find(ctx, ref)
	if err != nil {
		return pr.PullRequest{}, err
	}
	return p.complete(ctx, self, raw)
}

// find reads a pull request by its address, or by its repository's id if the name
// has gone or passed to another.
func (p *Provider) find(ctx context.Context, ref pr.Ref) (pullRequest, error) {
	raw, err := forgehttp.Get[pullRequest](ctx, p.client, pullPath(ref.Address))
	nameMisleads := providers.KindOf(err) == providers.NotFound || err == nil && raw.Destination.Repository.UUID != ref.Key.RepoID
	if !nameMisleads || ref.Key.RepoID == "" {
		return raw, err
	}
	ref.Address.Repo = "{}/" + ref.Key.RepoID // in whichever workspace
	return forgehttp.Get[pullRequest](ctx, p.client, pullPath(ref.Address))
}

// complete reads what a pull request's own record leaves out.
func (p *Provider) complete(ctx context.Context, self user, raw pullRequest) (pull pr.PullRequest, err error) {
	pull = pr.PullRequest{
		Ref: p.ref(self, raw),
		URL: raw.Links.HTML.Href, Title: raw.Title, Body: raw.Summary.Raw, Author: raw.Author.name(),
		State: raw.state(), Draft: raw.Draft, Fork: raw.fromFork(), UpdatedAt: raw.UpdatedOn,
		HeadBranch: raw.Source.Branch.Name, BaseBranch: raw.Destination.Branch.Name,
	}
	if err := p.addCommits(ctx, &pull, raw); err != nil {
		return pr.PullRequest{}, err
	}
	if pull.Reviews, err = p.ownComments(ctx, self, pull.Address); err != nil {
		return pr.PullRequest{}, err
	}

	var request pr.Request
	if part := raw.participant(self); part.verdict() != pr.NoVerdict {
		verdict, err := p.verdict(ctx, raw, part, pull.Head)
		if err != nil {
			return pr.PullRequest{}, err
		}
		pull.Reviews = append(pull.Reviews, verdict)
		// A request has no time. This one is older than the verdict that answered
		// it, which therefore outlasts a push.
		request.At = raw.CreatedOn
	}
	if raw.requests(self) {
		pull.Requests = []pr.Request{request}
	}
	slices.SortStableFunc(pull.Reviews, func(a, b pr.Review) int { return a.At.Compare(b.At) })
	return pull, nil
}

func (p *Provider) ref(self user, raw pullRequest) pr.Ref {
	repo := raw.Destination.Repository
	return providers.NewRef(pr.Address{Host: p.account.Host, Repo: repo.FullName, Number: pr.Number(raw.ID.String())}, self.UUID, repo.UUID)
}

func (p pullRequest) state() pr.State {
	switch p.State {
	case "MERGED":
		return pr.Merged
	case "DECLINED", "SUPERSEDED":
		return pr.Closed
	default:
		return pr.Open
	}
}

func (p pullRequest) requests(self user) bool {
	return slices.ContainsFunc(p.Reviewers, func(u user) bool { return u.UUID == self.UUID })
}

// participant returns the user's part, which is zero if they have none.
func (p pullRequest) participant(self user) participant {
	for _, part := range p.Participants {
		if part.User.UUID == self.UUID {
			return part
		}
	}
	return participant{}
}

func (p participant) verdict() pr.Verdict {
	return map[string]pr.Verdict{"approved": pr.Approve, "changes_requested": pr.RequestChanges}[p.State]
}

// An event is an entry of a pull request's activity: a verdict has a User, and
// an update a Source.
type event struct {
	Date   time.Time
	User   user
	Source endpoint
}

// verdict returns the user's verdict as a review, which has a Commit only if it
// was given on the head. Nothing but the activity log tells that.
func (p *Provider) verdict(ctx context.Context, raw pullRequest, part participant, head pr.Commit) (pr.Review, error) {
	type entry struct {
		Update, Approval event
		ChangesRequested event `json:"changes_requested"`
	}
	log, err := list[entry](ctx, p, withQuery(raw.path()+"/activity", url.Values{"pagelen": {"50"}}))
	if err != nil {
		return pr.Review{}, err
	}
	review := pr.Review{ID: "verdict", URL: raw.Links.HTML.Href, Verdict: part.verdict()}
	for _, e := range log {
		for _, given := range []event{e.Approval, e.ChangesRequested} {
			if given.User.UUID == part.User.UUID && given.Date.After(review.At) {
				review.At = given.Date
			}
		}
	}
	if review.At.IsZero() {
		review.At = part.On // which a later comment may have moved
	}
	then := event{Source: raw.Source}
	for _, e := range log {
		if e.Update.Date.After(then.Date) && !e.Update.Date.After(review.At) {
			then = e.Update
		}
	}
	if then.Source.Commit.Hash.names(head) {
		review.Commit = head
	}
	return review, nil
}
