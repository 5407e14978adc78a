package cli

import (
	"github.com/spf13/cobra"

	"github.com/mergelens/mergelens/internal/view"
)

func destroyCommand(ui *console) *cobra.Command {
	var purge, autoApprove bool
	c := &cobra.Command{
		Use:   "destroy",
		Short: "Remove the schedule and the cache",
		Long: "Remove the cache and the workspace's schedule. With no workspace, remove all your schedules. " +
			"The workspace, posted reviews and a shared state are kept.",
		Args: arguments(0, 0),
		RunE: func(c *cobra.Command, _ []string) error {
			removal, err := ui.app.Destroy(c.Context(), purge, func(r view.Removal) error {
				return ui.require(c.Context(), autoApprove, func(t view.Text) { t.Removal(r) }, "Remove these?",
					"there is no terminal to confirm in; use -auto-approve to remove these", "destroy cancelled; nothing was removed")
			})
			if err != nil {
				return err
			}
			return ui.print(removal, func(t view.Text) {
				if removal.IsEmpty() {
					t.Removal(removal)
					t.Say("There is nothing to remove.")
				} else {
					t.Say("Removed.")
				}
			})
		},
	}
	c.Flags().BoolVar(&purge, "purge", false, "remove this machine's state too: drafts, history, disclosures, logs and reports")
	c.Flags().BoolVar(&autoApprove, "auto-approve", false, "ask nothing")
	return c
}
