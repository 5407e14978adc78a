package apply

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/mergelens/mergelens/internal/draft"
	"github.com/mergelens/mergelens/internal/draft/outcome"
	"github.com/mergelens/mergelens/internal/plan"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/review"
	"github.com/mergelens/mergelens/internal/sys/secret"
)

// DraftAnswer has the reviewer answer the replies to one finding, and holds the answer.
// If one is held already, and is current or edited, it returns that and runs no model.
func (a *Applier) DraftAnswer(ctx context.Context, e plan.Entry, number int) (answer pr.Answer, o plan.Outcome) {
	e.Action = plan.Answer
	t := a.newTask(e)
	o = t.run(ctx, func(ctx context.Context) (err error) {
		if answer, err = t.answerOnDemand(ctx, number); err == nil {
			t.noteHeld([]int{number})
		}
		return err
	})
	return answer, o
}

// answerOnDemand ignores earlier failures, since the user has asked. The daily limits hold.
func (t *task) answerOnDemand(ctx context.Context, number int) (pr.Answer, error) {
	if err := t.readConversation(ctx); err != nil {
		return pr.Answer{}, err
	}
	record, address := t.c.Record, t.c.PullRequest.Address.Short()
	posted := outcome.Posted(record)
	i := slices.IndexFunc(posted, func(f outcome.Finding) bool { return f.Number == number })
	if i < 0 {
		return pr.Answer{}, fmt.Errorf("no finding %d was posted; `mergelens threads %s` lists them", number, address)
	}
	f := posted[i]
	if held, ok := record.HeldAnswer(f.ID); ok && (held.Status == pr.Edited || held.Outdated(record.Conversation) == "") {
		return held, nil
	}
	if replies := f.Thread.Replies; len(replies) == 0 || replies[len(replies)-1].Own {
		return pr.Answer{}, fmt.Errorf("finding %d has no reply to answer; write your own with `mergelens reply %s %d -m TEXT`", number, address, number)
	}
	return t.draftAnswer(ctx, f, t.c.Limits.USDPerReview)
}

// draftAnswers drafts and holds the answers of the plan. After a failure that is about
// one thread alone, it goes on with the others.
func (t *task) draftAnswers(ctx context.Context) error {
	due, err := t.answersStillDue(ctx)
	if err != nil {
		return err
	}
	var held []int
	var failures []error
	for i, f := range due {
		err := t.draftUnasked(ctx, f)
		if err == nil {
			held = append(held, f.Number)
			continue
		}
		postponed := resultOf(err) != plan.Failed
		if postponed && i > 0 {
			t.outcome.Warning = "the other answers must wait: " + secret.Redact(err.Error(), t.Secrets()...)
			break
		}
		failures = append(failures, fmt.Errorf("answer to finding %d: %w", f.Number, err))
		if postponed || isOutage(err) || ctx.Err() != nil {
			break
		}
	}
	if len(held) == 0 {
		return errors.Join(failures...)
	}
	if t.noteHeld(held); len(failures) > 0 {
		return fmt.Errorf("%w; %s", errors.Join(failures...), t.outcome.Reason)
	}
	return nil
}

// draftUnasked is draftAnswer within the limits on what other people's replies may cost.
func (t *task) draftUnasked(ctx context.Context, f outcome.Finding) error {
	if err := t.reloadRecord(ctx); err != nil {
		return err
	}
	if share := t.c.WithinAnswerShare(); !share.Holds {
		return leave(share.Status, share.Detail)
	}
	budget, _ := t.c.AnswerBudget(f.Thread.Question()) // an answer is due only while some is left
	_, err := t.draftAnswer(ctx, f, budget)
	return err
}

// answersStillDue reads the forge again, and returns at least one finding. One that was
// not in the plan waits for the next.
func (t *task) answersStillDue(ctx context.Context) ([]outcome.Finding, error) {
	planned := t.c.AnswersDue()
	if err := t.readAgain(ctx); err != nil {
		return nil, err
	}
	if err := t.readConversation(ctx); err != nil {
		return nil, err
	}
	due := slices.DeleteFunc(t.c.AnswersDue(), func(f outcome.Finding) bool {
		return !slices.ContainsFunc(planned, func(p outcome.Finding) bool { return p.ID == f.ID })
	})
	if len(due) == 0 {
		return nil, leave(plan.UpToDate, "the replies in the plan need no drafted answer any more")
	}
	return due, nil
}

