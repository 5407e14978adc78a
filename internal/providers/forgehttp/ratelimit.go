package forgehttp

import (
	"cmp"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/mergelens/mergelens/internal/providers"
)

const (
	usualWait = time.Minute
	// maxWait keeps one wrong header from silencing an account for good.
	maxWait = time.Hour
)

func isRateLimit(e *StatusError) bool {
	saysSo := e.Header.Get("Retry-After") != "" || rateHeader(e.Header, "Remaining") == "0" ||
		strings.Contains(strings.ToLower(e.Message), "rate limit")
	return e.Code == http.StatusTooManyRequests || e.Code == http.StatusForbidden && saysSo
}

// Throttle stops all requests for as long as the headers of a rate-limited reply
// ask, and returns the error that they fail with. A provider calls it when its
// forge reports a limit inside a successful reply.
func (c *Client) Throttle(header http.Header) error {
	now := time.Now()
	wait := askedWait(header, now)
	if wait <= 0 {
		wait = usualWait
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if until := now.Add(min(wait, maxWait)); until.After(c.retryAt) {
		c.retryAt = until
	}
	return c.limitError()
}

func askedWait(header http.Header, now time.Time) time.Duration {
	after := header.Get("Retry-After")
	if seconds, err := strconv.ParseInt(after, 10, 32); err == nil {
		return time.Duration(seconds) * time.Second
	}
	if at, err := http.ParseTime(after); err == nil {
		return at.Sub(now)
	}
	if reset, err := strconv.ParseInt(rateHeader(header, "Reset"), 10, 64); err == nil && rateHeader(header, "Remaining") == "0" {
		return time.Unix(reset, 0).Sub(now)
	}
	return 0
}

func rateHeader(header http.Header, name string) string {
	return cmp.Or(header.Get("X-RateLimit-"+name), header.Get("RateLimit-"+name))
}

func (c *Client) limited() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if time.Now().Before(c.retryAt) {
		return c.limitError()
	}
	return nil
}

// limitError needs c.mu held.
func (c *Client) limitError() error {
	err := fmt.Errorf("%s has reached its rate limit; try again after %s", c.opts.Account, c.retryAt.Format("15:04:05 MST"))
	return &providers.Error{Kind: providers.RateLimited, RetryAt: c.retryAt, Err: err}
}
