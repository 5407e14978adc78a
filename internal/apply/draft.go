package apply

import (
	"context"
	"errors"

	"github.com/mergelens/mergelens/internal/comment"
	"github.com/mergelens/mergelens/internal/draft"
	"github.com/mergelens/mergelens/internal/draft/edit"
	"github.com/mergelens/mergelens/internal/plan"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/review"
	"github.com/mergelens/mergelens/internal/spec"
)

// draft runs the reviewer, and stores the attempt whatever comes of it.
func (t *task) draft(ctx context.Context) (pr.Draft, error) {
	if err := t.reviewerOutage(); err != nil {
		return pr.Draft{}, err
	}
	t.step("starting")
	mergeBase, err := t.forge.MergeBase(ctx, t.c.PullRequest)
	if err != nil {
		return pr.Draft{}, err
	}
	if same := t.c.StillOutgrown(mergeBase); !same.Holds {
		return pr.Draft{}, leave(same.Status, same.Detail)
	}
	attempt, err := t.startAttempt(ctx)
	if err != nil {
		return pr.Draft{}, err
	}
	cost := &runningCost{task: t, attempt: attempt, runs: map[pr.ID]pr.Usage{}}
	job := t.job(t.forge, mergeBase)
	job.Passes, job.Working = t.Store.Passes(t.c.PullRequest.Key), cost.note
	d, err := t.review(ctx, job, &attempt)
	if err != nil {
		return pr.Draft{}, t.failAttempt(ctx, attempt, len(cost.runs) > 0, err)
	}
	d = t.carryOver(ctx, job, d)
	d.Text = t.Render(t.c.Repository.Repository, d)
	t.outcome.Draft = &d
	return d, t.save(ctx, pr.Record{Attempts: []pr.Attempt{attempt}, Drafts: []pr.Draft{d}})
}

func (t *task) job(forge review.Forge, mergeBase pr.Commit) review.Job {
	repo := t.c.Repository
	disclosure := func(a plan.Access) pr.Disclosure {
		return pr.Disclosure{Machine: t.Machine, Account: t.change.Account, Consent: a.Consent}
	}
	job := review.Job{
		PullRequest: t.c.PullRequest, MergeBase: mergeBase, Forge: forge,
		Repository: repo.Repository, MayRead: func(a pr.Address) bool { return repo.MayRead(t.Workspace, a) },
		Reviewer: t.Reviewers[repo.Reviewer].Model, Disclosure: disclosure(repo.Access),
		Second:   t.Reviewers[repo.SecondReviewer].Model,
		Baseline: t.c.Baseline(), Posted: t.c.HasPosts(), Remembered: t.c.Record.Remembered(),
		MaxChangedLines: repo.MaxChangedLines,
		Budget:          t.c.Budget(), Secrets: t.Secrets(), Progress: t.step, NoFinders: repo.NoFinders, Keep: t.Keep,
	}
	if repo.Second != nil {
		job.SecondDisclosure = disclosure(*repo.Second)
	}
	return job
}

// review runs a job, and notes in attempt what it cost. The draft has no text yet.
func (t *task) review(ctx context.Context, job review.Job, attempt *pr.Attempt) (pr.Draft, error) {
	result, err := t.Drafter.Run(ctx, job)
	attempt.EndedAt, attempt.Origin.Model, attempt.Origin.Usage = t.Clock.Now(), result.Model, result.Usage
	attempt.Origin.Second.Model = result.SecondModel
	t.outcome.Usage, t.outcome.Kept = result.Usage, result.Kept
	t.noteSecondFailure(ctx, result.SecondFailure)
	if size, ok := errors.AsType[*review.TooLargeError](err); ok {
		attempt.TooLarge = new(t.c.Size(size.Lines))
		return pr.Draft{}, leave(plan.Blocked, t.c.WithinSize(size.Lines).Detail)
	}
	if err != nil {
		return pr.Draft{}, err
	}
	attempt.Outcome = pr.Drafted
	if !result.ByModel {
		attempt.Origin.Recipient, attempt.Origin.Model = "", ""
	}
	if !result.BySecond {
		attempt.Origin.Second = pr.SecondOrigin{}
	}
	result.Content, _ = edit.Mute(result.Content, job.Repository.Settings, job.Forge.Capabilities())
	return t.newDraft(*attempt, job.MergeBase, result.Content), nil
}

func (t *task) newDraft(attempt pr.Attempt, mergeBase pr.Commit, content pr.Content) pr.Draft {
	repo := t.c.Repository
	manual := repo.Post == spec.PostManual || t.c.Offer || t.c.HoldsReplacement()
	return pr.Draft{
		ID: attempt.ID, CreatedAt: attempt.EndedAt, Head: attempt.Head, MergeBase: mergeBase, Base: t.c.PullRequest.Base,
		Settings: repo.Digest(), Status: draft.Initial(manual, t.Confirm != nil), Previewed: t.c.DraftOnly || t.c.Offer,
		Override: t.c.Override(), Content: content, Origin: attempt.Origin,
	}
}

// Render writes a draft's text for a repository's forge.
func (w *World) Render(repo *spec.Repository, d pr.Draft) pr.Text {
	return comment.Render(d, w.style(repo))
}

func (w *World) style(repo *spec.Repository) comment.Style {
	style := comment.Style{Capabilities: w.Forges[repo.Account].Capabilities()}
	if repo.Attribution {
		style.Attribution = repo.Account.PublicName()
	}
	return style
}

// Unrecorded drafts a review that has nowhere to be posted. It takes no lease, and
// of all its entries the state gets only the disclosures.
func (a *Applier) Unrecorded(ctx context.Context, change plan.Entry, source review.Forge) plan.Outcome {
	t := a.newTask(change)
	attempt := t.newAttempt()
	draft, err := t.review(ctx, t.job(source, t.c.MergeBase), &attempt)
	if err != nil {
		return t.conclude(ctx, errors.Join(err, t.noteOutage(ctx, err)))
	}
	draft.Text = comment.Render(draft, comment.Style{Capabilities: source.Capabilities()})
	t.outcome.Result, t.outcome.Reason, t.outcome.Draft = plan.Drafted, draft.FullTally(), &draft
	return t.conclude(ctx, nil)
}
