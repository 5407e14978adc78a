package api

import (
	"cmp"
	"encoding/json"
	"errors"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mergelens/mergelens/internal/reviewers"
	"github.com/mergelens/mergelens/internal/reviewers/child"
)

// A statusError is a request that a server refused, or never answered.
type statusError struct {
	status  int // 0 without an answer
	message string
	codes   string    // that the message leaves out
	retryAt time.Time // if the server says
}

func (e *statusError) Error() string { return e.message }

// A fault is the object in which most servers describe an error.
type fault struct {
	Message, Type string
	Status        int `json:"status_code"` // Groq's, in a stream
	Details       struct {
		Code string `json:"error_code"`
	} // where Anthropic has a code; Gemini has a list there
	Code     json.RawMessage               // a word or a number
	Metadata struct{ Raw json.RawMessage } // where OpenRouter quotes its provider
}

// UnmarshalJSON also takes a message alone, as Ollama sends.
func (f *fault) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, &f.Message) == nil {
		return nil
	}
	type plain fault
	_ = json.Unmarshal(data, (*plain)(f)) // a field of another type must not hide the rest
	return nil
}

// faultIn returns the error in a body or an event, or nil.
func faultIn(data []byte) *fault {
	var in struct{ Error *fault }
	if json.Unmarshal(data, &in) != nil || in.Error == nil || in.Error.String()+in.Error.Type == "" && in.Error.Code == nil {
		return nil
	}
	return in.Error
}

func (f *fault) codes() string { return f.Type + " " + f.Details.Code }

// asError returns the error for a fault that came with status 200.
func (f *fault) asError() error {
	status := cmp.Or(f.Status, map[string]int{
		"invalid_request_error": http.StatusBadRequest,
		"authentication_error":  http.StatusUnauthorized,
		"billing_error":         http.StatusPaymentRequired,
		"rate_limit_error":      http.StatusTooManyRequests,
	}[f.Type], http.StatusBadGateway)
	_ = json.Unmarshal(f.Code, &status) // a code may be a word
	message := cmp.Or(f.String(), f.Type, "the model failed while it answered")
	return &statusError{status: status, message: message, codes: f.codes(), retryAt: retryTime(nil, message, time.Now())}
}

func (f *fault) String() string {
	var code string
	_ = json.Unmarshal(f.Code, &code) // a number only repeats the status
	return strings.Join(strings.Fields(code+" "+f.Message+" "+string(f.Metadata.Raw)), " ")
}

func newStatusError(response *http.Response, body string, now time.Time) *statusError {
	var nested struct{ Error fault }
	var flat struct{ Message string }
	_, _ = json.Unmarshal([]byte(body), &nested), json.Unmarshal([]byte(body), &flat) // it is one, or neither
	message := cmp.Or(flat.Message, nested.Error.String(), strings.TrimSpace(body), response.Status)
	return &statusError{status: response.StatusCode, message: message, codes: nested.Error.codes(), retryAt: retryTime(response.Header, body, now)}
}

// retryTime reads the ways in which vendors say when to come back.
func retryTime(header http.Header, body string, now time.Time) time.Time {
	after := header.Get("Retry-After")
	if wait, err := time.ParseDuration(after + "s"); err == nil {
		return now.Add(wait)
	}
	if at, err := http.ParseTime(after); err == nil {
		return at
	}
	if ms, err := strconv.ParseInt(header.Get("X-Ratelimit-Reset"), 10, 64); err == nil && ms > now.UnixMilli() {
		return time.UnixMilli(ms)
	}
	if match := regexp.MustCompile(`(?:again in |"retryDelay":\s*")([\d.hms]+s)`).FindStringSubmatch(body); match != nil {
		if wait, err := time.ParseDuration(match[1]); err == nil {
			return now.Add(wait)
		}
	}
	return time.Time{}
}

func (e *statusError) says(pattern string) bool {
	return regexp.MustCompile("(?i)" + pattern).MatchString(e.message)
}

// The vendors share no codes, so these go by their words.

func (e *statusError) badCall() bool {
	return e.says(`^(tool_use_failed|output_parse_failed|error parsing tool call|xml syntax error)|tool call parsing failed`)
}

func (e *statusError) tooLong() bool {
	return e.status == http.StatusRequestEntityTooLarge || e.status != 0 && e.says(
		`context[ _](length|window|size|limit)|(prompt|input) is too long|maximum (prompt|input) length|input token count|request too large`)
}

func (e *statusError) outOfCredit() bool {
	return child.OutOfCredit(e.message+" "+e.codes) ||
		e.status == http.StatusTooManyRequests && e.says(`\blimit: 0(,|\s|$)`) // Gemini's, where the plan has none of the model
}

// mayConcernSize reports whether a request for a shorter reply might be taken. Servers
// word that refusal in too many ways to tell.
func (e *statusError) mayConcernSize() bool {
	return e.tooLong() || !e.outOfCredit() && slices.Contains([]int{http.StatusBadRequest, http.StatusPaymentRequired, http.StatusUnprocessableEntity}, e.status)
}

// unanswered reports whether the model's server said nothing, so that it may have worked on.
func (e *statusError) unanswered() bool {
	const cloudflareTimeout = 524
	return e.status == 0 || e.status == http.StatusGatewayTimeout || e.status == cloudflareTimeout
}

func (e *statusError) unknownPath() bool {
	return e.status == http.StatusNotFound || e.status == http.StatusMethodNotAllowed
}

// temporary reports whether the same request may soon succeed.
func (e *statusError) temporary() bool {
	return !e.outOfCredit() && (e.status == 0 || e.status == http.StatusRequestTimeout ||
		e.status == http.StatusTooManyRequests || e.status >= http.StatusInternalServerError)
}

// explain names the cause and the next step.
func (r *Reviewer) explain(e *statusError) error {
	status, advice := e.status, "name a key with api_key_env, api_key_file or api_key_command"
	if !r.declared.Key.IsZero() {
		advice = "check the key in " + r.declared.Key.String()
	}
	switch {
	case status == 0:
		return child.Later("cannot reach the server (%v)", e)
	case status >= http.StatusMultipleChoices && status < http.StatusBadRequest:
		return child.NeedsUser("the server redirects (status %d), which is never followed; set base_url to the final address", status)
	case e.outOfCredit():
		status = http.StatusPaymentRequired
	case e.says(`API key (not valid|expired)`):
		status = http.StatusUnauthorized
	}
	err := child.APIError(status, e.message, advice)
	if unavailable, ok := errors.AsType[*reviewers.UnavailableError](err); ok && e.temporary() {
		unavailable.Until = e.retryAt
	}
	return err
}
