package gitea

import (
	"context"
	"net/http"
	"net/url"
	"slices"

	markers "github.com/mergelens/mergelens/internal/comment"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/providers"
	"github.com/mergelens/mergelens/internal/providers/forgehttp"
)

// Reply implements [providers.Writer]. Before Gitea 1.27 the API has no replies, so this
// is a review with one comment at the thread's own line, even if the code has moved. The
// page of changed files shows it in the thread. It leaves a request open and an approval in force.
func (p *Provider) Reply(ctx context.Context, pull pr.PullRequest, to pr.Thread, body string) (pr.Remark, error) {
	self, err := p.user(ctx)
	if err != nil {
		return pr.Remark{}, err
	}
	rows, err := p.reviews(ctx, pull.Address)
	if err != nil {
		return pr.Remark{}, err
	}
	if slices.ContainsFunc(rows, func(r review) bool { return r.User.ID == self.ID && r.State == pending }) {
		return pr.Remark{}, providers.Errorf(providers.Refused, "you have an unsent review on %s, and %s would publish it with the reply; "+
			"submit or delete it at %s/files, and reply again", pull.Address, p.account.Host, pull.URL)
	}
	if to.Path == "" {
		return p.replyApart(ctx, self, pull, rows, body)
	}
	threads, err := p.inlineThreads(ctx, self, pull, rows)
	if err != nil {
		return pr.Remark{}, err
	}
	t := threads.find(to.ID)
	if t == nil {
		return pr.Remark{}, providers.Errorf(providers.NotFound, "the comment on %s is gone from %s, so it cannot be answered", to.Path, pull.Address)
	}
	return p.replyInline(ctx, self, pull, t.first, body)
}

func (p *Provider) replyInline(ctx context.Context, self user, pull pr.PullRequest, to inlineComment, body string) (pr.Remark, error) {
	commit, err := p.commitOrHead(ctx, pull, to.review.Commit)
	if err != nil {
		return pr.Remark{}, err
	}
	reply := newComment{Path: to.Path, Body: body, HeadLine: to.HeadLine, BaseLine: to.BaseLine}
	row, err := p.createReview(ctx, pull.Address, newReview{Event: commented, Commit: commit, Comments: []newComment{reply}})
	if err != nil {
		return pr.Remark{}, err
	}
	comments, err := p.inlineComments(ctx, pull.Address, row)
	if err != nil {
		return pr.Remark{}, err
	}
	if len(comments) == 0 {
		return pr.Remark{}, providers.Errorf(providers.Unavailable, "%s took the reply, but does not show it; look at %s", p.account.Host, pull.URL)
	}
	return comments[0].remark(self), nil
}

// commitOrHead returns a commit if the server still has it. A reply names the commit of the
// review that it answers, which tells that review from a later one with a comment on the same line.
func (p *Provider) commitOrHead(ctx context.Context, pull pr.PullRequest, commit pr.Commit) (pr.Commit, error) {
	if commit == "" || commit == pull.Head {
		return pull.Head, nil
	}
	path := repoPath(pull.Address.Repo) + "/git/commits/" + url.PathEscape(string(commit)) + "?stat=false&files=false&verification=false"
	_, err := forgehttp.Get[struct{}](ctx, p.client, path)
	if providers.KindOf(err) == providers.NotFound {
		return pull.Head, nil
	}
	return commit, err
}

// replyApart writes on the whole pull request. A review with only a summary needs no further
// scope, but it ends the user's request. So while a request waits, the reply is a plain comment.
func (p *Provider) replyApart(ctx context.Context, self user, pull pr.PullRequest, rows []review, body string) (pr.Remark, error) {
	if !awaitsReview(self, rows) {
		row, err := p.createReview(ctx, pull.Address, newReview{Event: commented, Commit: pull.Head, Body: body})
		return row.remark(self), err
	}
	var out comment
	_, err := p.client.Do(ctx, http.MethodPost, commentsPath(pull.Address), map[string]string{"body": body}, &out)
	if forgehttp.Status(err) == http.StatusForbidden {
		return pr.Remark{}, providers.Errorf(providers.Refused, "%s refused a plain comment, and any other reply outside a thread would end "+
			"the open request for your review; review %s first, or use a token with the scope write:issue", p.account.Host, pull.Address)
	}
	return out.remark(self), err
}

// awaitsReview reports whether the user has been asked for a review since their last one.
func awaitsReview(self user, rows []review) bool {
	for _, row := range slices.Backward(rows) {
		if row.User.ID == self.ID && !row.bare() {
			return row.State == requested
		}
	}
	return false
}

// bare reports whether a review has neither a summary nor a verdict, like one that carries a reply.
func (r review) bare() bool { return r.State == commented && r.Body == "" }

// ownReplies returns the ids of the user's reviews that only carry replies.
func (p *Provider) ownReplies(ctx context.Context, self user, pull pr.PullRequest, rows []review) (map[id]bool, error) {
	replies := map[id]bool{}
	var threads *threadSet // read only if there is a bare review
	for _, row := range rows {
		if row.User.ID != self.ID || row.State != commented {
			continue
		}
		if !row.bare() {
			replies[row.ID] = row.Comments == 0 && isReply(row.Body)
			continue
		}
		if threads == nil {
			var err error
			if threads, err = p.inlineThreads(ctx, self, pull, rows); err != nil {
				return nil, err
			}
		}
		// A reply begins a thread once the comment that it answers is deleted.
		replies[row.ID] = !slices.ContainsFunc(threads.begunBy[row.ID], func(t *thread) bool { return !isReply(t.first.Body) })
	}
	return replies, nil
}

func isReply(body string) bool {
	_, ok := markers.ParseReply(body)
	return ok
}
