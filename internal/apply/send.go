package apply

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/mergelens/mergelens/internal/draft"
	"github.com/mergelens/mergelens/internal/plan"
	"github.com/mergelens/mergelens/internal/post"
	"github.com/mergelens/mergelens/internal/pr"
)

// reviewAndPost makes a draft, and posts it unless something says to hold it.
func (t *task) reviewAndPost(ctx context.Context) error {
	d, err := t.draft(ctx)
	if err != nil {
		return err
	}
	switch {
	case t.c.Offer:
		return t.offer(ctx, d)
	case t.c.DraftOnly:
		t.outcome.Result, t.outcome.Reason = plan.Drafted, d.Gist()
		return nil
	case d.Status == pr.Manual && t.c.HoldsReplacement():
		return t.held(d.Gist(), "it replaces a draft that you opened or edited")
	case d.Status == pr.Manual:
		return t.held(d.Gist())
	case t.Confirm == nil:
		return t.sendUnattended(ctx, d, d.Override)
	default:
		return t.sendIfApproved(ctx, d, d.Override)
	}
}

// send posts a draft that an earlier run made.
func (t *task) send(ctx context.Context, d pr.Draft, override *pr.Override) error {
	t.outcome.Draft = &d
	doubts := t.c.Doubts(d)
	if t.Choice.Version != "" && d.Verdict == pr.NoVerdict {
		doubts = nil // the user has just read these very words, and they overrule no verdict
	}
	switch {
	case t.change.Action == plan.Resume, t.c.ReleaseHeld && len(doubts) == 0:
		return t.deliver(ctx, d, override)
	case t.c.ReleaseHeld:
		stored, _ := t.c.Record.Draft(d.ID) // a verdict is stored only once the user has agreed
		if err := t.changeStatus(ctx, &stored, draft.Hold); err != nil {
			return err
		}
		d.Status = stored.Status
		if !t.ask(ctx, &d) {
			return t.held(doubts...)
		}
		return t.deliver(ctx, d, override)
	case t.Confirm == nil:
		return t.sendUnattended(ctx, d, override)
	case len(doubts) > 0 || !d.WasSeen():
		return t.sendIfApproved(ctx, d, override)
	default:
		return t.deliver(ctx, d, override)
	}
}

// sendUnattended posts a draft with nobody to ask. It never overrules a verdict of the
// user's own, nor argues with one that they gave while the draft waited.
func (t *task) sendUnattended(ctx context.Context, d pr.Draft, override *pr.Override) error {
	if own, ok := t.c.Contradicted(d); ok && (d.Verdict != pr.NoVerdict || t.change.Action == plan.Post) {
		return t.hold(ctx, d, plan.ContradictedReason(own))
	}
	return t.deliver(ctx, d, override)
}

// sendIfApproved shows a draft and asks. Until the answer is yes it is no, whatever
// ends the run in between.
func (t *task) sendIfApproved(ctx context.Context, d pr.Draft, override *pr.Override) error {
	if err := t.changeStatus(ctx, &d, draft.Ask); err != nil {
		return err
	}
	t.step("waiting for your answer")
	if !t.ask(ctx, &d) {
		return t.held()
	}
	if err := t.changeStatus(ctx, &d, draft.Confirm); err != nil {
		return err
	}
	return t.deliver(ctx, d, override)
}

// offer posts a draft only on the user's word, and otherwise keeps every later
// run from doing so.
func (t *task) offer(ctx context.Context, d pr.Draft) error {
	t.outcome.Draft = &d
	if err := t.changeStatus(ctx, &d, draft.Hold); err != nil {
		return err
	}
	if !t.ask(ctx, &d) {
		return leave(plan.Held, d.Gist())
	}
	return t.deliver(ctx, d, t.c.Override())
}

// ask reports whether the user wants a draft posted. The lease is held meanwhile, so
// no other draft can take its place before the answer.
func (t *task) ask(ctx context.Context, d *pr.Draft) bool {
	e := t.change
	e.Case = &t.c // as read under the lease
	if t.Confirm == nil || !t.Confirm(ctx, e, *d) {
		return false
	}
	d.Seen = true
	return true
}

func (t *task) changeStatus(ctx context.Context, d *pr.Draft, event draft.Event) error {
	next := draft.Next(d.Status, event)
	if next == d.Status {
		return nil
	}
	d.Status = next
	return t.save(ctx, pr.Record{Drafts: []pr.Draft{*d}})
}

// hold keeps a draft, and ends the task with the reason.
func (t *task) hold(ctx context.Context, d pr.Draft, reason string) error {
	t.outcome.Draft = &d
	if err := t.changeStatus(ctx, &d, draft.Hold); err != nil {
		return err
	}
	return t.held(reason)
}

func (t *task) held(reasons ...string) error {
	return leave(plan.Held, strings.Join(append(reasons, plan.HeldReason(t.c.PullRequest.Address)), "; "))
}

func (t *task) deliver(ctx context.Context, d pr.Draft, override *pr.Override) error {
	t.outcome.Draft = &d
	// A run that resumes the post must find the choice, and the findings as they were muted.
	if t.Choice.Verdict != nil || t.change.Action == plan.Post {
		if err := t.save(ctx, pr.Record{Drafts: []pr.Draft{d}}); err != nil {
			return err
		}
	}
	posted, err := post.Post(ctx, t.postJob(d, override))
	if late, ok := errors.AsType[*post.OwnVerdictError](err); ok {
		return t.hold(ctx, d, late.Error())
	}
	if err != nil {
		return err
	}
	d.Status = draft.Next(d.Status, draft.Post)
	given := d
	given.Verdict = posted.Text.Verdict
	t.outcome.Result, t.outcome.Reason, t.outcome.URL = plan.Posted, given.Gist(), posted.URL
	if posted.Unsent {
		t.outcome.Result = plan.Pending
	}
	if posted.Note != "" {
		t.outcome.Reason += "; " + posted.Note
	}
	if d.OwnVerdict && posted.Text.Verdict != d.Verdict {
		return fmt.Errorf("the review was posted, but not %s: %s; `mergelens verdict` gives a verdict by itself", d.Verdict.Phrase(), posted.Note)
	}
	return nil
}

func (t *task) postJob(d pr.Draft, override *pr.Override) post.Job {
	return post.Job{
		Store: t.Store, Clock: t.Clock, Log: t.Log,
		Case: t.c, Forge: t.forge, Lease: t.lease, Draft: d, Override: override, Progress: t.step,
	}
}
