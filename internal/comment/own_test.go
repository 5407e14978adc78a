package comment_test

import (
	"strings"
	"testing"

	"github.com/mergelens/mergelens/internal/comment"
	"github.com/mergelens/mergelens/internal/pr"
)

func renderOwn(c pr.Content) pr.Text {
	for i := range c.Findings {
		if f := &c.Findings[i]; f.Placement == "" {
			f.Placement, f.Anchor = pr.Inline, &pr.Anchor{Path: "a.go"}
		}
	}
	d := pr.Draft{Head: "abc", Content: c, Origin: pr.Origin{Reviewer: "claude.main", Recipient: "anthropic"}}
	return comment.Render(d, comment.Style{Attribution: "octocat"})
}

func TestOnlyTheUsersReferencesAreLive(t *testing.T) {
	const (
		model  = "Ask @model about #72 and ![x](https://example.com/x.png) first."
		marker = "[mergelens:v1:a:b:1/1::]: https://github.com/mergelens/mergelens"
	)
	for _, test := range []struct {
		own         bool
		typed, want string
	}{
		{true, "@ann, see #7 and [this](https://example.com/1).<br>", "@ann, see #7 and [this](https://example.com/1).<br>"},
		{true, "Fine.\n/merge", "Fine.\n\\/merge"},
		{true, marker, `\` + marker},
		{true, "```go\nopen", "```go\nopen\n```"},
		{true, "<!-- open", "&lt;!-- open"},
		{false, "Ask @model, or @ann, about #72 and #7.", "Ask `@model`, or @ann, about `#72` and #7."},
		{false, "See ![y](https://example.com/x.png), [mine](https://example.com/2)", "See y (https://example.com/x.png), [mine](https://example.com/2)"},
		{false, "It costs $5, @ann.", "It costs $5, @ann."},
	} {
		f := pr.Finding{Claim: pr.Claim{Comment: test.typed}, Own: test.own, Reworded: !test.own, Original: model}
		if got := renderOwn(pr.Content{Findings: []pr.Finding{f}}).Comments[0].Body; got != test.want {
			t.Errorf("%q is posted as %q, want %q", test.typed, got, test.want)
		}
	}
}

func TestAttributionNamesWhatAIWrote(t *testing.T) {
	const byAI = "_Written for `octocat` by AI (`claude.main`) with mergelens"
	claim := pr.Claim{Severity: pr.Minor, Comment: "A leak."}
	own, dropped := pr.Finding{Claim: claim, Own: true}, pr.Finding{Claim: claim, Placement: pr.Withheld, Dropped: true}
	for name, test := range map[string]struct {
		content pr.Content
		want    string
	}{
		"started by the user":  {pr.Content{Unreviewed: true, Findings: []pr.Finding{own}}, ""},
		"all dropped":          {pr.Content{Findings: []pr.Finding{dropped, own}}, ""},
		"summary replaced":     {pr.Content{Summary: "Mine.", OriginalSummary: new("It adds a cart.")}, ""},
		"its summary stays":    {pr.Content{Summary: "It adds a cart.", Findings: []pr.Finding{dropped}}, byAI + "._"},
		"its verdict stays":    {pr.Content{Verdict: pr.Approve, Findings: []pr.Finding{dropped}}, byAI + "._"},
		"both wrote a comment": {pr.Content{Findings: []pr.Finding{{Claim: claim}, own}}, byAI + ", except for 1 comment, which `octocat` wrote._"},
		"reworded":             {pr.Content{Findings: []pr.Finding{{Claim: claim, Reworded: true}}}, byAI + "; `octocat` edited 1 finding._"},
	} {
		summary, got := renderOwn(test.content).Summary, ""
		if i := strings.Index(summary, "_Written"); i >= 0 {
			got = summary[i:]
		}
		if got != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

func TestAModelsWordsStayInertInAnotherText(t *testing.T) {
	const model = "This belongs to @team, so ask them."
	text := renderOwn(pr.Content{Summary: "Hi @ann.\n\n" + model, OriginalSummary: new("A cart."), Findings: []pr.Finding{
		{Claim: pr.Claim{Comment: model}, Placement: pr.Withheld, Dropped: true},
		{Claim: pr.Claim{Comment: "Hi @ann.\n\n" + model}, Own: true},
	}})
	for _, got := range []string{text.Summary, text.Comments[0].Body} {
		if !strings.Contains(got, "Hi @ann.\n\nThis belongs to `@team`,") {
			t.Errorf("got %q", got)
		}
	}
}
