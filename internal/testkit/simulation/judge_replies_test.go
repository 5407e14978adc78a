package simulation_test

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mergelens/mergelens/internal/comment"
	"github.com/mergelens/mergelens/internal/plan"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/review"
)

const (
	repliedOnce    invariant = "a reply is posted once, in its thread"
	attended       invariant = "nothing answers a person but the words that the user has sent"
	repliesRead    invariant = "no answer is sent past a reply that was not read"
	staysWithdrawn invariant = "a withdrawn finding is not raised again"
)

// text returns what a response posts.
func (r *response) text() string { return cmp.Or(r.words, "I withdraw this comment.") }

// judgeReply judges a reply as it is sent, and returns the response that it carries, if any.
// The thread is nil for a plain comment.
func (p *process) judgeReply(target *pull, t *thread, body string) *response {
	h, seen := p.h, p.seen[target]
	p.judgeUnsent(seen)
	if !seen.fresh {
		h.violate(repliedOnce, "%s replies without reading first", p.name)
	}
	seen.fresh = false

	belongs := func(r *response) bool {
		return t != nil && t.finding == r.finding || t == nil && target.inSummary(r.finding)
	}
	carried := slices.DeleteFunc(slices.Clone(target.responses), func(r *response) bool {
		return !strings.Contains(body, r.text()) || r.words == "" && (!r.Withdraw || !belongs(r))
	})
	if len(carried) == 0 {
		h.violate(attended, "%s writes %q", p.name, body)
		return nil
	}
	if !belongs(carried[0]) {
		h.violate(repliedOnce, "%s writes %q in the wrong place", p.name, body)
	}
	// Withdrawals without words look alike, so any that may be sent will do.
	i := slices.IndexFunc(carried, func(r *response) bool { return r.landed < r.asked && !p.skipsReply(target, t, r) })
	r := carried[max(i, 0)]
	if p.skipsReply(target, t, r) {
		h.violate(repliesRead, "%s writes %q, though it has seen a newer reply", p.name, r.words)
	}
	return r
}

// skipsReply goes by what was in the thread when the process last read it.
func (p *process) skipsReply(target *pull, t *thread, r *response) bool {
	return r.guarded && t != nil && slices.ContainsFunc(t.Remarks, func(remark pr.Remark) bool {
		return !remark.Own && r.read < serialOf(remark.ID) && serialOf(remark.ID) <= p.heard[target]
	})
}

// judgeRepeat lets words land again only if the user asked again, and another person has written since.
func (h *history) judgeRepeat(r *response, before []pr.Remark) {
	if r.landed++; r.landed > r.asked {
		h.violate(repliedOnce, "%q lands more often than it was asked for", r.text())
	}
	for _, remark := range slices.Backward(before) {
		if !remark.Own {
			return
		}
		if strings.Contains(remark.Body, r.text()) {
			h.violate(repliedOnce, "%q is there already", r.text())
		}
	}
}

// judgeWaiting checks that the last plan tells of each reply that surely waits for the user.
// A pull request that the state has lost or retired may not be watched.
func (h *history) judgeWaiting(last plan.Plan) {
	if h.happened["state lost"]+h.happened["close"] > 0 {
		return
	}
	for _, p := range h.forge.pulls {
		threads := p.threads()
		waits := slices.ContainsFunc(threads, func(t *thread) bool {
			raisedAgain := slices.ContainsFunc(threads, func(other *thread) bool { return other != t && other.finding == t.finding })
			return t.awaitsAnswer() && !t.Resolved && !t.toggled && !raisedAgain && !p.inSummary(t.finding)
		})
		if !waits || p.state != pr.Open || !h.isDeclared(p) {
			continue
		}
		h.happened["reply waits"]++
		if !slices.ContainsFunc(last.Unchanged, func(e plan.Entry) bool { return e.Address == p.ref().Address.String() && e.Replies > 0 }) {
			h.violate(converges, "a reply waits on %s, and the plan does not say so", p)
		}
	}
}

func (p *process) judgeWithdrawn(d *draft, text pr.Text) {
	for _, f := range d.content.Findings {
		if d.pull.withdrawn[f.ID] && !f.Touched() && strings.Contains(wordsOf(text), f.Comment+"\n") {
			p.h.violate(staysWithdrawn, "%s writes %s of %s", p.name, f.ID, d)
		}
	}
}

// followWithdrawals lets a stored draft withhold the findings that the user has withdrawn.
func (h *history) followWithdrawals(d *draft, stored pr.Draft) {
	for _, f := range stored.Findings {
		i := slices.IndexFunc(d.content.Findings, func(known pr.Finding) bool { return known.ID == f.ID && !known.Rejected })
		if _, withdrawn := d.pull.withdrawn[f.ID]; withdrawn && f.Rejected && i >= 0 {
			d.content.Findings = slices.Clone(d.content.Findings)
			d.content.Findings[i] = f
			d.forget(f.Comment)
			h.note("withdrawn from a draft", "%s of %s", f.ID, d)
		}
	}
}

// recallsWithdrawal reports whether the real reviewer would know from its job that a finding was withdrawn.
func (p *process) recallsWithdrawal(target *pull, job review.Job, id pr.Digest) bool {
	if !target.withdrawn[id] || p.forgetsWithdrawals {
		return false
	}
	return slices.ContainsFunc(job.Remembered, func(f pr.Finding) bool { return f.ID == id && f.Dropped }) ||
		job.Posted && comment.Withdrawn(target.discussion())[id]
}
