package github

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/providers"
)

type newReview struct {
	Commit   pr.Commit    `json:"commit_id"`
	Event    string       `json:"event,omitempty"` // without one, the review stays unsent
	Body     string       `json:"body"`
	Comments []newComment `json:"comments,omitempty"`
}

type newComment struct {
	Path      string `json:"path"`
	Body      string `json:"body"`
	Line      int    `json:"line"`
	Side      string `json:"side"`
	StartLine int    `json:"start_line,omitempty"`
	StartSide string `json:"start_side,omitempty"`
}

var events = map[pr.Verdict]string{pr.Approve: "APPROVE", pr.RequestChanges: "REQUEST_CHANGES"}

// Submit publishes the summary and its inline comments in one write.
func (p *Provider) Submit(ctx context.Context, pull pr.PullRequest, text pr.Text) (pr.Review, error) {
	return p.create(ctx, pull, text, cmp.Or(events[text.Verdict], "COMMENT"))
}

// Stage leaves a pending review, which only the account can see.
func (p *Provider) Stage(ctx context.Context, pull pr.PullRequest, text pr.Text) (pr.Review, error) {
	review, err := p.create(ctx, pull, text, "")
	if err != nil {
		return pr.Review{}, err
	}
	review.Unsent, review.URL = true, finishURL(pull)
	for _, comment := range text.Comments {
		review.InlineBodies = append(review.InlineBodies, comment.Body)
	}
	return review, nil
}

// finishURL is the page with the button that submits a pending review.
func finishURL(pull pr.PullRequest) string { return pull.URL + "/files" }

func (p *Provider) create(ctx context.Context, pull pr.PullRequest, text pr.Text, event string) (pr.Review, error) {
	review := newReview{Commit: pull.Head, Event: event, Body: text.Summary}
	for _, comment := range text.Comments {
		review.Comments = append(review.Comments, place(comment))
	}
	var created struct {
		ID          json.Number
		Body        string
		URL         string    `json:"html_url"`
		Commit      pr.Commit `json:"commit_id"`
		SubmittedAt time.Time `json:"submitted_at"`
	}
	if _, err := p.call(ctx, http.MethodPost, reviewsPath(pull), review, &created); err != nil {
		return pr.Review{}, p.rejection(ctx, pull, text, err)
	}
	if created.ID == "" {
		return pr.Review{}, p.client.Explain(errors.New("it names no review"))
	}
	return pr.Review{
		ID: created.ID.String(), URL: created.URL, Body: created.Body, Commit: created.Commit,
		At: created.SubmittedAt, Inline: len(text.Comments),
	}, nil
}

func place(comment pr.Comment) newComment {
	anchor := comment.Anchor
	placed := newComment{Path: anchor.Path, Body: comment.Body, Line: anchor.End.On(anchor.Side), Side: "RIGHT"}
	if anchor.Side == pr.BaseSide {
		placed.Side = "LEFT"
	}
	// GitHub refuses a range of one line.
	if start := anchor.Start.On(anchor.Side); start != 0 && start != placed.Line {
		placed.StartLine, placed.StartSide = start, placed.Side
	}
	return placed
}

// Amend replaces a review's summary.
func (p *Provider) Amend(ctx context.Context, pull pr.PullRequest, review pr.Review, summary string) error {
	_, err := p.call(ctx, http.MethodPut, reviewsPath(pull)+"/"+url.PathEscape(review.ID), map[string]string{"body": summary}, new(struct{}))
	return err
}

func reviewsPath(pull pr.PullRequest) string {
	return fmt.Sprintf("repos/%s/pulls/%s/reviews", pull.Address.Repo, pull.Address.Number)
}

const resolveMutation = `mutation Resolve($thread: ID!) {
	resolveReviewThread(input: {threadId: $thread}) { thread { isResolved } }
}`

// Resolve marks a review thread as resolved, which only GraphQL can do.
func (p *Provider) Resolve(ctx context.Context, pull pr.PullRequest, thread string) error {
	r, err := p.send(ctx, resolveMutation, variables{"thread": thread})
	var result struct{ Thread struct{ IsResolved bool } }
	switch {
	case err != nil:
		return err
	case len(r.Problems) > 0 && r.Problems[0].Type == "FORBIDDEN" && r.Problems[0].Extensions["saml_failure"] != true:
		return providers.Errorf(providers.Refused, "%s may not resolve threads in %s; give the user and the token write access, or leave out -resolve and set resolve_fixed = false",
			p.account, pull.Address.Repository())
	case len(r.Problems) > 0:
		return p.problemError(r.Problems[0])
	case json.Unmarshal(r.Data["resolveReviewThread"], &result) != nil || !result.Thread.IsResolved:
		return p.client.Explain(errors.New("it shows no resolved thread"))
	}
	return nil
}