func (t *task) noteHeld(numbers []int) {
	command := fmt.Sprintf("`mergelens reply %s %d -draft`", t.c.PullRequest.Address.Short(), numbers[0])
	t.outcome.Result, t.outcome.Reason = plan.Result(plan.Held), "an answer is drafted, and not sent; read it with "+command
	if len(numbers) > 1 {
		t.outcome.Reason = fmt.Sprintf("%d answers are drafted, and not sent; read the first with %s", len(numbers), command)
	}
}

// readConversation brings the record's conversation up to date, so that no model is paid
// to answer a thread that has moved on.
func (t *task) readConversation(ctx context.Context) error {
	t.step("reading the threads")
	c, err := t.ReadConversation(ctx, t.c.Repository, t.c.PullRequest, t.c.Record)
	if err != nil || len(c.Threads) == 0 {
		return err
	}
	if err := t.save(ctx, pr.Record{Conversation: c}); err != nil {
		return err
	}
	return t.reloadRecord(ctx) // the store numbers the findings
}

func (t *task) reloadRecord(ctx context.Context) (err error) {
	t.c.Record, err = t.Store.Record(ctx, t.c.PullRequest.Key)
	return err
}

// draftAnswer runs the reviewer, and stores the attempt whatever comes of it. The budget
// is in dollars, and 0 for no limit.
func (t *task) draftAnswer(ctx context.Context, f outcome.Finding, budget float64) (pr.Answer, error) {
	if err := t.checkAnswerer(ctx); err != nil {
		return pr.Answer{}, err
	}
	mergeBase, err := t.forge.MergeBase(ctx, t.c.PullRequest)
	if err != nil {
		return pr.Answer{}, err
	}
	attempt := t.newAttempt()
	attempt.Question, attempt.Origin.Second = f.Thread.Question(), pr.SecondOrigin{}
	if err := t.start(ctx, attempt); err != nil {
		return pr.Answer{}, err
	}
	cost := &runningCost{task: t, attempt: attempt, runs: map[pr.ID]pr.Usage{}}
	job := t.job(t.forge, mergeBase)
	job.Budget, job.Working = budget, cost.note
	said, err := t.Drafter.Answer(ctx, job, review.Thread{
		FindingThread: f.Thread, Claim: f.Claim, PostedOn: f.Baseline.Head, Withdrawn: f.Outcome == pr.FindingWithdrawn,
	})
	attempt.EndedAt, attempt.Origin.Model, attempt.Origin.Usage = t.Clock.Now(), said.Model, said.Usage
	t.outcome.Usage = t.outcome.Usage.Plus(said.Usage)
	if err != nil {
		return pr.Answer{}, t.failAttempt(ctx, attempt, len(cost.runs) > 0, err)
	}
	attempt.Outcome = pr.Answered
	answer := pr.Answer{
		ID: attempt.ID, CreatedAt: attempt.EndedAt, Finding: f.ID, Head: attempt.Head,
		Answers: attempt.Question.Remark, Words: attempt.Question.Words,
		Status: draft.Initial(true, false), Stance: said.Stance, Text: said.Text, Origin: attempt.Origin,
	}
	return answer, t.save(ctx, pr.Record{Attempts: []pr.Attempt{attempt}, Answers: replacing(t.c.Record, answer)})
}

// checkAnswerer fails unless the repository's reviewer can draft an answer, and may do so now.
func (t *task) checkAnswerer(ctx context.Context) error {
	repo := t.c.Repository
	switch {
	case repo.Err != nil:
		return repo.Err
	case repo.OnlyReviews():
		return fmt.Errorf("the reviewer %s can only review; choose another for this repository, or write the answer yourself with -m", repo.Reviewer)
	}
	if err := t.checkPause(ctx, repo.Recipient); err != nil {
		return err
	}
	return t.reviewerOutage()
}

// replacing returns what to store so that an answer takes the place of the one that is held.
func replacing(r pr.Record, answer pr.Answer) []pr.Answer {
	held, ok := r.HeldAnswer(answer.Finding)
	if !ok {
		return []pr.Answer{answer}
	}
	held.Status = draft.Next(held.Status, draft.Discard)
	return []pr.Answer{held, answer}
}
