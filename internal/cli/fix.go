package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/mergelens/mergelens/internal/app"
	"github.com/mergelens/mergelens/internal/fix"
	"github.com/mergelens/mergelens/internal/fix/change"
	"github.com/mergelens/mergelens/internal/fix/project"
	"github.com/mergelens/mergelens/internal/fix/shell"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/sys/textfile"
	"github.com/mergelens/mergelens/internal/view"
)

// A fixRun is the terminal during one run of fix.
type fixRun struct {
	*console
	*fixOptions

	work *app.FixSession

	mu     sync.Mutex
	asking bool
}

func (r *fixRun) start(ctx context.Context, request string) error {
	if request == "" && r.CanAnswer() {
		return r.converse(ctx)
	}
	if request == "" && !isTerminal(r.Stdin) {
		piped, err := textfile.Decode(r.Stdin)
		if err != nil {
			return fmt.Errorf("read the task: %w", err)
		}
		request = strings.TrimSpace(piped)
	}
	if address, ok := r.work.AddressIn(request); ok {
		return r.printResult(r.work.FixFindings(ctx, address))
	}
	if request == "" {
		return errors.New("a conversation needs a terminal; give a task, as an argument or on stdin")
	}
	return r.do(ctx, request)
}

func (r *fixRun) do(ctx context.Context, request string) error {
	switch name, task := slashCommand(request); {
	case name != "/multi":
		return r.printResult(r.work.Do(ctx, request, false))
	case task == "":
		return errors.New("/multi needs a task")
	default:
		return r.printResult(r.work.Do(ctx, task, true))
	}
}

// printResult prints the edits that nobody could be asked about, and sums up the findings.
func (r *fixRun) printResult(result view.Fix, err error) error {
	if err != nil && !errors.Is(err, errFailed) {
		return err
	}
	if len(result.Findings) > 0 {
		defer r.stderr().FixTally(result.Findings)
	}
	return errors.Join(err, r.print(result, func(t view.Text) {
		for _, c := range result.Changes {
			t.Diff(c.Patch)
		}
		if result.Diff != "" {
			r.stderr().Say("\nNothing was written, since there is no terminal at which to accept it.")
		}
	}))
}

// Finding introduces a finding.
func (r *fixRun) Finding(i, of int, f pr.Finding, line int) { r.stderr().FindingToFix(i, of, f, line) }

// Failed prints an error.
func (r *fixRun) Failed(err error) { r.stderr().Error(err) }

// Written confirms a change.
func (r *fixRun) Written(c change.Change) { r.stderr().Written(c.Path, c.After.Exists) }

// Replied shows the model's reply, and what it used.
func (r *fixRun) Replied(turn fix.Turn, err error) {
	r.show(func(t view.Text) { t.Reply(turn.Reply) })
	if err == nil || turn.Usage != (pr.Usage{}) {
		r.stderr().Used(turn.Usage, r.work.Agent.Usage())
	}
	for _, c := range turn.Conflicts {
		r.stderr().Conflict(view.FixConflict(c))
	}
}

// Decide shows a change, and asks whether to write it.
func (r *fixRun) Decide(ctx context.Context, c change.Change, i, of int) app.Decision {
	r.show(func(t view.Text) { t.Diff(c.Diff()) })
	if project.IsIgnoreFile(c.Path) {
		r.stderr().Warning("This file says what git ignores. Changing it changes which files the model can read in later runs.")
	}
	question := fmt.Sprintf("Apply this to %s?", c.Path)
	if of > 1 {
		question += fmt.Sprintf(" (%d of %d)", i+1, of)
	}
	question += " [y]es, [N]o, [q]uit"
	editor := findVSCode()
	defer editor.close()
	if editor.absent == nil {
		question += ", [v]iew in VS Code"
	}
	for inEditor := r.vscode; ; {
		if inEditor {
			if err := editor.show(ctx, c); err != nil {
				r.stderr().Warning("VS Code did not open the diff: " + err.Error())
			}
		}
		r.discardTyped()
		answer, err := r.ask(ctx, question+":")
		switch inEditor = answer == "v" || answer == "view"; {
		case err != nil || answer == "q" || answer == "quit":
			return app.Quit
		case answer == "y" || answer == "yes":
			return app.Accept
		case answer == "" || answer == "n" || answer == "no":
			return app.Decline
		}
	}
}

// Step keeps quiet during a question, which must stay next to what it is about.
func (r *fixRun) Step(text string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.asking {
		r.stderr().Step(text)
	}
}

func (r *fixRun) setAsking(asking bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.asking = asking
}

// Confirm asks about a command.
func (r *fixRun) Confirm(ctx context.Context, command shell.Request) bool {
	r.setAsking(true)
	defer r.setAsking(false)
	r.stderr().Command(command.Line, command.Terms(), command.Unconfined)
	r.discardTyped()
	if command.Unconfined != nil {
		approved, _ := r.approve(ctx, "Run it?") // an interrupt is a no
		return approved
	}
	return r.confirm(ctx, "Run it?")
}

// Consent takes nothing for an answer that was typed before the question.
func (r *fixRun) Consent(ctx context.Context, repo pr.Address, recipient string) bool {
	r.discardTyped()
	return r.console.Consent(ctx, repo, recipient)
}

// Ran shows what came of a command.
func (r *fixRun) Ran(result shell.Result) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.stderr().CommandResult(result.Output, result.Ending)
}
