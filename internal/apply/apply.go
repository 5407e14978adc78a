// Package apply carries out a plan: in its order, a few changes at a time, each
// under its pull request's lease. One change's failure never stops another.
package apply

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/hashicorp/go-hclog"
	"golang.org/x/sync/errgroup"

	"github.com/mergelens/mergelens/internal/draft"
	"github.com/mergelens/mergelens/internal/plan"
	"github.com/mergelens/mergelens/internal/post"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/providers"
	"github.com/mergelens/mergelens/internal/review"
	"github.com/mergelens/mergelens/internal/reviewers"
	"github.com/mergelens/mergelens/internal/snapshot"
	"github.com/mergelens/mergelens/internal/spec"
	"github.com/mergelens/mergelens/internal/state"
	"github.com/mergelens/mergelens/internal/sys/clock"
	"github.com/mergelens/mergelens/internal/sys/secret"
)

// staleAfter is how long a change may wait for its turn before the pull request
// is read again, so that no model is paid for a head that has moved on.
const staleAfter = 30 * time.Second

// A World is all that a run acts on.
type World struct {
	Workspace *spec.Workspace
	Forges    map[*spec.Account]providers.Provider
	Reviewers map[*spec.Reviewer]reviewers.Resolved
	Drafter   Drafter
	Locator   review.Locator
	Secrets   func() []secret.Value // the forge tokens in use
	Store     *state.Store
	Cache     snapshot.Cache
	Clock     clock.Clock
	Log       hclog.Logger
	Machine   string
	Scheduler Scheduler
}

// A Drafter makes the content of drafts and of answers, as a *review.Runner does.
type Drafter interface {
	Run(ctx context.Context, job review.Job) (review.Result, error)
	Answer(ctx context.Context, job review.Job, thread review.Thread) (review.Answer, error)
}

// A Scheduler is the workspace's entry in this machine's schedulers.
type Scheduler interface {
	Observe(ctx context.Context) plan.Schedule
	// Reconcile installs the wanted job, and removes any other of the workspace's.
	Reconcile(ctx context.Context) error
}

// Repository joins a declared repository with its reviewers and their consent.
func (w *World) Repository(declared *spec.Repository) *plan.Repository {
	repo := plan.NewRepository(w.Workspace, declared, w.Reviewers)
	for _, reviewer := range declared.Reviewers() {
		repo.Err = cmp.Or(w.Workspace.Limits.CheckCost(reviewer), repo.Err)
	}
	return repo
}

// An Applier carries out the changes of one run.
type Applier struct {
	*World

	Watcher Watcher
	// Confirm, if set, is asked before each new draft is posted. On demand it must
	// be set, and is asked about an older draft too.
	Confirm func(ctx context.Context, e plan.Entry, d pr.Draft) bool
	// Choice is set when the user has asked for one draft to be posted.
	Choice Choice
	// Keep leaves the folders in which checks ran.
	Keep bool

	mu          sync.Mutex
	unavailable map[string]*reviewers.UnavailableError // by recipient, for the rest of the run
}

// A Watcher follows a run. It is called from several goroutines.
type Watcher interface {
	Step(e plan.Entry, step string)
	Done(o plan.Outcome)
}

// Apply carries out changes, and returns their outcomes in the same order. A
// change whose case is a preview goes only as far as its draft.
func (a *Applier) Apply(ctx context.Context, changes []plan.Entry) []plan.Outcome {
	outcomes := make([]plan.Outcome, len(changes))
	var group errgroup.Group
	group.SetLimit(a.Workspace.Limits.Concurrency)
	for i, change := range changes {
		group.Go(func() error {
			if change.Address == plan.ScheduleAddress {
				outcomes[i] = a.changeSchedule(ctx, change)
				return nil
			}
			t := a.newTask(change)
			outcomes[i] = t.run(ctx, t.carryOut)
			return nil
		})
	}
	_ = group.Wait() // failures are in the outcomes
	return outcomes
}

func (a *Applier) changeSchedule(ctx context.Context, change plan.Entry) plan.Outcome {
	o := plan.Outcome{Address: change.Address, Action: change.Action, Result: plan.Scheduled, Reason: change.Reason}
	if change.Action == plan.Delete {
		o.Result = plan.Removed
	}
	if err := a.Scheduler.Reconcile(ctx); err != nil {
		o.Result, o.Reason = plan.Failed, err.Error()
	}
	return a.announce(o)
}

// A task is the work on one change.
type task struct {
	*Applier

	change  plan.Entry
	c       plan.Case // kept up to date as the work goes on
	forge   providers.Provider
	lease   *state.Lease
	outcome plan.Outcome
}

func (a *Applier) newTask(change plan.Entry) *task {
	return &task{
		Applier: a, change: change, c: *change.Case, forge: a.Forge(change.Case.Repository.Account),
		outcome: plan.Outcome{Address: change.Address, Account: change.Account, Title: change.Title, Action: change.Action},
	}
}

