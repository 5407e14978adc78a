package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/mergelens/mergelens/internal/agent"
	"github.com/mergelens/mergelens/internal/agent/mask"
	"github.com/mergelens/mergelens/internal/apply"
	"github.com/mergelens/mergelens/internal/plan"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/report/score"
	"github.com/mergelens/mergelens/internal/review/hindsight"
	"github.com/mergelens/mergelens/internal/reviewers"
	"github.com/mergelens/mergelens/internal/snapshot"
	"github.com/mergelens/mergelens/internal/spec/cases"
	"github.com/mergelens/mergelens/internal/sys/secret"
	"github.com/mergelens/mergelens/internal/view"
)

// Run carries out what Plan returned, and scores the reviews. One case's failure never stops
// another. After an interrupt, the result has what was finished.
func (b *BacktestSession) Run(ctx context.Context, planned view.BacktestPlan, watch func() Watcher) (score.Result, error) {
	if planned.HasRuns() { // kept work sends no code anywhere
		if err := b.getConsent(ctx); err != nil {
			return score.Result{}, err
		}
	}
	watcher := watch()
	defer watcher.Close()
	if planned.HasRuns() {
		if err := b.engage(watcher); err != nil {
			return score.Result{}, err
		}
	}
	var group errgroup.Group
	group.SetLimit(b.finder.Workspace.Limits.Concurrency)
	if planned.USDPerDay > 0 { // reviews that start together would each see the same money left
		group.SetLimit(1)
	}
	scored := make([]score.Case, len(b.trials))
	for i, t := range b.trials {
		group.Go(func() error {
			scored[i] = (&trialRun{BacktestSession: b, trial: t, watcher: watcher}).run(ctx)
			return nil
		})
	}
	_ = group.Wait() // failures are in the result

	result := score.Result{Repository: planned.Repository, Cases: slices.DeleteFunc(scored, func(c score.Case) bool { return len(c.Defects) == 0 })}
	for _, c := range b.contenders {
		result.Contenders = append(result.Contenders, c.name)
	}
	for _, t := range b.trials {
		result.Rejected += len(t.bugs) - len(t.standing())
		for _, bug := range t.bugs {
			result.Confirming = result.Confirming.Plus(bug.confirming)
		}
	}
	return result, nil
}

// judgements are those of one trial, by judgementKey. Contenders that say the same share one.
type judgements map[pr.Digest]*paidAnswer[hindsight.Judgement]

// unjudged returns the findings near a bug that have no judgement. It adds the kept ones to the trial.
func (b *BacktestSession) unjudged(t *trial, bug *bug, findings []pr.Finding) (missing []pr.Finding) {
	for _, f := range findings {
		key := b.judgementKey(t, bug, f)
		if t.judged[key] != nil || !hindsight.IsCandidate(bug.Defect, bug.fix, f) {
			continue
		}
		if kept := new(paidAnswer[hindsight.Judgement]); !b.Replace && b.kept.load(key, kept) {
			t.judged[key] = kept
		} else {
			missing = append(missing, f)
		}
	}
	return missing
}

// A trialRun is the work on one case.
type trialRun struct {
	*BacktestSession

	trial   *trial
	watcher Watcher
}

func (r *trialRun) run(ctx context.Context) score.Case {
	t := r.trial
	err := t.err
	if err == nil {
		err = r.confirm(ctx)
	}
	c := score.Case{Name: t.Name, Base: cmp.Or(t.change.MergeBase, t.Base), Head: cmp.Or(t.change.PullRequest.Head, t.Head)}
	var masker mask.Masker // a fix may have removed a credential
	masker.Hold(r.keyring.Values()...)
	for _, bug := range t.standing() {
		d, fix := bug.Shown(), bug.fix.Masked(&masker)
		c.Defects = append(c.Defects, score.Defect{
			Path: d.Path, Line: d.Line, EndLine: d.EndLine, Description: masker.Text("", d.Description), Confirmed: d.Confirmation != nil,
			FixedBy: d.FixedBy, FixDiff: fix.Diff, FixMessage: fix.Message,
		})
	}
	if c.Name = masker.Text("", c.Name); len(c.Defects) == 0 {
		return c
	}
	for i, contender := range r.contenders {
		label, review := t.label+" "+contender.name, score.Review{Status: score.Scored}
		failure := err
		if failure == nil {
			review.Shared = slices.ContainsFunc(t.entries[i+1:], t.entries[i].sharesPasses)
			failure = r.measure(ctx, label, t.entries[i], &review)
		}
		if failure != nil {
			review.Status, review.Why = r.explain(ctx, failure)
		}
		c.Reviews = append(c.Reviews, review)
		if review.Status == score.Scored {
			r.done(label, plan.Result(review.Status), fmt.Sprintf("found %d of %d", c.Found(i), len(c.Defects)))
		} else if ctx.Err() == nil && t.err == nil { // the plan has warned of that one
			r.done(label, plan.Result(review.Status), review.Why)
		}
	}
	return c
}

