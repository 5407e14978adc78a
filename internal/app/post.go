package app

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/mergelens/mergelens/internal/apply"
	"github.com/mergelens/mergelens/internal/plan"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/reconcile"
	"github.com/mergelens/mergelens/internal/view"
)

// ErrVerdictNotGiven means that a review was posted, but without the user's verdict.
var ErrVerdictNotGiven = errors.New("the verdict was not given")

// A DiffChangedError is a post that was refused because of a push or a new base.
type DiffChangedError struct{ error }

// PostOptions say which draft to post, and how.
type PostOptions struct {
	Account string // may be empty
	Address string
	Version pr.Digest   // if set, the version that the user has just read
	Verdict *pr.Verdict // if set, the user's own; pr.NoVerdict is a plain comment
}

// Post posts the draft at an address, whether or not a review is still requested. It also
// returns the pull request's whole address.
func (s *Session) Post(ctx context.Context, o PostOptions, watch Watch) (view.Run, pr.Address, error) {
	record, err := s.of(o.Account).Drafted(ctx, o.Address)
	if err != nil {
		return view.Run{}, pr.Address{}, err
	}
	address := record.Address
	if _, err := s.world.Workspace.Repository(record.Account, address); err != nil && record.URL != "" {
		return view.Run{}, address, fmt.Errorf("%w; `%s` posts its draft", err, CommandLine("mergelens", "review", record.URL, "-post"))
	}
	if err := checkVerdicts(record, o); err != nil {
		return view.Run{}, address, fmt.Errorf("%s was not posted: %w", address, err)
	}
	world, choice := s.world, apply.Choice{Version: o.Version, Verdict: o.Verdict}
	d, _ := record.Newest()
	if d.Unreviewed {
		world, choice.Draft = withoutReviewers(world), d.ID
	}
	pass, err := reconcile.Plan(ctx, world, reconcile.Request{Account: record.Account, Targets: []string{address.String()}, Intent: plan.PostDraft})
	if err != nil {
		return view.Run{}, address, err
	}
	if len(pass.Plan.Changes) == 0 && len(pass.Plan.Unchanged) > 0 {
		e := pass.Plan.Unchanged[0]
		if e.Status == plan.UpToDate && o.Verdict != nil && *o.Verdict != pr.NoVerdict {
			e.Reason += "; `mergelens verdict` gives a verdict by itself"
		}
		err := fmt.Errorf("%s was not posted: %s", address, e.Reason)
		if c := e.Case; e.Status == plan.Skipped && c != nil && c.PullRequest.State == pr.Open && !c.SameDiff(d).Holds {
			err = DiffChangedError{err}
		}
		return view.Run{}, address, err
	}
	applier, done := s.newApplier(world, watch)
	defer done()
	applier.Choice = choice
	outcomes, err := pass.Apply(ctx, applier)
	return view.Run{Plan: pass.Plan, Results: outcomes}, address, err
}

// checkVerdicts refuses a post that would pass over an interrupted verdict or reply, or
// give a verdict that the user has not named. A draft keeps the verdict of a preview
// that they declined.
func checkVerdicts(r pr.Record, o PostOptions) error {
	p, posting := r.InFlight()
	d, _ := r.Newest()
	switch {
	case posting && p.Reply != nil:
		return errors.New("a reply was interrupted; finish it with `mergelens apply`, or run that `mergelens reply` again")
	case posting && p.IsVerdict():
		return fmt.Errorf("%s was interrupted; finish it with `mergelens verdict` or `mergelens apply`", p.Text.Verdict.Phrase())
	case !posting && d.Waits() && VerdictFlag(d) != "" && o.Verdict == nil && o.Version == "":
		return fmt.Errorf("the draft has %s, which you chose earlier; add %s to give it, or -comment to post without it", d.Verdict.Phrase(), VerdictFlag(d))
	default:
		return nil
	}
}

// VerdictFlag returns the flag that `draft post` needs to give the user's own verdict in a
// draft. It is empty if the draft has none.
func VerdictFlag(d pr.Draft) string {
	if !d.OwnVerdict {
		return ""
	}
	return map[pr.Verdict]string{pr.Approve: "-approve", pr.RequestChanges: "-request-changes"}[d.Verdict]
}

// withoutReviewers returns a world for work in which no model takes part, and which
// therefore needs no consent.
func withoutReviewers(world *apply.World) *apply.World {
	w := *world
	w.Reviewers = nil
	return &w
}

// PostRead posts the version of a draft that the user has just read, and asks nothing.
// It fails unless the draft was posted or left pending. The step may be nil.
func (a *App) PostRead(ctx context.Context, subject pr.Subject, version pr.Digest, step func(string)) (_ plan.Outcome, err error) {
	s, err := a.Open(ctx)
	if err != nil {
		return plan.Outcome{}, err
	}
	defer func() { err = s.Close(err) }()
	o := PostOptions{Account: subject.Account, Address: subject.Address.String(), Version: version}
	run, _, err := s.Post(ctx, o, func() (Watcher, Confirm) { return watchSteps(step), nil })
	if err != nil {
		return plan.Outcome{}, err
	}
	if len(run.Results) == 0 {
		return plan.Outcome{}, fmt.Errorf("%s is %w", subject.Address, reconcile.ErrNotOpen)
	}
	outcome := run.Results[0]
	if outcome.Result == plan.Failed && outcome.Draft != nil && outcome.Draft.Status == pr.Sent {
		return outcome, fmt.Errorf("%w: %s", ErrVerdictNotGiven, outcome.Reason)
	}
	return outcome, unless(outcome, plan.Posted, plan.Pending)
}

// unless returns an outcome's reason as an error, unless it has one of some results.
func unless(o plan.Outcome, results ...plan.Result) error {
	if slices.Contains(results, o.Result) {
		return nil
	}
	return fmt.Errorf("%s: %s", o.Address, o.Reason)
}

// watchSteps follows the steps of one change. The step may be nil.
func watchSteps(step func(string)) Watcher {
	if step == nil {
		step = func(string) {}
	}
	return stepWatcher(step)
}
