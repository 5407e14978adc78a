// Package notify tells the user at their desktop what a run did.
package notify

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/mergelens/mergelens/internal/report"
)

// timeout bounds the delivery of a notice.
const timeout = 10 * time.Second

// The reasons why no notification is sent.
var (
	ErrHeadless = errors.New("no notification was shown, because no desktop session was found")
	ErrDisabled = errors.New("notifications are turned off by MERGELENS_NOTIFY; unset it to get them")
)

// Announce shows one notice if the run has news, and remembers in dir what was
// told. A click on it opens the file page, if there is one. To be headless or
// turned off is no error.
func Announce(ctx context.Context, dir string, run report.Run, page string) error {
	if disabled() {
		return nil
	}
	sent, err := openSentAlerts(ctx, dir, run.Workspace)
	if err != nil {
		return err
	}
	news := sent.update(run)
	if len(news) > 0 {
		n := compose(news)
		n.Page, n.Scheduled = page, run.Scheduled
		if err = show(ctx, n); err == nil {
			sent.add(news, run.EndedAt)
		} else if errors.Is(err, ErrHeadless) {
			err = nil
		} else {
			err = fmt.Errorf("%w; run `mergelens doctor -notify` for the steps to fix it", err)
		}
	}
	return errors.Join(err, sent.close())
}

// Test shows a notice that only says that notices work.
func Test(ctx context.Context) error {
	if disabled() {
		return ErrDisabled
	}
	return show(ctx, notice{Title: "mergelens: test notice", Lines: []string{"Notifications work. You will get one when a review is done or something needs you."}})
}

func disabled() bool {
	return slices.Contains([]string{"0", "false", "no", "off"}, strings.ToLower(strings.TrimSpace(os.Getenv("MERGELENS_NOTIFY"))))
}

func show(ctx context.Context, n notice) error {
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, fmt.Errorf("the desktop did not answer within %s", timeout))
	defer cancel()
	err := deliver(ctx, n)
	if err == nil || errors.Is(err, ErrHeadless) {
		return err
	}
	if ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	return fmt.Errorf("could not show a notification: %w", err)
}

// Recovery returns this system's steps for when no notice shows.
func Recovery() []string {
	switch runtime.GOOS {
	case "darwin":
		return []string{
			"In System Settings > Notifications, allow Script Editor, or terminal-notifier if it is installed.",
			"For that app, choose the Alerts (Persistent) style and turn on the sound.",
			"Turn off Focus, or allow that app in your Focus settings.",
			"To open the report with a click, run `brew install terminal-notifier`.",
		}
	case "windows":
		return []string{
			"In Settings > System > Notifications, turn on notifications, and allow them for Windows PowerShell.",
			"Turn off Do not disturb (Focus assist).",
			"Stay signed in. Scheduled runs can show notifications only while you are.",
		}
	default:
		return []string{
			"Turn off Do Not Disturb, and allow notifications and their sounds in the desktop's settings.",
			"If your window manager has no notification server, start one such as dunst or mako.",
			"Run `mergelens apply` in a terminal on your desktop. That gives scheduled runs your DBUS_SESSION_BUS_ADDRESS.",
		}
	}
}
