package gitlab_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/mergelens/mergelens/internal/comment"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/providers"
	"github.com/mergelens/mergelens/internal/providers/gitlab"
	"github.com/mergelens/mergelens/internal/testkit/slow"
)

func TestQuickActionsWorkOnTheStandIn(t *testing.T) {
	f := setUp(t)
	req, err := http.NewRequestWithContext(t.Context(), http.MethodPost,
		fmt.Sprintf("%s/api/v4/projects/%s/merge_requests/1/notes", f.server.URL, f.read().Key.RepoID),
		strings.NewReader(`{"body": "Fine.\n\r/APPROVE\n/merge"}`))
	f.must(err)
	req.Header.Set("Authorization", "Bearer "+f.server.Token().Reveal())
	resp, err := http.DefaultClient.Do(req)
	f.must(err)
	defer resp.Body.Close()
	equal(f, "run", f.mr.QuickActions(), []string{"approve", "merge"})
	equal(f, "state", f.read().State, pr.Merged)
	equal(f, "what is left", f.mr.Published()[0].Body, "Fine.")
}

func TestRefusesWhatCouldRunAQuickAction(t *testing.T) {
	f := setUp(t)
	pull := f.read()
	for _, body := range []string{"/approve", "Fine.\n\r/\rmerge", "```\n/close\n```", "/ſhrug"} {
		_, err := f.provider.Submit(t.Context(), pull, pr.Text{Summary: body})
		f.fails(err, providers.Refused, "quick action")
		f.fails(f.comment(pull, onLine(pr.Position{Head: 5}), body), providers.Refused, "quick action")
	}
	equal(f, "run", f.mr.QuickActions(), nil)
	equal(f, "on the forge", f.mr.Published(), nil)
}

// draftOf has the text in every place that a model or a merge request can fill.
func draftOf(text string, head pr.Commit) pr.Draft {
	at := onLine(pr.Position{Head: 5})
	inline := pr.Finding{
		Claim: pr.Claim{Path: text, Severity: pr.Major, Title: text, Comment: text, Suggestion: &text},
		ID:    pr.DigestOf("inline"), Anchor: &at, Applies: true, Placement: pr.Inline,
	}
	listed := pr.Finding{Claim: inline.Claim, ID: pr.DigestOf("listed"), Placement: pr.InSummary, Why: text}
	d := pr.Draft{Head: head, Origin: pr.Origin{Reviewer: text, Recipient: "claude", Model: text}}
	d.Summary, d.Findings, d.Unread = text, []pr.Finding{inline, listed}, []pr.Unread{{Path: text, Why: text}}
	d.Earlier = []pr.FollowUp{{Finding: pr.DigestOf("fixed"), Title: text, Fixed: true}, {Path: text, Title: text}}
	return d
}

func TestNoRenderedTextRunsAQuickAction(t *testing.T) {
	slow.Test(t)
	f := setUp(t)
	pull, can := f.read(), gitlab.Capabilities()
	for _, text := range []string{
		"/approve", "/MERGE now", "a\n/close\nb", "a\r/close", "\r/\rclose", "\u200b/merge", "a\u2028/merge", "/ſhrug",
		"```\n/merge\n```", "```\n/merge", "````\n```\n/merge\n````", "`\n/merge\n`", "<p>\n/merge\n</p>",
		">>>\n/merge\n>>>", "[/merge](https://example.invalid)", "![/merge](https://example.invalid)", "\\/merge",
		strings.Repeat("> ", 30) + "\n/merge", strings.Repeat("/merge\n", 10000),
	} {
		rendered := comment.Render(draftOf(text, pull.Head), comment.Style{Capabilities: can, Attribution: text})
		for _, form := range []pr.Text{rendered, comment.Fold(rendered, text, can.MaxBody)} {
			marked := comment.Mark(form, comment.Marker{Head: pull.Head, Post: pr.NewID()})
			for _, c := range marked.Comments {
				f.must(f.comment(pull, c.Anchor, c.Body))
			}
			review, err := f.provider.Submit(t.Context(), pull, pr.Text{Summary: marked.Summary})
			f.must(err)
			equal(f, "summary as it was kept", review.Body, marked.Summary)
		}
		equal(f, fmt.Sprintf("run by %.40q", text), f.mr.QuickActions(), nil)
	}
}
