package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mergelens/mergelens/internal/app"
	"github.com/mergelens/mergelens/internal/view"
	"github.com/mergelens/mergelens/internal/view/jsondoc"
	"github.com/mergelens/mergelens/internal/view/web"
)

func statsCommand(ui *console) *cobra.Command {
	var (
		period  periodFlags
		targets []string
		asPage  bool
	)
	c := onState(ui, "stats", "Count what became of the findings, and what they cost", arguments(0, 0),
		func(ctx context.Context, ui *console, records *app.Records, _ []string) error {
			within, err := period.parse(ui.Clock.Now())
			if err != nil {
				return err
			}
			counted, err := records.Stats(ctx, within.Since, targets)
			if err != nil {
				return err
			}
			stats := view.Stats{Stats: counted, Account: records.Account(), Targets: targets}
			if !asPage {
				return ui.print(jsondoc.Public[jsondoc.Stats](stats), func(t view.Text) { t.Stats(stats) })
			}
			page, err := web.Stats(stats)
			if err != nil {
				return err
			}
			return showPage(ctx, ui, "stats", strings.Join(append([]string{stats.Account, period.since}, targets...), " "), page)
		})
	c.Long = "Count what became of the findings, by repository, severity, category, reviewer and month. " +
		"It also shows how many of them authors acted on, what each of those cost, and how long a review took to arrive."
	period.addSince(c)
	c.Flags().StringArrayVar(&targets, "target", nil, "count only this `ADDRESS` or pattern; repeatable")
	c.Flags().BoolVar(&asPage, "web", false, "open it in the browser, with charts")
	return c
}
