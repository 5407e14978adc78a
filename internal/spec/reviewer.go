package spec

import (
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/zclconf/go-cty/cty"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/sys/secret"
)

// DefaultTimeout is the time that a pass gets, unless its reviewer sets another.
const DefaultTimeout = 30 * time.Minute

// minReplyTokens is the least that holds a short review.
const minReplyTokens = 1000

// OpenMergeLens is the Protocol of a command that was written for that tool.
const OpenMergeLens = "openmergelens"

// A Reviewer is a model, or the rules alone, and the way to run it.
type Reviewer struct {
	Type     string
	Name     string
	Model    string
	Effort   string
	Timeout  time.Duration // for each pass
	Env      []string      // names of further variables that its process may see
	Command  []string
	Protocol string    // that the command speaks; empty for our own
	Price    *pr.Price // nil if the workspace gives none
	Reports  CostReport

	// These are set for an API.
	BaseURL       *url.URL      // with no final slash
	Key           secret.Source // zero to send none
	CAFile        string        // of further authorities to trust; may be empty
	ContextTokens int
	ReplyTokens   int // the longest reply to ask for; 0 lets it grow as needed
}

func (l *loader) loadReviewers() {
	for _, block := range l.blocks["reviewer"] {
		r := l.open(block, l.scope).reviewer()
		if name := fold(nameOf(block)); l.reviewers[name] == nil {
			l.reviewers[name] = r
		}
		if r != nil {
			l.workspace.Reviewers = append(l.workspace.Reviewers, r)
		}
	}
}

// reviewer returns nil if the type is unknown.
func (b *body) reviewer() *Reviewer {
	typeName, t, ok := typeOf(b, b.catalog.Reviewers)
	if !ok {
		return nil
	}
	defer b.close()
	r := &Reviewer{Type: typeName, Name: nameOf(b.block), Timeout: DefaultTimeout}
	if t.API != nil {
		b.readAPI(r, t.API)
	} else if t.Model {
		read(b, "model", &r.Model, line)
	}
	b.readPrice(r, t)
	if t.Efforts != nil {
		read(b, "effort", &r.Effort, oneOf(t.Efforts...))
	}
	if t.Process {
		read(b, "timeout", &r.Timeout, refine(ParseDuration))
		read(b, "env", &r.Env, listOf(refine(b.passedVariable)))
	}
	if t.Command {
		need(b, "command", &r.Command, b.command, `Name the program, as in command = ["my-cli", "--mcp", "{{mcp_config}}"].`)
		read(b, "protocol", &r.Protocol, oneOf(OpenMergeLens))
	}
	return r
}

func (b *body) readAPI(r *Reviewer, api *API) {
	need(b, "model", &r.Model, line, "Name the model as its server does, since no default would suit every account.")
	read(b, "timeout", &r.Timeout, refine(ParseDuration))
	r.ContextTokens = api.ContextTokens
	read(b, "context_tokens", &r.ContextTokens, atLeast(MinContextTokens))
	if read(b, "reply_tokens", &r.ReplyTokens, atLeast(minReplyTokens)) && r.ReplyTokens > r.ContextTokens/2 {
		b.errorf(b.at("reply_tokens"), "Invalid reply_tokens",
			"A reply may take at most half of context_tokens, which is %d. Lower reply_tokens, or raise context_tokens.", r.ContextTokens)
	}
	read(b, "ca_file", &r.CAFile, refine(b.path))
	if !read(b, "base_url", &r.BaseURL, refine(apiURL)) {
		r.BaseURL, _ = baseURL(api.BaseURL) // the catalog's is sound
	}
	if r.Key = b.secretSource("api_key"); r.Key.IsZero() && r.BaseURL != nil && r.BaseURL.Host == api.KeyHost {
		r.Key.Env = api.KeyVariable
	}
}

func apiURL(s string) (*url.URL, error) {
	if strings.ContainsAny(s, "@?") {
		return nil, secretError("a base URL takes no password or query. Set api_key_env, api_key_file or api_key_command")
	}
	if !strings.Contains(s, "://") {
		return nil, errors.New(`expected a URL such as "https://llm.example.com/v1" or "http://localhost:8080/v1"`)
	}
	return baseURL(s)
}

// passedVariable is the name of a variable that a reviewer may see.
func (l *loader) passedVariable(s string) (string, error) {
	name, err := variableName(s)
	if err != nil {
		return "", err
	}
	if err := l.workspace.CheckReviewerVariable(name); err != nil {
		return "", fmt.Errorf("%w. Remove it from the list", err)
	}
	return name, nil
}

func (l *loader) command(v cty.Value) ([]string, error) {
	argv, err := l.argv(v)
	if err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(argv[1:], func(arg string) bool { return strings.Contains(arg, "{{mcp_config}}") }) {
		return nil, errors.New("an argument must contain {{mcp_config}}: the file through which the program finds the pull request")
	}
	return argv, nil
}
