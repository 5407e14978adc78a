package cli

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/reconcile"
	"github.com/mergelens/mergelens/internal/view"
)

func learnCommand(ui *console) *cobra.Command {
	var request reconcile.Request
	var all bool
	c := &cobra.Command{
		Use:     `learn ADDRESS "CORRECTION"`,
		Short:   "Add a correction for later reviews to follow",
		Example: "  mergelens learn acme/api \"Handlers may panic: the router recovers.\"\n  mergelens learn -all \"Do not ask for comments.\"",
		Args:    arguments(1, 2),
		RunE: func(c *cobra.Command, args []string) error {
			correction := args[len(args)-1]
			if request.Targets = args[:len(args)-1]; len(request.Targets) == 0 && !all || strings.TrimSpace(correction) == "" {
				return errors.New(`give an address and the correction in quotes, or -all and the correction`)
			}
			file, err := ui.app.Learn(c.Context(), request, all, correction)
			if err != nil {
				return err
			}
			err = ui.print(struct {
				view.Versioned
				File string `json:"file"`
			}{File: file}, func(t view.Text) { t.Say("Added to %s.", file) })
			if err != nil {
				return err
			}
			var repository pr.Address // zero for all of them
			if !all {
				if repository, err = ui.app.TargetRepository(c.Context(), request); err != nil {
					return err
				}
			}
			return offerLike(c.Context(), ui, repository, correction)
		},
	}
	variableFlags(ui, c)
	accountFlag(c, &request.Account)
	c.Flags().BoolVar(&all, "all", false, "add it for every repository")
	return c
}
