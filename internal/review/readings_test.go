package review_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/reviewers"
	"github.com/mergelens/mergelens/internal/spec"
	"github.com/mergelens/mergelens/internal/sys/secret"
	"github.com/mergelens/mergelens/internal/testkit/reviewertest"
	"github.com/mergelens/mergelens/internal/testkit/slow"
)

func TestAReviewTakesTheRunsThatItsPlanStates(t *testing.T) {
	slow.Test(t)
	t.Parallel()
	for _, c := range []struct {
		passes      spec.Passes
		lines, runs int
	}{
		{spec.AutoPasses, 1000, 1},
		{spec.AutoPasses, 1001, 2},
		{spec.AutoPasses, 1501, 3},
		{spec.AutoPasses, 3001, 4},
		{1, 3000, 1},
		{2, 3001, 4},
		{spec.DeepPasses, 10, 3},
		{spec.DeepPasses, 501, 4},
		{spec.DeepPasses, 1600, 9},
	} {
		f := newFixture(t, nil, files{"a.go": numbered(c.lines)})
		f.Repository.Passes = c.passes
		got := [2]int{f.runs(reviewertest.Reports("Clean.")), f.Repository.FindingRuns(c.lines)}
		if got != [2]int{c.runs, c.runs} {
			t.Errorf("passes = %s, %d lines: ran %d and planned %d, want %d", c.passes, c.lines, got[0], got[1], c.runs)
		}
	}
}

func TestAScriptForOpenMergeLensIsGivenNoOutline(t *testing.T) {
	t.Parallel()
	f := newFixture(t, nil, files{"a.go": numbered(1001)})
	f.Repository.Reviewer.Protocol = spec.OpenMergeLens
	equal(t, [2]int{f.runs(reviewertest.Reports("Clean.")), f.Repository.FindingRuns(1001)}, [2]int{1, 1})
}

func TestEachKindOfADeepReviewGetsItsOwnPartOfTheDiff(t *testing.T) {
	slow.Test(t)
	t.Parallel()
	f := newFixture(t, nil, manyFiles(26)) // 1,950 lines
	f.Repository.Passes, f.Repository.Prompt = spec.DeepPasses, "Mind the money."
	diffs, content := f.shares()
	equal(t, content.Complete, true)
	equal(t, len(diffs), f.Repository.FindingRuns(1950))

	lines, passes := map[string][]int{}, f.model.Passes()
	for i, p := range passes {
		equal(t, p.Cache, passes[0].Cache)
		task, shared := strings.CutPrefix(p.Prompt, p.Cache.Opening)
		equal(t, shared && p.Cache.Key != "", true)
		contains(t, p.Cache.Opening, "Mind the money.")
		role, _, _ := strings.Cut(strings.TrimPrefix(task, "\n# Your role: "), "\n")
		if lines[role] = append(lines[role], strings.Count(diffs[i], "+|")); strings.Contains(role, "fit") {
			contains(t, diffs[i], `"pkg0/file0.go" (added, +75 -0; group 1, outline only)`, `"pkg1/file25.go" (added, +75 -0; group 2,`)
		}
	}
	equal(t, lines, map[string][]int{
		"finder":                                  {1500, 450},
		"finder, for how the parts fit together":  {0},
		"finder, comparing the base and the head": {1500, 450},
		"finder, line by line":                    {488, 488, 488, 486},
	})
}

func TestWhatOnlyASweepFindsIsVerified(t *testing.T) {
	t.Parallel()
	f := oneEdit(t)
	f.Repository.Passes = spec.DeepPasses
	clean, found := reviewertest.Reports("Clean."), reviewertest.Reports("Slips.", claim(5, pr.Major, "Bad."))
	equal(t, places(f.review(inTurn(clean, clean, found, found)).Findings), []string{"a.go:5 major inline"})
	equal(t, reviewertest.IsVerifier(f.model.Passes()[3].Prompt), true)
}

func TestLaterPassesStartAtTheFirstAnswer(t *testing.T) {
	t.Parallel()
	f := oneEdit(t)
	f.Repository.Passes, f.slots = 2, semaphore.NewWeighted(2)
	var answering atomic.Bool
	clean, started := reviewertest.Reports("Clean."), make(chan struct{})
	f.review(inTurn(
		func(ctx context.Context, c *client) (string, error) {
			time.Sleep(50 * time.Millisecond) // in which the other would start, if it did not wait
			answering.Store(true)
			model{t, c}.read("pull_request", nil)
			<-started // it does not wait for this pass to end
			return clean(ctx, c)
		},
		func(ctx context.Context, c *client) (string, error) {
			if close(started); !answering.Load() {
				return "", errors.New("started before the first answer")
			}
			return clean(ctx, c)
		}))
}

