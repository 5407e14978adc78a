package simulation_test

import (
	"time"

	"github.com/mergelens/mergelens/internal/plan"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/reviewers"
)

const limitsHold invariant = "the limits hold, however a run ends"

// A revision is one head of a pull request, with a question if the model is to answer one.
type revision struct {
	pull     *pull
	head     pr.Commit
	question pr.Question
}

// bills are the runs of the model that one life of the state has paid for.
type bills struct {
	wasted map[revision]int // since its last draft or -replace
	byDay  map[time.Time]int
}

func newBills() bills { return bills{wasted: map[revision]int{}, byDay: map[time.Time]int{}} }

// judgeBill judges a run of the model as it starts. No limit holds back `review`.
func (p *process) judgeBill(t revision) {
	if p.request.Intent == plan.ReviewAndPost {
		return
	}
	b := p.state.bills
	if b.wasted[t]++; b.wasted[t] > attempts {
		p.h.violate(limitsHold, "%s pays for attempt %d at %s", p.name, b.wasted[t], t.head)
	}
	p.judgeDay()
}

func (p *process) judgeDay() {
	b, day := p.state.bills, plan.StartOfDay(p.h.now)
	if b.byDay[day]++; b.byDay[day] > p.workspace.perDay {
		p.h.violate(limitsHold, "%s pays for review %d of the day", p.name, b.byDay[day])
	}
}

// Step takes every attempt for a failure until it is seen to end well, as a killed
// one never is.
func (p *process) Step(e plan.Entry, step string) {
	p.action = e.Action
	if step != "starting" || p.dead || e.Action == plan.Answer {
		return
	}
	p.attempt = revision{pull: p.h.forge.find(e.Case.PullRequest.Ref), head: e.Head}
	p.attempt.pull.failures[e.Head]++
	if p.replaces(p.attempt.pull) {
		delete(p.state.bills.wasted, p.attempt)
	}
}

func (p *process) endAttempt(o plan.Outcome) {
	if p.attempt.pull != nil && o.Draft != nil && o.Result != plan.Failed {
		p.attempt.pull.failures[p.attempt.head]--
	}
	p.attempt = revision{}
}

// throttle is a model's refusal in the middle of a pass, which may name an absurd time.
func (h *history) throttle() error {
	wait := pick(h, time.Second, time.Minute, time.Hour, 50*365*24*time.Hour)
	h.note("throttled", "for %s", wait)
	return &reviewers.UnavailableError{Reason: "slow down", Until: h.now.Add(wait)}
}
