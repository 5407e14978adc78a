package simulation_test

import (
	"cmp"
	"context"
	"slices"

	"github.com/mergelens/mergelens/internal/apply"
	"github.com/mergelens/mergelens/internal/plan"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/providers"
	"github.com/mergelens/mergelens/internal/reconcile"
)

const chosen invariant = "a verdict is the user's choice, on the head that they saw"

// A wish is a verdict that the user has asked for.
type wish struct {
	verdict pr.Verdict
	head    pr.Commit // empty for the verdict of a draft, which is about that draft's head
}

// startVerdict gives a verdict by itself, and often repeats the last one.
func (h *history) startVerdict(target *pull) {
	j := apply.Judgement{Verdict: pick(h, pr.Approve, pr.Approve, pr.RequestChanges), Message: pick(h, "", "My words."), Head: target.head}
	target.wishes = append(target.wishes, wish{j.Verdict, j.Head})
	p := h.newProcess(reconcile.Request{})
	p.start("verdict", target.String(), func(ctx context.Context) error {
		pass, err := reconcile.Plan(ctx, p.world, reconcile.Request{Targets: []string{target.String()}, Intent: plan.PostDraft})
		if err != nil {
			return err
		}
		e, err := pass.Sole()
		if err != nil || e.Case == nil || h.forge.find(e.Case.PullRequest.Ref) != target {
			return err
		}
		if o := (&apply.Applier{World: p.world, Watcher: p}).Judge(ctx, e, j); o.Result == plan.Result(plan.UpToDate) {
			h.note("verdict repeated", "%s", p.name)
		}
		return nil
	})
}

// chooseVerdict has the user add a verdict to draft post. The address may come to mean
// any pull request, so the wish counts for each.
func (p *process) chooseVerdict() {
	v := pick(p.h, pr.Approve, pr.RequestChanges, pr.NoVerdict)
	p.choice.Verdict = &v
	for _, target := range p.h.forge.pulls {
		target.wishes = append(target.wishes, wish{verdict: v})
	}
}

// judgeChoice checks that a draft goes out with no other verdict than the one that its flag names.
func (p *process) judgeChoice(d *draft, text pr.Text) {
	v := p.choice.Verdict
	if v == nil {
		return
	}
	p.h.happened[cmp.Or(string(*v), "comment")+" with a draft"]++
	if text.Verdict != pr.NoVerdict && text.Verdict != *v {
		p.h.violate(chosen, "%s writes %s with %s, and not with %s", p.name, d, text.Verdict, v.Phrase())
	}
}

// submitVerdict is a write that has a verdict or its message, and nothing of a draft.
func (c client) submitVerdict(ctx context.Context, shown pr.PullRequest, text pr.Text) (pr.Review, error) {
	h, p := c.h, c.h.forge.find(shown.Ref)
	seen := c.seen[p]
	c.judgeUnsent(seen)
	ofDraft := h.forge.Piecewise && slices.Contains(p.wishes, wish{verdict: text.Verdict}) && seen.summariesOn(seen.head) > 0
	switch {
	case !seen.fresh || shown.Head != seen.head:
		h.violate(freshHead, "%s gives a verdict without reading first", c.name)
	case text.Verdict == pr.NoVerdict:
	case seen.state != pr.Open || !ofDraft && !slices.Contains(p.wishes, wish{text.Verdict, seen.head}):
		h.violate(chosen, "%s gives %s on %s", c.name, text.Verdict, seen.head)
	}
	seen.fresh = false

	hasVerdict := text.Verdict != pr.NoVerdict
	it := item{Review: pr.Review{Body: text.Summary, Commit: shown.Head, Verdict: text.Verdict, Loose: !hasVerdict}, byHand: hasVerdict, given: true}
	return pr.Review{}, c.send(ctx, "verdict on "+p.String(), func() error {
		if !h.forge.Piecewise && p.unsent() != nil {
			return providers.Errorf(providers.Refused, "there is an unsent review")
		}
		if p.repeats(it) {
			h.violate(postedOnce, "the verdict of %s is there already", c.name)
		}
		h.note("verdict landed", "%s: %s", p, text.Verdict)
		h.add(p, it)
		return nil
	})
}

// repeats reports whether an item says no more than the last one of its kind.
func (p *pull) repeats(it item) bool {
	for _, last := range slices.Backward(p.items) {
		switch {
		case it.Loose && last.Loose && last.given:
			return last.Body == it.Body
		case !it.Loose && last.Verdict != pr.NoVerdict:
			return last.given && last.Verdict == it.Verdict && last.Commit == it.Commit && last.Body == it.Body && !p.requestedAt.After(last.At)
		}
	}
	return false
}
