package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"github.com/mergelens/mergelens/internal/app"
	"github.com/mergelens/mergelens/internal/report/score"
	"github.com/mergelens/mergelens/internal/snapshot/history"
	"github.com/mergelens/mergelens/internal/spec/cases"
	"github.com/mergelens/mergelens/internal/view"
	"github.com/mergelens/mergelens/internal/view/web"
)

const (
	// defaultCases keeps a first backtest at about the cost of a day's reviews.
	defaultCases = 10
	// searchNewsEvery is how often a long search of the history says how far it is.
	searchNewsEvery = 5 * time.Second
)

// A backtesting is one run of backtest.
type backtesting struct {
	*console
	app.BacktestOptions

	period           periodFlags
	web, autoApprove bool
}

func backtestCommand(ui *console) *cobra.Command {
	b := &backtesting{console: ui}
	c := &cobra.Command{
		Use:   "backtest [REPOSITORY]",
		Short: "Measure a reviewer on the bugs that a repository really shipped",
		Long: "Find past changes whose defects were fixed later, review each as it was, and count the defects that the reviews name. " +
			"With no REPOSITORY, use the current checkout, which needs no workspace. Nothing is posted.",
		Example: `  mergelens backtest -find -out=cases.json  # costs nothing
  mergelens backtest -cases=cases.json -web
  mergelens backtest acme/api -reviewer=claude -reviewer=codex
  mergelens backtest acme/api -against=../deeper`,
		Args: arguments(0, 1),
		RunE: func(c *cobra.Command, args []string) error {
			if err := cmp.Or(b.check(c, args), b.complete(c)); err != nil {
				return err
			}
			s, err := ui.app.OpenBacktest(c.Context(), b.BacktestOptions)
			if err != nil {
				return err
			}
			if b.FindOnly {
				return s.Close(b.printCases(c.Context(), s))
			}
			return s.Close(b.run(c.Context(), s))
		},
	}
	variableFlags(ui, c)
	accountFlag(c, &b.Account)
	b.period.addSince(c)
	flags := c.Flags()
	flags.BoolVar(&b.FindOnly, "find", false, "only find the cases, with git alone")
	flags.StringVar(&b.Out, "out", "", "write the cases that are found to this `FILE`")
	flags.IntVar(&b.Last, "last", 0, fmt.Sprintf("take the `N` newest cases; without -find or -cases, the default is %d", defaultCases))
	flags.StringVar(&b.CasesFile, "cases", "", "run the cases in this `FILE`, and store the confirmations in it")
	flags.BoolVar(&b.NoConfirm, "no-confirm", false, "do not ask a model whether each defect is real")
	flags.StringArrayVar(&b.Reviewers, "reviewer", nil, "the `NAME` of a reviewer in the workspace, or a type such as claude; repeat it to compare")
	flags.StringVar(&b.Against, "against", "", "compare with the reviewer and settings of this `WORKSPACE`")
	flags.StringVar(&b.Judge, "judge", "", "the `NAME` of the reviewer that confirms and judges; by default, the first")
	flags.StringVar(&b.SecondReviewer, "second-reviewer", "", "the `NAME` or type of a reviewer that also looks for problems, or none")
	flags.StringVar(&b.Command, "command", "", "run this command `LINE` as the reviewer")
	flags.StringVarP(&b.Model, "model", "m", "", "the model's `NAME`")
	flags.BoolVar(&b.SkipTests, "skip-tests", false, "do not run tests")
	flags.BoolVar(&b.SkipLint, "skip-lint", false, "do not run linters")
	flags.BoolVar(&b.SkipArch, "skip-arch", false, "do not check the architecture rules")
	flags.BoolVar(&b.Consented, "consent", false, "allow the reviewers and the judge to read the code, for this run only")
	flags.BoolVar(&b.autoApprove, "auto-approve", false, "do not ask before the planned runs")
	flags.BoolVar(&b.Replace, "replace", false, "review and judge again what is already paid for; with -find, overwrite the file of -out")
	flags.BoolVar(&b.web, "web", false, "open the result as a page")
	return c
}

func (b *backtesting) check(c *cobra.Command, args []string) error {
	if len(args) == 1 {
		b.Repository = strings.TrimSpace(args[0])
	}
	for _, name := range []string{"out", "cases", "against", "judge"} {
		if f := c.Flag(name); f.Changed && strings.TrimSpace(f.Value.String()) == "" {
			return fmt.Errorf("-%s is empty; give it a value, or leave it out", name)
		}
	}
	runFlag, runs := changedFlag(c, "cases", "reviewer", "against", "judge", "second-reviewer", "command", "model", "web")
	findFlag, finds := changedFlag(c, "out", "since")
	modelFlag, shapes := changedFlag(c, "command", "model")
	switch {
	case len(args) == 1 && b.Repository == "":
		return errors.New("the repository is empty; leave it out to use the current checkout")
	case slices.ContainsFunc(b.Reviewers, func(name string) bool { return strings.TrimSpace(name) == "" }):
		return errors.New("-reviewer is empty; give it a name, or leave it out")
	case b.FindOnly && runs:
		return fmt.Errorf("-find only finds cases; leave out either it or -%s", runFlag)
	case b.CasesFile != "" && finds:
		return fmt.Errorf("-%s is for finding cases, and -cases has them already; leave out one of the two", findFlag)
	case len(b.Reviewers) > 1 && shapes:
		return fmt.Errorf("-%s is for one reviewer; to compare several, declare each in the workspace", modelFlag)
	case b.web && b.json:
		return errors.New("choose one of -json and -web")
	case c.Flags().Changed("last") && (b.Last < 1 || b.Last > cases.MaxCases):
		return fmt.Errorf("-last takes a number from 1 to %d", cases.MaxCases)
	}
	return nil
}

