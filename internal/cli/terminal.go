package cli

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"strings"

	"golang.org/x/term"

	"github.com/mergelens/mergelens/internal/app"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/spec"
	"github.com/mergelens/mergelens/internal/view"
)

func isTerminal(f *os.File) bool {
	return term.IsTerminal(int(f.Fd()))
}

// understandsEscapes reports whether f can take colours and cursor movement.
func understandsEscapes(f *os.File) bool {
	return isTerminal(f) && os.Getenv("TERM") != "dumb" && enableEscapes(f)
}

func (ui *console) text(f *os.File) view.Text {
	t := view.Text{W: f, Color: !ui.noColor && os.Getenv("NO_COLOR") == "" && understandsEscapes(f)}
	if width, _, err := term.GetSize(int(f.Fd())); err == nil {
		t.Width = min(cmp.Or(width, view.MaxWidth), view.MaxWidth)
	}
	return t
}

func (ui *console) stderr() view.Text { return ui.text(ui.Stderr) }

// stdout is silent under -json, which leaves it to the one document.
func (ui *console) stdout() view.Text {
	if ui.json {
		return view.Text{W: io.Discard}
	}
	return ui.text(ui.Stdout)
}

// show writes what a question is about, and sees that it reaches the screen even
// when stdout goes elsewhere.
func (ui *console) show(write func(view.Text)) {
	write(ui.stdout())
	if ui.CanAnswer() && !isTerminal(ui.Stdout) {
		write(ui.stderr())
	}
}

// ask returns the answer to a question, in lower case. The end of input is an
// empty answer.
func (ui *console) ask(ctx context.Context, question string) (string, error) {
	if err := context.Cause(ctx); err != nil {
		return "", err
	}
	ui.stderr().Ask(question)
	defer ui.stderr().Say("")
	return await(ctx, func() (string, error) {
		// A terminal gives one line a read, so the buffer takes nothing further.
		line, _ := bufio.NewReader(ui.Stdin).ReadString('\n')
		return strings.ToLower(strings.TrimSpace(line)), nil
	})
}

// await calls a function that waits for input, and stops waiting when ctx ends.
func await(ctx context.Context, read func() (string, error)) (string, error) {
	var text string
	done := make(chan error, 1)
	go func() {
		var err error
		text, err = read()
		done <- err
	}()
	select {
	case <-ctx.Done():
		return "", context.Cause(ctx)
	case err := <-done:
		return text, err
	}
}

// approve asks a weighty question, to which only a whole "yes" will do.
func (ui *console) approve(ctx context.Context, question string) (bool, error) {
	answer, err := ui.ask(ctx, question+" Only 'yes' will be accepted:")
	return answer == "yes", err
}

func (ui *console) newProgress(results view.Text) *view.Progress {
	if !understandsEscapes(ui.Stderr) || os.Getenv(app.LogVariable) != "" {
		return view.NewProgress(ui.stderr(), results, nil)
	}
	return view.NewProgress(ui.stderr(), results, func() (int, int) {
		width, height, _ := term.GetSize(int(ui.Stderr.Fd())) // both are 0 after an error
		return cmp.Or(width, view.MaxWidth), cmp.Or(height, 24)
	})
}

// confirm asks a question whose answer is no, unless it is yes.
func (ui *console) confirm(ctx context.Context, question string) bool {
	answer, _ := ui.ask(ctx, question+" [y/N]")
	return answer == "y" || answer == "yes"
}

// require shows what is about to happen, and unless autoApprove is set, asks for a whole "yes".
// Without it, it fails with one of two messages.
func (ui *console) require(ctx context.Context, autoApprove bool, write func(view.Text), question, noTerminal, declined string) error {
	if autoApprove {
		write(ui.stdout())
		return nil
	}
	ui.show(write)
	if !ui.CanAnswer() {
		return errors.New(noTerminal)
	}
	approved, err := ui.approve(ctx, question)
	if err == nil && !approved {
		return errors.New(declined)
	}
	return err
}

// Tell prints a remark that is not part of a command's result.
func (ui *console) Tell(text string) { ui.stderr().Say("%s", text) }

// Warn prints a warning.
func (ui *console) Warn(text string) { ui.stderr().Warning(text) }

// Diagnose prints what is wrong with a workspace.
func (ui *console) Diagnose(diagnostics spec.Diagnostics) {
	_ = diagnostics.Write(ui.Stderr, ui.stderr().Color) // there is nowhere else to say it
}

// CanAnswer reports whether there is a person to ask.
func (ui *console) CanAnswer() bool {
	return !ui.json && isTerminal(ui.Stdin) && isTerminal(ui.Stderr)
}

// TrustFolder asks whether the workspace in a folder may be used.
func (ui *console) TrustFolder(ctx context.Context, dir string) (bool, error) {
	ui.stderr().Say("%s holds a workspace, and a workspace can run commands as you.", dir)
	return ui.approve(ctx, "Do you trust this folder, now and later?")
}

// Consent asks whether a recipient may have a repository's code, for this run.
func (ui *console) Consent(ctx context.Context, repo pr.Address, recipient string) bool {
	ui.stderr().Say("This sends the code of %s to %s.\n\n%s\n", repo, recipient, app.Attestation)
	return ui.confirm(ctx, "Do you consent, for this run?")
}
