package comment_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/mergelens/mergelens/internal/comment"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/sys/secret"
	"github.com/mergelens/mergelens/internal/testkit/slow"
)

// Recall shows whether the spans are right.
var anySpans = cmpopts.IgnoreFields(pr.Text{}, "Spans")

func TestRender(t *testing.T) {
	inline := finding("The map is nil here.")
	inline.Suggestion, inline.Applies = new("\tseen = map[string]bool{}"), true
	outside := finding("This caller ignores the error.")
	outside.Anchor, outside.Placement, outside.Why, outside.Severity = nil, pr.InSummary, "outside the diff", pr.Minor
	nit := finding("Rename it.")
	nit.Placement, nit.Severity = pr.Withheld, pr.Nit
	d := draft(inline, outside, nit)
	d.Unread = []pr.Unread{{Path: "a b.bin", Why: "binary"}, {Path: "go.sum", Why: "lock file"}, {Path: "naïve\n.png", Why: "binary"}}

	want := pr.Text{
		Summary: ticks(`**Review of '0123456'**: 1 major, 1 minor

Retries failed webhooks.

**[minor]** Title

'main.go:12' (not inline: outside the diff)

This caller ignores the error.

**Not read in full:** 3 files

- 'a b.bin', '"na\u00efve\n.png"' (binary)
- 'go.sum' (lock file)

_Written for 'octocat' by AI ('claude.main', model 'opus') with mergelens._`),
		Listed: []pr.Digest{outside.ID},
		Comments: []pr.Comment{{
			Finding: inline.ID,
			Anchor:  *inline.Anchor,
			Body:    "**[major]** Title\n\nThe map is nil here.\n\n```suggestion\n\tseen = map[string]bool{}\n```",
		}},
	}
	if diff := cmp.Diff(want, comment.Render(d, github), anySpans); diff != "" {
		t.Error(diff)
	}
}

// reaching makes a finding cover further lines, on a forge that must be told so.
func reaching(lines int) func(*pr.Finding, *comment.Style) {
	return func(f *pr.Finding, s *comment.Style) {
		f.Anchor.End.Head += lines
		s.Capabilities.SuggestionReach = 100
	}
}

func TestFoldedSuggestionLosesItsReach(t *testing.T) {
	f, style := finding("Words."), github
	f.Suggestion, f.Applies = new("x"), true
	reaching(2)(&f, &style)
	folded := comment.Fold(comment.Render(draft(f), style), "Refused.", style.Capabilities.MaxBody)
	wantAll(t, folded.Summary, "Words.\n\nSuggested change:\n\n```\nx\n```")
}

// On GitLab the second fence would end the block of code, and free the mention.
func TestQuoteFencesAreEscaped(t *testing.T) {
	equal(t, "\\>>>\n```\n\\>>>\n@all\n```", cleaned(">>>\n```\n>>>\n@all\n```"))
}

func TestSuggestions(t *testing.T) {
	const plain = "Suggested change:\n\n```\nx\n```"
	for _, c := range []struct {
		name, code string
		change     func(*pr.Finding, *comment.Style)
		want       string
	}{
		{name: "deletion", want: "```suggestion\n```"},
		{name: "final line feed", code: "x\n", want: "```suggestion\nx\n```"},
		{name: "fences inside", code: "```\n````", want: "`````suggestion\n```\n````\n`````"},
		{name: "command inside", code: "/merge", want: "Suggested change:\n\n```\n\\/merge\n```"},
		{name: "carriage return", code: "x\r\n", want: plain},
		{name: "not UTF-8", code: "caf\xe9", want: "Suggested change:\n\n```\ncaf\ufffd\n```"},
		{name: "masked", code: secret.Mask, want: "Suggested change:\n\n```\n" + secret.Mask + "\n```"},
		{name: "too large", code: strings.Repeat("x", 70000), want: "_The suggested change is too large to show._"},
		{"inexact", "x", func(f *pr.Finding, _ *comment.Style) { f.Applies = false }, plain},
		{"forge has none", "x", func(_ *pr.Finding, s *comment.Style) { s.Capabilities.Suggestions = false }, plain},
		{"range", "x", func(f *pr.Finding, _ *comment.Style) { f.Anchor.End.Head++ }, "```suggestion\nx\n```"},
		{"forge has no ranges", "x", func(f *pr.Finding, s *comment.Style) { f.Anchor.End.Head++; s.Capabilities.Ranges = false }, plain},
		{"reach of one line", "x", reaching(0), "```suggestion:-0+0\nx\n```"},
		{"longest reach", "", reaching(100), "```suggestion:-100+0\n```"},
		{"out of reach", "x", reaching(101), plain},
		{"blank, which would delete", "\n", reaching(0), "Suggested change:\n\n```\n\n```"},
	} {
		t.Run(c.name, func(t *testing.T) {
			f, style := finding("Words."), github
			f.Suggestion, f.Applies = &c.code, true
			if c.change != nil {
				c.change(&f, &style)
			}
			if got, want := comment.Render(draft(f), style).Comments[0].Body, "**[major]** Title\n\nWords.\n\n"+c.want; got != want {
				t.Errorf("got %q, want %q", got, want)
			}
		})
	}
}

