package bitbucket

import (
	"cmp"
	"context"
	"slices"

	markers "github.com/mergelens/mergelens/internal/comment"
	"github.com/mergelens/mergelens/internal/pr"
)

// Discussion implements [providers.Reader].
func (p *Provider) Discussion(ctx context.Context, pull pr.PullRequest) ([]pr.Thread, error) {
	self, err := p.user(ctx)
	if err != nil {
		return nil, err
	}
	comments, err := p.comments(ctx, pull.Address)
	if err != nil {
		return nil, err
	}
	var threads []pr.Thread
	threadOf := map[id]int{} // a reply's parent may be a reply itself
	for _, c := range comments {
		i, isReply := threadOf[c.Parent.ID]
		if !isReply {
			i = len(threads)
			threads = append(threads, pr.Thread{
				ID: c.ID.String(), Path: c.Inline.Path, Line: cmp.Or(c.Inline.To, c.Inline.From), Resolved: c.Resolution != nil,
			})
		}
		threadOf[c.ID] = i
		if c.published() {
			threads[i].Remarks = append(threads[i].Remarks, c.remark(self))
		}
	}
	return slices.DeleteFunc(threads, func(t pr.Thread) bool { return len(t.Remarks) == 0 }), nil
}

// comments returns everyone's, oldest first, with the husks of deleted ones.
func (p *Provider) comments(ctx context.Context, a pr.Address) ([]comment, error) {
	comments, err := list[comment](ctx, p, pullPath(a)+"/comments?pagelen=100")
	slices.SortFunc(comments, func(a, b comment) int { return cmp.Compare(a.ID, b.ID) })
	return comments, err
}

func (p *Provider) ownComments(ctx context.Context, self user, a pr.Address) ([]pr.Review, error) {
	comments, err := p.comments(ctx, a)
	var reviews []pr.Review
	for _, c := range comments {
		if c.User.UUID == self.UUID && c.published() && !c.isReply() {
			reviews = append(reviews, c.review())
		}
	}
	return reviews, err
}

func (c comment) published() bool { return !c.Deleted && !c.Pending }

func (c comment) review() pr.Review {
	return pr.Review{ID: c.ID.String(), URL: c.Links.HTML.Href, Body: c.Content.Raw, At: c.CreatedOn, Loose: true}
}

// isReply also holds for a reply of ours that is a plain comment.
func (c comment) isReply() bool {
	_, marked := markers.ParseReply(c.Content.Raw)
	return c.Parent.ID != 0 || marked
}

func (c comment) remark(self user) pr.Remark {
	return pr.Remark{
		ID: c.ID.String(), URL: c.Links.HTML.Href, Body: c.Content.Raw, At: c.CreatedOn,
		Author: c.User.name(), Own: c.User.UUID == self.UUID, Bot: c.User.Type == "app_user",
	}
}
