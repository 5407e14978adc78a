package e2e

import (
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"
	"time"
)

// clockVariable gives the binary, which is built with testdata/testclock.go, the URL of a testClock.
const clockVariable = "TEST_CLOCK_URL"

// A testClock ends each wait of mergelens as soon as the events that are due by
// its end have happened. So a wait that is too short still misses a late write.
type testClock struct {
	t   *testing.T
	url string

	mu     sync.Mutex
	events []event
}

type event struct {
	due    time.Time
	happen func() // acts once; every call returns only when that is over
}

func newTestClock(t *testing.T) *testClock {
	t.Helper()
	c := &testClock{t: t}
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err != nil {
			return // the process was killed
		}
		var until time.Time
		if err := until.UnmarshalText(body); err != nil {
			t.Error(err)
		}
		c.skipTo(until)
	}))
	t.Cleanup(server.Close)
	c.url = server.URL
	return c
}

// after runs f when the delay has passed, in real time or in a wait of mergelens.
func (c *testClock) after(delay time.Duration, f func()) {
	e := event{time.Now().Add(delay), sync.OnceFunc(f)}
	timer := time.AfterFunc(delay, e.happen)
	c.t.Cleanup(func() { timer.Stop() })
	c.mu.Lock()
	defer c.mu.Unlock()
	c.events = append(c.events, e)
}

func (c *testClock) skipTo(t time.Time) {
	c.mu.Lock()
	events := slices.Clone(c.events)
	c.mu.Unlock()
	for _, e := range events {
		if !e.due.After(t) {
			e.happen()
		}
	}
}

// useRealTime makes mergelens sleep through its waits, as the released binary does.
func (d *desk) useRealTime() { d.env = append(d.env, clockVariable+"=") }
