package simulation_test

import (
	"context"
	"slices"

	"github.com/mergelens/mergelens/internal/plan"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/reconcile"
)

const readFirst invariant = "draft post sends no replacement unread"

// A reading is what the model knows of the user's acquaintance with a draft.
type reading struct {
	shown   bool // the user has had it in front of them
	noted   bool // and the command that showed it has stored that
	edited  bool
	written bool // some of it has been sent to the forge

	meantBy []*process // the runs of draft post that the user started with it in mind
}

// isOver reports whether the user can no longer expect to post a draft.
func (d *draft) isOver() bool { return d.written || d.hold == forGood }

// lastDraft returns the newest of a pull request's drafts in the process's state that matches.
func (p *process) lastDraft(target *pull, matches func(*draft) bool) *draft {
	for _, d := range slices.Backward(p.h.drafts) {
		if d.pull == target && d.state == p.state && matches(d) {
			return d
		}
	}
	return nil
}

// replacesEdit reports whether a new draft would undo an edit without the user's asking.
func (p *process) replacesEdit(target *pull) bool {
	d := p.lastDraft(target, func(d *draft) bool { return d.edited || d.isOver() })
	if d == nil || d.isOver() || p.request.Intent == plan.Preview || p.isAsked(target) {
		return false
	}
	p.h.note("edit replaced", "%s", d)
	return true
}

// startDraftPost runs draft post, with or without a terminal.
func (h *history) startDraftPost(target *pull) {
	p := h.newPostProcess(target)
	p.asks = h.faults == 0 || h.chance(50)
	if d := p.lastDraft(target, func(d *draft) bool { return d.noted }); d != nil {
		d.meantBy = append(d.meantBy, p)
	}
	if h.faults > 0 && h.chance(50) {
		p.chooseVerdict()
	}
	p.startPass("draft post", target.String())
}

// startShow runs draft show, which takes no lease.
func (h *history) startShow(target *pull) {
	p := h.newProcess(reconcile.Request{})
	p.start("draft show", target.String(), func(ctx context.Context) error {
		record, err := p.world.Store.Record(ctx, target.ref().Key)
		if stored, ok := record.Newest(); err == nil && ok {
			return p.read(ctx, stored)
		}
		return err
	})
}

// read shows a draft to the user, and stores that, as the command line does.
func (p *process) read(ctx context.Context, stored pr.Draft) error {
	if p.dead {
		return errKilled
	}
	d := p.h.byID[stored.ID]
	d.shown = true
	p.h.note("draft read", "%s", d)
	if err := p.world.Store.MarkSeen(ctx, d.pull.ref().Key, stored.ID); err != nil {
		return err
	}
	d.noted = true
	return nil
}

// readPreviews ends plan -review.
func (p *process) readPreviews(ctx context.Context, after plan.Plan) {
	for _, e := range slices.Concat(after.Changes, after.Unchanged) {
		if e.Review != nil && p.request.Intent == plan.Preview {
			_ = p.read(ctx, *e.Review) // the command line only warns
		}
	}
}

func (p *process) readAndConfirm(ctx context.Context, e plan.Entry, stored pr.Draft) bool {
	if p.blind {
		return true
	}
	if p.request.Intent == plan.PostDraft {
		kind := "own verdict raised"
		if _, replaced := e.Case.Record.Mistakable(stored); replaced {
			kind = "replacement shown"
		}
		p.h.note(kind, "%s", p.name)
	}
	_ = p.read(ctx, stored) // the command line only warns
	// Once the faults stop, the user posts all that waits.
	return p.request.Intent == plan.PostDraft && p.h.faults == 0 || p.confirm(ctx, e, stored)
}

// judgeRead judges a write by which draft the user had in mind when they ran draft post.
func (p *process) judgeRead(d *draft) {
	d.written = true
	if d.shown || p.request.Intent != plan.PostDraft || p.plan.Changes[0].Action == plan.Resume {
		return
	}
	last := p.lastDraft(d.pull, func(other *draft) bool { return other.id < d.id && (other.shown || other.hold == forGood) })
	if last != nil && !last.isOver() && slices.Contains(last.meantBy, p) {
		p.h.violate(readFirst, "%s writes %s, but the user has read %s", p.name, d, last)
	}
}
