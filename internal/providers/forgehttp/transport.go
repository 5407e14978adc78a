// Package forgehttp is the HTTP layer that every forge shares. It keeps a token
// on its own host, bounds time and size, retries reads alone, obeys rate limits,
// and turns every failure into a *providers.Error.
package forgehttp

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/mergelens/mergelens/internal/providers"
	"github.com/mergelens/mergelens/internal/sys/secret"
	"github.com/mergelens/mergelens/internal/sys/secret/trust"
)

// MaxBody is the size in bytes of the largest reply that is accepted.
const MaxBody = 32 << 20

const (
	readTimeout = 30 * time.Second
	readTries   = 3
	firstPause  = 100 * time.Millisecond
)

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(req *http.Request) (*http.Response, error) { return f(req) }

type readKey struct{}

// AsRead marks the requests made with the returned context as safe to repeat,
// whatever their method. A GraphQL query is such a request.
func AsRead(ctx context.Context) context.Context {
	return context.WithValue(ctx, readKey{}, true)
}

type onceKey struct{}

// Once keeps the reads made with the returned context from being repeated, for a
// caller that has a better way to try again.
func Once(ctx context.Context) context.Context {
	return context.WithValue(ctx, onceKey{}, true)
}

func isWrite(req *http.Request) bool {
	return req.Method != http.MethodGet && req.Context().Value(readKey{}) == nil
}

func (c *Client) token(ctx context.Context) (secret.Value, error) {
	token, err := c.opts.Token(ctx)
	if err == nil && token.IsZero() {
		err = errors.New("it is empty")
	}
	if err != nil {
		return token, providers.Errorf(providers.Unauthorized, "no token for %s: %w", c.opts.Account, err)
	}
	return token, nil
}

// roundTrip sends a write once, and a read up to three times. It returns only a success
// or the redirect of a GET, with the body already in memory. Any other reply is an
// error that holds a *StatusError.
func (c *Client) roundTrip(req *http.Request, body []byte) (*http.Response, error) {
	req, err := c.authorize(req)
	if err != nil {
		return nil, err
	}
	if isWrite(req) {
		return c.send(req, body, providers.WriteTimeout)
	}

	ctx, pauses := req.Context(), backoff.NewExponentialBackOff()
	pauses.InitialInterval = firstPause
	return backoff.Retry(ctx, func() (*http.Response, error) {
		resp, err := c.send(req, body, readTimeout)
		if err != nil && (!worthRepeating(err) || ctx.Value(onceKey{}) != nil) {
			return nil, backoff.Permanent(err)
		}
		return resp, err
	}, backoff.WithBackOff(pauses), backoff.WithMaxTries(readTries))
}

func worthRepeating(err error) bool {
	_, untrusted := errors.AsType[*trust.Error](err)
	return providers.KindOf(err) == providers.Unavailable && !untrusted && !errors.Is(err, context.DeadlineExceeded)
}

// authorize returns a copy of req that carries the token. Another origin is not
// asked even without it, as its anonymous answer would pass for the account's.
func (c *Client) authorize(req *http.Request) (*http.Request, error) {
	if origin(req.URL) != origin(c.opts.API) {
		return nil, providers.Errorf(providers.Refused, "%s points to %s, where the token of %s is not sent; if the forge has moved, change the account's host",
			c.opts.API.Host, c.Quote(origin(req.URL)), c.opts.Account)
	}
	token, err := c.token(req.Context())
	if err != nil {
		return nil, err
	}
	value := c.opts.Authorization(token.Reveal())
	_, credential, _ := strings.Cut(value, " ")
	c.mu.Lock()
	c.secrets = []secret.Value{secret.New(credential), token}
	c.mu.Unlock()

	req = req.Clone(req.Context())
	req.Header.Set("Authorization", value)
	req.Header.Set("User-Agent", "mergelens")
	return req, nil
}

func origin(u *url.URL) string {
	usualPort := ":443"
	if u.Scheme == "http" {
		usualPort = ":80"
	}
	return u.Scheme + "://" + strings.TrimSuffix(strings.ToLower(u.Host), usualPort)
}

func (c *Client) send(req *http.Request, body []byte, timeout time.Duration) (*http.Response, error) {
	if err := c.limited(); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(req.Context(), timeout)
	defer cancel()
	req = req.WithContext(ctx)
	// Without GetBody, net/http cannot replay the request by itself.
	req.Body, req.GetBody, req.ContentLength = nil, nil, int64(len(body))
	if len(body) > 0 {
		req.Body = io.NopCloser(bytes.NewReader(body))
	}

	providers.RecordCall(ctx)
	resp, err := c.opts.Base.RoundTrip(req)
	if err != nil {
		return nil, c.unreachable(err)
	}
	defer resp.Body.Close()
	reply, err := io.ReadAll(io.LimitReader(resp.Body, MaxBody+1))
	switch {
	case err != nil:
		return nil, c.unreachable(err)
	case len(reply) > MaxBody:
		return nil, providers.Errorf(providers.Refused, "%s sent a reply of more than %d MiB, which is too large to read", c.opts.API.Host, MaxBody>>20)
	case resp.StatusCode/100 == 2, resp.StatusCode/100 == 3 && req.Method == http.MethodGet:
		resp.Body = io.NopCloser(bytes.NewReader(reply))
		return resp, nil
	}
	err = c.refusal(resp, reply)
	if isWrite(req) && resp.StatusCode == http.StatusForbidden && !providers.Passing(err) {
		err = ReadOnly(err)
	}
	return nil, err
}
