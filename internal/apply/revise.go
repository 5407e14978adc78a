package apply

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/mergelens/mergelens/internal/draft"
	"github.com/mergelens/mergelens/internal/draft/edit"
	"github.com/mergelens/mergelens/internal/plan"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/spec"
	"github.com/mergelens/mergelens/internal/state"
)

// Revise lets change make new content of a pull request's draft, which then waits
// for the user to post it. No run can post the draft meanwhile.
func (w *World) Revise(ctx context.Context, key pr.Key, change func(pr.Draft) (pr.Content, error)) (pr.Draft, error) {
	return w.changeDraft(ctx, key, func(r pr.Record, d *pr.Draft) error {
		repo, err := w.Workspace.Repository(r.Account, r.Address)
		if err != nil {
			return err
		}
		save := func(d pr.Draft) error { return w.Store.Save(ctx, pr.Record{Subject: r.Subject, Drafts: []pr.Draft{d}}) }
		// It is held from the start, so that a run that is killed cannot let the old words out.
		before := *d
		d.Status = draft.Next(d.Status, draft.Hold)
		if err := save(*d); err != nil {
			return err
		}
		content, err := change(before)
		if errors.Is(err, ErrCancelled) {
			return errors.Join(err, save(before))
		}
		d.Seen = true
		if err == nil && reflect.DeepEqual(content, before.Content) {
			return nil
		}
		d.Status = draft.Next(d.Status, draft.Edit)
		edited := *d
		if err == nil {
			edited = edit.Change(edited, w.withinForge(repo, content))
			edited.Text = w.Render(repo, edited)
			err = w.keepsPublic(ctx, repo, r, before, edited.Text)
		}
		if err != nil {
			return errors.Join(err, save(*d)) // the user does not want the old words either
		}
		*d = edited
		return nil
	})
}

// Undo takes back the last change of a pull request's draft. If seen is set, the draft
// must have that version.
func (w *World) Undo(ctx context.Context, key pr.Key, seen pr.Digest) (pr.Draft, error) {
	return w.amend(ctx, key, seen, edit.Undo)
}

// DropUnread drops findings that were shown to the user apart from their draft. The draft
// is then held, but it does not count as seen, and neither does its commit.
func (w *World) DropUnread(ctx context.Context, key pr.Key, version pr.Digest, numbers []int) (pr.Draft, error) {
	return w.amend(ctx, key, version, func(d pr.Draft) (pr.Draft, error) {
		c, err := edit.Drop(d.Content, numbers)
		return edit.Change(d, c), err
	})
}

// amend changes a version of a draft, or any if that is empty, and holds it.
func (w *World) amend(ctx context.Context, key pr.Key, version pr.Digest, change func(pr.Draft) (pr.Draft, error)) (pr.Draft, error) {
	return w.changeDraft(ctx, key, func(r pr.Record, d *pr.Draft) error {
		repo, err := w.Workspace.Repository(r.Account, r.Address)
		if err := cmp.Or(err, CheckVersion(r, *d, version)); err != nil {
			return err
		}
		before := *d
		if *d, err = change(before); err != nil {
			return err
		}
		d.Status, d.Text = draft.Next(d.Status, draft.Hold), w.Render(repo, *d)
		return w.keepsPublic(ctx, repo, r, before, d.Text)
	})
}

// ErrCancelled is wrapped by the error of a change that the user did not make after
// all. The draft is then left exactly as it was.
var ErrCancelled = errors.New("the draft is unchanged")

// CheckNotReplaced fails if a record's newest draft is not the one that the user read.
func CheckNotReplaced(r pr.Record) error {
	d, _ := r.Newest()
	if earlier, ok := r.Mistakable(d); ok && d.Waits() {
		return fmt.Errorf("%s; nothing was changed\nread the new draft with `mergelens draft show %s`", plan.ReplacedReason(earlier), r.Address.Short())
	}
	return nil
}

// keepsPublic refuses a text that drops or rewords a comment which a post that broke
// off has left on the forge. It asks the forge, where the user may have deleted it.
func (w *World) keepsPublic(ctx context.Context, repo *spec.Repository, r pr.Record, before pr.Draft, after pr.Text) error {
	changed := slices.DeleteFunc(w.Render(repo, before).Comments, func(c pr.Comment) bool { return slices.Contains(after.Comments, c) })
	if len(changed) == 0 || !BrokeOff(r, before) {
		return nil
	}
	ctx, charge := w.CountCalls(ctx, repo.Account)
	defer charge()
	p, err := w.Forges[repo.Account].PullRequest(ctx, r.Ref)
	if err != nil {
		return fmt.Errorf("see which comments are public already: %w", err)
	}
	for i, f := range before.Findings {
		if slices.ContainsFunc(changed, func(c pr.Comment) bool { return c.Finding == f.ID }) && plan.ShowsFinding(p, r, before, f.ID) {
			return fmt.Errorf("finding %d is public already, from a post that was interrupted; edit or delete that comment at %s", i+1, p.URL)
		}
	}
	return nil
}

// BrokeOff reports whether a post of a draft's head was given up after some of its
// comments had been written.
func BrokeOff(r pr.Record, d pr.Draft) bool {
	return slices.ContainsFunc(r.Posts, func(p pr.Post) bool {
		return p.Head == d.Head && p.Status == pr.Abandoned && len(p.Placed) > 0
	})
}

// Discard throws a pull request's draft away. It stays readable.
func (w *World) Discard(ctx context.Context, key pr.Key) (pr.Draft, error) {
	return w.changeDraft(ctx, key, func(r pr.Record, d *pr.Draft) error {
		d.Status, d.Seen = draft.Next(d.Status, draft.Discard), true
		return CheckNotReplaced(r)
	})
}

func (w *World) changeDraft(ctx context.Context, key pr.Key, change func(pr.Record, *pr.Draft) error) (d pr.Draft, err error) {
	err = w.Store.WithRecord(ctx, key, func(_ *state.Lease, r pr.Record) error {
		var found bool
		if d, found = r.Newest(); !found {
			return fmt.Errorf("%s has no draft", r.Address)
		}
		if err := checkNotPosting(r); err != nil {
			return err
		}
		if !d.Waits() {
			return fmt.Errorf("the draft of %s is already %s", r.Address, d.Status)
		}
		r.UpdatedAt = w.Clock.Now()
		if err := change(r, &d); err != nil {
			return err
		}
		return w.Store.Save(ctx, pr.Record{Subject: r.Subject, Drafts: []pr.Draft{d}})
	})
	return d, err
}

func checkNotPosting(r pr.Record) error {
	if _, posting := r.InFlight(); posting {
		return fmt.Errorf("a post of %s was interrupted and may have arrived; run `mergelens apply` to finish it", r.Address)
	}
	return nil
}
