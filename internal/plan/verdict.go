package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mergelens/mergelens/internal/comment"
	"github.com/mergelens/mergelens/internal/pr"
)

// MayJudge checks that the account can give a verdict on the pull request at all.
func (c *Case) MayJudge(can pr.Capabilities) Condition {
	const name = "you can give a verdict on it"
	if !can.Verdicts {
		return fails(name, Blocked, "this forge takes only comments")
	}
	return unless(strings.EqualFold(c.PullRequest.Author, c.Repository.Account.User), name, Blocked, "this is your own pull request")
}

// VerdictObstacle returns the first thing that forbids a verdict on a head at this moment.
func (c *Case) VerdictObstacle(head pr.Commit, can pr.Capabilities) (Condition, bool) {
	return firstFailure([]Condition{c.open(), c.sameHead(head), c.MayJudge(can), c.nothingUnsent()})
}

func (c *Case) sameHead(seen pr.Commit) Condition {
	head := c.PullRequest.Head
	return unless(head != seen, "its head is the one that you saw", Deferred,
		fmt.Sprintf("the head has moved from %s to %s since you saw it", seen.Short(), head.Short()))
}

// lastVerdict returns the account's last review that has a verdict.
func (c *Case) lastVerdict() pr.Review {
	for _, r := range slices.Backward(c.PullRequest.Reviews) {
		if !r.Unsent && r.Verdict != pr.NoVerdict {
			return r
		}
	}
	return pr.Review{}
}

// Standing returns the account's last verdict, and reports whether that is v on a head.
// A verdict does not stand once the author has asked for another review.
func (c *Case) Standing(v pr.Verdict, head pr.Commit) (pr.Review, bool) {
	r := c.lastVerdict()
	askedAgain := slices.ContainsFunc(c.requests(), func(request pr.Request) bool { return request.At.After(r.At) })
	return r, r.Verdict == v && r.Commit == head && !askedAgain
}

// Overruled reports whether the account has given another verdict since a post's last write.
func (c *Case) Overruled(p pr.Post) bool {
	r := c.lastVerdict()
	return p.Status == pr.InFlight && r.Verdict != p.Text.Verdict && r.At.After(p.SentAt)
}

// HasMessage reports whether body is the last message that was sent with a verdict.
func (c *Case) HasMessage(body string) bool {
	for _, r := range slices.Backward(c.PullRequest.Reviews) {
		if marker := comment.VerdictMarker(r.Body); marker != "" && !r.Unsent {
			return marker == comment.VerdictMarker(body)
		}
	}
	return false
}

// SeenHead returns the head that the user can be taken to mean by a verdict. That is the
// last one that they read or acted on, or else that of the last review in their name.
// It is empty if there is neither.
func (c *Case) SeenHead() pr.Commit {
	var reviewed []pr.Commit
	for _, p := range c.posts() {
		reviewed = append(reviewed, p.Head)
	}
	if own := c.ownVerdict(); own.Commit == c.PullRequest.Head {
		return own.Commit
	} else if own.Commit != "" {
		reviewed = append(reviewed, own.Commit)
	}
	for _, heads := range [][]pr.Commit{c.Record.SeenHeads(), reviewed} {
		if slices.Contains(heads, c.PullRequest.Head) {
			return c.PullRequest.Head
		}
		if len(heads) > 0 {
			return heads[len(heads)-1]
		}
	}
	return ""
}

// proposed reports whether a review's verdict is a model's. Without the state, one
// that is part of a marked review is taken for a model's, and a separate one for the user's.
func (c *Case) proposed(r pr.Review) bool {
	for _, p := range slices.Backward(c.Record.Posts) {
		if p.Status != pr.Abandoned && p.Reply == nil && p.Head == r.Commit && p.Text.Verdict == r.Verdict && (r.Body == "" || c.byProgram(r)) {
			d, drafted := c.Record.Draft(p.Draft)
			return drafted && !d.OwnVerdict
		}
	}
	return c.byProgram(r)
}
