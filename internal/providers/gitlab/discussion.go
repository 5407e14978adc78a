package gitlab

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"strings"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/providers"
	"github.com/mergelens/mergelens/internal/sys/lazy"
)

// discussions come oldest first, so one that begins meanwhile moves none to another page.
func (p *Provider) discussions(ctx context.Context, ref pr.Ref) ([]discussion, error) {
	return list[discussion](ctx, p, mergeRequestPath(ref)+"/discussions")
}

// Discussion implements [providers.Reader]. It leaves out internal notes, which a
// review must not repeat to those who cannot see them. A thread is Resolved only if
// a person has resolved it.
func (p *Provider) Discussion(ctx context.Context, pull pr.PullRequest) ([]pr.Thread, error) {
	self, err := p.user(ctx)
	if err != nil {
		return nil, err
	}
	discussions, err := p.discussions(ctx, pull.Ref)
	if err != nil {
		return nil, err
	}
	var threads []pr.Thread
	var versions []version // read only for a thread that a push may have resolved
	for _, d := range discussions {
		thread := d.thread(self, pull)
		if len(thread.Remarks) == 0 {
			continue
		}
		if outdating, ok := d.outdatedSinceResolved(); ok && thread.Resolved {
			if versions == nil {
				if versions, err = p.versions(ctx, pull.Ref); err != nil {
					return nil, err
				}
			}
			// A project can resolve threads that a push outdates, and the API does not say so.
			// That happens after the push has made its version, whereas a person came before it.
			thread.Resolved = slices.ContainsFunc(versions, func(v version) bool {
				return v.At.After(d.Notes[0].ResolvedAt) && !v.At.After(outdating.At)
			})
		}
		threads = append(threads, thread)
	}
	return threads, nil
}

func (d discussion) thread(self user, pull pr.PullRequest) pr.Thread {
	thread := pr.Thread{ID: d.ID, Resolved: true}
	for _, n := range d.Notes {
		if n.System || n.Internal {
			continue
		}
		if at := n.Position; at != nil && len(thread.Remarks) == 0 {
			// GitLab carries a position over to each new head, until its line changes.
			thread.Path, thread.Line, thread.Outdated = cmp.Or(at.NewPath, at.OldPath), cmp.Or(at.NewLine, at.OldLine), at.Head != pull.Head
		}
		thread.Resolved = thread.Resolved && n.Resolved
		thread.Remarks = append(thread.Remarks, n.remark(self, pull))
	}
	return thread
}

// outdatedSinceResolved returns the system note of a push that outdated the thread, if
// the thread was resolved by then.
func (d discussion) outdatedSinceResolved() (note, bool) {
	resolved := d.Notes[0].ResolvedAt
	for _, n := range d.Notes {
		if n.System && strings.HasPrefix(n.Body, "changed this ") && !resolved.IsZero() && !n.At.Before(resolved) {
			return n, true
		}
	}
	return note{}, false
}

// botName matches the users that GitLab makes for the tokens of projects and groups.
var botName = lazy.Compile(`^(project|group)_\d+_bot`)

func (n note) remark(self user, pull pr.PullRequest) pr.Remark {
	return pr.Remark{
		ID: n.ID.String(), URL: n.url(pull), Body: n.Body, At: n.At,
		Author: n.Author.Username, Own: n.Author.ID == self.ID, Bot: botName.Get().MatchString(n.Author.Username),
	}
}

// Reactions implements [providers.Reader]. Each thread takes a call.
func (p *Provider) Reactions(ctx context.Context, pull pr.PullRequest, threads []pr.Thread) (map[string]pr.Reactions, error) {
	self, err := p.user(ctx)
	if err != nil {
		return nil, err
	}
	return providers.ReactionsOfEach(threads, func(opening pr.Remark) (pr.Reactions, error) {
		awards, err := list[award](ctx, p, mergeRequestPath(pull.Ref)+"/notes/"+url.PathEscape(opening.ID)+"/award_emoji")
		return count(awards, self), err
	})
}

// An award is an emoji that someone has put on a note.
type award struct {
	Name string `json:"name"`
	User user   `json:"user"`
}

func count(awards []award, self user) (sum pr.Reactions) {
	for _, a := range awards {
		switch emoji, _, _ := strings.Cut(a.Name, "_tone"); {
		case a.User.ID == self.ID:
		case emoji == "thumbsup":
			sum.Up++
		case emoji == "thumbsdown":
			sum.Down++
		default:
			sum.Other++
		}
	}
	return sum
}
