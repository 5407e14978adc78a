// Package claude reviews with Claude Code, locked down to mergelens's tools.
package claude

import (
	"cmp"
	"context"
	"strconv"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/reviewers"
	"github.com/mergelens/mergelens/internal/reviewers/child"
	"github.com/mergelens/mergelens/internal/spec"
	"github.com/mergelens/mergelens/internal/sys/secret"
)

const program = "claude"

// The files of a pass.
const (
	mcpFile      = "mcp.json"
	settingsFile = "settings.json"
	systemFile   = "system.md"
)

// Kind describes Claude Code.
func Kind() reviewers.Kind {
	return reviewers.Kind{
		Name:      "claude",
		Title:     "Claude Code",
		Type:      spec.ReviewerType{Model: true, Efforts: []string{"low", "medium", "high", "xhigh", "max"}, Process: true, Cost: true},
		Models:    []string{"opus", "sonnet", "haiku"},
		Program:   program,
		LoginHint: "unset it and run `claude auth login`, or put it under env in Claude Code's settings.json",
		New:       reviewers.Constructor(New),
	}
}

// A Reviewer runs Claude Code with the user's login, model and provider.
type Reviewer struct {
	child.Program

	recipient string
	model     string
	price     *pr.Price
	user      user
}

// New prepares a reviewer from its block, os.Environ and the user's settings.
func New(r *spec.Reviewer, env []string) (*Reviewer, error) {
	user, err := loadUser(child.ParseEnv(env), r.Env, managedDir())
	if err != nil {
		return nil, err
	}
	recipient, err := recipientOf(user.env)
	if err != nil {
		return nil, err
	}
	if r.Effort != "" {
		user.env[effortVariable] = r.Effort // it would win over --effort
	}
	// The variable and the managed settings both win over this.
	user.settings.EffortLevel = cmp.Or(user.settings.EffortLevel, reviewers.DefaultEffort)
	secrets := user.secrets()
	if err := user.checkOverrides(secrets); err != nil {
		return nil, err
	}
	return &Reviewer{
		Program:   child.Program{Name: program, Advice: "install Claude Code, or add its folder to PATH", Env: user.env, Credentials: secrets},
		recipient: recipient,
		model:     cmp.Or(r.Model, user.env["ANTHROPIC_MODEL"], user.settings.Model),
		price:     r.Price,
		user:      user,
	}, nil
}

// Recipient is "claude", with the endpoint if that is not Anthropic's.
func (r *Reviewer) Recipient() string { return r.recipient }

// Model is the model of the workspace, or else of the user's settings.
func (r *Reviewer) Model() string { return r.model }

// Run runs one pass.
func (r *Reviewer) Run(ctx context.Context, pass reviewers.Request) (reviewers.Result, error) {
	return r.RunPass(ctx, pass, r.run)
}

func (r *Reviewer) run(ctx context.Context, folder *child.Folder, pass reviewers.Request) (reviewers.Result, error) {
	env, err := r.writeSettings(folder, pass.Tools.Token)
	if err := cmp.Or(
		err,
		folder.WriteMCPConfig(mcpFile, pass.Tools.URL, "${"+child.TokenVariable+"}"),
		folder.Write(systemFile, pass.System),
	); err != nil {
		return reviewers.Result{}, err
	}
	s := &session{pass: pass, price: r.price, messages: map[string]child.AnthropicUsage{}}
	stopped, exit := child.Follow(ctx, folder, r.args(folder, pass.MaxUSD), env, pass.Prompt, s.handle)
	if stopped == nil && s.foundNoLogin() && r.hasSubscription(ctx) { // as with --bare, which is to become the default
		return s.result(), child.NeedsUser("this version of Claude Code does not use your subscription when mergelens runs it; "+
			"update mergelens, install Claude Code %s, or set ANTHROPIC_API_KEY", tried)
	}
	return s.result(), cmp.Or(stopped, s.failure(exit))
}

func (r *Reviewer) hasSubscription(ctx context.Context) bool {
	status, err := r.Check(ctx)
	return err == nil && status.Login == subscription
}

// args locks Claude Code down. --bare would lose a subscription login, and
// --safe-mode the tools.
func (r *Reviewer) args(folder *child.Folder, maxUSD float64) []string {
	args := []string{
		"--print", "--output-format", "stream-json", "--verbose",
		"--restricted", "--setting-sources", "", "--tools", "",
		"--strict-mcp-config", "--mcp-config", folder.Path(mcpFile),
		"--allowedTools", child.AllTools, "--permission-mode", "dontAsk",
		"--disable-slash-commands", "--no-session-persistence",
		"--settings", folder.Path(settingsFile),
		"--system-prompt-file", folder.Path(systemFile),
	}
	if r.model != "" {
		args = append(args, "--model="+r.model)
	}
	if maxUSD > 0 && r.price == nil {
		args = append(args, "--max-budget-usd="+strconv.FormatFloat(maxUSD, 'f', -1, 64))
	}
	return args
}

func lockedEnv(token secret.Value) child.Env {
	return child.Env{
		"CLAUDE_CODE_DISABLE_ATTACHMENTS":          "1", // or "@path" in a prompt sends that file
		"CLAUDE_CODE_DISABLE_AUTO_MEMORY":          "1",
		"CLAUDE_CODE_DISABLE_CLAUDE_MDS":           "1",
		"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
		"CLAUDE_CODE_MAX_RETRIES":                  "4", // seconds; the default takes minutes
		"ENABLE_CLAUDEAI_MCP_SERVERS":              "false",
		"ENABLE_TOOL_SEARCH":                       "false",
		"MCP_TIMEOUT":                              "10000",
		"MCP_TOOL_TIMEOUT":                         "60000",
		child.TokenVariable:                        token.Reveal(),
	}
}
