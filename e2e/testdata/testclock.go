// The build of the end-to-end binary adds this file to cmd/mergelens.
package main

import (
	"context"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/mergelens/mergelens/internal/sys/clock"
)

func init() { systemClock = testClock{} }

type testClock struct{ clock.System }

// SleepUntil hands the wait to the end-to-end test at TEST_CLOCK_URL, which does
// at once all that is due by t, and then answers. Without the variable, it sleeps.
// Now stays real, so that stored times agree with those of git and the forge.
func (c testClock) SleepUntil(ctx context.Context, t time.Time) error {
	url := os.Getenv("TEST_CLOCK_URL")
	if url == "" {
		return c.System.SleepUntil(ctx, t)
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, url, strings.NewReader(t.Format(time.RFC3339Nano)))
	if err != nil {
		return err
	}
	response, err := http.DefaultClient.Do(request)
	if err == nil {
		err = response.Body.Close()
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}
