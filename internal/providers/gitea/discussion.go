package gitea

import (
	"context"
	"slices"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/providers"
	"github.com/mergelens/mergelens/internal/providers/forgehttp"
)

// Discussion implements [providers.Reader].
func (p *Provider) Discussion(ctx context.Context, pull pr.PullRequest) ([]pr.Thread, error) {
	self, err := p.user(ctx)
	if err != nil {
		return nil, err
	}
	general, err := list[comment](ctx, p, commentsPath(pull.Address), nil)
	if err != nil {
		return nil, err
	}
	rows, err := p.reviews(ctx, pull.Address)
	if err != nil {
		return nil, err
	}
	inline, err := p.inlineThreads(ctx, self, pull, rows)
	if err != nil {
		return nil, err
	}

	var threads []pr.Thread
	for _, c := range general {
		threads = append(threads, alone(c.remark(self)))
	}
	for _, row := range rows {
		if row.State != pending && row.Body != "" {
			threads = append(threads, alone(row.remark(self)))
		}
		for _, t := range inline.begunBy[row.ID] {
			threads = append(threads, t.Thread)
		}
	}
	slices.SortStableFunc(threads, func(a, b pr.Thread) int { return a.Remarks[0].At.Compare(b.Remarks[0].At) })
	return threads, nil
}

// alone returns the thread of a remark on the whole pull request, which takes no replies.
func alone(r pr.Remark) pr.Thread { return pr.Thread{ID: r.ID, Remarks: []pr.Remark{r}} }

func (c comment) remark(self user) pr.Remark {
	own := c.User.ID == self.ID
	return pr.Remark{ID: c.ID.String(), URL: c.URL, Author: c.User.Login, Own: own, Bot: c.User.ID == actionsID, Body: c.Body, At: c.At}
}

// remark returns the review's summary.
func (r review) remark(self user) pr.Remark {
	summary := comment{URL: r.URL, User: r.User, Body: r.Body, At: r.At}.remark(self)
	summary.ID = "review-" + r.ID.String()
	return summary
}

// Reactions implements [providers.Reader]. Each thread takes a call.
func (p *Provider) Reactions(ctx context.Context, pull pr.PullRequest, threads []pr.Thread) (map[string]pr.Reactions, error) {
	self, err := p.user(ctx)
	if err != nil {
		return nil, err
	}
	return providers.ReactionsOfEach(threads, func(opening pr.Remark) (pr.Reactions, error) {
		path := repoPath(pull.Address.Repo) + "/issues/comments/" + commentIn(opening.URL).String() + "/reactions"
		reactions, err := forgehttp.Get[[]reaction](ctx, p.client, path)
		return count(reactions, self), err
	})
}

type reaction struct {
	User    user   `json:"user"`
	Content string `json:"content"`
}

func count(reactions []reaction, self user) (sum pr.Reactions) {
	for _, r := range reactions {
		switch {
		case r.User.ID == self.ID:
		case r.Content == "+1":
			sum.Up++
		case r.Content == "-1":
			sum.Down++
		default:
			sum.Other++
		}
	}
	return sum
}
