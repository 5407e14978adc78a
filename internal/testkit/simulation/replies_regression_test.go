package simulation_test

import (
	"context"
	"testing"
	"time"

	"github.com/mergelens/mergelens/internal/apply"
	"github.com/mergelens/mergelens/internal/draft/outcome"
	"github.com/mergelens/mergelens/internal/plan"
	"github.com/mergelens/mergelens/internal/spec"
)

// reviewedOn returns a history in which a review with one finding is posted.
func reviewedOn(t *testing.T, k kind) (*history, *pull) {
	h, p := script(t)
	h.forge.kind, h.workspace.trigger, h.findingLines = k, spec.OnRequest, []int{1}
	h.request(p)
	h.applyTimes(1)
	h.advance(time.Minute)
	return h, p
}

func TestARequestThatIsWithdrawnDuringAReplyGetsNoReview(t *testing.T) {
	for _, k := range kinds {
		t.Run(k.name, func(t *testing.T) {
			h, p := reviewedOn(t, k)
			h.push(p)
			h.request(p)
			h.startOnThreads("reply", p, func(ctx context.Context, run *process, e plan.Entry) error {
				words := h.newReplyWords()
				run.respond(ctx, p, e, &response{finding: p.threads()[0].finding, words: words, Response: apply.Response{Number: 1, Message: words}})
				return nil
			})
			for len(h.forge.flights) == 0 {
				h.processes[0].resume()
			}
			p.endRequest()
			h.drain()
			h.settle()
			if replies := h.happened["reply landed"]; replies != 1 || len(p.summaries) != 1 {
				t.Errorf("%d replies and %d summaries are on the forge, want one of each", replies, len(p.summaries))
			}
		})
	}
}

// guardedResponse has the author object, and the user read that and write a response.
func (h *history) guardedResponse(p *pull) *response {
	h.object(p, p.threads()[0])
	r := &response{finding: p.threads()[0].finding, words: h.newReplyWords(), state: h.state}
	r.Number, r.Message = 1, r.words
	h.startOnThreads("threads", p, func(ctx context.Context, run *process, e plan.Entry) error {
		record, err := run.readThreads(ctx, e)
		r.guard(outcome.Posted(record)[0])
		return err
	})
	h.drain()
	return r
}

func TestResolvingSendsNoInterruptedReplyPastANewerOne(t *testing.T) {
	h, p := reviewedOn(t, kinds[2])
	r := h.guardedResponse(p)
	h.startRepeat(p, r)
	for len(h.forge.flights) == 0 {
		h.processes[0].resume()
	}
	h.forge.flights = nil // the write is lost
	h.processes[0].kill()
	h.drain()

	h.object(p, p.threads()[0])
	h.startRepeat(p, &response{finding: r.finding, state: h.state, Response: apply.Response{Number: 1, Resolve: true}})
	h.drain()
	if r.landed != 0 || h.happened["unread reply"] != 1 {
		t.Error("the interrupted reply was not refused")
	}
}

func TestAReplyIsNotSentPastTheSameWordsInANewerThread(t *testing.T) {
	h, p := reviewedOn(t, kinds[0])
	r := h.guardedResponse(p)
	h.push(p)
	h.request(p)
	h.applyTimes(1)
	h.object(p, p.threads()[1])
	h.startRepeat(p, r)
	h.drain()
	if h.happened["unread reply"] != 1 {
		t.Error("the reply was not refused")
	}
}

func TestTheFirstPlanAfterARenameShowsEveryReply(t *testing.T) {
	h, first := reviewedOn(t, kinds[2])
	h.open(first.repo)
	h.request(h.forge.pulls[1])
	h.applyTimes(1)
	h.advance(time.Minute)
	for _, p := range h.forge.pulls {
		h.object(p, p.threads()[0])
	}
	h.rename()
	h.followRenames()
	if n := h.applyTimes(1).Replies(); n != 2 {
		t.Errorf("the plan shows %d replies, want 2", n)
	}
}

func TestNoReplyIsPostedAboutAFindingThatTheForgeDoesNotShow(t *testing.T) {
	h, p := reviewedOn(t, kinds[0])
	r := &response{finding: p.threads()[0].finding, words: h.newReplyWords(), state: h.state}
	r.Number, r.Message = 1, r.words
	p.responses = append(p.responses, r)
	p.items[0].threads = nil
	h.startRepeat(p, r)
	h.drain()
	if n := h.happened["plain reply landed"]; n != 0 || h.happened["post: failed"] != 1 {
		t.Errorf("%d replies were posted, want the command to fail", n)
	}
}
