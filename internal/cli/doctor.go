package cli

import (
	"github.com/spf13/cobra"

	"github.com/mergelens/mergelens/internal/app"
	"github.com/mergelens/mergelens/internal/view"
)

func doctorCommand(ui *console) *cobra.Command {
	var opts app.DoctorOptions
	c := &cobra.Command{
		Use:   "doctor",
		Short: "Check everything that a review needs",
		Long: "Check everything that a review needs, without calling a model or fetching code. " +
			"With a schedule, use the scheduled job's environment and variables.",
		Args: arguments(0, 0),
		RunE: func(c *cobra.Command, _ []string) error {
			checkup, err := ui.app.Doctor(c.Context(), opts)
			if err != nil {
				return err
			}
			err = ui.print(checkup, func(t view.Text) { t.Checkup(checkup) })
			if err == nil && !checkup.Healthy {
				return errFailed
			}
			return err
		},
	}
	variableFlags(ui, c)
	c.Flags().BoolVar(&opts.Notify, "notify", false, "also send a test notification to the desktop")
	c.Flags().BoolVar(&opts.Here, "here", false, "check in this shell's environment, and do not check the schedule")
	return c
}
