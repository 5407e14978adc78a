package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mergelens/mergelens/internal/comment"
	"github.com/mergelens/mergelens/internal/comment/marker"
	"github.com/mergelens/mergelens/internal/pr"
)

func (c *Case) published() []pr.Post {
	var posts []pr.Post
	for _, r := range c.PullRequest.Reviews {
		post := pr.Post{Text: pr.Text{Summary: r.Body}, Status: pr.Adopted, URL: r.URL, SentAt: r.At}
		switch m, ok := comment.ParseMarker(r.Body); {
		case r.Unsent:
			continue
		case ok && m.IsSummary():
			post.ID, post.Head, post.Requests, post.Baseline = m.Post, m.Head, m.Requests, m.Baseline
		case marker.Matches(r, c.PullRequest.Address, c.Repository.Account.User):
			post.ID, post.Head, post.Requests, post.Note = marker.PostID(r.Commit), r.Commit, marker.Requests(), "posted by OpenMergeLens"
		default:
			continue
		}
		posts = append(posts, post)
	}
	return posts
}

// Unrecorded returns the published posts that the record does not know have landed.
func (c *Case) Unrecorded() []pr.Post {
	return slices.DeleteFunc(c.published(), func(published pr.Post) bool {
		return slices.ContainsFunc(c.Record.Posts, func(p pr.Post) bool { return p.ID == published.ID && p.Landed() })
	})
}

// posts returns all that we posted. Each source covers for the other: the state
// can be lost, and a forge can lag, or let the user delete a review.
func (c *Case) posts() []pr.Post {
	recorded := slices.DeleteFunc(slices.Clone(c.Record.Posts), func(p pr.Post) bool { return !p.Landed() })
	return append(recorded, c.Unrecorded()...)
}

// HasPosts reports whether anything of ours is on the pull request, even if only
// the first comments of a post that broke off.
func (c *Case) HasPosts() bool {
	return len(c.posts()) > 0 || slices.ContainsFunc(c.PullRequest.Reviews, func(r pr.Review) bool { return !r.Unsent && isOurs(r.Body) })
}

// publicNote ends a reason, if a post that broke off has left comments on the forge.
func (c *Case) publicNote() string {
	n := 0
	for _, r := range c.PullRequest.Reviews {
		switch m, ok := comment.ParseMarker(r.Body); {
		case !ok || r.Unsent:
		case m.IsSummary():
			n = 0
		default:
			n++
		}
	}
	switch n {
	case 0:
		return ""
	case 1:
		return "; 1 comment of an unfinished review is public"
	default:
		return fmt.Sprintf("; %d comments of an unfinished review are public", n)
	}
}

// Baseline returns the published review that a new one can build on, if any.
func (c *Case) Baseline() pr.Baseline {
	var latest pr.Post
	for _, p := range c.posts() {
		if !c.Replace && !p.Unsent && p.Baseline.Settings == c.Repository.Digest() && !p.SentAt.Before(latest.SentAt) {
			latest = p
		}
	}
	return latest.Baseline
}

// postsOnHead returns the ids of our posts on the present diff, sorted.
func (c *Case) postsOnHead() []pr.ID {
	var ids []pr.ID
	for _, p := range c.posts() {
		if p.Head == c.PullRequest.Head && !slices.Contains(c.Outgrown.Posts, p.ID) {
			ids = append(ids, p.ID)
		}
	}
	slices.Sort(ids)
	return ids
}

// handReviews returns the submitted reviews that the user wrote.
func (c *Case) handReviews() []pr.Review {
	return slices.DeleteFunc(slices.Clone(c.PullRequest.Reviews), func(r pr.Review) bool {
		return r.Unsent || r.Loose || isReply(r.Body) || c.byProgram(r) || r.Verdict != pr.NoVerdict && c.proposed(r)
	})
}

// Answered reports whether the user has given a verdict, or a review of their own,
// since our last one.
func (c *Case) Answered() bool {
	for _, r := range slices.Backward(c.PullRequest.Reviews) {
		switch {
		case r.Unsent, isReply(r.Body):
		case r.Verdict != pr.NoVerdict:
			return !c.proposed(r)
		case c.byProgram(r):
			return false
		case !r.Loose && r.Body != "":
			return true
		}
	}
	return false
}

func (c *Case) byProgram(r pr.Review) bool {
	return isOurs(r.Body) || marker.Matches(r, c.PullRequest.Address, c.Repository.Account.User)
}

// Leftovers returns the unsent reviews that hold nothing but inline comments of
// ours, as a write that broke off half way leaves them.
func (c *Case) Leftovers() []pr.Review {
	return slices.DeleteFunc(slices.Clone(c.PullRequest.Reviews), func(r pr.Review) bool { return !c.isLeftover(r) })
}

func (c *Case) isLeftover(r pr.Review) bool {
	if !r.Unsent || strings.TrimSpace(r.Body) != "" || len(r.InlineBodies) != r.Inline {
		return false
	}
	if r.Inline == 0 {
		_, interrupted := c.Record.InFlight()
		return interrupted
	}
	return !slices.ContainsFunc(r.InlineBodies, func(body string) bool { return !isOurs(body) && !isReply(body) })
}

func isReply(body string) bool {
	_, ok := comment.ParseReply(body)
	return ok
}

func isOurs(body string) bool {
	_, ok := comment.ParseMarker(body)
	return ok
}
