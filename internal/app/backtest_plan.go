package app

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/report/score"
	"github.com/mergelens/mergelens/internal/review/hindsight"
	"github.com/mergelens/mergelens/internal/snapshot"
	"github.com/mergelens/mergelens/internal/spec/cases"
	"github.com/mergelens/mergelens/internal/view"
)

// A trial is one case on its way through a backtest. One goroutine works on it.
type trial struct {
	cases.Case // as the file has it

	label   string // unique, for the progress
	change  snapshot.PastChange
	bugs    []*bug
	entries []*entrant // in the order of the contenders
	judged  judgements
	err     error // why no contender can review it
}

// A bug is a defect with its fix.
type bug struct {
	cases.Defect

	fix        hindsight.Fix
	confirming score.Spend
	unstored   bool // the cases file lacks its confirmation
}

// An entrant is one contender's review of a trial.
type entrant struct {
	*contender

	tally  *reviewTally
	key    pr.Digest   // of the kept review
	review *keptReview // nil until it is finished
}

func (e *entrant) sharesPasses(other *entrant) bool { return e.tally == other.tally }

// standing returns the bugs that no model has rejected.
func (t *trial) standing() []*bug {
	return slices.DeleteFunc(slices.Clone(t.bugs), func(b *bug) bool { return b.Rejected() })
}

// Plan finds the reviewers, and says what must still be paid for. No model is called.
func (b *BacktestSession) Plan(ctx context.Context, all []cases.Case) (plan view.BacktestPlan, err error) {
	if err := b.findReviewers(ctx); err != nil {
		return plan, err
	}
	sweep(b.kept.dir, b.app.Clock.Now().Add(-keptWorkLife), mostKeptWork)
	limits := b.finder.Workspace.Limits
	plan = view.BacktestPlan{
		Repository: b.target.Address.Repository().String(), Judge: b.judge.name, JudgeRecipient: b.judge.first.Recipient(),
		USDPerReview: limits.USDPerReview, USDPerDay: limits.USDPerDay, JudgeMayOnlyReview: b.Judge == "" && b.judge.isCommand(),
	}
	for _, c := range b.contenders {
		plan.RunsChecks = plan.RunsChecks || c.target.Repository.Checks != nil
		plan.Contenders = append(plan.Contenders, view.PlannedReviews{Name: c.name, Recipients: c.recipients()})
	}
	for i, c := range all {
		t := &trial{Case: c, judged: judgements{}, label: fmt.Sprintf("%d/%d %.8s", i+1, len(all), c.Head)}
		t.err = b.prepare(ctx, t)
		if err := context.Cause(ctx); err != nil {
			return plan, err
		}
		if b.trials = append(b.trials, t); t.err != nil {
			b.app.User.Warn(fmt.Sprintf("%s cannot be run: %v", t.label, t.err))
			continue
		}
		b.count(t, &plan)
	}
	return plan, nil
}

// prepare reads a case from git, and takes up the work that is kept for it.
func (b *BacktestSession) prepare(ctx context.Context, t *trial) (err error) {
	for _, d := range t.Defects {
		t.bugs = append(t.bugs, &bug{Defect: d})
	}
	if t.change, err = b.past.Change(ctx, t.Case); err != nil {
		return err
	}
	for _, bug := range t.bugs {
		if bug.Rejected() {
			continue
		}
		fix, err := b.past.Fix(ctx, bug.Defect)
		if err != nil {
			return err
		}
		bug.FixedBy, bug.fix = fix.Commit, hindsight.Fix{Message: fix.Message, Diff: fix.Diff}
	}
	for _, bug := range t.bugs {
		b.recallConfirmation(t, bug)
		if bug.Rejected() || b.mustConfirm(bug) { // a confirmation corrects a wrong place
			continue
		}
		if err := b.past.CheckPlace(ctx, t.change, bug.Shown()); err != nil {
			return err
		}
	}
	return b.recallReviews(t)
}

