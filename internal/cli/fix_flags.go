package cli

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/mergelens/mergelens/internal/app"
	"github.com/mergelens/mergelens/internal/catalog"
	"github.com/mergelens/mergelens/internal/fix/shell"
	"github.com/mergelens/mergelens/internal/spec"
)

type fixOptions struct {
	choices           catalog.Choices
	consented, vscode bool
	commands          shell.Settings
	settings          *pflag.FlagSet // the flags that /config can change
}

func newFixOptions() *fixOptions {
	return &fixOptions{
		commands: shell.Settings{Timeout: 30 * time.Second, MaxOutput: humanize.MByte},
		settings: pflag.NewFlagSet("fix", pflag.ContinueOnError),
	}
}

// openFix opens the current checkout. Its work must be closed.
func openFix(ctx context.Context, ui *console, opts *fixOptions) (r *fixRun, err error) {
	r = &fixRun{console: ui, fixOptions: opts}
	ui.app.User = r
	r.work, err = ui.app.OpenFix(ctx, app.FixOptions{Choices: opts.choices, Consented: opts.consented, Commands: &opts.commands, User: r})
	return r, err
}

func fixCommand(ui *console) *cobra.Command {
	opts := newFixOptions()
	c := &cobra.Command{
		Use:   "fix [ADDRESS|TASK]",
		Short: "Fix findings, or do a task, in this checkout",
		Long: "Fix a pull request's findings, do a task, or with no argument start a chat. " +
			"Only the edits that you accept are written. With no terminal, print the diff.",
		Example: `  mergelens fix acme/api#42
  mergelens fix "retry the upload when it times out"
  mergelens fix "/multi add a doc comment to each handler"`,
		RunE: func(c *cobra.Command, args []string) error {
			request := strings.TrimSpace(strings.Join(args, " "))
			if len(args) > 0 && request == "" {
				return errors.New("the task is empty; leave it out for a conversation")
			}
			r, err := openFix(c.Context(), ui, opts)
			if err != nil {
				return err
			}
			return r.work.Close(r.start(c.Context(), request))
		},
	}
	choiceFlags(ui, c, &opts.choices, &opts.consented)
	opts.settings.Var((*timeLimit)(&opts.commands.Timeout), "run-timeout", "stop a command after this `TIME`; by default 30s")
	opts.settings.Var((*sizeLimit)(&opts.commands.MaxOutput), "run-output", "stop a command after this `SIZE` of output; by default 1MB")
	opts.settings.BoolVar(&opts.commands.Network, "run-network", false, "let commands use the network")
	opts.settings.StringSliceVar(&opts.commands.With, "run-with", nil, "give commands a copy of this ignored `FOLDER`, such as node_modules")
	opts.settings.BoolVar(&opts.vscode, "vscode", false, "also open each diff in VS Code")
	c.Flags().AddFlagSet(opts.settings)
	return c
}

type timeLimit time.Duration

func (l *timeLimit) Type() string   { return "time" }
func (l *timeLimit) String() string { return time.Duration(*l).String() }

func (l *timeLimit) Set(text string) error {
	limit, err := spec.ParseDuration(strings.TrimSpace(text))
	if err != nil || limit <= 0 {
		return errors.New("give a time such as 30s or 5m")
	}
	*l = timeLimit(limit)
	return nil
}

type sizeLimit uint64

func (l *sizeLimit) Type() string   { return "size" }
func (l *sizeLimit) String() string { return humanize.Bytes(uint64(*l)) }

func (l *sizeLimit) Set(text string) error {
	limit, err := humanize.ParseBytes(strings.TrimSpace(text))
	if err != nil || limit == 0 {
		return errors.New("give a size such as 200kB or 5MB")
	}
	*l = sizeLimit(limit)
	return nil
}