func TestOversizedFindingIsCutAndClosed(t *testing.T) {
	text := comment.Render(draft(finding("```go\n"+strings.Repeat("😀", 70000))), github)
	checkText(t, text, 65536)
	wantAll(t, text.Comments[0].Body, strings.Repeat("😀", 14000)+"…\n```\n\n_Shortened to fit._")
}

// many returns n findings with long comments, titled "Fault 0." and so on.
func many(n int, placement pr.Placement) pr.Draft {
	d := draft()
	for i := range n {
		f := finding(strings.Repeat("Some words. ", 100))
		f.ID, f.Title, f.Placement = pr.DigestOf(fmt.Sprint(i)), fmt.Sprintf("Fault %d.", i), placement
		d.Findings = append(d.Findings, f)
	}
	return d
}

func TestNoFindingVanishesSilently(t *testing.T) {
	const limit = 11000
	style := github
	style.Capabilities.MaxBody = limit
	for _, placement := range []pr.Placement{pr.InSummary, pr.Inline} {
		text := comment.Fold(comment.Render(many(50, placement), style), "Moved here.", limit)
		checkText(t, text, limit)
		wantAll(t, text.Summary, "shortened to fit", "_Written for")
		if got := strings.Count(text.Summary, ".\n\nSome words") + strings.Count(text.Summary, "`\n\nSome words"); got != 50 {
			t.Errorf("%s: %d of 50 findings keep some of their words", placement, got)
		}

		text = comment.Fold(comment.Render(many(300, placement), style), "Moved here.", limit)
		checkText(t, text, limit)
		wantAll(t, text.Summary, "Fault 0.", fmt.Sprintf("no room for %d more findings", 300-strings.Count(text.Summary, "Fault ")))
		equal(t, strings.Count(text.Summary, "Fault "), len(text.Listed))
	}
}

func TestFoldIntoAFullSummary(t *testing.T) {
	slow.Test(t)
	d := many(120, pr.InSummary)
	for i := range 40 {
		d.Findings[i].Placement = pr.Inline
	}
	d.Earlier = followUps(100)
	for limit := 3000; limit < 16000; limit += 1999 {
		style := github
		style.Capabilities.MaxBody = limit
		rendered := comment.Render(d, style)
		text := comment.Fold(rendered, "Moved here.", limit)
		checkText(t, text, limit)
		equal(t, rendered.Fixed, text.Fixed)
		for _, r := range comment.Recall(threadsOf(comment.Mark(text, marker), 0)) {
			i := slices.IndexFunc(d.Findings, func(f pr.Finding) bool { return f.ID == r.Finding })
			equal(t, d.Findings[i].Title, r.Title)
		}
	}
}

func TestUnreadFilesAreBoundedAndCounted(t *testing.T) {
	d := draft()
	for i := range 500 {
		d.Unread = append(d.Unread, pr.Unread{Path: fmt.Sprintf("%d.png", i), Why: "binary"})
	}
	for i := range 12 {
		d.Unread = append(d.Unread, pr.Unread{Path: "x", Why: fmt.Sprint("reason ", i)})
	}
	wantAll(t, comment.Render(d, github).Summary, "512 files", "`19.png` and 480 more (binary)", "- and 3 more files")
}

func TestFold(t *testing.T) {
	added := finding("Ask @bob.\n\n~~~\n```suggestion\n~~~")
	added.Suggestion, added.Applies, added.Anchor.End.Head = new("x"), true, 14
	deleted := finding("This was needed.")
	deleted.Anchor = &pr.Anchor{Path: "old.go", Side: pr.BaseSide, Start: pr.Position{Base: 7}, End: pr.Position{Base: 7}}

	want := pr.Text{Listed: []pr.Digest{added.ID, deleted.ID}, Summary: ticks(`**Review of '0123456'**: 2 major

Retries failed webhooks.

The forge refused these comments.

**[major]** Title

'main.go:12-14'

Ask '@bob'.

~~~
'''suggestion
~~~

Suggested change:

'''
x
'''

**[major]** Title

'old.go:7' before this change

This was needed.

_Written for 'octocat' by AI ('claude.main', model 'opus') with mergelens._`)}
	got := comment.Fold(comment.Render(draft(added, deleted), github), "The forge refused these comments.", 65536)
	if diff := cmp.Diff(want, got, anySpans); diff != "" {
		t.Error(diff)
	}
}
