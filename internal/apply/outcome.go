package apply

import (
	"context"
	"errors"

	"github.com/hashicorp/go-hclog"

	"github.com/mergelens/mergelens/internal/plan"
	"github.com/mergelens/mergelens/internal/post"
	"github.com/mergelens/mergelens/internal/providers"
	"github.com/mergelens/mergelens/internal/reviewers"
	"github.com/mergelens/mergelens/internal/state"
	"github.com/mergelens/mergelens/internal/sys/secret"
)

// A leftAloneError ends a change early, without failing it.
type leftAloneError struct {
	status plan.Status
	reason string
}

func (e *leftAloneError) Error() string { return e.reason }

func leave(status plan.Status, reason string) error {
	return &leftAloneError{status, reason}
}

// conclude turns the way that the task ended into its outcome, and reports it.
func (t *task) conclude(ctx context.Context, err error) plan.Outcome {
	if err != nil {
		err = errors.Join(err, t.NotePause(ctx, t.change.Account, err))
		t.outcome.Result, t.outcome.Reason = resultOf(err), secret.Redact(err.Error(), t.Secrets()...)
	}
	_, partial := errors.AsType[*post.PartialError](err)
	if obstacle, ok := errors.AsType[*post.ObstacleError](err); ok && !partial {
		t.outcome.Reason = "not posted: " + obstacle.Detail
	}
	outage, unavailable := errors.AsType[*reviewers.UnavailableError](err)
	t.outcome.Passing = providers.Passing(err) || unavailable && !outage.NeedsUser
	t.outcome.ReadOnly = errors.Is(err, providers.ErrReadOnly)
	return t.announce(t.outcome)
}

func (a *Applier) announce(o plan.Outcome) plan.Outcome {
	level := hclog.Info
	if o.Result == plan.Failed {
		level = hclog.Error
	}
	a.Log.Log(level, "change", "address", o.Address, "account", o.Account, "action", o.Action, "result", o.Result, "reason", o.Reason)
	a.Watcher.Done(o)
	return o
}

func resultOf(err error) plan.Result {
	if left, ok := errors.AsType[*leftAloneError](err); ok {
		return plan.Result(left.status)
	}
	outage, unavailable := errors.AsType[*reviewers.UnavailableError](err)
	obstacle, obstructed := errors.AsType[*post.ObstacleError](err)
	if obstructed && obstacle.Status == plan.Blocked {
		return plan.Result(plan.Blocked)
	}
	if obstructed || unavailable && !outage.NeedsUser ||
		errors.Is(err, state.ErrLeased) || providers.KindOf(err) == providers.RateLimited {
		return plan.Result(plan.Deferred)
	}
	return plan.Failed
}

// Failed reports whether err is a failure, as opposed to a limit or a pause that kept work from starting.
func Failed(err error) bool { return resultOf(err) == plan.Failed }
