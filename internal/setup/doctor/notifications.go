package doctor

import (
	"context"
	"errors"
	"strings"

	"github.com/mergelens/mergelens/internal/report/notify"
)

// notifications sends a test notice if that was asked for: nothing else can show
// that one arrives.
func (e *exam) notifications(ctx context.Context) []Result {
	if e.WorkspaceErr == nil && !e.Workspace.Notify.Desktop {
		return []Result{Notifications.Result(Skipped, "the workspace's notify block turns them off")}
	}
	if !e.Notify {
		return []Result{Notifications.Result(Skipped, "`mergelens doctor -notify` sends a test notice")}
	}
	steps := "\n- " + strings.Join(notify.Recovery(), "\n- ")
	switch err := notify.Test(ctx); {
	case err == nil:
		return []Result{Notifications.Result(OK, "a test notice was sent; if it did not show:%s", steps)}
	case errors.Is(err, notify.ErrDisabled):
		return []Result{Notifications.Result(Warning, "%v", err)}
	case errors.Is(err, notify.ErrHeadless):
		return []Result{Notifications.Result(Warning, "%v; if this machine has a desktop:%s", err, steps)}
	default:
		return []Result{Notifications.Result(Fault, "%v; to fix that:%s", err, steps)}
	}
}
