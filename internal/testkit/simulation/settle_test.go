package simulation_test

import (
	"slices"
	"time"

	"github.com/mergelens/mergelens/internal/plan"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/reconcile"
	"github.com/mergelens/mergelens/internal/spec"
)

// maxRounds allows for a run for each faulty anchor and failing write, and for each step of the user's.
const maxRounds = 16

// settle runs apply until its plan is empty, while the user does what only they can.
func (h *history) settle() {
	h.followRenames()
	for range maxRounds {
		if h.violations != nil {
			return
		}
		if h.settleRound() {
			for _, p := range h.forge.pulls {
				if h.isDue(p) {
					h.violate(converges, "%s is due, and the plan is empty", p)
				}
			}
			return
		}
	}
	h.violate(converges, "the plan is not empty after %d runs", maxRounds)
}

func (h *history) settleRound() (empty bool) {
	h.advance(24 * time.Hour) // past any pause, and to a fresh daily limit
	for _, p := range h.forge.pulls {
		// Without its journal, an empty leftover cannot be told from a review of the user's.
		if it := p.unsent(); it != nil && (it.byHand || it.draft != nil || it.Inline == 0 && h.happened["state lost"] > 0) {
			h.endUnsent(p)
		}
	}
	run := h.newProcess(reconcile.Request{})
	run.startPass("apply -auto-approve", "")
	h.drain()
	empty = len(run.plan.Changes) == 0
	for _, e := range run.plan.Unchanged {
		h.note(string(e.Status), "%s: %s", e.Address, e.Reason)
		givenUp := e.Status == plan.Blocked && e.Draft != ""
		if e.Status != plan.Held && !givenUp {
			continue
		}
		if p := h.forge.find(e.Case.PullRequest.Ref); p.rejection == noRejection {
			h.startDraftPost(p)
			h.drain()
			empty = false
		}
	}
	if empty {
		h.judgeWaiting(run.plan)
	}
	return empty
}

func (h *history) isDeclared(p *pull) bool {
	return slices.ContainsFunc(h.workspace.declared, func(d declaration) bool { return d.repo == p.repo })
}

// isDue reports whether a pull request surely still needs a review.
func (h *history) isDue(p *pull) bool {
	reviewed := slices.ContainsFunc(p.summaries, func(it item) bool { return it.Commit == p.head && it.draft.target == p.target }) ||
		p.has(func(it item) bool { return it.byHand && it.Commit == p.head })
	if !h.isDeclared(p) || p.rejection != noRejection || p.state != pr.Open || reviewed || slices.Contains(p.discarded, p.head) || p.failures[p.head] >= attempts {
		return false
	}
	switch h.workspace.trigger {
	case spec.OnOpen:
		return true
	case spec.OnPush:
		return p.request != 0 || p.has(func(it item) bool { return it.answers != 0 })
	default:
		return p.request != 0 && h.isUnanswered(p)
	}
}

func (h *history) isUnanswered(p *pull) bool {
	if h.forge.BlindRequests {
		return h.state.released[p] == len(p.summaries)
	}
	since := func(it item) bool { return !it.At.Before(p.requestedAt) }
	return !slices.ContainsFunc(p.summaries, since) && !p.has(func(it item) bool { return it.byHand && since(it) })
}
