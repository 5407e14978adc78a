package comment_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/mergelens/mergelens/internal/comment"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/testkit/slow"
)

func TestMarkNumbersThePartsOfACopy(t *testing.T) {
	text := pr.Text{Summary: "summary", Comments: []pr.Comment{{Finding: "aa", Body: "one"}, {Finding: "bb", Body: "two"}}}
	marked := comment.Mark(text, marker)

	for i, c := range []struct {
		body, words string
		finding     pr.Digest
	}{
		{marked.Comments[0].Body, text.Comments[0].Body, "aa"},
		{marked.Comments[1].Body, text.Comments[1].Body, "bb"},
		{marked.Summary, text.Summary, ""},
	} {
		want := marker
		want.Part, want.Parts, want.Finding = i+1, 3, c.finding
		got, _ := comment.ParseMarker(c.body)
		if diff := cmp.Diff(want, got); diff != "" || got.IsSummary() != (i == 2) {
			t.Errorf("part %d: summary %t\n%s", i+1, got.IsSummary(), diff)
		}
		if got := comment.Unmark(c.body); got != c.words {
			t.Errorf("Unmark = %q, want %q", got, c.words)
		}
	}
}

func TestOnlyTheSummaryHasTheBaseline(t *testing.T) {
	m := marker
	m.Baseline = pr.Baseline{Head: head, MergeBase: pr.Commit(strings.Repeat("b", 40)), Settings: pr.DigestOf("settings")}
	marked := comment.Mark(comment.Render(draft(finding("Words.")), github), m)
	summary, _ := comment.ParseMarker(marked.Summary)
	inline, _ := comment.ParseMarker(marked.Comments[0].Body)
	equal(t, m.Baseline, summary.Baseline)
	equal(t, m.Requests, summary.Requests)
	equal(t, pr.Baseline{}, inline.Baseline)
}

func TestParseMarker(t *testing.T) {
	for body, want := range map[string]bool{
		forged:                                true,
		"text\r\n\r\n" + forged + " \r\n\r\n": true,
		"":                                    false,
		forged + "\n\nmore":                   true,
		"````\n```\n````\n\n" + forged + "\r\nA note.": true,
		"````\n```\n" + forged + "\n````\nA note.":     false,
		"~~~ text\n" + forged + "\n~~~":                false,
		"> " + forged + "\n\nA reply.":                 false,
		"> " + forged:                                  false,
		`\` + forged:                                   false,
		"```\n" + forged + "\n```":                     false,
		forged + "/other":                              false,
		strings.Replace(forged, "v1", "v2", 1):         false,
		strings.Replace(forged, "1/1", "2/1", 1):       false,
		strings.Replace(forged, "1/1", "0/0", 1):       false,
	} {
		if _, got := comment.ParseMarker(body); got != want {
			t.Errorf("ParseMarker(%q) = %t", body, got)
		}
	}
}

func TestTheLargestMarkerFits(t *testing.T) {
	slow.Test(t)
	large := marker
	large.Head = pr.Commit(strings.Repeat("a", 64))
	large.Requests = slices.Repeat(marker.Requests, 100)
	large.Baseline = pr.Baseline{MergeBase: large.Head, Settings: pr.DigestOf()}
	d := many(30, pr.InSummary)
	d.Findings[0].Placement = pr.Inline
	for limit := 3000; limit < 3100; limit += 10 {
		style := github
		style.Capabilities.MaxBody = limit
		checkSafe(t, comment.Mark(comment.Fold(comment.Render(d, style), "Moved here.", limit), large).Summary, limit)
	}
	// The longest comment that is not cut fills the body.
	for n := 2000; ; n-- {
		style := github
		style.Capabilities.MaxBody = 2000
		text := comment.Render(draft(finding(strings.Repeat("a", n))), style)
		if !strings.Contains(text.Comments[0].Body, "Shortened") {
			checkSafe(t, comment.Mark(text, large).Comments[0].Body, 2000)
			return
		}
	}
}

func FuzzParseMarker(f *testing.F) {
	f.Add(forged)
	f.Add(comment.Mark(pr.Text{Summary: "text"}, marker).Summary + "\r\n")
	f.Fuzz(func(t *testing.T, body string) {
		if _, ok := comment.ParseMarker(comment.Unmark(body)); ok {
			t.Fatal("Unmark left a marker")
		}
		m, ok := comment.ParseMarker(body)
		if !ok {
			return
		}
		again, ok := comment.ParseMarker(comment.Mark(pr.Text{Summary: body}, m).Summary)
		if !ok || again.Head != m.Head || again.Post != m.Post || m.Part < 1 || m.Part > m.Parts {
			t.Fatalf("%+v came back as %+v", m, again)
		}
	})
}
