package gitea

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"slices"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/providers"
	"github.com/mergelens/mergelens/internal/providers/forgehttp"
)

type newReview struct {
	Event    reviewState  `json:"event"`
	Body     string       `json:"body"`
	Commit   pr.Commit    `json:"commit_id"`
	Comments []newComment `json:"comments,omitempty"`
}

type newComment struct {
	Path     string `json:"path"`
	Body     string `json:"body"`
	HeadLine int    `json:"new_position,omitempty"`
	BaseLine int    `json:"old_position,omitempty"`
}

var events = map[pr.Verdict]reviewState{pr.Approve: approved, pr.RequestChanges: changesRequested}

// Submit implements [providers.Writer]. The server checks no anchor, publishes
// any unsent review of the account's along with this one, and leaves an unsent
// review behind if it fails midway.
func (p *Provider) Submit(ctx context.Context, pull pr.PullRequest, text pr.Text) (pr.Review, error) {
	if _, err := p.user(ctx); err != nil {
		return pr.Review{}, err
	}
	in := newReview{Event: cmp.Or(events[text.Verdict], commented), Body: text.Summary, Commit: pull.Head}
	for _, c := range text.Comments {
		inline := newComment{Path: c.Anchor.Path, Body: c.Body}
		if c.Anchor.Side == pr.BaseSide {
			inline.BaseLine = c.Anchor.End.Base
		} else {
			inline.HeadLine = c.Anchor.End.Head
		}
		in.Comments = append(in.Comments, inline)
	}
	out, err := p.createReview(ctx, pull.Address, in)
	if err != nil {
		return pr.Review{}, err
	}
	return out.review(), nil
}

func (p *Provider) createReview(ctx context.Context, a pr.Address, in newReview) (out review, err error) {
	_, err = p.client.Do(ctx, http.MethodPost, pullPath(a)+"/reviews", in, &out)
	return out, err
}

// Resolve implements [providers.Writer]. Forgejo, and Gitea before 1.26, can resolve
// only in the web interface.
func (p *Provider) Resolve(ctx context.Context, pull pr.PullRequest, thread string) error {
	threads, err := p.Discussion(ctx, pull)
	if err != nil || leadsOpenThread(threads, thread) {
		return err
	}
	_, err = p.client.Do(ctx, http.MethodPost, repoPath(pull.Address.Repo)+"/pulls/comments/"+url.PathEscape(thread)+"/resolve", nil, nil)
	switch forgehttp.Status(err) {
	case http.StatusNotFound, http.StatusMethodNotAllowed:
		return errors.ErrUnsupported
	case http.StatusForbidden:
		return providers.Errorf(providers.Refused, "%s lets only the pull request's author, an official reviewer or someone with write access "+
			"resolve a thread; ask for write access, or set resolve_fixed = false", p.account.Host)
	}
	return err
}

// leadsOpenThread reports whether a later thread on the same line is open. Gitea shows
// them as one conversation, so resolving the first would hide the other.
func leadsOpenThread(threads []pr.Thread, threadID string) bool {
	i := slices.IndexFunc(threads, func(t pr.Thread) bool { return t.ID == threadID })
	return i >= 0 && slices.ContainsFunc(threads[i+1:], func(t pr.Thread) bool {
		return !t.Resolved && t.Path == threads[i].Path && t.Line == threads[i].Line
	})
}

// DeleteUnsent implements [providers.Writer].
func (p *Provider) DeleteUnsent(ctx context.Context, pull pr.PullRequest, unsent pr.Review) error {
	path := reviewPath(pull.Address, unsent.ID)
	// The server would delete a published review just as readily.
	now, err := forgehttp.Get[review](ctx, p.client, path)
	if err != nil {
		return err
	}
	if now.State != pending {
		return providers.Errorf(providers.Refused, "review %s of %s has been published, so it is left as it is", unsent.ID, pull.Address)
	}
	_, err = p.client.Do(ctx, http.MethodDelete, path, nil, nil)
	return err
}