// complete fills in the options that follow from the flags.
func (b *backtesting) complete(c *cobra.Command) error {
	switch {
	case c.Flags().Changed("last") || b.CasesFile != "":
	case b.FindOnly:
		b.Last = cases.MaxCases
	default:
		b.Last = defaultCases
	}
	period, err := b.period.parse(b.Clock.Now())
	b.Since = period.Since
	return cmp.Or(err, expandHome(&b.Out, &b.CasesFile, &b.Against))
}

// findCases searches the history, and says what came of it.
func (b *backtesting) findCases(ctx context.Context, s *app.BacktestSession) (history.Found, error) {
	told := time.Now()
	found, err := s.Find(ctx, func(p history.Progress) {
		if time.Since(told) >= searchNewsEvery {
			told = time.Now()
			b.stderr().Say("Read %s, and found %s so far.", english.Plural(p.Commits, "commit", ""), english.Plural(p.Cases, "case", ""))
		}
	})
	for _, warning := range found.Warnings {
		b.Warn(warning)
	}
	if n := len(found.Cases); err == nil && n > 0 && n < b.Last && b.Last < cases.MaxCases {
		b.stderr().Say("%s", b.fewCases("Only "+english.Plural(n, "case was", "cases were"), found))
	}
	return found, err
}

func (b *backtesting) printCases(ctx context.Context, s *app.BacktestSession) error {
	found, err := b.findCases(ctx, s)
	if err != nil {
		return err
	}
	doc := struct {
		view.Versioned
		Cases []cases.Case `json:"cases"`
	}{Cases: append([]cases.Case{}, found.Cases...)}
	return b.print(doc, func(t view.Text) {
		if len(found.Cases) == 0 {
			t.Say("%s", b.fewCases("No case was", found))
			return
		}
		t.Cases(found.Cases)
		t.Say("\nFound %s in %s, with git alone. A run first asks a model to confirm each new one.", english.Plural(len(found.Cases), "case", ""), english.Plural(found.Commits, "commit", ""))
		if b.Out == "" {
			t.Say("Add -out=FILE to keep them in a file that you can edit and run.")
			return
		}
		words := slices.DeleteFunc([]string{"mergelens", "backtest", b.Repository, "-cases=" + b.Out}, func(word string) bool { return word == "" })
		t.Say("They are in %s. `%s` runs them.", b.Out, app.CommandLine(words...))
	})
}

// fewCases says how few cases the history gave, and how to get more.
func (b *backtesting) fewCases(howMany string, found history.Found) string {
	commits := english.Plural(found.Commits, "commit", "")
	if !b.Since.IsZero() {
		return fmt.Sprintf("%s found in the %s since %s. Choose an earlier -since, or leave it out.", howMany, commits, b.Since.Format("2006-01-02 15:04"))
	}
	return fmt.Sprintf("%s found in %s. A case needs a fix or a revert that can be traced to one earlier change. "+
		"You can also write cases by hand, and run them with -cases=FILE.", howMany, commits)
}

// chooseCases returns the cases to run: those of the file, or those in the history.
func (b *backtesting) chooseCases(ctx context.Context, s *app.BacktestSession) ([]cases.Case, error) {
	if b.CasesFile != "" {
		return s.UseCases(b.CasesFile)
	}
	found, err := b.findCases(ctx, s)
	switch {
	case err != nil:
		return nil, err
	case len(found.Cases) == 0:
		return nil, errors.New(b.fewCases("No case was", found))
	case b.Out != "": // it may have confirmations from an earlier run
		return s.UseCases(b.Out)
	}
	return found.Cases, nil
}

func (b *backtesting) run(ctx context.Context, s *app.BacktestSession) error {
	chosen, err := b.chooseCases(ctx, s)
	if err != nil {
		return err
	}
	planned, err := s.Plan(ctx, chosen)
	if err != nil {
		return err
	}
	if planned.HasRuns() {
		err = b.require(ctx, b.autoApprove, func(t view.Text) { t.BacktestPlan(planned) }, "Run this backtest?",
			"a backtest runs models, and there is no terminal to confirm that in; use -auto-approve to run it", "backtest cancelled; nothing was sent")
	} else if planned.Cases > 0 {
		b.Tell("All of this is already paid for, so no model runs; -replace runs it again.")
	}
	if err != nil {
		return err
	}
	result, err := s.Run(ctx, planned, func() app.Watcher { return b.newProgress(b.stderr()) })
	if err != nil {
		return err
	}
	return b.conclude(ctx, result)
}

// conclude prints the result, also after an interrupt, and settles the exit code.
func (b *backtesting) conclude(ctx context.Context, result score.Result) error {
	b.stderr().Say("")
	if err := b.print(view.BacktestJSON(result), func(t view.Text) { t.Backtest(result) }); err != nil {
		return err
	}
	if ctx.Err() != nil {
		b.Tell("The backtest was interrupted. The same command, without -replace, continues it.")
		return errFailed
	}
	if b.web {
		page, err := web.Backtest(result)
		if err == nil {
			err = showPage(ctx, b.console, "backtest", result.Repository, page)
		}
		if err != nil {
			return err
		}
	}
	unmeasured := func(t score.Tally) bool { return t.Scored == 0 }
	if result.Failed() || slices.ContainsFunc(result.Tallies(), unmeasured) {
		return errFailed
	}
	return nil
}
