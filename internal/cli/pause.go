package cli

import (
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/mergelens/mergelens/internal/schedule"
	"github.com/mergelens/mergelens/internal/view"
	"github.com/mergelens/mergelens/internal/view/jsondoc"
)

func pauseCommand(ui *console) *cobra.Command {
	var date string
	c := &cobra.Command{
		Use:   "pause",
		Short: "Make scheduled runs do nothing for a while",
		Long: "Make the workspace's scheduled runs on this machine do nothing, until a date or until resume. " +
			"The schedule stays installed, and commands that you run yourself still work.",
		Example: `  mergelens pause
  mergelens pause -until=monday
  mergelens pause -until="15 Jan 9:00"`,
		Args: arguments(0, 0),
		RunE: func(c *cobra.Command, _ []string) (err error) {
			var until time.Time
			if c.Flags().Changed("until") {
				if until, err = schedule.ParseUntil(date, ui.Clock.Now().Local()); err != nil {
					return fmt.Errorf("-until: %w", err)
				}
			}
			workspace, pause, err := ui.app.Pause(c.Context(), until)
			if err != nil {
				return err
			}
			return ui.print(jsondoc.OfPause(workspace, &pause), func(t view.Text) {
				t.Say("Scheduled runs of %s are paused %s.", workspace, pause.End())
			})
		},
	}
	c.Flags().StringVar(&date, "until", "", "resume at this local `DATE`, such as 2027-01-15, friday or 2w; a day means its start")
	return c
}

func resumeCommand(ui *console) *cobra.Command {
	return &cobra.Command{
		Use:   "resume",
		Short: "Let scheduled runs work again after a pause",
		Args:  arguments(0, 0),
		RunE: func(c *cobra.Command, _ []string) error {
			workspace, wasPaused, err := ui.app.Resume(c.Context())
			if err != nil {
				return err
			}
			return ui.print(jsondoc.OfPause(workspace, nil), func(t view.Text) {
				if wasPaused {
					t.Say("Resumed. The next scheduled run of %s reviews what is waiting.", workspace)
				} else {
					t.Say("Scheduled runs of %s are not paused.", workspace)
				}
			})
		},
	}
}
