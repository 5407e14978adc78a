package cli

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/mergelens/mergelens/internal/app"
	"github.com/mergelens/mergelens/internal/plan"
	"github.com/mergelens/mergelens/internal/reconcile"
	"github.com/mergelens/mergelens/internal/view"
	"github.com/mergelens/mergelens/internal/view/jsondoc"
)

type planOptions struct {
	reconcile.Request

	review       bool
	out          string
	detailedExit bool
}

func planCommand(ui *console) *cobra.Command {
	var opts planOptions
	c := &cobra.Command{
		Use:   "plan",
		Short: "Show what would be reviewed and posted",
		Long: "Show what would be reviewed and posted, and why the rest would not. " +
			"Nothing is posted, and without -review no model runs.",
		Args: arguments(0, 0),
		RunE: func(c *cobra.Command, _ []string) error { return runPlan(c.Context(), ui, opts) },
	}
	planningFlags(ui, c, &opts.Request)
	c.Flags().BoolVar(&opts.review, "review", false, "also run the reviewer, keep the drafts, and print every comment")
	c.Flags().StringVar(&opts.out, "out", "", "save the plan to a `FILE`, for apply")
	c.Flags().BoolVar(&opts.detailedExit, "detailed-exitcode", false, "exit 2 if there are changes")
	return c
}

func runPlan(ctx context.Context, ui *console, opts planOptions) error {
	return withSession(ctx, ui, func(s *app.Session) (err error) {
		var run view.Run
		if opts.review {
			run, err = preview(ctx, ui, s, opts.Request)
		} else {
			run.Plan, err = s.Plan(ctx, opts.Request)
		}
		if err != nil {
			return err
		}
		ui.stdout().Plan(run.Plan)
		if run.Failed() && !run.Plan.Failed() {
			ui.stdout().Say("Not every review could be made: see above.")
		}
		if err := savePlan(ui, s, run.Plan, opts); err != nil {
			return err
		}
		if err := ui.finish(ctx, run); err != nil {
			return err
		}
		if opts.detailedExit && len(run.Changes) > 0 {
			return errChanges
		}
		return nil
	})
}

// preview drafts what is due, and prints every draft that waits, old or new.
func preview(ctx context.Context, ui *console, s *app.Session, request reconcile.Request) (view.Run, error) {
	run, err := s.Preview(ctx, request, func() (app.Watcher, app.Confirm) { return ui.newProgress(ui.stderr()), nil })
	if len(run.Results) > 0 {
		ui.stderr().Say("")
	}
	for _, e := range slices.Concat(run.Changes, run.Unchanged) {
		if e.Review != nil {
			writeDraft(ui.stdout(), e, *e.Review)
			s.NoteSeen(ctx, e.Case.PullRequest.Key, *e.Review)
		}
	}
	return run, err
}

// savePlan writes the plan if that was asked for, and says what to do next.
func savePlan(ui *console, s *app.Session, p plan.Plan, opts planOptions) error {
	if opts.out == "" {
		switch {
		case len(p.Changes) == 0:
		case slices.ContainsFunc(p.Changes, func(e plan.Entry) bool { return e.Action == plan.Review }):
			ui.stdout().Say("Run `mergelens plan -review` to read the comments before they are posted.")
		case len(opts.Targets)+len(opts.Replace)+len(opts.Account)+len(ui.app.Variables) > 0:
			ui.stdout().Say("Run `mergelens apply` with the same flags to carry this out.")
		default:
			ui.stdout().Say("Run `mergelens apply` to carry this out.")
		}
		return nil
	}
	if err := s.SavePlan(opts.out, opts.Request, p); err != nil {
		return err
	}
	ui.stdout().Say("Saved. Run `mergelens apply %s` to do exactly this.", opts.out)
	return nil
}

// finish prints a run's document if one was asked for, and fails if any part did.
func (ui *console) finish(ctx context.Context, run view.Run) error {
	if ui.json {
		if err := view.JSON(ui.Stdout, run); err != nil {
			return err
		}
	}
	if ctx.Err() != nil || run.Failed() {
		return errFailed
	}
	return nil
}

func withSession(ctx context.Context, ui *console, f func(*app.Session) error) error {
	s, err := ui.app.Open(ctx)
	if err != nil {
		return err
	}
	return s.Close(f(s))
}

func showCommand(ui *console) *cobra.Command {
	return &cobra.Command{
		Use:   "show PLAN-FILE",
		Short: "Print a saved plan, with its drafts",
		Args:  arguments(1, 1),
		RunE: func(c *cobra.Command, args []string) error {
			file, err := reconcile.ReadPlanFile(args[0])
			if err != nil {
				return err
			}
			defer ui.app.NoteSavedSeen(c.Context(), file.Plan.Changes)
			return ui.print(view.Run{Plan: file.Plan}, func(t view.Text) {
				for _, e := range file.Plan.Changes {
					if e.Review != nil {
						t.Draft(e.Address, e.Title, *e.Review)
					}
				}
				t.Plan(file.Plan)
			})
		},
	}
}

func whyCommand(ui *console) *cobra.Command {
	var request reconcile.Request
	c := &cobra.Command{
		Use:   "why ADDRESS",
		Short: "Explain why a pull request is or is not reviewed",
		Args:  arguments(1, 1),
		RunE: func(c *cobra.Command, args []string) error {
			request.Targets = args
			return withSession(c.Context(), ui, func(s *app.Session) error {
				p, err := s.Plan(c.Context(), request)
				if err != nil {
					return err
				}
				entries := slices.Concat(p.Changes, p.Unchanged)
				doc := jsondoc.Why{Entries: []jsondoc.Explanation{}}
				for _, e := range entries {
					doc.Add(e, e.Explain())
				}
				return ui.print(doc, func(t view.Text) {
					if len(entries) == 0 {
						t.Say("No pull request there is waiting for a review. Name one pull request to see why.")
					}
					for i, e := range entries {
						if i > 0 {
							t.Say("")
						}
						t.Why(e, e.Explain())
					}
				})
			})
		},
	}
	variableFlags(ui, c)
	accountFlag(c, &request.Account)
	return c
}
