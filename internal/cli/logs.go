package cli

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/hashicorp/go-hclog"
	"github.com/spf13/cobra"

	"github.com/mergelens/mergelens/internal/app"
	"github.com/mergelens/mergelens/internal/report"
	"github.com/mergelens/mergelens/internal/report/runlog"
	"github.com/mergelens/mergelens/internal/view"
	"github.com/mergelens/mergelens/internal/view/jsondoc"
)

// followEvery is how often `logs -follow` looks for new lines.
const followEvery = 500 * time.Millisecond

type logsFlags struct {
	period     periodFlags
	level, run string
	last       int
	follow     bool
}

func logsCommand(ui *console) *cobra.Command {
	var f logsFlags
	c := &cobra.Command{
		Use: "logs [ADDRESS]", Short: "Read the log of past and running runs", Args: arguments(0, 1),
		Example: `  mergelens logs -level=warn -since=7d
  mergelens logs acme/api#42
  mergelens logs -follow`,
		RunE: func(c *cobra.Command, args []string) error {
			switch {
			case f.last < 0:
				return errors.New("-n cannot be negative; -n=0 shows every line")
			case f.follow && ui.json:
				return errors.New("-json prints one document, and -follow never ends; use one of them")
			}
			keep, err := f.filter(args, ui.Clock.Now())
			if err != nil {
				return err
			}
			log, err := app.Log(keep)
			if err != nil {
				return err
			}
			return showLog(c.Context(), ui, log, f)
		},
	}
	f.period.addTo(c)
	c.Flags().IntVarP(&f.last, "n", "n", 50, "show the last `N` lines (default 50); 0 shows all")
	c.Flags().StringVar(&f.level, "level", "trace", "show only this `LEVEL` and above: debug, info, warn or error")
	c.Flags().StringVar(&f.run, "run", "", "show only the run whose id starts with `ID`")
	c.Flags().BoolVar(&f.follow, "follow", false, "keep showing lines as they are written")
	return c
}

func (f logsFlags) filter(args []string, now time.Time) (func(report.LogEntry) bool, error) {
	period, err := f.period.parse(now)
	if err != nil {
		return nil, err
	}
	level, err := runlog.ParseLevel(f.level)
	if err != nil {
		return nil, fmt.Errorf("-level: %w", err)
	}
	isAbout := func(report.LogEntry) bool { return true }
	if len(args) == 1 {
		if isAbout, err = app.LoggedAbout(args[0]); err != nil {
			return nil, err
		}
	}
	run := strings.ToLower(strings.TrimSpace(f.run))
	return func(e report.LogEntry) bool {
		return !e.Time.Before(period.Since) && (period.Until.IsZero() || e.Time.Before(period.Until)) &&
			hclog.LevelFromString(e.Level) >= level && strings.HasPrefix(string(e.Run), run) &&
			isAbout(e)
	}, nil
}

func showLog(ctx context.Context, ui *console, log *runlog.Reader, f logsFlags) error {
	entries, err := log.Read(f.last)
	if err != nil {
		return err
	}
	if ui.json {
		return view.JSON(ui.Stdout, jsondoc.OfLog(entries))
	}
	switch len(entries) {
	case 0:
		ui.stderr().Say("No log lines in %s match.", log.Dir)
	case f.last:
		ui.stderr().Say("Showing the last %d; -n=0 shows all.", f.last)
	}
	for err == nil {
		for _, e := range entries {
			ui.stdout().Unwrapped().Say("%s", logLine(e))
		}
		if !f.follow || ui.Clock.SleepUntil(ctx, ui.Clock.Now().Add(followEvery)) != nil {
			break
		}
		entries, err = log.Read(0)
	}
	return err
}

// logLine quotes what could pass for another detail or another line.
func logLine(e report.LogEntry) string {
	words := []string{e.Time.Local().Format(time.DateTime), fmt.Sprintf("%-5s", e.Level), string(e.Run), e.Event}
	if e.Address != "" {
		words = append(words, e.Address)
	}
	for _, key := range slices.Sorted(maps.Keys(e.Details)) {
		value := fmt.Sprint(e.Details[key])
		if quoted := strconv.Quote(value); len(quoted) > len(value)+2 || strings.Contains(value, " ") {
			value = quoted
		}
		words = append(words, key+"="+value)
	}
	return strings.ReplaceAll(strings.Join(words, " "), "\n", " ")
}
