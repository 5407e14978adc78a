package cli

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/mergelens/mergelens/internal/app"
	"github.com/mergelens/mergelens/internal/spec"
	"github.com/mergelens/mergelens/internal/view"
	"github.com/mergelens/mergelens/internal/view/jsondoc"
)

func disclosuresCommand(ui *console) *cobra.Command {
	var period periodFlags
	var withPaths bool
	c := onState(ui, "disclosures [ADDRESS]", "List what code was sent to whom", arguments(0, 1),
		func(ctx context.Context, ui *console, records *app.Records, args []string) error {
			within, err := period.parse(ui.Clock.Now())
			if err != nil {
				return err
			}
			sent, err := records.Disclosures(ctx, within)
			if err == nil && len(args) == 1 {
				sent, err = app.DisclosuresOf(args[0], sent)
			}
			if err != nil {
				return err
			}
			return ui.print(jsondoc.OfDisclosures(sent), func(t view.Text) { t.Disclosures(sent, withPaths) })
		})
	period.addTo(c)
	c.Flags().BoolVar(&withPaths, "paths", false, "also list the files that each model read")
	return c
}

type periodFlags struct {
	since, until string
}

func (p *periodFlags) addTo(c *cobra.Command) {
	c.Flags().StringVar(&p.since, "since", p.since, "from this `TIME`: a date, an RFC 3339 time, or an age such as 7d")
	c.Flags().StringVar(&p.until, "until", "", "up to this `TIME`; a date includes that whole day")
}

func (p *periodFlags) parse(now time.Time) (period app.Period, err error) {
	if period.Since, _, err = parseTime(p.since, now); err != nil {
		return period, fmt.Errorf("-since: %w", err)
	}
	if _, period.Until, err = parseTime(p.until, now); err != nil {
		return period, fmt.Errorf("-until: %w", err)
	}
	return period, nil
}

// parseTime returns when the time that text names starts and ends. Only for a
// date do they differ.
func parseTime(text string, now time.Time) (start, end time.Time, err error) {
	if text = strings.TrimSpace(text); text == "" {
		return start, end, nil
	}
	if day, err := time.ParseInLocation(time.DateOnly, text, now.Location()); err == nil {
		return day, day.AddDate(0, 0, 1), nil
	}
	if t, err := time.Parse(time.RFC3339, text); err == nil {
		return t, t, nil
	}
	if age, err := spec.ParseDuration(text); err == nil {
		return now.Add(-age), now.Add(-age), nil
	}
	return start, end, fmt.Errorf("%q is not a time; use a form such as 2026-01-31, 2026-01-31T09:00:00Z or 7d", text)
}

func usageCommand(ui *console) *cobra.Command {
	period := periodFlags{since: "30d"}
	c := onState(ui, "usage", "Add up model runs, tokens and cost by day, repository and model", arguments(0, 0),
		func(ctx context.Context, ui *console, records *app.Records, _ []string) error {
			within, err := period.parse(ui.Clock.Now())
			if err != nil {
				return err
			}
			usage, err := records.Usage(ctx, within)
			if err != nil {
				return err
			}
			return ui.print(usage, func(t view.Text) { t.Usage(usage) })
		})
	c.Long = "Add up model runs, tokens and cost, by default for the last 30 days. Failed runs count too."
	period.addTo(c)
	return c
}
