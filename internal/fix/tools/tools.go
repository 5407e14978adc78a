// Package tools is all that a model can see of a checkout and do to it: the MCP
// tools of one run. Edits go into a change set.
package tools

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/mergelens/mergelens/internal/agent"
	"github.com/mergelens/mergelens/internal/agent/mask"
	"github.com/mergelens/mergelens/internal/fix/change"
	"github.com/mergelens/mergelens/internal/fix/shell"
	"github.com/mergelens/mergelens/internal/reviewers"
)

const (
	maxCalls    = 300
	maxRequest  = 8 << 20
	maxParts    = 8
	maxArgument = 4_000 // bytes of a pattern or a part
)

type tool = agent.Tool[*run]

// workingTools returns the tools of a run that does a task.
func workingTools() []tool {
	return []tool{briefingTool(), listFilesTool(), readFileTool(), searchTool(), editFileTool(), createFileTool(), deleteFileTool(), runCommandTool()}
}

// splittingTools returns the tools of a run that splits a task.
func splittingTools() []tool {
	return []tool{briefingTool(), listFilesTool(), readFileTool(), searchTool(), splitTaskTool()}
}

// A Note is something that the briefing tells the model.
type Note struct {
	Heading string // in our own words
	Text    string // in anyone's
	Source  string // what a disclosure calls the text, if it comes from the project
}

// An Input is what the tools of one run work with.
type Input struct {
	Set       *change.Set
	Shell     *shell.Shell
	Notes     []Note
	Splits    bool // it may only read, and split the task
	PageBytes int  // the most in one result

	// Patience is how long a call waits for a command. After that the model is
	// told to stop, and the command's result is in the Outcome. A call waits half of
	// the time that the run has left at most.
	Patience time.Duration

	Step func(text string) // must not block
}

// An Outcome is what a run left besides its edits.
type Outcome struct {
	Parts []string // of a task that was split
	Late  *Note    // the result of a command that the model did not wait for
}

// A run is the state of the tools.
type run struct {
	Input

	mask     *mask.Masker
	parts    []string
	running  chan commandResult // of a command that outlasted its call
	commands context.Context    // which outlive the model
}

// Run runs a model with these tools, and then waits for any command that it left.
func Run(ctx context.Context, job agent.Job, in Input) (o Outcome, result reviewers.Result, err error) {
	r := &run{Input: in, mask: job.Mask, commands: ctx}
	list := workingTools()
	if in.Splits {
		list = splittingTools()
	}
	result, err = agent.Run(ctx, job, agent.Tools[*run]{
		List: list, State: r, MaxRequest: maxRequest, MaxCalls: maxCalls,
		TooManyCalls: fmt.Errorf("the model went on past its budget of %d tool calls; ask for less at a time", maxCalls),
		Admit:        r.admit,
		End: func(_ string, failure error) error {
			o.Parts = r.parts
			if r.running != nil {
				o.Late = new((<-r.running).note())
			}
			return failure
		},
	})
	return o, result, err
}

type arguments struct {
	Path       string      `json:"path"`
	Pattern    string      `json:"pattern"`
	Line       json.Number `json:"line"` // which models also write in quotes
	EndLine    json.Number `json:"end_line"`
	Cursor     json.Number `json:"cursor"`
	OldText    *string     `json:"old_text"`
	NewText    *string     `json:"new_text"`
	Content    *string     `json:"content"`
	Executable bool        `json:"executable"`
	Command    string      `json:"command"`
	Parts      []string    `json:"parts"`

	received time.Time
}

// whole returns 0 for what is not a count.
func whole(n json.Number) int {
	value, _ := n.Float64()
	return int(min(max(value, 0), 1<<30))
}

func (r *run) admit(call agent.Call) error {
	switch {
	case r.running != nil:
		return errStillRunning
	case call.Number > maxCalls:
		return fmt.Errorf("all %d tool calls are spent; end now, and say what is left to do", maxCalls)
	}
	return nil
}

// withArguments makes a tool of a function that writes a document. The tool tells the user
// what it does, and serves one page.
func withArguments(do func(*run, context.Context, arguments) (*agent.Document, error)) func(*run, context.Context, agent.Call) (*agent.Page, error) {
	return func(r *run, ctx context.Context, call agent.Call) (*agent.Page, error) {
		args := arguments{received: call.Received}
		decoder := json.NewDecoder(bytes.NewReader(call.Args))
		decoder.DisallowUnknownFields()
		if err := decoder.Decode(&args); err != nil && len(call.Args) > 0 {
			return nil, fmt.Errorf("the arguments do not fit the tool's schema: %w", err)
		}
		d, err := do(r, ctx, args)
		subject := strings.TrimSpace(args.Pattern + " " + args.Path + args.Command)
		if verb, _, _ := strings.Cut(call.Tool, "_"); err != nil && r.running == nil {
			r.Step(fmt.Sprintf("%s failed: %v", verb, err))
		} else if subject != "" && call.Tool != "run_command" {
			r.Step(verb + " " + subject)
		}
		if err != nil {
			return nil, err
		}
		d.LearnWithoutPaths()
		return d.Page(whole(args.Cursor))
	}
}

// maxRow is the most bytes of text on one line. It fits in the smallest page, and
// spares the model from joining rows when it copies a line for an edit.
const maxRow = 3_000

func (r *run) newDocument() *agent.Document {
	return &agent.Document{Mask: r.mask, PageBytes: r.PageBytes, RowBytes: maxRow}
}

func (r *run) saying(format string, args ...any) *agent.Document {
	d := r.newDocument()
	d.Say(format, args...)
	return d
}

func writeNote(d *agent.Document, n Note) {
	d.Say("%s", n.Heading)
	d.Source.Path = n.Source
	d.Quote(n.Text)
	d.Source.Path = ""
}

func writeCode(d *agent.Document, path string, number int, text string) {
	d.Source.Path = path
	d.Line(fmt.Sprintf("%d|", number), text)
	d.Source.Path = ""
}