// explain says why a review does not count.
func (r *trialRun) explain(ctx context.Context, err error) (score.Status, string) {
	why := secret.Redact(err.Error(), r.keyring.Values()...)
	switch {
	case ctx.Err() != nil:
		return score.Skipped, "the backtest was interrupted"
	case errors.Is(err, reviewers.ErrOverBudget):
		return score.Skipped, why + "; raise usd_per_review or usd_per_day to continue"
	case apply.Failed(err):
		return score.Failed, why
	}
	return score.Skipped, why
}

func (r *trialRun) step(label string, action plan.Action, step string) {
	r.watcher.Step(plan.Entry{Address: label, Account: r.target.Repository.Account.String(), Action: action}, step)
}

func (r *trialRun) done(label string, result plan.Result, reason string) {
	r.log.Info("backtest", "case", label, "result", result, "reason", reason)
	r.watcher.Done(plan.Outcome{Address: label, Account: r.target.Repository.Account.String(), Result: result, Reason: reason})
}

// confirm gets a verdict on each bug that needs one, and stores it in the cases file.
func (r *trialRun) confirm(ctx context.Context) error {
	for _, bug := range r.trial.bugs {
		if r.mustConfirm(bug) {
			if err := r.confirmBug(ctx, bug); err != nil {
				return fmt.Errorf("confirm the defect in %s: %w", bug.Path, err)
			}
		}
		if bug.unstored && r.CasesFile != "" {
			if _, err := cases.Store(r.CasesFile, r.trial.Case, bug.Defect, *bug.Confirmation); err != nil {
				r.log.Warn("confirmation not stored", "error", err.Error())
				r.watcher.Done(plan.Outcome{Address: r.trial.label, Result: "kept", Warning: "the confirmation is kept, but not in the cases file: " + err.Error()})
			}
		}
	}
	return nil
}

func (r *trialRun) confirmBug(ctx context.Context, bug *bug) error {
	if err := context.Cause(ctx); err != nil {
		return err
	}
	r.step(r.trial.label, "confirmation", "confirming the defect in "+bug.Path)
	var confirmation cases.Confirmation
	spend, err := r.ask(ctx, bug, func(job agent.Job, b hindsight.Bug) (err error) {
		confirmation, err = hindsight.Confirm(ctx, job, b)
		return err
	})
	if bug.confirming = spend; err != nil {
		r.done(r.trial.label, "undecided", bug.Path)
		return err
	}
	bug.Confirmation, bug.unstored = &confirmation, true
	if bug.Rejected() {
		r.done(r.trial.label, "rejected", bug.Path+": "+confirmation.Reason)
	} else {
		r.done(r.trial.label, "confirmed", bug.Path+": "+confirmation.Description)
	}
	return r.kept.save(r.confirmationKey(r.trial, bug), paidAnswer[cases.Confirmation]{confirmation, spend})
}

// ask runs the judge's model on a bug. The spend is known beside an error too.
func (r *trialRun) ask(ctx context.Context, bug *bug, work func(agent.Job, hindsight.Bug) error) (score.Spend, error) {
	snap, err := r.snapshot(ctx)
	if err != nil {
		return score.Spend{}, err
	}
	defer snap.Close()
	var ran bool
	usage, err := r.model.Run(ctx, func(job agent.Job) error {
		ran = true
		return work(job, hindsight.Bug{
			Snapshot: snap, Defect: bug.Defect, Fix: bug.fix, Secrets: r.keyring.Values(), PageBytes: r.judge.first.Spec.Portions().PageBytes,
		})
	})
	if !ran {
		return score.Spend{}, err
	}
	if err != nil && r.judge.isCommand() {
		err = fmt.Errorf("%s gave no verdict (if it can only review, name another model with -judge=NAME; finished reviews are kept): %w", r.judge.name, err)
	}
	return score.SpendOf(usage), err
}

// isCommand reports whether the reviewer is the user's own program, which may know only how to review.
func (c *contender) isCommand() bool { return len(c.first.Spec.Command) > 0 }

