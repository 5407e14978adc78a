package review_test

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/testkit/reviewertest"
	"github.com/mergelens/mergelens/internal/testkit/slow"
)

func TestABadAnchorIsSentBackOnce(t *testing.T) {
	t.Parallel()
	claims := []pr.Claim{claim(5, pr.Major, "Near."), claim(50, pr.Major, "Far.")}
	content := oneEdit(t).review(func(ctx context.Context, c *client) (string, error) {
		model{t, c}.read("diff", nil)
		failsWith(t, c.Submit(ctx, "Edits.", claims...), "finding 2", "outside the diff", "lines 2-8")
		equal(t, c.Submit(ctx, "Edits.", claims...), nil)
		failsWith(t, c.Submit(ctx, "Never mind."), "cannot be changed")
		return "", nil
	})
	equal(t, places(content.Findings), []string{"a.go:5 major inline", "a.go:50 major summary"})
	contains(t, content.Findings[1].Why, "outside the diff")
}

func TestAnUnreadDiffIsSentBackOnce(t *testing.T) {
	t.Parallel()
	f := newFixture(t, files{"b.go": numbered(60)},
		files{"a.go": "a\n", "b.go": edit(numbered(60), 5) + strings.Repeat("a longer filler line\n", 2000), "c.go": "c\n", "d.go": "d\n", "e.bin": "\x00\x00"})
	f.Repository.Passes = 1
	content := f.review(func(ctx context.Context, c *client) (string, error) {
		failsWith(t, c.Submit(ctx, "Fine."), "you have not read the diff")
		for range 2 { // a page counts once
			page, err := c.Call(ctx, "diff", nil)
			equal(t, err, nil)
			equal(t, strings.HasSuffix(page, "\nnext cursor: 1"), true)
		}
		model{t, c}.read("diff", args{"path": "d.go"})
		failsWith(t, c.Submit(ctx, "Fine."), `all of "b.go", "c.go".`, "cursor 1")
		return "", c.Submit(ctx, "Fine.")
	})
	equal(t, content.Read, 2)
	equal(t, content.Complete, false)
	equal(t, content.Unread, []pr.Unread{
		{Path: "b.go", Why: "the reviewer read 1 of its 2 hunks"},
		{Path: "c.go", Why: "the reviewer did not read it through"},
		{Path: "e.bin", Why: "binary"},
	})
	equal(t, f.audit.rows()[0].Paths, []string{"a.go", "b.go", "d.go"})
}

func TestHarmlessSlipsAreForgiven(t *testing.T) {
	t.Parallel()
	content := oneEdit(t).review(func(ctx context.Context, c *client) (string, error) {
		model{t, c}.read("diff", nil)
		return c.Call(ctx, "submit_review", args{"summary": "Edits.", "verdict": "approve", "findings": json.RawMessage(`[
			{"path": "./a.go", "line": "5", "side": "LEFT", "severity": " Major", "comment": "Gone.", "end_line": null, "suggestion": null, "confidence": 0.9},
			{"path": "b/a.go", "line": 900, "side": "RIGHT", "severity": "MINOR", "comment": "By quote.", "quote": "6 |step(6)", "title": null}]`)})
	})
	equal(t, places(content.Findings), []string{"a.go:5 major inline", "a.go:6 minor inline"})
	equal(t, content.Findings[0].Anchor.Side, pr.BaseSide)
}

func TestMalformedSubmissionsSayWhatToCorrect(t *testing.T) {
	t.Parallel()
	with := func(key string, value any) args {
		finding := args{"path": "a.go", "line": 5, "severity": "major", "comment": "Bad."}
		finding[key] = value
		return args{"summary": "Edits.", "findings": []args{finding}}
	}
	oneEdit(t).explore(func(m model) {
		m.read("diff", nil)
		for want, submission := range map[string]args{
			"`summary` is missing":         {"findings": []args{}},
			"`findings` must be a list":    {"summary": "Edits."},
			"a list, which is empty":       {"summary": "Edits.", "findings": "Two bugs."},
			"finding 1: it must be a JSON": {"summary": "Edits.", "findings": []string{"Bad."}},
			"201 findings":                 {"summary": "Edits.", "findings": slices.Repeat([]args{{}}, 201)},
			"`comment` is missing":         with("comment", " "),
			"limit of 1 MiB":               with("comment", strings.Repeat("x", 1<<20)),
		} {
			m.refused("submit_review", submission, want)
		}
	})
}

func TestAnOversizedRequestIsRefusedUnread(t *testing.T) {
	t.Parallel()
	_, err := oneEdit(t).run(t.Context(), reviewertest.Reports(strings.Repeat("x", 3<<20)))
	failsWith(t, err, "Too Large")
}

func TestAnOversizedCommentIsKept(t *testing.T) {
	t.Parallel()
	long := "```\n" + strings.Repeat("😀", 70_000)
	equal(t, oneEdit(t).findings(claim(5, pr.Major, long))[0].Comment, long)
}

func TestASubmissionSurvivesWhatComesAfter(t *testing.T) {
	t.Parallel()
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	f := oneEdit(t)
	result, err := f.run(ctx, func(ctx context.Context, c *client) (string, error) {
		_, err := reviewertest.Reports("Edits.", claim(5, pr.Major, "Bad."))(ctx, c)
		equal(t, err, nil)
		if len(f.model.Passes()) == 2 {
			interrupt()
		}
		return "", errors.New("exit status 1")
	})
	equal(t, err, nil)
	equal(t, places(result.Content.Findings), []string{"a.go:5 major inline"})
}

const printed = `{"summary":"Edits.","findings":[{"path":"a.go","line":5,"severity":"major","comment":"Use ` + "```go\\n{x}\\n```" + `"}]}`

func TestAPrintedReviewStandsIn(t *testing.T) {
	t.Parallel()
	f := oneEdit(t)
	content := f.review(prints("Checked {cfg}.\n```json\n" + printed + "\n```\nDone {ok}."))
	equal(t, places(content.Findings), []string{"a.go:5 major inline"})
	equal(t, len(f.model.Passes()), 2)
}

func TestAnUnusableAnswerIsRetriedOnce(t *testing.T) {
	t.Parallel()
	f := oneEdit(t)
	result, err := f.run(t.Context(), prints(printed[:60], printed))
	equal(t, err, nil)
	equal(t, len(result.Content.Findings), 1)
	equal(t, result.Usage, pr.Usage{InputTokens: 300, USD: 0.75})
	equal(t, len(f.audit.rows()), 3)
	first, second := f.model.Passes()[0].Prompt, f.model.Passes()[1].Prompt
	contains(t, second, strings.TrimSpace(first), "An earlier attempt")
	lacks(t, first, "An earlier attempt")
}

func TestAnUnusableAnswerIsNeverClean(t *testing.T) {
	slow.Test(t)
	t.Parallel()
	for want, script := range map[string]reviewertest.Script{
		"cut off":              prints(printed[:60]),
		"it is empty":          prints(""),
		"no JSON object":       prints("Looks good to me."),
		"`comment` is missing": prints(strings.Replace(printed, "comment", "x", 1)),
		"never read the diff":  func(context.Context, *client) (string, error) { return printed, nil },
	} {
		t.Run(want, func(t *testing.T) {
			f := oneEdit(t)
			result, err := f.run(t.Context(), script)
			failsWith(t, err, "no usable review", want)
			lacks(t, err.Error(), "Looks good")
			equal(t, result.Content, pr.Content{})
			equal(t, len(f.model.Passes()), 2)
		})
	}
}
