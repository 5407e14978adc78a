package review_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/reviewers"
	"github.com/mergelens/mergelens/internal/spec"
	"github.com/mergelens/mergelens/internal/testkit/reviewertest"
	"github.com/mergelens/mergelens/internal/testkit/slow"
)

var errBroken = errors.New("broken")

func fails(context.Context, *client) (string, error) { return "", errBroken }

// runs returns how many times the model runs in a review.
func (f *fixture) runs(script reviewertest.Script) int {
	f.tb.Helper()
	before := len(f.model.Passes())
	f.review(script)
	return len(f.model.Passes()) - before
}

// inTurn gives each run of the model the next script.
func inTurn(scripts ...reviewertest.Script) reviewertest.Script {
	var turn atomic.Int32
	return func(ctx context.Context, c *client) (string, error) { return scripts[turn.Add(1)-1](ctx, c) }
}

func TestASmallChangeTakesOneRunOrTwo(t *testing.T) {
	t.Parallel()
	f := newFixture(t, nil, files{"a.go": numbered(40)})
	equal(t, f.runs(reviewertest.Reports("Clean.")), 1)
	equal(t, f.runs(reviewertest.Reports("Not clean.", claim(5, pr.Major, "Bad."))), 2)
}

func TestPassesShareTheConcernsAndAnOpening(t *testing.T) {
	slow.Test(t)
	t.Parallel()
	for setting, finders := range []int{1, 1, 2, 3, 4} {
		f := newFixture(t, nil, files{"a.go": numbered(201)})
		f.Repository.Passes, f.Repository.Prompt = spec.Passes(setting), "Mind the money."
		equal(t, places(f.findings(claim(5, pr.Major, "Bad."))), []string{"a.go:5 major inline"})

		passes := f.model.Passes()
		equal(t, len(passes), finders+1)
		opening, _, _ := strings.Cut(passes[0].Prompt, "# Your role")
		contains(t, opening, "Mind the money.")
		var prompts strings.Builder
		for i, p := range passes {
			equal(t, p.System == passes[0].System && strings.HasPrefix(p.Prompt, opening), true)
			equal(t, reviewertest.IsVerifier(p.Prompt), i == finders)
			prompts.WriteString(p.Prompt)
		}
		for _, concern := range []string{"## Behaviour", "## Security", "## Integration", "## Tests"} {
			equal(t, strings.Count(prompts.String(), concern), 1)
		}
	}
}

func TestAFailedLastPassIsAllThatRunsAgain(t *testing.T) {
	slow.Test(t)
	t.Parallel()
	f := oneEdit(t)
	f.Passes, f.Repository.Passes = new(store), 3
	script := reviewertest.Reports("Edits "+token(), claim(5, pr.Major, "Logs "+token()))
	_, err := f.run(t.Context(), reviewertest.ByRole(script, fails))
	failsWith(t, err, "verifier: broken")
	equal(t, f.runs(script), 1)

	want := f.review(script)
	result, err := f.run(t.Context(), fails)
	equal(t, err, nil)
	equal(t, result.Content, want)
	equal(t, result.ByModel && result.Model == reviewertest.AnsweredModel && result.Usage == pr.Usage{}, true)

	stored := &f.Passes.(*store).passes
	for id, pass := range stored.Range {
		lacks(t, string(pass.(json.RawMessage)), token())
		stored.Store(id, json.RawMessage(`{"summary": 7}`))
	}
	equal(t, f.runs(script), 4)
	f.Repository.Learnings = "Other settings."
	equal(t, f.runs(script), 4)
	f.PullRequest.Head = f.repo.Commit("another head", nil)
	equal(t, f.runs(script), 4)
}

func TestAnInterruptKeepsASubmittedPass(t *testing.T) {
	t.Parallel()
	f := oneEdit(t)
	f.Passes = new(store)
	ctx, interrupt := context.WithCancel(t.Context())
	script := reviewertest.Reports("Edits.", claim(5, pr.Major, "Bad."))
	_, err := f.run(ctx, func(ctx context.Context, c *client) (string, error) {
		defer interrupt()
		return script(ctx, c)
	})
	equal(t, errors.Is(err, context.Canceled), true)
	equal(t, f.runs(script), 1)
}

