package simulation_test

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/mergelens/mergelens/internal/apply"
	"github.com/mergelens/mergelens/internal/draft/edit"
	"github.com/mergelens/mergelens/internal/plan"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/reconcile"
)

// newRemark returns words of the user's that no other text has. A model's would lose
// the mention and the reference.
func (h *history) newRemark() string {
	return fmt.Sprintf("Remark %d, for @author on #7.", h.forge.next())
}

func isRemark(words string) bool { return strings.HasPrefix(words, "Remark ") }

// newDeskProcess returns a process that only changes a draft. Like a preview, it lifts no hold.
func (h *history) newDeskProcess() *process {
	p := h.newProcess(reconcile.Request{Intent: plan.Preview})
	p.modelless = true
	return p
}

// startAdd runs draft add, or comments in the inbox on the version that is open there.
func (h *history) startAdd(target *pull) {
	var open view
	if h.chance(40) {
		open = target.opened
	}
	h.startComment(target, open, pick(h, 1, 1, 2, 3, refusedLine, faultyLine))
}

func (h *history) startComment(target *pull, open view, line int) {
	p := h.newDeskProcess()
	p.start("draft add", target.String(), func(ctx context.Context) error {
		record, err := p.world.Store.Record(ctx, target.ref().Key)
		if err != nil {
			return err
		}
		if !record.Exists() {
			record.Subject = pr.Subject{Ref: target.ref(), Account: p.world.Workspace.Accounts[0].String(), Head: target.head}
		}
		claim, err := edit.Comment(pr.Claim{Path: "a.go", Line: line, Comment: h.newRemark()})
		must(err)
		p.adding = claim.Comment
		stored, err := p.world.Write(ctx, record.Subject, open.head, open.version, func(stored pr.Draft) (pr.Content, error) {
			if h.byID[stored.ID] == nil {
				p.startOwnDraft(target, stored)
			}
			return p.world.AddComments(ctx, record, stored, claim)
		})
		if err != nil {
			return err
		}
		d := h.byID[stored.ID]
		if open.draft != nil && open.draft != d && !d.byUser {
			h.violate(readVersion, "%s comments on %s, but the user has read %s", p.name, d, open.draft)
		}
		kind := "own comment"
		if !d.byUser {
			kind = "comment on a model's draft"
		}
		if !slices.Contains(d.remarks, claim.Comment) {
			d.remarks = append(d.remarks, claim.Comment)
		}
		h.noteChange(kind, d, stored)
		return nil
	})
}

// startOwnDraft tells the model of a draft that draft add is about to store.
func (p *process) startOwnDraft(target *pull, stored pr.Draft) {
	h, seen := p.h, p.seen[target]
	d := &draft{
		id: len(h.drafts), pull: target, state: p.state, head: seen.head, mergeBase: seen.mergeBases[seen.base], target: seen.target,
		request: seen.request, content: pr.Content{Unreviewed: true}, hold: untilReleased, asked: true,
		authorship: authorship{byUser: true},
	}
	d.replaces = seen.summariesOf(d)
	h.drafts, h.byID[stored.ID] = append(h.drafts, d), d
}

// startRevision rewords, drops or restores one finding.
func (h *history) startRevision(target *pull) {
	p := h.newDeskProcess()
	p.start("draft change", target.String(), func(ctx context.Context) error {
		var kind, gone, added string
		stored, err := p.world.Revise(ctx, target.ref().Key, func(stored pr.Draft) (c pr.Content, err error) {
			if len(stored.Findings) == 0 {
				return c, apply.ErrCancelled
			}
			d := h.byID[stored.ID]
			d.hold, d.shown = untilReleased, true
			i := slices.IndexFunc(stored.Findings, func(f pr.Finding) bool { return f.Placement == pr.Withheld })
			if i < 0 {
				i = h.rand.IntN(len(stored.Findings))
			}
			switch f := stored.Findings[i]; {
			case f.Placement == pr.Withheld:
				kind, gone, added = "restored", f.Comment, f.Comment
				if target.withdrawn[f.ID] {
					target.withdrawn[f.ID] = false
				}
				c, err = edit.Restore(stored.Content, []int{i + 1})
			case h.chance(60):
				kind, gone, added = "reworded", f.Comment, h.newRemark()
				c, err = edit.Reword(stored.Content, i+1, added)
			default:
				kind, gone = "finding dropped", f.Comment
				c, err = edit.Drop(stored.Content, []int{i + 1})
			}
			must(err)
			return c, p.step(ctx, 100)
		})
		if err != nil {
			return err
		}
		d := h.byID[stored.ID]
		if d.forget(gone); isRemark(added) {
			d.remarks = append(d.remarks, added)
		}
		if !slices.ContainsFunc(stored.Findings, func(f pr.Finding) bool { return f.Comment == added && f.Placement != pr.Withheld }) && added != "" {
			h.violate(ownWords, "%s does not have %q after it was %s", d, added, kind)
		}
		h.noteChange(kind, d, stored)
		return nil
	})
}

// noteChange follows a change that the user has been told is saved.
func (h *history) noteChange(kind string, d *draft, stored pr.Draft) {
	d.hold, d.edited, d.content.Findings = untilReleased, true, stored.Findings
	if stored.WasSeen() {
		d.shown, d.noted = true, true
	}
	h.note(kind, "%s has %q", d, d.remarks)
	h.judgeKept(d)
}
