package bitbucket

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/providers"
	"github.com/mergelens/mergelens/internal/providers/forgehttp"
)

type newComment struct {
	Content content `json:"content"`
	Inline  inline  `json:"inline,omitzero"`
	Parent  parent  `json:"parent,omitzero"`
}

type parent struct {
	ID json.Number `json:"id"`
}

// Submit implements [providers.Writer]. A comment cannot name its commit: the
// server places it in the diff as that is now.
func (p *Provider) Submit(ctx context.Context, pull pr.PullRequest, text pr.Text) (pr.Review, error) {
	in := newComment{Content: content{text.Summary}}
	switch {
	case text.Verdict != pr.NoVerdict && (text.Summary != "" || len(text.Comments) > 0):
		return pr.Review{}, errors.ErrUnsupported
	case text.Verdict != pr.NoVerdict:
		return pr.Review{URL: pull.URL}, p.judge(ctx, pull, text.Verdict)
	case len(text.Comments) == 1 && text.Summary == "":
		in = newComment{Content: content{text.Comments[0].Body}, Inline: place(text.Comments[0].Anchor)}
	case len(text.Comments) > 0:
		return pr.Review{}, errors.ErrUnsupported
	}
	if _, err := p.user(ctx); err != nil {
		return pr.Review{}, err
	}
	var out comment
	_, err := p.client.Do(ctx, http.MethodPost, pullPath(pull.Address)+"/comments", in, &out)
	if forgehttp.Status(err) == http.StatusBadRequest && in.Inline.Path != "" {
		err = &providers.Error{Kind: providers.BadAnchor, Err: err}
	}
	if err != nil {
		return pr.Review{}, err
	}
	return out.review(), nil
}

func place(a pr.Anchor) inline {
	first, last := a.Start.On(a.Side), a.End.On(a.Side)
	if first >= last {
		first = 0
	}
	if a.Side == pr.BaseSide {
		return inline{Path: a.Path, StartFrom: first, From: last}
	}
	return inline{Path: a.Path, StartTo: first, To: last}
}

// Reply implements [providers.Writer]. It leaves the user's pending comments alone.
func (p *Provider) Reply(ctx context.Context, pull pr.PullRequest, thread pr.Thread, body string) (pr.Remark, error) {
	self, err := p.user(ctx)
	if err != nil {
		return pr.Remark{}, err
	}
	in := newComment{Content: content{body}}
	if thread.Path != "" {
		in.Parent.ID = json.Number(thread.ID)
	}
	var out comment
	if _, err := p.client.Do(ctx, http.MethodPost, pullPath(pull.Address)+"/comments", in, &out); err != nil {
		return pr.Remark{}, err
	}
	return out.remark(self), nil
}

// Resolve implements [providers.Writer].
func (p *Provider) Resolve(ctx context.Context, pull pr.PullRequest, thread string) error {
	if _, err := p.user(ctx); err != nil {
		return err
	}
	_, err := p.client.Do(ctx, http.MethodPost, pullPath(pull.Address)+"/comments/"+url.PathEscape(thread)+"/resolve", nil, nil)
	if forgehttp.Status(err) == http.StatusConflict { // it is resolved already
		return nil
	}
	return err
}
