package cli

import (
	"context"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/mergelens/mergelens/internal/app"
	"github.com/mergelens/mergelens/internal/plan"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/spec"
	"github.com/mergelens/mergelens/internal/view"
	"github.com/mergelens/mergelens/internal/view/jsondoc"
	"github.com/mergelens/mergelens/internal/view/web"
)

func stateCommand(ui *console) *cobra.Command {
	return group("state", "Read and manage the history of reviews",
		stateShowCommand(ui),
		onState(ui, "list [ADDRESS]", "List the pull requests in the history", arguments(0, 1), stateList),
		onState(ui, "pull", "Print the whole state as JSON", arguments(0, 0), statePull),
		statePushCommand(ui), stateRemoveCommand(ui), disclosuresCommand(ui), usageCommand(ui), statsCommand(ui),
	)
}

// onState makes a command that needs the state and no workspace.
func onState(ui *console, use, short string, args cobra.PositionalArgs, run func(context.Context, *console, *app.Records, []string) error) *cobra.Command {
	var account string
	c := &cobra.Command{
		Use: use, Short: short, Args: args,
		RunE: func(c *cobra.Command, args []string) error {
			records, err := ui.app.OpenRecords(c.Context(), account)
			if err != nil {
				return err
			}
			defer records.Close()
			return run(c.Context(), ui, records, args)
		},
	}
	accountFlag(c, &account)
	return c
}

func stateShowCommand(ui *console) *cobra.Command {
	var asPage bool
	c := onState(ui, "show [ADDRESS]", "Print an overview, or one pull request's whole history", arguments(0, 1),
		func(ctx context.Context, ui *console, records *app.Records, args []string) error {
			if len(args) == 0 {
				return stateOverview(ctx, ui, records, asPage)
			}
			return stateHistory(ctx, ui, records, args[0], asPage)
		})
	c.Flags().BoolVar(&asPage, "web", false, "open it in the browser")
	return c
}

func stateHistory(ctx context.Context, ui *console, records *app.Records, address string, asPage bool) error {
	history, err := records.History(ctx, address)
	if err != nil {
		return err
	}
	if asPage {
		page, err := app.HistoryPage(history)
		if err != nil {
			return err
		}
		for _, record := range history { // the page shows whole drafts
			if draft, ok := record.Newest(); ok {
				records.NoteSeen(ctx, record.Key, draft)
			}
		}
		return showPage(ctx, ui, "history", address+" "+records.Account(), page)
	}
	return ui.print(jsondoc.OfRecords(history), func(t view.Text) {
		for i, record := range history {
			if i > 0 {
				t.Say("")
			}
			t.Record(record)
			t.Outcomes(record)
		}
	})
}

func stateOverview(ctx context.Context, ui *console, records *app.Records, asPage bool) error {
	listed := view.ListedUnanswered
	if asPage || ui.json {
		listed = math.MaxInt32
	}
	o, err := records.Overview(ctx, listed)
	if err != nil {
		return err
	}
	if !asPage {
		return ui.print(o, func(t view.Text) { t.Overview(o) })
	}
	since := plan.StartOfDay(ui.Clock.Now()).AddDate(0, 0, 1-web.ChartDays)
	usage, err := records.Usage(ctx, app.Period{Since: since})
	if err != nil {
		return err
	}
	page, err := web.Overview(o, usage)
	if err != nil {
		return err
	}
	return showPage(ctx, ui, "overview", records.Account(), page)
}

func stateList(ctx context.Context, ui *console, records *app.Records, args []string) error {
	subjects, err := records.List(ctx, args...)
	if err != nil {
		return err
	}
	return ui.print(jsondoc.OfSubjects(subjects), func(t view.Text) {
		listed := map[pr.Address]bool{}
		for _, s := range subjects {
			if !listed[s.Address] {
				t.Unwrapped().Say("%s", s.Address)
			}
			listed[s.Address] = true
		}
	})
}

func stateRemoveCommand(ui *console) *cobra.Command {
	c := onState(ui, "rm ADDRESS...", "Forget a pull request, or a whole repository", arguments(1, math.MaxInt), stateRemove)
	c.Long = "Forget a pull request or a repository, and wipe its code from the state, cache and reports. " +
		"Disclosures and posted reviews stay."
	return c
}

func stateRemove(ctx context.Context, ui *console, records *app.Records, args []string) error {
	doc := struct {
		view.Versioned
		Removed []pr.Address `json:"removed"`
	}{}
	err := records.Remove(ctx, args, func(address pr.Address) {
		doc.Removed = append(doc.Removed, address)
		ui.stdout().Say("Removed %s.", address)
	})
	if err != nil {
		return err
	}
	return ui.print(doc, func(view.Text) {})
}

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

func (p *periodFlags) addSince(c *cobra.Command) {
	c.Flags().StringVar(&p.since, "since", p.since, "from this `TIME`: a date, an RFC 3339 time, or an age such as 7d")
}

func (p *periodFlags) addTo(c *cobra.Command) {
	p.addSince(c)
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
