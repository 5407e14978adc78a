package simulation_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/mergelens/mergelens/internal/plan"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/review"
	"github.com/mergelens/mergelens/internal/reviewers"
	"github.com/mergelens/mergelens/internal/spec"
)

const recipient = "model"

type model struct{ reviewers.Reviewer }

func (model) Recipient() string { return recipient }

// A draft is what the model knows of one: its words, and what the user has said of it.
type draft struct {
	reading
	authorship

	id              int
	storedAs        pr.ID // empty until it is in the state
	pull            *pull
	state           *folder
	head, mergeBase pr.Commit
	target          int // of the pull request, at that merge base
	request         int // that was open at the time
	content         pr.Content

	hold     hold
	asked    bool // the user wants it, with or without a request
	replaces int  // summaries on its head
}

// A hold says who may not post a draft.
type hold int

const (
	free hold = iota
	fromSchedule
	untilReleased
	forGood
)

func (d *draft) String() string { return fmt.Sprintf("draft %d (%s at %s)", d.id, d.pull, d.head) }

// draftOf tells by its words which draft a text comes from.
func (h *history) draftOf(text string) *draft {
	_, rest, _ := strings.Cut(text, "of draft ")
	number, _, _ := strings.Cut(rest, ".")
	id, err := strconv.Atoi(number)
	must(err)
	return h.drafts[id]
}

// release lifts the holds that a process may disregard, once it has got as far as
// reading the pull request by itself.
func (p *process) release(target *pull) {
	for _, d := range p.h.drafts {
		switch {
		case d.pull != target || d.hold == forGood || p.request.Intent == plan.Preview:
		case p.request.Intent == plan.PostDraft:
			d.hold, d.asked = free, true
		case d.hold == fromSchedule && !p.request.Scheduled:
			d.hold = free
		}
	}
}

// A payment is for one diff of a pull request under some settings.
type payment struct {
	pull   *pull
	moves  int
	prompt string
}

// A drafter reviews in no time. Like the real one, it stores its pass as soon as
// that is paid for, and looks there first.
type drafter struct{ *process }

func (d drafter) Run(ctx context.Context, job review.Job) (review.Result, error) {
	if err := d.step(ctx, 30); err != nil {
		return review.Result{}, err
	}
	p := d.h.forge.find(job.PullRequest.Ref)
	d.seen[p].fresh = false
	d.judgeConsent(p.repo)
	if d.modelless {
		d.h.violate(ownDrafts, "%s runs the reviewer on %s", d.name, p)
	}
	if name := d.names[p.repo]; d.state.meant[name] == nil {
		d.state.meant[name] = p.repo
	}

	id := pr.DigestOf(string(job.PullRequest.Head), string(job.MergeBase), string(job.Repository.Digest()))
	pass, err := job.Passes.Load(ctx, id)
	switch {
	case err != nil:
	case pass == nil:
		err = d.pay(ctx, p, job, func() error { return job.Passes.Save(ctx, id, json.RawMessage("{}")) })
	default:
		d.h.note("pass reused", "%s", d.name)
	}
	if err != nil {
		return review.Result{}, err
	}
	delete(d.state.bills.wasted, revision{pull: p, head: job.PullRequest.Head})
	return review.Result{Content: d.newDraft(p, job).content, ByModel: true}, nil
}

func (d drafter) pay(ctx context.Context, p *pull, job review.Job, store func() error) error {
	seen := d.seen[p]
	d.h.note("paid", "%s, %s at %s", d.name, p, seen.head)
	bill := payment{p, seen.moves, d.workspace.prompt}
	if d.state.paid[bill] && !d.isAsked(p) {
		d.h.violate(paidOnce, "%s pays again for %s at %s", d.name, p, seen.head)
	}
	d.judgeBill(revision{pull: p, head: job.PullRequest.Head})
	if err := d.work(ctx, job); err != nil {
		return err
	}
	if err := store(); err != nil {
		return err
	}
	d.state.paid[bill] = true
	return nil
}

// work is a run of the model, which may be killed, be throttled or fail.
func (d drafter) work(ctx context.Context, job review.Job) error {
	if err := job.Working(ctx, pr.Disclosure{ID: "pass", Paths: []string{"a.go"}}); err != nil {
		return err
	}
	if d.h.oneIn(15) {
		d.h.note("crash in a pass", "%s", d.name)
		d.die()
	}
	if err := d.step(ctx, 70); err != nil {
		return err
	}
	if d.h.oneIn(12) {
		return d.h.throttle()
	}
	if d.h.oneIn(15) {
		d.h.note("failed review", "%s", d.name)
		return errors.New("the model gave no review")
	}
	return nil
}

// isAsked reports whether the user has asked this process for a review of a pull request.
func (p *process) isAsked(target *pull) bool {
	return p.request.Intent == plan.ReviewAndPost || p.replaces(target)
}

func (p *process) replaces(target *pull) bool {
	return len(p.request.Replace) > 0 && strings.HasSuffix(p.request.Replace[0], "#"+string(target.number))
}

func (p *process) newDraft(target *pull, job review.Job) *draft {
	h, head := p.h, job.PullRequest.Head
	d := &draft{
		id: len(h.drafts), pull: target, state: p.state, head: head, mergeBase: job.MergeBase, target: h.forge.targets[job.MergeBase],
		request: p.seen[target].request, asked: p.isAsked(target),
	}
	h.drafts = append(h.drafts, d)
	if p.replaces(target) {
		d.replaces = target.summariesOf(d)
	}
	switch {
	case p.replacesEdit(target) || p.asks || p.workspace.post == spec.PostManual:
		d.hold = untilReleased
	case p.request.Intent == plan.Preview:
		d.hold = fromSchedule
	}

	d.content.Summary = fmt.Sprintf("Summary of draft %d.", d.id)
	for i, line := range h.linesOfFindings() {
		// Two drafts of a head find the same faults, unless those have been posted.
		id := pr.Digest(fmt.Sprintf("finding-%d-%d", target.summariesOn(head), i))
		if h.idsByLine {
			id = pr.Digest(fmt.Sprintf("line-%d-0", line))
		}
		if p.recallsWithdrawal(target, job, id) {
			h.note("withdrawal recalled", "%s", id)
			continue
		}
		at := pr.Position{Head: line}
		d.content.Findings = append(d.content.Findings, pr.Finding{
			ID: id, Placement: pr.Inline,
			Claim:  pr.Claim{Path: "a.go", Line: line, Severity: pr.Major, Title: "Fault", Comment: fmt.Sprintf("Finding %d of draft %d.", i, d.id)},
			Anchor: &pr.Anchor{Path: "a.go", Side: pr.HeadSide, Start: at, End: at},
		})
	}
	if job.Posted && h.chance(50) {
		d.content.Earlier = []pr.FollowUp{{Finding: "earlier", Thread: "a thread", Title: "Fault", Fixed: true}}
	}
	h.note("drafted", "%s: %s with %d findings", p.name, d, len(d.content.Findings))
	return d
}

func (h *history) linesOfFindings() []int {
	if h.findingLines != nil {
		return h.findingLines
	}
	lines := make([]int, h.rand.IntN(4))
	for i := range lines {
		lines[i] = pick(h, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, refusedLine, refusedLine, faultyLine, faultyLine, invalidLine, stallingLine)
	}
	return lines
}
