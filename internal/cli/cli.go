// Package cli is the command line: flags, prompts, printing and exit codes. Each
// command calls package app for its work.
package cli

import (
	"context"
	"errors"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mergelens/mergelens/internal/app"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/spec"
	"github.com/mergelens/mergelens/internal/sys/clock"
	"github.com/mergelens/mergelens/internal/view"
)

// A Process is what a run takes from the outside, besides its environment.
type Process struct {
	Args                  []string
	Stdin, Stdout, Stderr *os.File
	Clock                 clock.Clock
}

const (
	errFailed                    = app.ErrFailed
	errChanges     app.ExitError = 2 // plan -detailed-exitcode
	errUnformatted app.ExitError = 3 // fmt -check
	errFindings    app.ExitError = 4 // review -fail-on
)

// A console is the terminal of one run, with the flags that every command takes.
type console struct {
	Process

	app     *app.App
	noColor bool
	json    bool
}

// Run runs the command in p.Args and returns the exit code.
func Run(ctx context.Context, p Process) int {
	ui := &console{Process: p}
	ui.app = &app.App{User: ui, Clock: p.Clock, RunID: pr.NewID(), LogEcho: p.Stderr}
	root := rootCommand(ui)
	root.SetArgs(doubleDashes(root, p.Args))
	err := root.ExecuteContext(ctx)
	if code, ok := errors.AsType[app.ExitError](err); ok || err == nil {
		return int(code)
	}
	ui.report(err)
	return int(errFailed)
}

func rootCommand(ui *console) *cobra.Command {
	root := &cobra.Command{
		Use:   "mergelens",
		Short: "Review the pull requests that wait for you, with the AI reviewer you have",
		Example: `  mergelens plan          # what would be reviewed
  mergelens plan -review  # read the comments before they are posted
  mergelens apply         # review and post
  mergelens review URL    # one pull request, now
  mergelens state show    # what was done`,
		SilenceErrors: true,
		SilenceUsage:  true,
		PersistentPreRunE: func(c *cobra.Command, _ []string) error {
			ui.app.Command = strings.TrimPrefix(c.CommandPath(), "mergelens ")
			return enter(ui)
		},
	}
	flags := root.PersistentFlags()
	flags.StringVar(&ui.app.Folder, "chdir", "", "switch to `DIR` first, and use the workspace there")
	flags.StringVar(&ui.app.WorkspacePath, "workspace", "", "use the workspace at `PATH`, a file or a folder")
	flags.BoolVar(&ui.noColor, "no-color", false, "print no colours")
	flags.BoolVar(&ui.json, "json", false, "print one JSON document, and ask nothing")

	addSection(root, "Reviewing", inboxCommand(ui), planCommand(ui), applyCommand(ui), showCommand(ui), reviewCommand(ui),
		draftCommand(ui), verdictCommand(ui), threadsCommand(ui), replyCommand(ui), learnCommand(ui), fixCommand(ui), pauseCommand(ui), resumeCommand(ui))
	addSection(root, "Looking back", stateCommand(ui), whyCommand(ui), reportCommand(ui), logsCommand(ui), backtestCommand(ui))
	addSection(root, "Setting up", initCommand(ui), configCommand(ui), consentCommand(ui),
		group("import", "Import the setup of another tool", importCommand(ui)),
		validateCommand(ui), fmtCommand(ui), doctorCommand(ui), destroyCommand(ui))
	root.AddCommand(versionCommand(ui), manCommand(ui), jobCommand(ui), listenerCommand(ui), serveCommand(ui))
	root.SetIn(ui.Stdin)
	root.SetOut(ui.Stdout)
	root.SetErr(ui.Stderr)
	useSingleDashes(root)
	completeAddresses(root)
	mendZshCompletion(root)
	return root
}

// enter changes folder.
func enter(ui *console) error {
	if err := expandHome(&ui.app.Folder, &ui.app.WorkspacePath); err != nil || ui.app.Folder == "" {
		return err
	}
	return os.Chdir(ui.app.Folder)
}

// expandHome expands ~ in the values of flags, as no shell does so after "-flag=".
func expandHome(paths ...*string) (err error) {
	for _, path := range paths {
		if strings.HasPrefix(*path, "~") {
			if *path, err = spec.Resolve(".", *path); err != nil {
				return err
			}
		}
	}
	return nil
}

// report prints the error that ended the run.
func (ui *console) report(err error) {
	var diagnostics spec.Diagnostics
	if invalid, ok := errors.AsType[*spec.Error](err); ok {
		diagnostics = invalid.Diagnostics
		ui.Diagnose(diagnostics)
	} else {
		ui.stderr().Error(err)
	}
	if ui.json {
		_ = view.JSON(ui.Stdout, struct { // the error is on stderr already
			view.Versioned
			Error       string           `json:"error"`
			Diagnostics spec.Diagnostics `json:"diagnostics,omitempty"`
		}{Error: err.Error(), Diagnostics: diagnostics})
	}
}

// print writes a command's result in the form that was asked for.
func (ui *console) print(doc view.Document, asText func(view.Text)) error {
	if ui.json {
		return view.JSON(ui.Stdout, doc)
	}
	asText(ui.stdout())
	return nil
}

// A fileList is the document of a command that writes files.
type fileList struct {
	view.Versioned

	Files []string `json:"files"`
}