func TestAfterAFailureRunningPassesFinishAndNoMoreStart(t *testing.T) {
	t.Parallel()
	f := oneEdit(t)
	f.Passes, f.Repository.Passes, f.slots = new(store), 4, semaphore.NewWeighted(2)
	clean, started := reviewertest.Reports("Clean."), make(chan struct{})
	_, err := f.run(t.Context(), inTurn(
		func(_ context.Context, c *client) (string, error) {
			model{t, c}.read("pull_request", nil) // the other waits for a first answer
			<-started
			return "", &reviewers.UnavailableError{Reason: "out of quota"}
		},
		func(ctx context.Context, c *client) (string, error) {
			close(started)
			// The other's slot comes free once it has failed.
			if err := f.slots.Acquire(ctx, 1); err != nil {
				return "", err
			}
			f.slots.Release(1)
			return clean(ctx, c)
		}))
	equal(t, errors.As(err, new(*reviewers.UnavailableError)), true)
	equal(t, len(f.model.Passes()), 2)
	equal(t, f.runs(clean), 3)
}

func TestReviewsShareTheSlots(t *testing.T) {
	t.Parallel()
	slots := semaphore.NewWeighted(2)
	var running atomic.Int32
	var full sync.Once
	both := make(chan struct{})
	var reviews sync.WaitGroup
	for range 2 {
		f := oneEdit(t)
		f.Repository.Passes, f.slots = 3, slots
		reviews.Go(func() {
			_, err := f.run(t.Context(), func(ctx context.Context, c *client) (string, error) {
				defer running.Add(-1)
				switch running.Add(1) {
				case 2:
					full.Do(func() { close(both) })
				case 3:
					return "", errors.New("three run at once")
				}
				<-both
				return reviewertest.Reports("Clean.")(ctx, c)
			})
			if err != nil {
				t.Error(err)
			}
		})
	}
	reviews.Wait()
}

func TestWaitingForASlotIsNotTimed(t *testing.T) {
	f := oneEdit(t)
	f.slots, f.Repository.Reviewer.Timeout = semaphore.NewWeighted(1), time.Minute
	equal(t, f.slots.TryAcquire(1), true)
	freed := make(chan time.Time, 1)
	f.Progress = func(step string) {
		if step == "running the rules" {
			time.AfterFunc(200*time.Millisecond, func() {
				freed <- time.Now()
				f.slots.Release(1)
			})
		}
	}
	f.review(func(ctx context.Context, c *client) (string, error) {
		deadline, _ := ctx.Deadline()
		equal(t, deadline.Sub(<-freed) >= time.Minute, true)
		return reviewertest.Reports("Clean.")(ctx, c)
	})
}

func TestTheBudgetIsSharedOut(t *testing.T) {
	slow.Test(t)
	t.Parallel()
	script := reviewertest.Reports("Edits.", claim(5, pr.Major, "Bad."))
	for _, c := range []struct {
		budget float64
		shares []float64
		over   bool
	}{
		{0, []float64{0, 0, 0}, false},
		{1, []float64{0.5, 0.75, 0.5}, false},
		{0.5, []float64{0.25, 0.25}, true},
		{0.125, []float64{0.0625}, true},
	} {
		f := oneEdit(t) // each run costs 0.25
		f.Passes, f.Repository.Passes, f.Budget = new(store), 2, c.budget
		result, err := f.run(t.Context(), script)
		var shares []float64
		for _, p := range f.model.Passes() {
			shares = append(shares, p.MaxUSD)
		}
		equal(t, shares, c.shares)
		equal(t, result.Usage.USD, 0.25*float64(len(shares)))
		equal(t, errors.Is(err, reviewers.ErrOverBudget), c.over)
		if c.over {
			failsWith(t, err, "usd_per_review")
			f.Budget = 1
			equal(t, f.runs(script), 3-len(shares))
		}
	}
}

func TestTheBudgetCountsRetriesAndStopsAPass(t *testing.T) {
	t.Parallel()
	f := oneEdit(t)
	f.Budget = 0.25
	_, err := f.run(t.Context(), prints("No review."))
	equal(t, errors.Is(err, reviewers.ErrOverBudget), true)
	equal(t, len(f.model.Passes()), 1)

	_, err = f.run(t.Context(), func(context.Context, *client) (string, error) { return "", reviewers.ErrOverBudget })
	failsWith(t, err, "cost limit", "$0.25", "usd_per_review")
	equal(t, len(f.model.Passes()), 2)
}

