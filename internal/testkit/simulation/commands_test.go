package simulation_test

import (
	"context"
	"slices"

	"github.com/mergelens/mergelens/internal/apply"
	"github.com/mergelens/mergelens/internal/plan"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/reconcile"
)

// startCommand has the user, or their schedule, run the product.
func (h *history) startCommand() {
	target, n := pick(h, h.forge.pulls...), h.rand.IntN(100)
	named := []string{target.String()}
	switch {
	case len(target.summaries)+len(target.threads()) > 0 && h.chance(h.talking):
		h.startTalk(target)
	case target.opened.draft != nil && h.chance(30):
		h.startInboxPost(target)
	case h.isUnposted(target) && h.chance(h.ownWork):
		pick(h, h.startAdd, h.startRevision, h.startRevision, h.startInbox, h.startInbox, h.startDraftPost)(target)
	case h.isUnposted(target) && h.chance(45):
		pick(h, h.startDraftPost, h.startDraftPost, h.startEdit, h.startEdit, h.startShow, h.startDiscard)(target)
	case h.chance(h.ownWork / 3):
		h.startAdd(target)
	case h.chance(10) || len(target.wishes) > 0 && h.chance(30):
		h.startVerdict(target)
	case n < 50:
		h.newProcess(reconcile.Request{Scheduled: true}).startPass("apply -scheduled", "")
	case n < 62:
		h.newProcess(reconcile.Request{}).startPass("apply -auto-approve", "")
	case n < 77:
		p := h.newProcess(reconcile.Request{})
		p.asks = true
		p.startPass("apply", "")
	case n < 88:
		h.newProcess(reconcile.Request{Intent: plan.Preview}).startPass("plan -review", "")
	case n < 91:
		h.newProcess(reconcile.Request{Intent: plan.Preview, Replace: named}).startPass("plan -review -replace", target.String())
	case n < 96:
		h.newProcess(reconcile.Request{Replace: named}).startPass("apply -replace", target.String())
	default:
		p := h.newProcess(reconcile.Request{Targets: named, Intent: plan.ReviewAndPost})
		p.asks = true
		p.startPass("review", target.String())
	}
}

// isUnposted reports whether the state has a draft of a pull request's head that is not posted.
func (h *history) isUnposted(p *pull) bool {
	return slices.ContainsFunc(h.drafts, func(d *draft) bool {
		return d.pull == p && d.head == p.head && d.state == h.state && p.summariesOf(d) <= d.replaces
	})
}

func (p *process) startPass(kind, detail string) {
	p.start(kind, detail, func(ctx context.Context) error {
		pass, err := reconcile.Plan(ctx, p.world, p.request)
		if err != nil {
			return err
		}
		p.plan = pass.Plan
		p.h.happened["planned"]++
		unrequested := p.unrequested()
		applier, run := &apply.Applier{World: p.world, Watcher: p, Choice: p.choice}, pass.Apply
		if p.asks {
			applier.Confirm = p.readAndConfirm
		}
		if p.request.Intent == plan.Preview {
			run = pass.Preview
		}
		if _, err := run(ctx, applier); err != nil {
			return err
		}
		p.readPreviews(ctx, pass.Plan)
		for _, seen := range unrequested {
			target := p.h.forge.find(seen.ref())
			p.state.released[target] = max(p.state.released[target], len(seen.summaries))
		}
		return nil
	})
}

// unrequested returns the pull requests that the plan lists, and saw without a request.
func (p *process) unrequested() (sights []*sight) {
	for _, e := range slices.Concat(p.plan.Changes, p.plan.Unchanged) {
		if e.Case == nil {
			continue
		}
		if seen := p.seen[p.h.forge.find(e.Case.PullRequest.Ref)]; !seen.showsRequest() {
			sights = append(sights, seen)
		}
	}
	return sights
}

func (p *process) confirm(ctx context.Context, _ plan.Entry, shown pr.Draft) bool {
	if p.step(ctx, 100) != nil {
		return false
	}
	d := p.h.byID[shown.ID]
	if p.h.chance(35) {
		p.h.note("declined", "%s", d)
		return false
	}
	p.h.note("approved", "%s", d)
	p.approved = d
	d.hold, d.asked = free, d.asked || p.request.Intent == plan.ReviewAndPost
	return true
}

func (p *process) Done(o plan.Outcome) {
	if !p.dead {
		p.endAttempt(o)
		p.noteAnswers(o)
		p.noteRefusal(o)
		p.h.note(string(o.Action)+": "+string(o.Result), "%s, %s: %q", p.name, o.Address, o.Reason)
	}
}

// startEdit rewords a draft's summary, and may reword or drop one of its findings.
func (h *history) startEdit(target *pull) {
	p := h.newProcess(reconcile.Request{})
	p.start("draft edit", target.String(), func(ctx context.Context) error {
		kind := "summary edited"
		var content pr.Content
		var dropped string
		stored, err := p.world.Revise(ctx, target.ref().Key, func(stored pr.Draft) (pr.Content, error) {
			d := h.byID[stored.ID]
			if d.byUser {
				return content, apply.ErrCancelled
			}
			d.hold, d.shown, content = untilReleased, true, d.content
			content.Summary, content.Findings = content.Summary+" Edited.", slices.Clone(content.Findings)
			switch i := h.rand.IntN(3); {
			case i >= len(content.Findings):
			case !content.Findings[i].Touched() && h.chance(50):
				kind = "finding edited"
				content.Findings[i].Comment += " Edited."
			default:
				kind, dropped = "finding dropped", content.Findings[i].Comment
				content.Findings[i].Dropped, content.Findings[i].Placement = true, pr.Withheld
			}
			return content, p.step(ctx, 100)
		})
		if err == nil {
			d := h.byID[stored.ID]
			d.forget(dropped)
			d.hold, d.edited, d.noted, d.content = untilReleased, true, true, content
			h.note(kind, "%s", d)
		}
		return err
	})
}

func (h *history) startDiscard(target *pull) {
	p := h.newProcess(reconcile.Request{})
	p.start("draft discard", target.String(), func(ctx context.Context) error {
		stored, err := p.world.Discard(ctx, target.ref().Key)
		if err == nil {
			d := h.byID[stored.ID]
			d.hold, target.discarded = forGood, append(target.discarded, d.head)
			h.note("discarded", "%s", d)
		}
		return err
	})
}