// recallReviews lets contenders share their passes if they differ only in what they select from them.
func (b *BacktestSession) recallReviews(t *trial) (err error) {
	tallies := map[pr.Digest]*reviewTally{}
	for _, c := range b.contenders {
		key := t.tallyKey(c)
		if tallies[key] == nil {
			if tallies[key] = new(reviewTally); b.Replace || !b.kept.load(key, tallies[key]) {
				*tallies[key] = reviewTally{ID: pr.NewID()}
			}
		}
		e := &entrant{contender: c, tally: tallies[key]}
		if e.key, err = e.reviewKey(); err != nil {
			return err
		}
		if kept := new(keptReview); b.kept.load(e.key, kept) {
			e.review = kept
		}
		t.entries = append(t.entries, e)
	}
	return nil
}

func (b *BacktestSession) recallConfirmation(t *trial, bug *bug) {
	var kept paidAnswer[cases.Confirmation]
	switch {
	case !b.kept.load(b.confirmationKey(t, bug), &kept):
	case bug.Confirmation != nil:
		bug.confirming = kept.Spend
	case b.mustConfirm(bug) && !b.Replace:
		bug.Confirmation, bug.confirming, bug.unstored = &kept.Answer, kept.Spend, true
	}
}

// mustConfirm takes the word of a person who has described the defect.
func (b *BacktestSession) mustConfirm(bug *bug) bool {
	return !b.NoConfirm && bug.NeedsConfirming() && (bug.Description == "" || bug.Description == bug.FixSubject)
}

// count adds a trial's runs to the plan.
func (b *BacktestSession) count(t *trial, plan *view.BacktestPlan) {
	standing := t.standing()
	if plan.Rejected += len(t.bugs) - len(standing); len(standing) == 0 {
		return
	}
	plan.Cases++
	plan.Defects += len(standing)
	for _, bug := range standing {
		if b.mustConfirm(bug) {
			plan.Confirmations++
		} else if bug.Confirmation != nil {
			plan.Confirmed++
		}
	}
	for i, e := range t.entries {
		if e.review == nil {
			if slices.ContainsFunc(t.entries[:i], e.sharesPasses) {
				plan.Contenders[i].Shared++
			} else {
				plan.Contenders[i].Due++
			}
			plan.Judgings += len(standing)
			continue
		}
		plan.Contenders[i].Kept++
		for _, bug := range standing {
			if b.mustConfirm(bug) || len(b.unjudged(t, bug, e.review.Findings)) > 0 {
				plan.Judgings++
			}
		}
	}
}

func (t *trial) identity() string {
	p := t.change.PullRequest
	return string(pr.DigestOf(p.Address.Repository().String(), string(p.Head), string(p.Base), string(t.change.MergeBase), p.Title, p.Body))
}

func (t *trial) tallyKey(c *contender) pr.Digest {
	return pr.DigestOf("tally", t.identity(), c.identity())
}

// reviewKey adds the settings that only select from what the passes found, such as mute.
// When they change, the review is put together again from its kept passes.
func (e *entrant) reviewKey() (pr.Digest, error) {
	settings, err := json.Marshal(e.target.Repository.Settings)
	if err != nil {
		return "", err
	}
	return pr.DigestOf("review", string(e.tally.ID), string(settings)), nil
}

func (b *BacktestSession) confirmationKey(t *trial, bug *bug) pr.Digest {
	return pr.DigestOf("confirmation", t.identity(), reviewerIdentity(b.judge.first),
		bug.Path, fmt.Sprint(bug.Line, max(bug.Line, bug.EndLine)), string(bug.FixedBy))
}

func (b *BacktestSession) judgementKey(t *trial, bug *bug, f pr.Finding) pr.Digest {
	return pr.DigestOf("judgement", t.identity(), reviewerIdentity(b.judge.first), Version(), string(hindsight.Key(t.change.PullRequest.Head, bug.Defect, f)))
}