// run does the task's work under the pull request's lease, and reports the outcome.
func (t *task) run(ctx context.Context, work func(context.Context) error) plan.Outcome {
	ctx, charge := t.CountCalls(ctx, t.c.Repository.Account)
	defer charge()
	if err := context.Cause(ctx); err != nil {
		return t.conclude(ctx, err)
	}
	return t.conclude(ctx, t.Store.WithRecord(ctx, t.c.PullRequest.Key, func(lease *state.Lease, record pr.Record) error {
		t.lease, t.c.Record = lease, record
		return work(ctx)
	}))
}

func (t *task) carryOut(ctx context.Context) error {
	if err := t.stillDue(ctx); err != nil {
		return err
	}
	if t.change.Action != plan.Resume {
		if err := t.adopt(ctx); err != nil {
			return err
		}
	}
	if p, ok := t.c.Record.InFlight(); ok && p.Reply != nil {
		return t.resumeReply(ctx, p)
	} else if ok && p.IsVerdict() {
		posted, err := post.Post(ctx, t.postJob(pr.Draft{}, nil))
		return t.noteVerdict(ctx, posted, err)
	}
	switch t.change.Action {
	case plan.Review:
		return t.reviewAndPost(ctx)
	case plan.Post, plan.Resume:
		d, ok := t.c.Record.Draft(t.change.Draft)
		if !ok {
			return fmt.Errorf("draft %s is missing from the state", t.change.Draft)
		}
		d, err := t.withChoice(d)
		if err != nil {
			return err
		}
		if t.c.Offer {
			return t.offer(ctx, d)
		}
		return t.send(ctx, d, t.c.Override())
	case plan.Answer:
		return t.draftAnswers(ctx)
	case plan.Retire:
		return t.retire(ctx)
	default:
		t.outcome.Result = plan.Adopted
		return nil
	}
}

// stillDue decides again, since another run may have got there first.
func (t *task) stillDue(ctx context.Context) error {
	now := t.Clock.Now()
	pause, err := t.Store.Paused(ctx, state.Account(t.change.Account))
	if err != nil {
		return err
	}
	if pause.Lasts(now) {
		return leave(plan.Deferred, plan.PausedReason(pause, now))
	}
	// Earlier work may be another run's, on a newer diff than the plan's. A draft would supersede it.
	if t.change.Action == plan.Review && (now.Round(0).Sub(t.c.Now) > staleAfter || len(t.c.Record.Attempts) > 0) {
		if err := t.readAgain(ctx); err != nil {
			return err
		}
	}
	t.c.Now = now
	switch fresh := t.c.Decide(); {
	case fresh.Same(t.change):
		return nil
	case fresh.Action == "":
		return leave(fresh.Status, fresh.Reason)
	default:
		return leave(plan.Deferred, "it changed since the plan was made; plan again")
	}
}

func (t *task) readAgain(ctx context.Context) (err error) {
	t.c.PullRequest, err = t.forge.PullRequest(ctx, t.c.PullRequest.Ref)
	if err == nil && plan.NeedsMergeBase(t.c.PullRequest, t.c.Record) {
		t.c.MergeBase, err = t.forge.MergeBase(ctx, t.c.PullRequest)
	}
	return err
}

// adopt records the posts that only the forge knew of.
func (t *task) adopt(ctx context.Context) error {
	found := t.c.Unrecorded()
	if len(found) == 0 {
		return nil
	}
	var sent []pr.Draft
	for i, p := range found {
		// One that was given up can still have landed, late.
		for _, known := range t.c.Record.Posts {
			if d, ok := t.c.Record.Draft(known.Draft); ok && known.ID == p.ID {
				known.Status, known.URL, known.Note, d.Status = pr.Posted, p.URL, "", draft.Next(d.Status, draft.Post)
				found[i], sent = known, append(sent, d)
			}
		}
	}
	if t.change.Action == plan.Adopt {
		t.outcome.URL = found[len(found)-1].URL
	}
	return t.save(ctx, pr.Record{Posts: found, Drafts: sent})
}

func (t *task) retire(ctx context.Context) error {
	if err := t.Cache.Forget(ctx, t.c.PullRequest.Key); err != nil {
		return err
	}
	subject := t.c.Subject(t.Clock.Now())
	subject.RetiredAt = subject.UpdatedAt
	t.outcome.Result, t.outcome.Reason = plan.Retired, t.change.Reason
	return t.Store.Save(ctx, pr.Record{Subject: subject})
}

func (t *task) save(ctx context.Context, part pr.Record) error {
	part.Subject = t.c.Subject(t.Clock.Now())
	return t.Store.Save(ctx, part)
}

func (t *task) step(step string) {
	t.Watcher.Step(t.change, step)
}

// NotePause keeps later runs from an account whose forge has asked for a rest.
func (w *World) NotePause(ctx context.Context, account string, err error) error {
	limit, ok := errors.AsType[*providers.Error](err)
	if !ok || limit.Kind != providers.RateLimited {
		return nil
	}
	return w.Store.Pause(ctx, state.Account(account), pr.NewPause(w.Clock.Now(), limit.RetryAt, "the forge's rate limit is reached"))
}
