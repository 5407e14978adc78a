package gitlab

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/mergelens/mergelens/internal/comment"
	"github.com/mergelens/mergelens/internal/pr"
)

// notes returns the comments and the system notes, oldest first. Nobody's draft
// notes are among them.
func (p *Provider) notes(ctx context.Context, ref pr.Ref) ([]note, error) {
	// The list of notes does not say which of them are replies.
	discussions, err := p.discussions(ctx, ref)
	var notes []note
	for _, d := range discussions {
		for i, n := range d.Notes {
			n.follows = i > 0
			notes = append(notes, n)
		}
	}
	slices.SortFunc(notes, func(a, b note) int { return cmp.Or(a.At.Compare(b.At), cmp.Compare(a.ID, b.ID)) })
	return notes, err
}

// isReply also holds for a reply of ours that is a plain comment.
func (n note) isReply() bool {
	_, marked := comment.ParseReply(n.Body)
	return n.follows || marked
}

// requests returns the request for the user, if they are a reviewer. It is known
// by when it was last made. Adding a reviewer makes a new entry in their list;
// asking one again keeps the entry, and leaves only a system note. The entry's
// state tells nothing, since comments do not change it.
func (p *Provider) requests(ctx context.Context, self user, ref pr.Ref, notes []note) ([]pr.Request, error) {
	type reviewer struct {
		User user      `json:"user"`
		At   time.Time `json:"created_at"`
	}
	reviewers, err := list[reviewer](ctx, p, mergeRequestPath(ref)+"/reviewers")
	i := slices.IndexFunc(reviewers, func(r reviewer) bool { return r.User.ID == self.ID })
	if i < 0 {
		return nil, err
	}
	at := reviewers[i].At
	for _, n := range notes {
		if n.asksAgain(self) && n.At.After(at) {
			at = n.At
		}
	}
	return []pr.Request{{ID: at.UTC().Format(time.RFC3339Nano), At: at}}, nil
}

func (n note) asksAgain(u user) bool {
	return n.System && strings.TrimSuffix(n.Body, " and removed approval") == "requested review from @"+u.Username
}

// verdicts has the text of each system note that records a verdict.
var verdicts = map[string]pr.Verdict{"approved this merge request": pr.Approve, "requested changes": pr.RequestChanges}

// ownReviews returns the user's comments without replies, and the verdicts that they have not withdrawn.
func (p *Provider) ownReviews(ctx context.Context, self user, pull pr.PullRequest, notes []note) ([]pr.Review, error) {
	var reviews []pr.Review
	var versions []version // read only for a verdict, which does not name its commit
	for _, n := range notes {
		switch verdict := verdicts[n.Body]; {
		case n.Author.ID != self.ID, n.isReply():
		case !n.System:
			reviews = append(reviews, n.review(pull))
		case n.Body == "unapproved this merge request":
			reviews = withoutLastApproval(reviews)
		case verdict != pr.NoVerdict:
			if versions == nil {
				var err error
				if versions, err = p.versions(ctx, pull.Ref); err != nil {
					return nil, err
				}
			}
			reviews = append(reviews, pr.Review{ID: n.ID.String(), URL: n.url(pull), At: n.At, Verdict: verdict, Commit: headAt(versions, n.At)})
		}
	}
	return reviews, nil
}

func withoutLastApproval(reviews []pr.Review) []pr.Review {
	for i, r := range slices.Backward(reviews) {
		if r.Verdict == pr.Approve {
			return slices.Delete(reviews, i, i+1)
		}
	}
	return reviews
}

func (n note) review(pull pr.PullRequest) pr.Review {
	return pr.Review{ID: n.ID.String(), URL: n.url(pull), Body: n.Body, At: n.At, Loose: true}
}

func (n note) url(pull pr.PullRequest) string { return pull.URL + "#note_" + n.ID.String() }
