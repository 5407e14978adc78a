package web_test

import (
	"strings"
	"testing"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/report/score"
	"github.com/mergelens/mergelens/internal/view/web"
)

// comparedOn has some text wherever a repository, a user or a model can put it.
func comparedOn(text, diff string) score.Result {
	finding := func(title string) pr.Finding {
		return pr.Finding{Claim: pr.Claim{Path: text, Severity: pr.Severity(text), Title: title + text, Comment: text, Suggestion: &text}}
	}
	c := score.Case{
		Name: text, Base: pr.Commit(text), Head: pr.Commit(text),
		Defects: []score.Defect{{Path: text, Line: 1, Description: text, FixedBy: pr.Commit(text), FixMessage: text, FixDiff: diff}},
		Reviews: []score.Review{
			{Status: score.Scored, Findings: []pr.Finding{finding("Unrelated"), finding("Matching")}, Matches: []score.Match{{Findings: []int{1}, Why: text}}},
			{Status: score.Scored},
		},
	}
	failed := score.Case{Name: text, Defects: []score.Defect{{}}, Reviews: []score.Review{{Status: score.Failed, Why: text}}}
	return score.Result{Repository: text, Contenders: []string{"one" + text, "two" + text}, Cases: []score.Case{c, failed}}
}

func TestABacktestPageKeepsHostileTextAsText(t *testing.T) {
	const markup = "\"><script>alert(1)</script><img src=x>\u202e\x1b"
	page := drawn(t)(web.Backtest(comparedOn(markup, markup+"\n@@ "+markup+"\n+"+markup+"\n")))
	for _, text := range []string{"<script", "<img", "ZgotmplZ", "NaN", " style=", "\u202e", "\x1b"} {
		if strings.Contains(page, text) {
			t.Errorf("the page has %q", text)
		}
	}
}

func TestABacktestPageShowsTheFixAndThenWhatWasSaid(t *testing.T) {
	r := comparedOn("", "diff --git a/NEWS b/NEWS\n@@ -0,0 +1,299 @@\n"+strings.Repeat("+new\n", 299)+
		"diff --git a/q.sql b/q.sql\nindex 1..2\n--- a/q.sql\n+++ b/q.sql\n@@ -1 +0,0 @@\n--- a comment\n")
	r.Cases[0].Defects[0].Path = "q.sql"
	rest := drawn(t)(web.Backtest(r))
	for _, text := range []string{
		"default-src", "within noise", "1 of 1 (100%)", "not confirmed by a model", "Learnings", "not counted as missed", "only <bdi>one</bdi> found it",
		`"heading"><td>--- a/q.sql`, `"deleted"><td>-- a comment`, `"added"><td>new`, "104 more lines",
		`badge found`, "Matching", `badge missed`, "1 other finding", "Unrelated", "badge failed", "badge skipped",
	} {
		_, after, ok := strings.Cut(rest, text)
		if !ok {
			t.Fatalf("%q is missing or out of order in:\n%s", text, rest)
		}
		rest = after
	}
	if page := drawn(t)(web.Backtest(score.Result{})); !strings.Contains(page, "No case was scored") {
		t.Errorf("an empty result gives:\n%s", page)
	}
}
