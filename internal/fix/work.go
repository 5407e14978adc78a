package fix

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/mergelens/mergelens/internal/agent"
	"github.com/mergelens/mergelens/internal/fix/change"
	"github.com/mergelens/mergelens/internal/fix/tools"
	"github.com/mergelens/mergelens/internal/plan"
	"github.com/mergelens/mergelens/internal/reviewers"
	"github.com/mergelens/mergelens/internal/sys/secret"
)

// maxRuns bounds how often a task starts again after a slow command.
const maxRuns = 10

// A task is one model's share of a turn.
type task struct {
	name   string // of a worker
	prompt string
	set    *change.Set
	notes  []tools.Note
	splits bool
	budget float64 // in dollars; 0 for no limit
}

// budget returns what a request may still cost, of which spent is gone, or 0 for no limit.
func (s *Session) budget(ctx context.Context, spent float64) (float64, error) {
	today, err := s.Audit.Spent(ctx, plan.StartOfDay(s.Clock.Now()))
	if err != nil {
		return 0, err
	}
	request, day := cmp.Or(s.Limits.USDPerReview, math.Inf(1))-spent, cmp.Or(s.Limits.USDPerDay, math.Inf(1))-today.USD
	switch {
	case day <= 0:
		return 0, fmt.Errorf("%w: $%.2f is spent today, and usd_per_day = %g", reviewers.ErrOverBudget, today.USD, s.Limits.USDPerDay)
	case request <= 0:
		return 0, fmt.Errorf("%w: $%.2f is spent, and usd_per_review = %g", reviewers.ErrOverBudget, spent, s.Limits.USDPerReview)
	case math.IsInf(min(request, day), 1):
		return 0, nil
	}
	return min(request, day), nil
}

// work runs the model, and again whenever it had to stop before a command's result.
func (s *Session) work(ctx context.Context, t task) (turn Turn, parts []string, err error) {
	notes := t.notes
	budget := &agent.Budget{Limit: t.budget}
	var progress history
	for range maxRuns {
		outcome, result, err := s.runOnce(ctx, t, budget)
		reply := strings.TrimSpace(cmp.Or(result.Reply, result.Answer))
		turn.Reply, turn.Usage = secret.Redact(reply, s.Model.Reviewer.Secrets()...), budget.Spent()
		if err == nil && outcome.Late != nil && budget.UsedUp() {
			err = reviewers.ErrOverBudget
		}
		if errors.Is(err, reviewers.ErrOverBudget) {
			err = fmt.Errorf("%w; raise usd_per_review or usd_per_day to go further", err)
		}
		if err != nil || outcome.Late == nil {
			return turn, outcome.Parts, err
		}
		progress.add(&s.mask, tools.Note{Heading: "you began this request, and stopped to wait for a command, with this note", Text: turn.Reply})
		t.notes = slices.Concat(notes, progress.notes(), []tools.Note{*outcome.Late})
	}
	return turn, nil, fmt.Errorf("the model was not done after waiting for %d commands; ask for less at a time", maxRuns)
}

func (s *Session) runOnce(ctx context.Context, t task, budget *agent.Budget) (_ tools.Outcome, _ reviewers.Result, err error) {
	disclosure := s.Disclosure
	disclosure.At, disclosure.Consent = s.Clock.Now(), s.Model.Consent
	if disclosure.Commit, err = s.Project.Head(ctx); err != nil {
		return tools.Outcome{}, reviewers.Result{}, err
	}
	s.mask.Hold(s.Model.Reviewer.Secrets()...)
	if s.Secrets != nil {
		s.mask.Hold(s.Secrets()...)
	}
	job := agent.Job{
		Reviewer: s.Model.Reviewer, System: systemPrompt, Prompt: t.prompt,
		Timeout: s.Model.Timeout, Budget: budget, Mask: &s.mask, Audit: s.Audit, Disclosure: disclosure,
	}
	outcome, result, err := tools.Run(ctx, job, tools.Input{
		Set: t.set, Shell: s.Shell, Notes: t.notes, Splits: t.splits,
		PageBytes: s.Model.PageBytes, Patience: s.Model.Patience,
		Step: func(text string) { s.Step(strings.TrimSpace(t.name + " " + text)) },
	})

	s.mu.Lock()
	defer s.mu.Unlock()
	s.usage = s.usage.Plus(result.Usage)
	return outcome, result, err
}

var (
	//go:embed prompts/system.md
	systemPrompt string
	//go:embed prompts/finding.md
	findingPrompt string
	//go:embed prompts/split.md
	splitPrompt string
	//go:embed prompts/worker.md
	workerPrompt string
)

// requestPrompt holds the user's own words, which are all that a prompt has besides ours.
func requestPrompt(request string) string {
	return "Call `briefing` first. The user's request:\n\n<request>\n" + request + "\n</request>\n"
}
