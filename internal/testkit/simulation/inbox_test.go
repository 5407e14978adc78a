package simulation_test

import (
	"context"
	"slices"

	"github.com/mergelens/mergelens/internal/plan"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/reconcile"
)

const readVersion invariant = "the inbox posts only the version that was read"

// A view is a draft as the inbox shows it. It stays on the screen whatever happens meanwhile.
type view struct {
	draft *draft
	words []string
	head  pr.Commit
	// The model only hands this back to the product.
	version pr.Digest
}

// visible returns the words of a draft that would be posted.
func visible(c pr.Content) []string {
	words := []string{c.Summary}
	for _, f := range c.Findings {
		if f.Placement != pr.Withheld {
			words = append(words, f.Comment)
		}
	}
	return words
}

// startInbox opens a draft in the inbox, or posts the one that is open.
func (h *history) startInbox(target *pull) {
	if target.opened.draft != nil {
		h.startInboxPost(target)
		return
	}
	p := h.newDeskProcess()
	p.start("inbox", target.String(), func(ctx context.Context) error {
		record, err := p.world.Store.Record(ctx, target.ref().Key)
		stored, ok := record.Newest()
		if err != nil || !ok || !stored.Waits() {
			return err
		}
		target.opened = view{h.byID[stored.ID], visible(stored.Content), stored.Head, stored.Version()}
		return p.read(ctx, stored)
	})
}

// startInboxPost makes the request that App.PostRead makes, and asks nothing.
func (h *history) startInboxPost(target *pull) {
	p := h.newPostProcess(target)
	p.opened, target.opened = target.opened, view{}
	if !p.forgetsVersion {
		p.choice.Version = p.opened.version
	}
	p.startPass("inbox post", target.String())
	if len(h.processes) < maxProcesses && h.chance(40) { // in another terminal
		pick(h, h.startAdd, h.startRevision)(target)
	}
}

// newPostProcess returns a process that posts a draft on the user's word. As in the
// command line, it has no reviewer if the user started that draft.
func (h *history) newPostProcess(target *pull) *process {
	p := h.newProcess(reconcile.Request{Targets: []string{target.String()}, Intent: plan.PostDraft})
	p.modelless = true
	if d := p.state.newest[target]; d != nil && d.byUser {
		p.world.Reviewers, p.choice.Draft = nil, d.storedAs
	}
	return p
}

func (v view) shows(d *draft) bool { return v.draft == d && slices.Equal(v.words, visible(d.content)) }

func (p *process) judgeVersion(d *draft) {
	if p.opened.draft == nil {
		return
	}
	p.h.happened["read version sent"]++
	if !p.opened.shows(d) {
		p.h.violate(readVersion, "%s writes %s as %q, but the user has read %q", p.name, d, visible(d.content), p.opened.words)
	}
}

// noteRefusal counts the posts from the inbox that were held because the draft had changed.
func (p *process) noteRefusal(o plan.Outcome) {
	open := p.opened.draft
	if open == nil || o.Result != plan.Result(plan.Held) {
		return
	}
	if p.state.newest[open.pull] != open {
		p.h.note("other draft refused", "%s", p.name)
	} else if !p.opened.shows(open) {
		p.h.note("other words refused", "%s", p.name)
	}
}
