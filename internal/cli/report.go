package cli

import (
	"context"
	"errors"
	"strings"

	"charm.land/huh/v2"
	"github.com/spf13/cobra"

	"github.com/mergelens/mergelens/internal/app"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/view"
	"github.com/mergelens/mergelens/internal/view/jsondoc"
)

// pickerHeight is the most lines that the list of reports takes at a terminal.
const pickerHeight = 14

func reportCommand(ui *console) *cobra.Command {
	var list bool
	c := &cobra.Command{
		Use: "report [ID]", Short: "Open a run's report in the browser", Args: arguments(0, 1),
		RunE: func(c *cobra.Command, args []string) error {
			if list && len(args) > 0 {
				return errors.New("give an ID or -list, not both")
			}
			reports, err := ui.app.Reports()
			switch {
			case err != nil:
				return err
			case list:
				return listReports(c.Context(), ui, reports)
			case len(args) == 0:
				return openReport(c.Context(), ui, reports, nil)
			default:
				return openReport(c.Context(), ui, reports, new(pr.ID(strings.ToLower(strings.TrimSpace(args[0])))))
			}
		},
	}
	c.Flags().BoolVar(&list, "list", false, "choose from the saved reports; in a pipe, list them")
	return c
}

// openReport opens the report with an id, or with nil the latest run.
func openReport(ctx context.Context, ui *console, reports app.Reports, id *pr.ID) (err error) {
	var r app.Report
	if id == nil {
		r, err = reports.Latest(ctx)
	} else {
		r, err = reports.Find(*id)
	}
	if err != nil {
		return err
	}
	return ui.print(jsondoc.OfReport(r.Page, r.Run, r.News), func(view.Text) { openPage(ctx, ui, r.Page) })
}

func listReports(ctx context.Context, ui *console, reports app.Reports) error {
	if len(reports.Runs) == 0 || !ui.CanAnswer() || !understandsEscapes(ui.Stdout) {
		return ui.print(jsondoc.OfReports(reports.Runs), func(t view.Text) { t.Reports(reports.Runs) })
	}
	var options []huh.Option[pr.ID]
	for _, run := range reports.Runs {
		options = append(options, huh.NewOption(view.ReportLabel(run), run.ID))
	}
	var id pr.ID
	picker := huh.NewSelect[pr.ID]().Title("Open which report?").Options(options...).Height(min(len(options)+1, pickerHeight)).Value(&id)
	err := huh.NewForm(huh.NewGroup(picker)).WithInput(ui.Stdin).WithOutput(ui.Stderr).RunWithContext(ctx)
	if errors.Is(err, huh.ErrUserAborted) {
		return nil
	}
	if err != nil {
		return err
	}
	return openReport(ctx, ui, reports, &id)
}
