package gitlab

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"strings"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/providers"
	"github.com/mergelens/mergelens/internal/providers/forgehttp"
	"github.com/mergelens/mergelens/internal/sys/lazy"
)

// quickAction matches every line that GitLab could run as a command. Which of
// them it skips as code depends on its version.
var quickAction = lazy.Compile(`(?m)^/\pL`)

type newNote struct {
	Body     string       `json:"body"`
	Position *newPosition `json:"position,omitempty"`
}

// Submit implements [providers.Writer]. It keeps away from draft notes, since
// publishing them would publish the user's own too.
func (p *Provider) Submit(ctx context.Context, pull pr.PullRequest, text pr.Text) (pr.Review, error) {
	switch {
	case text.Verdict != pr.NoVerdict && (text.Summary != "" || len(text.Comments) > 0):
		return pr.Review{}, errors.ErrUnsupported
	case text.Verdict == pr.Approve:
		return pr.Review{URL: pull.URL}, p.approve(ctx, pull)
	case text.Verdict == pr.RequestChanges:
		return pr.Review{URL: pull.URL}, p.requestChanges(ctx, pull)
	case len(text.Comments) == 0:
		// A plain note, unlike a thread, need not be resolved before a merge.
		var out note
		err := p.post(ctx, pull, "/notes", newNote{Body: text.Summary}, &out)
		return out.review(pull), err
	case len(text.Comments) == 1 && text.Summary == "":
		return p.startThread(ctx, pull, text.Comments[0])
	default:
		return pr.Review{}, errors.ErrUnsupported
	}
}

func (p *Provider) startThread(ctx context.Context, pull pr.PullRequest, c pr.Comment) (pr.Review, error) {
	refs, err := p.diffRefs(ctx, pull)
	if err != nil {
		return pr.Review{}, err
	}
	var out discussion
	for _, at := range positionsOf(c.Anchor, refs) {
		err = p.post(ctx, pull, "/discussions", newNote{Body: c.Body, Position: &at}, &out)
		// GitLab checks the schema before it saves, so the next way cannot post twice.
		if status := forgehttp.Reply(err); status.Code != http.StatusBadRequest || !strings.Contains(status.Message, "valid json schema") {
			break
		}
	}
	switch status := forgehttp.Reply(err); {
	case status.Code == http.StatusBadRequest:
		return pr.Review{}, providers.Errorf(providers.BadAnchor, "%s refused the position of a comment: %w", p.account.Host, status)
	case status.Code == http.StatusInternalServerError:
		return pr.Review{}, &providers.Error{Kind: providers.Unavailable, MaybeAnchor: true, Err: err}
	case err != nil:
		return pr.Review{}, err
	case len(out.Notes) == 0:
		return pr.Review{}, providers.Errorf(providers.Unavailable, "%s answered a comment with an empty thread; check any proxy", p.account.Host)
	}
	return out.Notes[0].review(pull), nil
}

// Reply implements [providers.Writer]. It leaves the user's draft notes alone.
func (p *Provider) Reply(ctx context.Context, pull pr.PullRequest, thread pr.Thread, body string) (pr.Remark, error) {
	if hasQuickAction(body) {
		return pr.Remark{}, providers.Errorf(providers.Refused, "a line of the reply starts with a slash, and GitLab could run it as a quick action; reword it")
	}
	self, err := p.user(ctx)
	if err != nil {
		return pr.Remark{}, err
	}
	path := mergeRequestPath(pull.Ref)
	if thread.Path != "" {
		path += "/discussions/" + url.PathEscape(thread.ID)
	}
	var out note
	if err := p.write(ctx, http.MethodPost, path+"/notes", newNote{Body: body}, &out); err != nil {
		return pr.Remark{}, err
	}
	return out.remark(self, pull), nil
}

func hasQuickAction(body string) bool {
	// GitLab drops carriage returns before it looks for commands.
	return quickAction.Get().MatchString(strings.ReplaceAll(body, "\r", ""))
}

func (p *Provider) post(ctx context.Context, pull pr.PullRequest, resource string, in newNote, out any) error {
	if hasQuickAction(in.Body) {
		return providers.Errorf(providers.Refused, "a line of the review starts with a slash, and GitLab could run it as a quick action; reword it with `mergelens draft edit %s`", pull.Address)
	}
	return p.write(ctx, http.MethodPost, mergeRequestPath(pull.Ref)+resource, in, out)
}

func (p *Provider) write(ctx context.Context, method, path string, in, out any) error {
	if _, err := p.user(ctx); err != nil {
		return err
	}
	_, err := p.client.Do(ctx, method, path, in, out)
	return p.explainScope(err)
}

// Resolve implements [providers.Writer].
func (p *Provider) Resolve(ctx context.Context, pull pr.PullRequest, thread string) error {
	err := p.write(ctx, http.MethodPut, mergeRequestPath(pull.Ref)+"/discussions/"+url.PathEscape(thread), map[string]bool{"resolved": true}, nil)
	if status := forgehttp.Reply(err); status.Code == http.StatusForbidden {
		return providers.Errorf(providers.Refused, "%s answered %w; only the merge request's author, or someone with the Developer role or above, "+
			"can resolve a thread, so ask for that role or set resolve_fixed = false", p.account.Host, status)
	}
	return err
}