type otherFamily struct{ *reviewertest.Reviewer }

func (otherFamily) Recipient() string { return "other" }

// addSecond gives the job a second reviewer, of which a run costs a dollar.
func (f *fixture) addSecond(script reviewertest.Script) *reviewertest.Reviewer {
	second := &reviewertest.Reviewer{Script: script, Usage: pr.Usage{USD: 1}}
	f.Second, f.SecondDisclosure = otherFamily{second}, pr.Disclosure{Consent: "c1"}
	f.Repository.SecondReviewer = &spec.Reviewer{Type: "codex", Name: "other", Timeout: time.Hour}
	return second
}

func TestTwoReviewersFindAndTheFirstVerifies(t *testing.T) {
	t.Parallel()
	f := oneEdit(t)
	f.Passes = new(store)
	both, mine, theirs := claim(3, pr.Major, "Both."), claim(4, pr.Major, "Mine."), claim(5, pr.Major, "Theirs.")
	second := f.addSecond(func(ctx context.Context, c *client) (string, error) {
		if deadline, _ := ctx.Deadline(); time.Until(deadline) < 30*time.Minute {
			return "", errors.New("it has the timeout of the first")
		}
		return reviewertest.Reports("Two.", both, theirs)(ctx, c)
	})
	script := reviewertest.ByRole(reviewertest.Reports("One.", both, mine),
		reviewertest.Submits(reviewertest.Review{Summary: "All.", Findings: []pr.Claim{both, mine, theirs}, Candidates: [][]int{{1}, {2}, {3}}}))
	result, err := f.run(t.Context(), script)
	equal(t, errors.Join(err, result.SecondFailure), nil)
	var found, sent []string
	for _, finding := range result.Content.Findings {
		found = append(found, fmt.Sprint(finding.Comment, finding.FoundBy))
	}
	equal(t, found, []string{"Both.[claude.main codex.other]", "Mine.[claude.main]", "Theirs.[codex.other]"})
	for _, d := range f.audit.rows() {
		sent = append(sent, d.Recipient+" "+string(d.Consent))
	}
	equal(t, sent, []string{"scripted c0", "other c1", "scripted c0"})
	equal(t, result.Usage.USD == 1.5 && result.BySecond && result.Content.Complete, true)

	equal(t, f.review(fails), result.Content)
	equal(t, len(second.Passes()), 1)
}

func TestAReviewGoesOnWithoutItsSecondReviewerButDoesNotApprove(t *testing.T) {
	slow.Test(t)
	t.Parallel()
	f := newFixture(t, nil, files{"a.go": numbered(200)})
	f.allowVerdicts().Passes = new(store)
	second := f.addSecond(func(context.Context, *client) (string, error) {
		return "", &reviewers.UnavailableError{Reason: "no quota for plain-words-of-a-key"}
	})
	second.Credentials = []secret.Value{secret.New("plain-words-of-a-key")}
	f.Repository.SecondReviewer.ContextTokens = 20_000 // so that it has two groups
	approves := reviewertest.Submits(reviewertest.Review{Summary: "Fine.", Verdict: pr.Approve})

	result, err := f.run(t.Context(), approves)
	equal(t, err, nil)
	equal(t, result.SecondFailure.Error(), "no quota for [redacted]")
	equal(t, errors.As(result.SecondFailure, new(*reviewers.UnavailableError)), true)
	wantVerdict(t, result.Content, "the second reviewer did not finish")
	equal(t, result.Content.Complete || result.BySecond, false)
	contains(t, result.Content.Summary, "did not finish", "Fine.")
	lacks(t, result.Content.Summary, "quota")
	equal(t, len(second.Passes()), 1)

	second.Script = approves
	equal(t, f.review(fails).Verdict, pr.Approve)
	equal(t, len(second.Passes()), 3)
}

func TestTwoReviewersShareOneBudgetAndNoCredentials(t *testing.T) {
	t.Parallel()
	f := newFixture(t, nil, files{"a.go": "plain-words-of-a-key\n"})
	second := f.addSecond(func(context.Context, *client) (string, error) { return "", reviewers.ErrOverBudget })
	second.Credentials, f.Budget = []secret.Value{secret.New("plain-words-of-a-key")}, 1
	_, err := f.run(t.Context(), func(ctx context.Context, c *client) (string, error) {
		lacks(t, model{t, c}.read("diff", nil), "plain-words")
		return "", c.Submit(ctx, "Fine.")
	})
	failsWith(t, err, "second finder", "usd_per_review")
	equal(t, [2]float64{f.model.Passes()[0].MaxUSD, second.Passes()[0].MaxUSD}, [2]float64{0.5, 0.75})
}
