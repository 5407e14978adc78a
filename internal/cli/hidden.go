package cli

import (
	"math"
	"slices"

	"github.com/spf13/cobra"

	"github.com/mergelens/mergelens/internal/app"
	"github.com/mergelens/mergelens/internal/catalog"
	"github.com/mergelens/mergelens/internal/report/notify"
	"github.com/mergelens/mergelens/internal/schedule"
)

// jobCommand is what a scheduler starts. The variables serve only if FILE does not.
func jobCommand(ui *console) *cobra.Command {
	return &cobra.Command{
		Use:    schedule.Launcher + " FILE [NAME=VALUE...] -- COMMAND...",
		Short:  "Run a command with the workspace, variables and environment of a scheduled job",
		Hidden: true,
		Args:   arguments(2, math.MaxInt),
		RunE: func(c *cobra.Command, args []string) error {
			dash := max(c.ArgsLenAtDash(), 1)
			flags, err := ui.app.EnterJob(c.Context(), args[0], args[1:dash])
			if err != nil {
				return err
			}
			p := ui.Process
			p.Args = slices.Concat(args[dash:], flags)
			return app.ExitError(Run(c.Context(), p))
		},
	}
}

// listenerCommand outlives a run, to open its report when the notice is clicked.
func listenerCommand(ui *console) *cobra.Command {
	return &cobra.Command{
		Use: notify.ListenerCommand, Hidden: true, Args: arguments(0, 0),
		RunE: func(c *cobra.Command, _ []string) error { return notify.Listen(c.Context(), ui.Stdin, ui.Stdout) },
	}
}

// serveCommand is the stdio server that an imported reviewer starts.
func serveCommand(ui *console) *cobra.Command {
	return &cobra.Command{
		Use: catalog.ServeCommand + " FILE", Hidden: true, Args: arguments(1, 1),
		RunE: func(c *cobra.Command, args []string) error {
			ctx := c.Context()
			_, err := await(ctx, func() (string, error) { return "", catalog.Serve(ctx, args[0], ui.Stdin, ui.Stdout) })
			if ctx.Err() != nil { // a signal is the usual way to stop it
				err = nil
			}
			return err
		},
	}
}
