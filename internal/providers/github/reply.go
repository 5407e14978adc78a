package github

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/mergelens/mergelens/internal/comment"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/providers"
)

// Reply implements [providers.Writer]. It uses REST, which refuses a reply while the
// user has a pending review. GraphQL would hide the reply in that review.
func (p *Provider) Reply(ctx context.Context, pull pr.PullRequest, thread pr.Thread, body string) (pr.Remark, error) {
	if thread.Path == "" {
		return p.say(ctx, pull, plainComment, fmt.Sprintf("issues/%s/comments", pull.Address.Number), body)
	}
	if slices.ContainsFunc(pull.Reviews, func(r pr.Review) bool { return r.Unsent }) {
		return pr.Remark{}, p.unsentError()
	}
	// GitHub takes a reply only to the first comment of a thread.
	if len(thread.Remarks) > 0 {
		if first, ok := inlineComment.number(thread.Remarks[0].ID); ok {
			return p.say(ctx, pull, inlineComment, fmt.Sprintf("pulls/%s/comments/%s/replies", pull.Address.Number, url.PathEscape(first)), body)
		}
	}
	return pr.Remark{}, providers.Errorf(providers.NotFound, "the thread on %s has no comment to answer; check it in the browser", pull.Address)
}

// say posts a comment to a path within the pull request's repository.
func (p *Provider) say(ctx context.Context, pull pr.PullRequest, kind remarkType, path, body string) (pr.Remark, error) {
	var created struct {
		ID        json.Number
		Body      string
		URL       string    `json:"html_url"`
		CreatedAt time.Time `json:"created_at"`
		User      struct{ Login string }
	}
	if _, err := p.call(ctx, http.MethodPost, "repos/"+pull.Address.Repo+"/"+path, map[string]string{"body": body}, &created); err != nil {
		return pr.Remark{}, p.refusal(err)
	}
	if created.ID == "" {
		return pr.Remark{}, p.client.Explain(errors.New("it names no comment"))
	}
	return pr.Remark{
		ID: kind.id(created.ID), URL: created.URL, Author: created.User.Login, Own: true, Bot: p.isBot(),
		Body: created.Body, At: created.CreatedAt,
	}, nil
}

// onlyReplies reports whether this is the review that GitHub creates around a reply.
// One with a summary, a verdict or several comments was submitted on purpose.
func (n reviewNode) onlyReplies() bool {
	if n.State != "COMMENTED" || n.Body != "" || n.Comments.TotalCount > 1 {
		return false
	}
	return !slices.ContainsFunc(n.Comments.Nodes, func(c reviewComment) bool {
		_, marked := comment.ParseReply(c.Body) // it answers nothing once the first comment is deleted
		return c.ReplyTo == nil && !marked
	})
}
