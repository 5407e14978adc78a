package codex

import (
	"cmp"
	"encoding/json"
	"errors"
	"net/http"
	"regexp"
	"strconv"
	"time"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/reviewers"
	"github.com/mergelens/mergelens/internal/reviewers/child"
)

const loginAdvice = "run `codex login`, or check the API key"

// An event is a line of `codex exec --json`.
type event struct {
	Type  string
	Error struct{ Message string }
	Item  struct {
		Type, Text        string
		Arguments, Result json.RawMessage // of a tool call
	}
	Usage struct {
		Input  int64 `json:"input_tokens"`
		Cached int64 `json:"cached_input_tokens"`
		Output int64 `json:"output_tokens"`
	}
}

// A session follows the events of one run.
type session struct {
	pass  reviewers.Request
	price *pr.Price

	context   int64 // tokens in the conversation, by estimate
	cached    int64 // those of them that were sent before
	started   bool
	replied   bool // the model has said or called something
	completed bool
	failed    error
	usage     pr.Usage
	reply     string
}

// handle returns an error if the run must stop. It ignores "error" events, which
// also occur in runs that succeed.
func (s *session) handle(e event) error {
	switch e.Type {
	case "turn.started":
		s.started = true
	case "item.completed":
		switch e.Item.Type {
		case "agent_message":
			s.replied, s.reply = true, e.Item.Text
		case "mcp_tool_call":
			s.replied = true
			return s.estimateCall(int64(len(e.Item.Arguments))/reviewers.BytesPerToken, int64(len(e.Item.Result))/reviewers.BytesPerToken)
		}
	case "turn.completed":
		s.completed = true
		s.usage = s.price.Apply(pr.Usage{InputTokens: e.Usage.Input, CachedTokens: e.Usage.Cached, OutputTokens: e.Usage.Output})
	case "turn.failed":
		s.failed = apiError(e.Error.Message)
		if !s.replied && regexp.MustCompile(`invalid_request_error|status:? 400|^\s*\{`).MatchString(e.Error.Message) { // for a 400 it gives the body alone
			s.failed = child.RefusedOpening(s.failed, "check the account, and the reviewer's model and effort")
		}
	}
	return nil
}

// estimateCall counts the request that led to a tool call. Codex gives its token
// counts only when it ends well, and a run that it does not end must count too.
func (s *session) estimateCall(written, read int64) error {
	request := pr.Usage{InputTokens: s.context, CachedTokens: s.cached, OutputTokens: written, Estimated: true}
	s.usage = s.usage.Plus(s.price.Apply(request))
	s.cached, s.context = s.context, s.context+written+read
	return cmp.Or(s.pass.Report(s.usage), s.pass.CheckBudget(s.usage))
}

// failure explains a run that ended with exit, which alone says little.
func (s *session) failure(exit error) error {
	switch {
	case s.failed != nil:
		return s.failed
	case !s.started:
		return child.NeedsUser("did not start (%s); update Codex, and check its config.toml", describe(exit))
	case !s.completed:
		return cmp.Or(exit, errors.New("ended without a result"))
	}
	return exit
}

// describe leaves out Codex's warning about a temporary home, which would bury the cause.
func describe(exit error) string {
	if exit == nil {
		return "no output"
	}
	return regexp.MustCompile(`WARNING: proceeding, .*\n?`).ReplaceAllString(exit.Error(), "")
}

// apiError sorts a failure by its words, since Codex gives no code.
func apiError(message string) error {
	says := func(pattern string) bool { return regexp.MustCompile("(?i)" + pattern).MatchString(message) }
	var status int
	switch match := regexp.MustCompile(`(?:unexpected|last) status:? (\d{3})`).FindStringSubmatch(message); {
	case match != nil:
		status, _ = strconv.Atoi(match[1])
	case says("usage limit"):
		err := child.Later("out of quota (%s)", message)
		err.Until = resetTime(message, time.Now())
		return err
	case says("quota exceeded|out of credits|spend cap"):
		status = http.StatusPaymentRequired
	case says("missing environment variable|could not be refreshed|sign in again"):
		status = http.StatusUnauthorized
	case says("model_not_found|model is not supported"):
		status = http.StatusNotFound
	case says("rate limit"):
		status = http.StatusTooManyRequests
	case says("at capacity|high demand"):
		status = http.StatusServiceUnavailable
	case says("connection failed|error sending request|stream disconnected|request timed out"):
		return child.Later("cannot reach the model (%s)", message)
	}
	return child.APIError(status, message, loginAdvice)
}

// resetTime reads "try again at 3:04 PM" or "at Jan 2nd, 2027 3:04 PM", in local
// time. Codex drops the seconds, so the result is the end of that minute.
func resetTime(message string, now time.Time) time.Time {
	match := regexp.MustCompile(`again at (?:(\w{3} \d+)\w\w(, \d{4}) )?(\d+:\d\d [AP]M)`).FindStringSubmatch(message)
	if match == nil {
		return time.Time{}
	}
	date := cmp.Or(match[1]+match[2], now.Format("Jan 2, 2006"))
	t, err := time.ParseInLocation("Jan 2, 2006 3:04 PM", date+" "+match[3], now.Location())
	if err != nil {
		return time.Time{}
	}
	return t.Add(time.Minute)
}
