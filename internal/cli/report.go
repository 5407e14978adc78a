package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"charm.land/huh/v2"
	"github.com/spf13/cobra"

	"github.com/mergelens/mergelens/internal/app"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/sys/proc"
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
		r, err = reports.Find(ctx, *id)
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

// showPage writes a short-lived page over the last one of its kind and subject,
// and opens it.
func showPage(ctx context.Context, ui *console, kind, subject string, page []byte) error {
	path, err := ui.app.WritePage(kind, subject, page)
	if err != nil {
		return err
	}
	return ui.print(struct {
		view.Versioned
		Page string `json:"page"`
	}{Page: path}, func(view.Text) { openPage(ctx, ui, path) })
}

// openPage prints a page's path, and starts a browser on it if there is one. The
// browser outlives the run, so it is not for proc.
func openPage(ctx context.Context, ui *console, path string) {
	ui.stdout().Unwrapped().Say("%s", path)
	argv := browserCommand(path)
	if argv == nil {
		return
	}
	browser := exec.CommandContext(context.WithoutCancel(ctx), argv[0], argv[1:]...)
	browser.SysProcAttr = proc.Detached()
	if err := browser.Start(); err != nil {
		ui.stderr().Warning(fmt.Sprintf("the page was not opened (%v); open the file yourself, or set BROWSER", err))
		return
	}
	_ = browser.Process.Release() // the end of the run releases it too
}

// browserCommand returns nil where there is no desktop.
func browserCommand(path string) []string {
	// The first entry of BROWSER is a program, perhaps with arguments and %s for the page.
	for _, entry := range filepath.SplitList(os.Getenv("BROWSER")) {
		if _, err := exec.LookPath(entry); err == nil {
			return []string{entry, path}
		}
		if argv := strings.Fields(entry); len(argv) > 0 {
			if i := slices.Index(argv, "%s"); i > 0 {
				return slices.Replace(argv, i, i+1, path)
			}
			return append(argv, path)
		}
	}
	remote := os.Getenv("SSH_CONNECTION") != ""
	switch {
	case runtime.GOOS == "darwin" && !remote:
		return []string{"open", path}
	case runtime.GOOS == "windows" && !remote:
		return []string{"rundll32", "url.dll,FileProtocolHandler", path}
	case os.Getenv("DISPLAY") != "" || os.Getenv("WAYLAND_DISPLAY") != "":
		return []string{"xdg-open", path}
	default:
		return nil
	}
}
