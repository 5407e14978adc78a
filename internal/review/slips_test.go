package review_test

import (
	"context"
	"encoding/json"
	"strings"
	"testing"

	"github.com/mergelens/mergelens/internal/comment"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/spec"
	"github.com/mergelens/mergelens/internal/testkit/reviewertest"
	"github.com/mergelens/mergelens/internal/testkit/slow"
)

// submits hands in JSON as it is, and again if it is sent back.
func submits(review string) reviewertest.Script {
	return func(ctx context.Context, c *client) (string, error) {
		var members args
		if err := json.Unmarshal([]byte(review), &members); err != nil {
			return "", err
		}
		if _, err := c.ReadDiff(ctx); err != nil {
			return "", err
		}
		if _, err := c.Call(ctx, "submit_review", members); err == nil {
			return "", nil
		}
		return c.Call(ctx, "submit_review", members)
	}
}

func bothWays(t *testing.T, review string, check func(t *testing.T, script reviewertest.Script)) {
	t.Helper()
	t.Run("printed", func(t *testing.T) { check(t, prints(review)) })
	t.Run("submitted", func(t *testing.T) { check(t, submits(review)) })
}

func TestSlipsKeepTheirFindings(t *testing.T) {
	slow.Test(t)
	t.Parallel()
	findings, _ := json.Marshal(strings.ReplaceAll(`[
		{"path": "a.go", "line": "2-2", "severity": "high", "comment": "One.\\n\\nTwo."},
		{"file": "~a.go:3~", "severity": "P2", "body": "By path."},
		{"path": "a.go", "line": 900, "quote": "~step(4)~", "severity": "minor", "comment": "In backticks."},
		{"quote": "~~~go\nedit(5)\n~~~", "severity": "minor", "comment": "By quote alone."},
		{"path": "a.go", "quote": "step(6)\\nstep(7)", "severity": "minor", "comment": "Escaped."},
		{"path": "a.go", "line": 8, "severity": "worrying", "comment": "Unknown severity."},
		{"severity": "minor", "comment": "No path."}]`, "~", "`"))
	bothWays(t, `{"summary": "Edits.\\n\\nMore.", "findings": `+string(findings)+`}`, func(t *testing.T, script reviewertest.Script) {
		t.Helper()
		content := oneEdit(t).review(script)
		equal(t, places(content.Findings), []string{
			"a.go:2 major inline", "a.go:8 major inline", ":0 minor summary",
			"a.go:3 minor inline", "a.go:4 minor inline", "a.go:5 minor inline", "a.go:6 minor inline",
		})
		equal(t, []string{content.Summary, content.Findings[0].Comment}, []string{"Edits.\n\nMore.", "One.\n\nTwo."})
		equal(t, content.Findings[2].Why, "the reviewer named no file")
		equal(t, content.Complete, true)
	})
}

func TestAnUnusableFindingIsNamedAndBarsApproval(t *testing.T) {
	t.Parallel()
	review := `{"summary": "Edits.", "verdict": "approve", "findings": [
		{"path": "a.go", "line": 5, "severity": "nit", "comment": "Sound."},
		{"path": "a.go", "line": 6, "severity": "critical", "what": "Leaks ` + token() + `"}]}`
	bothWays(t, review, func(t *testing.T, script reviewertest.Script) {
		t.Helper()
		f := approvable(t)
		content := f.review(script)
		contains(t, comment.Render(pr.Draft{Content: content}, comment.Style{}).Summary, "incomplete", "1 finding that could not be used", "Leaks [redacted]")
		equal(t, content.Verdict, pr.NoVerdict)
		contains(t, content.Refused.Why, "could not be used")
		equal(t, content.Complete, false)
	})
}

func TestAnUnusableFindingIsCountedInTheHeadline(t *testing.T) {
	t.Parallel()
	f := oneEdit(t)
	f.Repository.MinSeverity = pr.Major
	content := f.review(prints(`{"summary": "Edits.", "findings": [
		{"path": "a.go", "line": 5, "severity": "nit", "comment": "Withheld."},
		{"path": "a.go", "line": 6, "severity": "critical", "what": "Leaks."}]}`))
	equal(t, content.FullTally(), "1 unusable; withheld: 1 nit")
	content.Since = "abcdef0"
	contains(t, comment.Render(pr.Draft{Content: content}, comment.Style{}).Summary, "**: 1 unusable\n")
}

func TestOnlyFindingsTakeThePlaceOfAnEmptyList(t *testing.T) {
	slow.Test(t)
	t.Parallel()
	for member, want := range map[string]int{
		`"comments": "Looks good."`:   0,
		`"comments": ["Looks good."]`: 0,
		`"issues": [{"path": "a.go", "line": 5, "severity": "major", "comment": "Bad."}]`: 1,
	} {
		content := oneEdit(t).review(prints(`{"summary": "Edits.", "findings": [], ` + member + `}`))
		equal(t, len(content.Findings), want)
	}
}

func approvable(t *testing.T) *fixture {
	t.Helper()
	f := oneEdit(t)
	f.forge.can.Verdicts, f.Repository.Verdicts = true, []pr.Verdict{pr.Approve}
	f.Repository.Account = &spec.Account{User: "me"}
	return f
}

func TestFindingsThatWereSentBackStandIfTheModelStops(t *testing.T) {
	t.Parallel()
	f := oneEdit(t)
	content := f.review(func(_ context.Context, c *client) (string, error) {
		model{t, c}.read("diff", nil)
		model{t, c}.refused("submit_review", args{"summary": "Edits.", "fixed": []args{{}}, "rejected": "all", "findings": []args{
			{"path": "a.go", "line": 5, "severity": "bad", "comment": "Bad.", "title": strings.Repeat("word ", 300)},
			{"line": "five", "severity": "minor", "comment": "Lost."},
		}}, "finding 1: `severity` must be", "at most 1000 bytes", "finding 2: `path` is missing", "whole numbers", "`fixed` must be", "`rejected` must be")
		return "I have submitted my review.", nil
	})
	equal(t, places(content.Findings), []string{"a.go:5 major inline", ":0 minor summary"})
	equal(t, len(f.model.Passes()), 2)
}

func TestMaskingLeavesOtherScriptsIntact(t *testing.T) {
	t.Parallel()
	const persian = "می\u200cشود "
	split := token()[:9] + "\u200d" + token()[9:]
	found := oneEdit(t).findings(claim(5, pr.Major, persian+token()), claim(6, pr.Major, persian+split))
	equal(t, []string{found[0].Comment, found[1].Comment}, []string{persian + "[redacted]", persian + "[redacted]"})
}
