// Package command reviews with a program of the user's choice.
package command

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/reviewers"
	"github.com/mergelens/mergelens/internal/reviewers/child"
	"github.com/mergelens/mergelens/internal/spec"
	"github.com/mergelens/mergelens/internal/sys/proc"
)

// maxAnswer is how much of the end of the program's output is kept. An agent may
// print any amount of progress before its answer.
const maxAnswer = 2 << 20

const configFile = "mcp.json"

const printNote = "If you cannot call submit_review, read the diff and then print that tool's JSON arguments as your final output."

// Kind describes a reviewer that is a program of the user's choice.
func Kind() reviewers.Kind {
	return reviewers.Kind{
		Name:      "command",
		Title:     "another program that speaks MCP",
		Type:      spec.ReviewerType{Command: true, Process: true},
		LoginHint: "take it out of env, and let the program read it from a file or a keychain",
		New:       reviewers.Constructor(New),
	}
}

// A Reviewer runs a program, which keeps whatever tools it has.
type Reviewer struct {
	child.Program

	recipient string
	argv      []string
	model     string
	// introduce writes the MCP config of a pass into its folder, and returns the value
	// of {{mcp_tool}} and the prompt.
	introduce func(*child.Folder, reviewers.Request) (tool, prompt string, err error)
}

// New prepares a reviewer from its block and os.Environ.
func New(r *spec.Reviewer, env []string) (*Reviewer, error) {
	if len(r.Command) == 0 || r.Command[0] == "" {
		return nil, errors.New(`the command names no program; write it as ["my-cli", "--mcp", "{{mcp_config}}"]`)
	}
	allowed, introduce := child.ParseEnv(env).Allow(r.Env...), introduceTools
	if r.Protocol == spec.OpenMergeLens {
		allowed, introduce = oldEnvironment(r, env), introduceOldTool
	}
	const advice = "install it, or give its full path in the reviewer's command"
	program := child.Program{Name: r.Command[0], Advice: advice, Env: allowed, Credentials: allowed.Secrets()}
	recipient := "command@" + string(pr.DigestOf(r.Command...))
	return &Reviewer{Program: program, recipient: recipient, argv: r.Command, model: r.Model, introduce: introduce}, nil
}

// Recipient changes with any change to the command, which then needs new consent.
func (r *Reviewer) Recipient() string { return r.recipient }

// Model is what the workspace says that the program uses.
func (r *Reviewer) Model() string { return r.model }

// Check only looks for the program, since running it may cost money.
func (r *Reviewer) Check(context.Context) (reviewers.Status, error) {
	path, err := r.Find()
	return reviewers.Status{Path: path}, err
}

// Run returns what the program printed as the Answer.
func (r *Reviewer) Run(ctx context.Context, pass reviewers.Request) (reviewers.Result, error) {
	return r.RunPass(ctx, pass, r.run)
}

func (r *Reviewer) run(ctx context.Context, folder *child.Folder, pass reviewers.Request) (reviewers.Result, error) {
	tool, prompt, err := r.introduce(folder, pass)
	if err != nil {
		return reviewers.Result{}, err
	}
	placeholders := strings.NewReplacer("{{mcp_config}}", folder.Path(configFile), "{{mcp_tool}}", tool)
	var args []string
	for _, arg := range r.argv[1:] {
		args = append(args, placeholders.Replace(arg))
	}
	stdout := proc.Tail{Limit: maxAnswer}
	err = folder.Run(ctx, args, r.Env, strings.NewReader(prompt), &stdout)
	return reviewers.Result{Answer: stdout.String()}, err
}

func introduceTools(folder *child.Folder, pass reviewers.Request) (tool, prompt string, err error) {
	prompt = fmt.Sprintf("%s\n\n%s\n", pass.System, pass.Prompt)
	if slices.Contains(pass.Tools.Names, "submit_review") {
		prompt += "\n" + printNote + "\n"
	}
	return child.AllTools, prompt, folder.WriteMCPConfig(configFile, pass.Tools.URL, pass.Tools.Token.Reveal())
}
