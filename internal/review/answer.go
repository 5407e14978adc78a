package review

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"strings"

	"golang.org/x/sync/semaphore"

	"github.com/mergelens/mergelens/internal/comment"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/review/tools"
	"github.com/mergelens/mergelens/internal/reviewers"
	"github.com/mergelens/mergelens/internal/snapshot"
)

//go:embed prompts/answer_system.md
var answerSystemPrompt string

// A Thread is a posted finding with the replies to it.
type Thread = tools.Thread

// An Answer is what the reviewer says to the replies to a finding, and what that cost.
type Answer struct {
	Stance pr.Stance
	Text   string // Markdown, with its evidence; masked
	Model  string
	Usage  pr.Usage
}

// Answer has the job's first reviewer check the replies to a finding against the head's
// code. The result has Model and Usage beside an error too. The errors are those of Run.
func (r *Runner) Answer(ctx context.Context, job Job, thread Thread) (Answer, error) {
	job.MaxChangedLines = 0 // an answer reads only what the thread calls for
	rv := r.newReview(job)
	said, err := rv.answer(ctx, thread)
	answer := Answer{Model: rv.first.model, Usage: rv.budget.Spent()}
	if err != nil {
		return answer, rv.mask.error(rv.adviseOnAnswer(err))
	}
	answer.Stance, answer.Text = said.Stance, rv.mask.text(withEvidence(said))
	return answer, nil
}

func (rv *review) answer(ctx context.Context, thread Thread) (tools.Answer, error) {
	prompt, err := rv.newBrief().render("answer.md")
	if err != nil {
		return tools.Answer{}, err
	}
	rv.progress("fetching")
	if err := rv.fetch(ctx); err != nil {
		return tools.Answer{}, err
	}
	defer rv.snap.Close()
	slots := cmp.Or(rv.Slots, semaphore.NewWeighted(1))
	if err := slots.Acquire(ctx, 1); err != nil {
		return tools.Answer{}, err
	}
	defer slots.Release(1)

	job := rv.agentJob(&rv.first, "answer")
	job.System, job.Prompt, job.Purpose = answerSystemPrompt, prompt, "reading the thread"
	said, result, err := tools.RunAnswer(ctx, job, rv.toolInput(&rv.first, tools.Task{Files: rv.changesOf(cmp.Or(thread.Path, thread.Claim.Path))}), thread)
	rv.noteModel(&rv.first, result.Model)
	return said, err
}

// changesOf returns the diff of one file, or the whole diff if that file has left it.
func (rv *review) changesOf(path string) []*snapshot.File {
	if f := rv.snap.File(path); f != nil && f.Skipped == "" {
		return []*snapshot.File{f.Abridged()}
	}
	return forModel(rv.snap.Files)
}

// adviseOnAnswer adds the next step to a failure.
func (rv *review) adviseOnAnswer(err error) error {
	switch {
	case errors.Is(err, reviewers.ErrOverBudget):
		return fmt.Errorf("%w: $%.2f was left for this answer; raise usd_per_review", err, max(0, rv.Budget))
	case len(rv.first.declared.Command) == 0 || rv.snap == nil || errors.Is(err, context.Canceled):
		return err
	default:
		return fmt.Errorf("%w; to draft answers, the command must follow the prompt that it is given, which asks for submit_answer in place of submit_review", err)
	}
}

// withEvidence returns an answer's text with the code that it cites.
func withEvidence(a tools.Answer) string {
	parts := []string{a.Text}
	for _, c := range a.Evidence {
		fence := comment.Fence(c.Quote)
		parts = append(parts, fmt.Sprintf("`%s:%d`", strings.ReplaceAll(c.Path, "`", "'"), c.Line), fence+"\n"+c.Quote+"\n"+fence)
	}
	return strings.Join(parts, "\n\n")
}
