package simulation_test

import (
	"context"
	"testing"
	"time"

	"github.com/mergelens/mergelens/internal/apply"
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
