package claude

import (
	"cmp"
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/reviewers"
	"github.com/mergelens/mergelens/internal/reviewers/child"
)

const loginAdvice = "run `claude auth login`, or check the API key"

// An event is a line of Claude Code's stream-json output.
type event struct {
	Type, Subtype string

	// Of the init event.
	Tools   []string
	Servers []server `json:"mcp_servers"`

	// Of an assistant event.
	Error   string // the kind of failure that the message describes
	Message struct {
		ID, Model string
		Usage     child.AnthropicUsage
		Content   json.RawMessage // one block of it
	}

	RateLimit struct {
		Status   string
		ResetsAt int64
	} `json:"rate_limit_info"`

	// Of the result event.
	IsError bool `json:"is_error"`
	Status  int  `json:"api_error_status"`
	Result  string
	Errors  []string
	// ModelUsage is whole, where its "usage" lacks the reply that used up a budget.
	ModelUsage map[string]modelUsage
	USD        float64 `json:"total_cost_usd"`
}

type server struct{ Name, Status string }

// A modelUsage is an AnthropicUsage under the names that the result event gives it.
type modelUsage struct {
	Input      int64 `json:"inputTokens"`
	CacheWrite int64 `json:"cacheCreationInputTokens"`
	CacheRead  int64 `json:"cacheReadInputTokens"`
	Output     int64 `json:"outputTokens"`
}

// A session follows the events of one run.
type session struct {
	pass  reviewers.Request
	price *pr.Price // the workspace's, which wins over Claude Code's own

	started   bool
	model     string
	messages  map[string]child.AnthropicUsage // by id, since each block of a message repeats it
	errorKind string
	resets    time.Time // when a quota that is used up resets
	final     *event
}

// handle returns an error if the run must stop.
func (s *session) handle(e event) error {
	switch {
	case e.Type == "system" && e.Subtype == "init":
		s.started = true
		return s.checkLockDown(e)
	case e.Type == "assistant" && e.Error != "":
		s.errorKind = e.Error
	case e.Type == "assistant":
		// The event has the counts from the start of the reply, which lack its output.
		counted := e.Message.Usage
		counted.Output = max(counted.Output, s.messages[e.Message.ID].Output+int64(len(e.Message.Content))/reviewers.BytesPerToken)
		s.model, s.messages[e.Message.ID] = e.Message.Model, counted
		return s.pass.Report(s.usage())
	case e.Type == "user" && s.price != nil: // a tool has answered, so the next request is due
		return s.pass.CheckBudget(s.usage())
	case e.Type == "rate_limit_event":
		s.resets = time.Time{}
		if e.RateLimit.Status == "rejected" && e.RateLimit.ResetsAt > 0 {
			s.resets = time.Unix(e.RateLimit.ResetsAt, 0)
		}
	case e.Type == "result":
		s.final = &e
	}
	return nil
}

// checkLockDown is needed because Claude Code carries on without a server that failed.
func (s *session) checkLockDown(init event) error {
	if !slices.Contains(init.Servers, server{reviewers.ServerName, "connected"}) {
		return child.NeedsUser("could not connect to mergelens's tools; check that no firewall or managed setting blocks an MCP server on 127.0.0.1")
	}
	offered, wanted := slices.Sorted(slices.Values(init.Tools)), slices.Sorted(slices.Values(s.pass.Tools.Names))
	if !slices.EqualFunc(offered, wanted, func(tool, name string) bool { return tool == child.AllTools+"__"+name }) {
		return child.NeedsUser("stopped, since the model would get other tools than exactly mergelens's (%s); check its managed settings, or update mergelens",
			strings.Join(offered, ", "))
	}
	return nil
}

func (s *session) result() reviewers.Result {
	result := reviewers.Result{Model: s.model, Usage: s.usage()}
	if s.final != nil && !s.final.IsError {
		result.Reply = s.final.Result
	}
	return result
}

// usage is an estimate until the run has given its totals. A run that is stopped
// before that is often the dearest, and must count against the limits.
func (s *session) usage() (total pr.Usage) {
	if s.final != nil {
		for _, u := range s.final.ModelUsage {
			total = total.Plus(child.AnthropicUsage(u).Tokens())
		}
		total.USD = s.final.USD
		return s.price.Apply(total)
	}
	for _, u := range s.messages {
		total = total.Plus(u.Tokens())
	}
	total = cmp.Or(s.price, child.AssumedPrice()).Apply(total)
	total.Estimated = total.USD > 0
	return total
}

// failure explains a run that ended with exit, which alone says little.
func (s *session) failure(exit error) error {
	switch {
	case s.final != nil && s.final.Subtype == "error_max_budget_usd":
		return reviewers.ErrOverBudget
	case s.final != nil && s.final.IsError:
		return s.apiError()
	case !s.started:
		return child.NeedsUser("did not start (%v); update Claude Code, and check that it runs", cmp.Or(exit, errors.New("no output")))
	case s.final == nil:
		return cmp.Or(exit, errors.New("ended without a result"))
	}
	return exit
}

func (s *session) apiError() error {
	message := cmp.Or(s.final.Result, strings.Join(s.final.Errors, "; "), s.final.Subtype)
	switch {
	case s.errorKind == "rate_limit" && !s.resets.IsZero():
		err := child.Later("out of quota (%s)", message)
		err.Until = s.resets
		return err
	case s.final.Status == 0 && (s.errorKind == "server_error" || s.errorKind == "unknown"):
		return child.Later("cannot reach the model (%s)", message)
	}
	status := map[string]int{
		"authentication_failed": http.StatusUnauthorized,
		"billing_error":         http.StatusPaymentRequired,
		"model_not_found":       http.StatusNotFound,
		"rate_limit":            http.StatusTooManyRequests,
		"overloaded":            http.StatusServiceUnavailable,
	}[s.errorKind]
	err := child.APIError(cmp.Or(status, s.final.Status), message, loginAdvice)
	if s.final.Status != 0 && len(s.messages) == 0 {
		return child.RefusedOpening(err, "check the account, and the reviewer's model and effort")
	}
	return err
}

// foundNoLogin reports whether Claude Code gave up without a request, for lack of a login.
func (s *session) foundNoLogin() bool {
	return s.errorKind == "authentication_failed" && s.final != nil && strings.HasPrefix(s.final.Result, "Not logged in")
}
