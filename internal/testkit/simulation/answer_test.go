package simulation_test

import (
	"context"
	"fmt"
	"slices"

	"github.com/mergelens/mergelens/internal/apply"
	"github.com/mergelens/mergelens/internal/draft/outcome"
	"github.com/mergelens/mergelens/internal/plan"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/review"
)

// A question is a thread up to one remark, which an answer is drafted for.
type question struct {
	pull *pull
	pr.Question
}

// Answer drafts an answer in no time.
func (d drafter) Answer(ctx context.Context, job review.Job, t review.Thread) (review.Answer, error) {
	if err := d.step(ctx, 30); err != nil {
		return review.Answer{}, err
	}
	p := d.h.forge.find(job.PullRequest.Ref)
	q := question{p, t.Question()}
	d.h.note("answer paid", "%s, %s: %v", d.name, p, q.Question)
	d.judgeConsent(p.repo)
	d.judgeAnswerBill(q, job.PullRequest.Head)
	if err := d.work(ctx, job); err != nil {
		return review.Answer{}, err
	}
	delete(d.state.bills.wasted, revision{p, job.PullRequest.Head, q.Question})
	d.answered = append(d.answered, q)
	text := fmt.Sprintf("Answer %d.", d.h.forge.next())
	if d.answersItself {
		_, _ = client{process: d.process}.Reply(ctx, job.PullRequest, pr.Thread{ID: t.ID}, text)
	}
	return review.Answer{Stance: pr.Hold, Text: text}, nil
}

// judgeAnswerBill holds reply -draft to the daily limit alone.
func (p *process) judgeAnswerBill(q question, head pr.Commit) {
	if p.wantsAnswer {
		p.judgeDay()
		return
	}
	p.h.happened["answer by apply"]++
	if !p.workspace.draftsAnswers || p.state.answered[q] {
		p.h.violate(paidOnce, "%s pays for an answer to %v that is not due", p.name, q.Question)
	}
	p.judgeBill(revision{q.pull, head, q.Question})
}

// noteAnswers follows the answers that the user has been told are held.
func (p *process) noteAnswers(o plan.Outcome) {
	if o.Result == plan.Result(plan.Held) {
		for _, q := range p.answered {
			p.state.answered[q] = true
		}
	}
	p.answered = nil
}

// startAnswer runs reply -draft. The user then sends, edits, discards or leaves the answer.
func (h *history) startAnswer(target *pull) {
	h.startOnThreads("reply -draft", target, func(ctx context.Context, p *process, e plan.Entry) error {
		record, err := p.readThreads(ctx, e)
		f, ok := h.pickFinding(record)
		if err != nil || !ok || e.Case.PullRequest.State != pr.Open {
			return err
		}
		answer, held := record.HeldAnswer(f.ID)
		if !held || h.chance(40) {
			var o plan.Outcome
			p.wantsAnswer = true
			if answer, o = (&apply.Applier{World: p.world, Watcher: p}).DraftAnswer(ctx, e, f.Number); o.Result != plan.Result(plan.Held) {
				return nil
			}
		}
		if h.chance(h.faults / 2) {
			h.converse(target) // while the user reads
		}
		if err := p.step(ctx, 100); err != nil {
			return err
		}
		return p.useAnswer(ctx, e, f, answer)
	})
}

func (p *process) useAnswer(ctx context.Context, e plan.Entry, f outcome.Finding, answer pr.Answer) (err error) {
	h, key, target := p.h, e.Case.PullRequest.Key, p.h.forge.find(e.Case.PullRequest.Ref)
	words := answer.Text
	switch n := h.rand.IntN(100); {
	case n < 10:
		h.note("answer discarded", "%s", p.name)
		_, err = p.world.DiscardAnswer(ctx, key, answer.ID)
		return err
	case n < 40:
		words = h.newReplyWords()
		if answer, err = p.world.EditAnswer(ctx, key, answer.ID, words); err != nil {
			return err
		}
		h.note("answer edited", "%s", p.name)
	}
	if h.chance(20) {
		return nil
	}
	r := &response{finding: f.ID, words: words, state: p.state, guarded: true, read: serialOf(answer.Answers)}
	if i := slices.IndexFunc(target.responses, func(r *response) bool { return r.words == words }); i >= 0 {
		r = target.responses[i]
	}
	r.Response = apply.Response{Number: f.Number, Answer: answer.ID}
	if h.chance(50) {
		r.guard(f)
	}
	p.respond(ctx, target, e, r)
	return nil
}
