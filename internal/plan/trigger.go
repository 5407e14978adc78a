package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/spec"
)

// triggered checks that something asks for a review of this head.
func (c *Case) triggered() Condition {
	const name = "a review is due"
	requests, posts := c.requests(), c.posts()
	if i := slices.IndexFunc(requests, c.unanswered); i >= 0 {
		return holds(name, c.describe(requests[i]))
	}
	if len(c.owed()) > 0 {
		return holds(name, "requested before your reply")
	}
	wasRequested := len(requests) > 0 || slices.ContainsFunc(posts, func(p pr.Post) bool { return len(p.Requests) > 0 })

	switch trigger := c.Repository.Trigger; {
	case c.reviewedByHand():
		return fails(name, UpToDate, "you reviewed it yourself")
	case trigger == spec.OnOpen:
		return holds(name, "open")
	case trigger == spec.OnPush && wasRequested:
		return holds(name, c.whatChanged()+" since it was requested")
	case slices.ContainsFunc(requests, c.answeredByHand):
		return fails(name, UpToDate, "you answered the request yourself")
	case wasRequested && len(c.postsOnHead()) > 0:
		return fails(name, UpToDate, "the request is answered")
	case slices.ContainsFunc(requests, func(r pr.Request) bool { return r.ID == "" }):
		return fails(name, Skipped, c.whatChanged()+` since the review, which is no new request: that takes your removal as a reviewer, `+
			`an apply that sees it, and then adding you again; trigger = "push" follows every push`)
	case len(requests) > 0: // asking again does nothing while a request is open
		return fails(name, Skipped, c.whatChanged()+` since the review, but not requested again; the old request is still open, `+
			`so the author can remove you as a reviewer and ask again; trigger = "push" follows every push`)
	case wasRequested:
		return fails(name, Skipped, c.whatChanged()+` since the review, but not requested again; trigger = "push" follows every push`)
	case len(c.PullRequest.Requests) > 0:
		return fails(name, Skipped, fmt.Sprintf("requested from %s, which `teams` does not list", c.PullRequest.Requests[0].Team))
	default:
		return fails(name, Skipped, "no review is requested from you")
	}
}

func (c *Case) whatChanged() string {
	if len(c.Outgrown.Posts) > 0 {
		return "its base changed"
	}
	return "pushed"
}

// requests returns the open requests that count as the user's.
func (c *Case) requests() []pr.Request {
	return slices.DeleteFunc(slices.Clone(c.PullRequest.Requests), func(r pr.Request) bool {
		return r.Team != "" && !slices.Contains(c.Repository.Teams, strings.ToLower(r.Team))
	})
}

// Answers names the requests that a post made now would use up.
func (c *Case) Answers() []pr.Digest {
	digests := c.owed()
	for _, r := range c.requests() {
		if digest := pr.DigestOf(r.ID); !slices.Contains(digests, digest) {
			digests = append(digests, digest)
		}
	}
	return digests
}

func (c *Case) unanswered(r pr.Request) bool {
	posts, digest := c.posts(), pr.DigestOf(r.ID)
	posted := slices.ContainsFunc(posts, func(p pr.Post) bool { return slices.Contains(p.Requests, digest) })
	if r.ID == "" {
		posted = len(posts) > c.Record.PostsAtWithdrawal
	}
	return !posted && !c.answeredByHand(r)
}

// PostsIfWithdrawn counts our posts if no request is open, and is otherwise 0.
func (c *Case) PostsIfWithdrawn() int {
	if len(c.PullRequest.Requests) > 0 {
		return 0
	}
	return len(c.posts())
}

func (c *Case) answeredByHand(request pr.Request) bool {
	return slices.ContainsFunc(c.handReviews(), func(r pr.Review) bool {
		if request.At.IsZero() || r.At.Equal(request.At) {
			return r.Commit == c.PullRequest.Head // time cannot tell which came first
		}
		return r.At.After(request.At)
	})
}

// reviewedByHand leaves out bare replies in a thread, which a forge may list as
// reviews, unless a request was there for them to answer.
func (c *Case) reviewedByHand() bool {
	return slices.ContainsFunc(c.handReviews(), func(r pr.Review) bool {
		return r.Commit == c.PullRequest.Head && (r.Body != "" || r.Verdict != pr.NoVerdict || len(c.requests()) > 0)
	})
}

func (c *Case) describe(r pr.Request) string {
	text := "requested"
	if r.Team != "" {
		text += " from " + r.Team
	}
	if !r.At.IsZero() {
		text += " " + Ago(r.At, c.Now)
	}
	return text
}
