package forgehttp

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"unicode"

	"github.com/mergelens/mergelens/internal/providers"
	"github.com/mergelens/mergelens/internal/sys/secret"
	"github.com/mergelens/mergelens/internal/sys/secret/trust"
)

const maxQuote = 400 // characters

// A StatusError is a reply that was no success.
type StatusError struct {
	Code    int
	Header  http.Header
	Message string // the forge's own words, safe to show; may be empty
}

func (e *StatusError) Error() string {
	status := strings.TrimSpace(fmt.Sprintf("%d %s", e.Code, http.StatusText(e.Code)))
	if e.Message == "" {
		return status
	}
	return status + " (" + e.Message + ")"
}

// Reply returns the reply that caused err, or an empty one.
func Reply(err error) *StatusError {
	if e, ok := errors.AsType[*StatusError](err); ok {
		return e
	}
	return &StatusError{}
}

// Status returns the code of the reply that caused err, or 0.
func Status(err error) int { return Reply(err).Code }

// WrongUser returns the error for a token that belongs to another user than the account's.
func (c *Client) WrongUser(login string) error {
	return providers.Errorf(providers.Unauthorized, "the token for %s belongs to %s; give the account its own token, or correct its user",
		c.opts.Account, cmp.Or(c.Quote(login), "a user without a name"))
}

// Quote makes a forge's words fit for a message: one short line, with neither
// the token nor a control character.
func (c *Client) Quote(text string) string {
	c.mu.Lock()
	text = secret.Redact(text, c.secrets...)
	c.mu.Unlock()
	fields := strings.FieldsFunc(text, func(r rune) bool { return r == ' ' || !unicode.IsPrint(r) })
	line := []rune(strings.Join(fields, " "))
	if len(line) > maxQuote {
		return string(line[:maxQuote]) + "…"
	}
	return string(line)
}

// Explain turns an error about a request or its reply into a *providers.Error. It
// returns nil for nil.
func (c *Client) Explain(err error) error {
	if err == nil {
		return nil
	}
	if e, ok := errors.AsType[*providers.Error](err); ok {
		return e
	}
	if e, ok := errors.AsType[*url.Error](err); ok {
		return c.unreachable(e.Err)
	}
	return providers.Errorf(providers.Unavailable, "%s sent a reply that its API would not (%s); check the account's host and any proxy",
		c.opts.API.Host, c.Quote(err.Error()))
}

// A quotedError shows safe words for an error, and keeps it for errors.Is.
type quotedError struct {
	text string
	err  error
}

func (e quotedError) Error() string { return e.text }
func (e quotedError) Unwrap() error { return e.err }

// Mark returns an error with the kind and the words of err that errors.Is also takes for sentinel.
func Mark(err, sentinel error) error {
	return &providers.Error{Kind: providers.KindOf(err), Err: quotedError{err.Error(), errors.Join(err, sentinel)}}
}

// ReadOnly marks err as providers.ErrReadOnly.
func ReadOnly(err error) error { return Mark(err, providers.ErrReadOnly) }

func (c *Client) unreachable(err error) error {
	if e, ok := errors.AsType[*trust.Error](err); ok { // it names its own next step
		return providers.Errorf(providers.Unavailable, "%w", quotedError{c.Quote(e.Error()), err})
	}
	return providers.Errorf(providers.Unavailable, "no answer from %s (%w); check the network and the account's host",
		c.opts.API.Host, quotedError{c.Quote(err.Error()), err})
}

func (c *Client) refusal(resp *http.Response, body []byte) error {
	status := &StatusError{Code: resp.StatusCode, Header: resp.Header, Message: c.Quote(message(body))}
	if isRateLimit(status) {
		return c.Throttle(resp.Header)
	}
	if c.opts.Diagnose != nil {
		if err := c.opts.Diagnose(status, body); err != nil {
			return err
		}
	}
	kind, next := providers.Refused, ""
	switch code := status.Code; {
	case code == http.StatusUnauthorized:
		kind, next = providers.Unauthorized, "; give "+c.opts.Account+" a valid token"
	case code == http.StatusForbidden:
		next = "; check what " + c.opts.Account + " and its token are allowed to do"
	case code == http.StatusNotFound, code == http.StatusGone:
		kind, next = providers.NotFound, "; check the name, and that "+c.opts.Account+" can see it"
	case code == http.StatusRequestTimeout, code >= 500:
		kind, next = providers.Unavailable, "; try again later"
	case code/100 == 3:
		next = "; only plain reads follow a redirect, so check the account's host and the repository's name"
	}
	return providers.Errorf(kind, "%s answered %w%s", c.opts.API.Host, status, next)
}

// message finds the explanation in a JSON reply. An error page has none.
func message(body []byte) string {
	var reply struct {
		Message, Error json.RawMessage
		Errors         []json.RawMessage
	}
	_ = json.Unmarshal(body, &reply) // whatever could be decoded is worth showing
	var parts []string
	for _, raw := range append([]json.RawMessage{reply.Message, reply.Error}, reply.Errors...) {
		if text := words(raw); text != "" {
			parts = append(parts, text)
		}
	}
	return strings.Join(parts, ": ")
}

// words reads a string, or an object's message. Other JSON is left as it is.
func words(raw json.RawMessage) string {
	var text string
	if json.Unmarshal(raw, &text) == nil {
		return text
	}
	var object struct{ Message string }
	if json.Unmarshal(raw, &object) == nil && object.Message != "" {
		return object.Message
	}
	return string(raw)
}
