package apply

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"

	"github.com/mergelens/mergelens/internal/draft"
	"github.com/mergelens/mergelens/internal/draft/edit"
	"github.com/mergelens/mergelens/internal/plan"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/review"
	"github.com/mergelens/mergelens/internal/spec"
	"github.com/mergelens/mergelens/internal/state"
)

// ErrDraftChanged is wrapped by the error of a change that was meant for another
// version of the draft.
var ErrDraftChanged = errors.New("the draft has changed since you read it")

// newOwnDraft returns a draft with nothing in it, for the user to fill. It is held.
func (w *World) newOwnDraft(repo *spec.Repository, p pr.PullRequest, mergeBase pr.Commit) pr.Draft {
	d := pr.Draft{
		ID: pr.NewID(), CreatedAt: w.Clock.Now(), Head: p.Head, MergeBase: mergeBase, Base: p.Base,
		Status:  draft.Initial(true, false),
		Content: pr.Content{Findings: []pr.Finding{}, Unreviewed: true},
	}
	d.Text = w.Render(repo, d)
	return d
}

// Write is Revise for the diff that the forge shows. If no draft of that diff waits, it
// starts one, which takes over the user's words from a draft of an earlier diff. If head
// is set, the change is made on that commit or not at all. If it is not, and the author has
// pushed since the user last looked, the draft does not count as seen.
func (w *World) Write(ctx context.Context, s pr.Subject, head pr.Commit, seen pr.Digest, change func(pr.Draft) (pr.Content, error)) (pr.Draft, error) {
	repo, err := w.Workspace.Repository(s.Account, s.Address)
	if err != nil {
		return pr.Draft{}, err
	}
	var d pr.Draft
	err = w.Store.WithRecord(ctx, s.Key, func(_ *state.Lease, r pr.Record) (err error) {
		if !r.Exists() {
			r.Subject = s
		}
		newest, _ := r.Newest()
		if err := errors.Join(checkNotPosting(r), CheckVersion(r, newest, seen)); err != nil {
			return err
		}
		known := r // before draftToWrite gives it another subject
		if d, err = w.draftToWrite(ctx, repo, &r, head); err != nil {
			return err
		}
		content, err := change(d)
		if err != nil {
			return err
		}
		d = edit.Change(d, w.withinForge(repo, content))
		d.Status, d.Text = draft.Next(d.Status, draft.Hold), w.Render(repo, d)
		if _, pushed := known.SawOther(d.Head); head != "" || !pushed {
			d.Status, d.Seen = draft.Next(d.Status, draft.Edit), true
		}
		r.UpdatedAt = w.Clock.Now()
		return w.Store.Save(ctx, pr.Record{Subject: r.Subject, Drafts: []pr.Draft{d}})
	})
	return d, err
}

// draftToWrite returns the waiting draft or a new one, for which it updates r's subject.
func (w *World) draftToWrite(ctx context.Context, repo *spec.Repository, r *pr.Record, head pr.Commit) (pr.Draft, error) {
	old, drafted := r.Newest()
	waits := drafted && old.Waits()
	if waits && old.Head == head {
		return old, nil
	}
	ctx, charge := w.CountCalls(ctx, repo.Account)
	defer charge()
	forge := w.Forge(repo.Account)
	p, err := forge.PullRequest(ctx, r.Ref)
	switch {
	case err != nil:
		return old, err
	case p.State != pr.Open:
		return old, fmt.Errorf("%s is %s, so it takes no review", r.Address, p.State)
	case head != "" && head != p.Head:
		return old, fmt.Errorf("the author pushed commit %s after the one that you read; read it, and try again", p.Head.Short())
	}
	mergeBase, err := forge.MergeBase(ctx, p)
	if err != nil || waits && old.Head == p.Head && old.MergeBase == mergeBase {
		return old, err
	}
	d := w.newOwnDraft(repo, p, mergeBase)
	if waits {
		d.Content = w.carry(ctx, w.diffJob(repo, p, mergeBase), *r, old, d.Content)
	}
	// The user may have more to say on a commit whose review is posted.
	c := plan.Case{Repository: &plan.Repository{Repository: repo}, PullRequest: p, Record: pr.Record{Posts: r.Posts}, Replace: true}
	if again := c.Override(); len(again.Replaces) > 0 {
		d.Override = again
	}
	r.Subject = c.Subject(w.Clock.Now())
	return d, nil
}

