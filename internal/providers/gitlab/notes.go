package gitlab

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/mergelens/mergelens/internal/pr"
)

// notes returns the comments and the system notes, oldest first. Nobody's draft
// notes are among them.
func (p *Provider) notes(ctx context.Context, ref pr.Ref) ([]note, error) {
	// In this order, a note that arrives meanwhile moves none to another page.
	return list[note](ctx, p, mergeRequestPath(ref)+"/notes", "order_by=created_at", "sort=asc")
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

// ownReviews returns the user's comments, and the verdicts that they have not withdrawn.
func (p *Provider) ownReviews(ctx context.Context, self user, pull pr.PullRequest, notes []note) ([]pr.Review, error) {
	var reviews []pr.Review
	var versions []version // read only for a verdict, which does not name its commit
	for _, n := range notes {
		switch verdict := verdicts[n.Body]; {
		case n.Author.ID != self.ID:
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

// Discussion implements [providers.Reader]. It leaves out internal notes, which a
// review must not repeat to those who cannot see them.
func (p *Provider) Discussion(ctx context.Context, pull pr.PullRequest) ([]pr.Thread, error) {
	self, err := p.user(ctx)
	if err != nil {
		return nil, err
	}
	discussions, err := list[discussion](ctx, p, mergeRequestPath(pull.Ref)+"/discussions")
	var threads []pr.Thread
	for _, d := range discussions {
		notes := slices.DeleteFunc(d.Notes, func(n note) bool { return n.System || n.Internal })
		if len(notes) == 0 {
			continue
		}
		thread := pr.Thread{ID: d.ID, Resolved: true}
		if at := notes[0].Position; at != nil {
			// GitLab carries a position over to each new head, until its line changes.
			thread.Path, thread.Line, thread.Outdated = cmp.Or(at.NewPath, at.OldPath), cmp.Or(at.NewLine, at.OldLine), at.Head != pull.Head
		}
		for _, n := range notes {
			thread.Resolved = thread.Resolved && n.Resolved
			thread.Remarks = append(thread.Remarks, pr.Remark{Author: n.Author.Username, Own: n.Author.ID == self.ID, Body: n.Body, At: n.At})
		}
		threads = append(threads, thread)
	}
	return threads, err
}
