// Package clock lets time be passed in.
package clock

import (
	"context"
	"time"
)

// A Clock tells the time and waits for it.
type Clock interface {
	Now() time.Time
	// SleepUntil returns early, with the cause, when ctx is done.
	SleepUntil(ctx context.Context, t time.Time) error
}

// System is the machine's clock.
type System struct{}

// Now returns the current time.
func (System) Now() time.Time { return time.Now() }

// SleepUntil waits for t or for ctx.
func (System) SleepUntil(ctx context.Context, t time.Time) error {
	select {
	case <-ctx.Done():
	case <-time.After(time.Until(t)):
	}
	return context.Cause(ctx)
}