func (r *trialRun) snapshot(ctx context.Context) (*snapshot.Snapshot, error) {
	p := r.trial.change.PullRequest
	remote, err := r.past.Remote(ctx, p)
	if err != nil {
		return nil, err
	}
	return r.cache.Fetch(ctx, snapshot.Source{Key: p.Key, Remote: remote, Head: p.Head, MergeBase: r.trial.change.MergeBase, Base: p.Base})
}

// measure fills in one contender's review, and what the judge says of it.
func (r *trialRun) measure(ctx context.Context, label string, e *entrant, review *score.Review) (err error) {
	if e.review == nil {
		err = r.review(ctx, label, e)
	}
	if review.Reviewing, review.Duration = e.tally.Spend, e.tally.Duration; err != nil {
		return err
	}
	review.Findings, review.Unread = e.review.Findings, e.review.Unread
	for _, bug := range r.trial.standing() {
		if missing := r.unjudged(r.trial, bug, review.Findings); len(missing) > 0 {
			if err := r.judgeFindings(ctx, label, bug, missing, review); err != nil {
				return fmt.Errorf("judge the findings: %w", err)
			}
		}
		review.Matches = append(review.Matches, r.match(bug, review))
	}
	return nil
}

func (r *trialRun) review(ctx context.Context, label string, e *entrant) error {
	if err := context.Cause(ctx); err != nil {
		return err
	}
	clock, change := r.app.Clock, r.trial.change
	meter := &reviewMeter{kept: r.kept, key: r.trial.tallyKey(e.contender), clock: clock, started: clock.Now(), before: *e.tally, runs: map[pr.ID]pr.Usage{}}
	content, err := e.applier.Replay(ctx, apply.Replay{
		Label: label, Repository: e.target.Repository, PullRequest: change.PullRequest, MergeBase: change.MergeBase, Forge: withoutForge{r.past},
		Passes: keptPasses{r.kept, e.tally.ID}, Spent: e.tally.Spend.Usage.USD, Working: meter.note,
	})
	if err != nil && len(meter.runs) == 0 {
		return err
	}
	if len(meter.runs) > 0 || e.tally.Spend.Runs == 0 { // putting kept passes together again is no part of the time
		*e.tally = meter.tally()
	}
	if err := errors.Join(err, r.kept.save(meter.key, e.tally)); err != nil {
		return err
	}
	withheld := func(f pr.Finding) bool { return f.Placement == pr.Withheld }
	e.review = &keptReview{Findings: slices.DeleteFunc(content.Findings, withheld), Unread: len(content.Unread)}
	return r.kept.save(e.key, e.review)
}

// judgeFindings asks whether each of some findings names a bug, and keeps all answers that were paid for.
func (r *trialRun) judgeFindings(ctx context.Context, label string, bug *bug, findings []pr.Finding, review *score.Review) error {
	if err := context.Cause(ctx); err != nil {
		return err
	}
	r.step(label, "judging", "judging the findings")
	var answers map[pr.Digest]hindsight.Judgement
	spend, err := r.ask(ctx, bug, func(job agent.Job, b hindsight.Bug) (err error) {
		answers, err = hindsight.Judge(ctx, job, b, findings)
		return err
	})
	review.Judging = review.Judging.Plus(spend)
	for _, f := range findings {
		key := r.judgementKey(r.trial, bug, f)
		if answer, ok := answers[hindsight.Key(r.trial.change.PullRequest.Head, bug.Defect, f)]; ok && r.trial.judged[key] == nil {
			err = errors.Join(err, r.kept.save(key, paidAnswer[hindsight.Judgement]{answer, spend}))
			r.trial.judged[key], spend = &paidAnswer[hindsight.Judgement]{Answer: answer}, score.Spend{}
		}
	}
	return err
}

// match returns the findings of a review that name a bug. It moves the cost of each kept
// judgement to the first review that uses it.
func (r *trialRun) match(bug *bug, review *score.Review) (match score.Match) {
	for i, f := range review.Findings {
		judgement := r.trial.judged[r.judgementKey(r.trial, bug, f)]
		if judgement == nil {
			continue
		}
		review.Judging, judgement.Spend = review.Judging.Plus(judgement.Spend), score.Spend{}
		if !match.Found() {
			match.Why = judgement.Answer.Reason
		}
		if judgement.Answer.Matches {
			match.Findings = append(match.Findings, i)
		}
	}
	return match
}