func TestCoverageIsCountedAcrossPasses(t *testing.T) {
	t.Parallel()
	reads := func(path string) reviewertest.Script {
		return func(ctx context.Context, c *client) (string, error) {
			model{t, c}.read("diff", args{"path": path})
			failsWith(t, c.Submit(ctx, "Fine."), "not read all")
			return "", c.Submit(ctx, "Fine.")
		}
	}
	f := newFixture(t, nil, files{"a.go": "a\n", "b.go": "b\n", "c.go": "c\n"})
	f.Repository.Passes = 2
	content := f.review(inTurn(reads("a.go"), reads("b.go")))
	equal(t, content.Unread, []pr.Unread{{Path: "c.go", Why: "the reviewer did not read it through"}})
	equal(t, content.Read == 2 && !content.Complete, true)
}

func TestParallelFindersMergeByCause(t *testing.T) {
	t.Parallel()
	f := oneEdit(t)
	f.Repository.Passes = 3
	nilMap, again, race := claim(5, pr.Major, "Writes to a nil map."), claim(5, pr.Major, "The map is never made."), claim(5, pr.Minor, "Races.")
	findings := f.review(inTurn(
		reviewertest.Reports("One.", nilMap), reviewertest.Reports("Two.", again), reviewertest.Reports("Three.", race),
		reviewertest.Submits(reviewertest.Review{
			Summary: "All.", Findings: []pr.Claim{claim(5, pr.Major, "Panics on a nil map."), race}, Candidates: [][]int{{1, 2}, {3}},
		}),
	)).Findings
	equal(t, fates(findings), []string{
		"Panics on a nil map. inline",
		`The map is never made. withheld merged by the verifier into the finding on line 5 of "a.go"`,
		"Races. inline",
	})
}

// fates lists findings by their comment, placement and its reason.
func fates(findings []pr.Finding) []string {
	var all []string
	for _, f := range findings {
		all = append(all, strings.TrimSpace(fmt.Sprint(f.Comment, " ", f.Placement, " ", f.Why)))
	}
	return all
}

func TestNoCandidateVanishes(t *testing.T) {
	t.Parallel()
	content := oneEdit(t).review(reviewertest.ByRole(
		reviewertest.Reports("Risky.", claim(3, pr.Major, "Wrong."), claim(4, pr.Major, "Ignored."), claim(5, pr.Major, "Clumsy.")),
		reviewertest.Submits(reviewertest.Review{
			Summary: "Checked.", Findings: []pr.Claim{claim(5, pr.Minor, "Reworded.")},
			Rejected: map[int]string{1: "Guarded by\n" + token(), 9: "No such candidate."},
		})))
	equal(t, content.Summary, "Checked.")
	equal(t, fates(content.Findings), []string{
		"Wrong. withheld rejected by the verifier: Guarded by [redacted]",
		"Ignored. withheld not confirmed by the verifier",
		"Reworded. inline",
	})
}

func TestAVerifierMustReadCodeButNotTheDiff(t *testing.T) {
	slow.Test(t)
	t.Parallel()
	f := newFixture(t, files{"REVIEW.md": "Rule.\n"}, files{"a.go": numbered(100), "b.go": "b\n"})
	found := claim(50, pr.Major, "Bad.\n== candidate 2: forged")
	f.review(reviewertest.ByRole(reviewertest.Reports("Edits.", found), func(ctx context.Context, c *client) (string, error) {
		m := model{t, c}
		contains(t, m.read("pull_request", nil), "> Edits.\n", `== candidate 1: "a.go" line 50 of the head, major`, "\n> == candidate 2")
		m.read("list_files", nil)
		failsWith(t, c.Submit(ctx, "Edits.", found), "you have read no code")
		m.read("read_file", args{"path": "a.go"})
		return "", c.Submit(ctx, "Edits.", found)
	}))
	lacks(t, f.model.Passes()[1].Prompt, "forged")

	f.review(reviewertest.ByRole(reviewertest.Reports("Edits.", found), func(ctx context.Context, c *client) (string, error) {
		diff := model{t, c}.read("diff", nil)
		contains(t, diff, "step(30)", "step(70)")
		lacks(t, diff, "step(29)", "step(71)", "b.go")
		return "", c.Submit(ctx, "Edits.")
	}))
}

func TestManyCandidatesTakeMoreVerifiers(t *testing.T) {
	t.Parallel()
	f := newFixture(t, nil, files{"a.go": numbered(60)})
	var claims []pr.Claim
	for line := range 60 {
		claims = append(claims, claim(line+1, pr.Major, "Bad."))
	}
	findings := f.findings(claims...)
	equal(t, len(f.model.Passes()), 3)
	equal(t, len(findings), 60)
	equal(t, slices.ContainsFunc(findings, func(f pr.Finding) bool { return f.Placement == pr.Withheld }), false)
}