func (w *World) diffJob(repo *spec.Repository, p pr.PullRequest, mergeBase pr.Commit) review.Job {
	return review.Job{PullRequest: p, MergeBase: mergeBase, Forge: w.Forge(repo.Account), Repository: repo, Secrets: w.Secrets()}
}

// AddComments returns a draft's content with comments of the user's on their lines.
func (w *World) AddComments(ctx context.Context, r pr.Record, d pr.Draft, comments ...pr.Claim) (pr.Content, error) {
	if len(comments) == 0 {
		return d.Content, nil
	}
	repo, err := w.Workspace.Repository(r.Account, r.Address)
	if err != nil {
		return pr.Content{}, err
	}
	ctx, charge := w.CountCalls(ctx, repo.Account)
	defer charge()
	p, err := w.Forges[repo.Account].PullRequest(ctx, r.Ref)
	if err != nil {
		return pr.Content{}, err
	}
	p.Head, p.Base = d.Head, d.Base
	taken := d.FindingIDs()
	for _, f := range r.Remembered() {
		taken[f.ID] = true
	}
	findings, err := w.Locator.Place(ctx, w.diffJob(repo, p, d.MergeBase), comments, taken)
	if err != nil {
		return pr.Content{}, err
	}
	for _, f := range findings {
		d.Content = edit.Add(d.Content, f)
	}
	return d.Content, nil
}

// Mask hides the credentials in words that the user wrote about a pull request.
func (w *World) Mask(ctx context.Context, s pr.Subject, text string) string {
	// Some tokens have no telling form, and the account's own is known only once it is read.
	if repo, err := w.Workspace.Repository(s.Account, s.Address); err == nil && regexp.MustCompile(`[\w-]{20}`).MatchString(text) {
		_, _ = w.Forges[repo.Account].Remote(ctx, pr.PullRequest{Ref: s.Ref}) // a draft can be edited without a token
	}
	return review.Mask(text, w.Secrets()...)
}

// withinForge moves into the summary the comments that are over the forge's own limit.
func (w *World) withinForge(repo *spec.Repository, c pr.Content) pr.Content {
	most, inline := w.Forges[repo.Account].Capabilities().MaxComments, 0
	c.Findings = slices.Clone(c.Findings)
	for i, f := range c.Findings {
		if f.Placement != pr.Inline {
			continue
		}
		if inline++; most > 0 && inline > most {
			c.Findings[i].Placement, c.Findings[i].Why = pr.InSummary, fmt.Sprintf("over the forge's limit of %d in one review", most)
		}
	}
	return c
}

// CheckVersion fails if d is not the version that the user saw. An empty one matches any.
func CheckVersion(r pr.Record, d pr.Draft, seen pr.Digest) error {
	if seen != "" && seen != d.Version() {
		return fmt.Errorf("%w, so nothing was changed; read it with `mergelens draft show %s`", ErrDraftChanged, r.Address.Short())
	}
	return nil
}

// carry returns c with what the user wrote in an old draft. It leaves out the comments
// that a post which broke off has made public, since they would be posted again.
func (w *World) carry(ctx context.Context, job review.Job, r pr.Record, old pr.Draft, c pr.Content) pr.Content {
	unposted := old
	unposted.Findings = slices.DeleteFunc(slices.Clone(old.Findings), func(f pr.Finding) bool {
		return plan.ShowsFinding(job.PullRequest, r, old, f.ID)
	})
	return review.Carry(ctx, w.Locator, job, unposted, c)
}

// carryOver gives a new draft what the user wrote in the one that it replaces, and holds it.
func (t *task) carryOver(ctx context.Context, job review.Job, d pr.Draft) pr.Draft {
	old, ok := t.c.Record.Newest()
	if !ok || !old.Waits() || !old.HasOwnWork() {
		return d
	}
	// The review is paid for, so an interrupt must not lose it.
	d.Content = t.withinForge(job.Repository, t.carry(context.WithoutCancel(ctx), job, t.c.Record, old, d.Content))
	d.Status = draft.Initial(true, false)
	return d
}
