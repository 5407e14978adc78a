package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"runtime/debug"

	"github.com/olekukonko/tablewriter/pkg/twwidth"
	"github.com/spf13/cobra"

	"github.com/mergelens/mergelens/internal/app"
	"github.com/mergelens/mergelens/internal/plan"
	"github.com/mergelens/mergelens/internal/reconcile"
	"github.com/mergelens/mergelens/internal/view"
)

type applyOptions struct {
	reconcile.Request

	autoApprove bool
	saved       *reconcile.PlanFile
}

func applyCommand(ui *console) *cobra.Command {
	var opts applyOptions
	var dryRun bool
	c := &cobra.Command{
		Use:   "apply [PLAN-FILE]",
		Short: "Review and post",
		Long: "Show the plan and ask for approval. Then review, and show each new draft before posting it. " +
			"With a saved plan, ask nothing.",
		Args: arguments(0, 1),
		RunE: func(c *cobra.Command, args []string) error {
			if len(args) == 1 {
				return applySaved(ui, c, args[0])
			}
			if dryRun {
				return runPlan(c.Context(), ui, planOptions{Request: opts.Request, review: true})
			}
			return runApply(c.Context(), ui, opts)
		},
	}
	planningFlags(ui, c, &opts.Request)
	c.Flags().BoolVar(&opts.autoApprove, "auto-approve", false, "ask nothing")
	c.Flags().BoolVar(&dryRun, "dry-run", false, "the same as plan -review")
	c.Flags().BoolVar(&opts.Scheduled, "scheduled", false, "run as a scheduled job: do not change the schedule or post previewed drafts")
	return c
}

func applySaved(ui *console, c *cobra.Command, path string) error {
	if flag, ok := changedFlag(c, "target", "replace", "account", "var", "var-file", "dry-run", "scheduled"); ok {
		return fmt.Errorf("-%s cannot change a saved plan; plan again", flag)
	}
	file, err := reconcile.ReadPlanFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("there is no saved plan %s; to apply to one pull request or repository, use -target=ADDRESS", path)
	}
	if err != nil {
		return err
	}
	ui.app.Variables = file.Variables
	return runApply(c.Context(), ui, applyOptions{Request: file.Request, autoApprove: true, saved: &file})
}

func runApply(ctx context.Context, ui *console, opts applyOptions) error {
	// This runs all day beside the user's work and mostly waits, so it spends CPU time to save memory.
	debug.SetGCPercent(25)
	twwidth.SetCacheCapacity(0) // it prints no table
	run, err := ui.app.Apply(ctx, app.ApplyOptions{
		Request: opts.Request, Saved: opts.saved, Watched: !opts.autoApprove, Applied: ui.stdout().Applied,
		Approve: func(p plan.Plan) error { return approvePlan(ctx, ui, p, opts.autoApprove) },
		Watch: func() (app.Watcher, app.Confirm) {
			progress := ui.newProgress(ui.stdout())
			if opts.autoApprove {
				return progress, nil
			}
			return progress, ui.offerDraft(progress, false)
		},
	})
	if err != nil {
		return err
	}
	return ui.finish(ctx, run)
}

func approvePlan(ctx context.Context, ui *console, p plan.Plan, autoApprove bool) error {
	if len(p.Changes) == 0 {
		ui.stdout().Plan(p)
		return nil
	}
	write := func(t view.Text) {
		t.Plan(p)
		t.Say("")
	}
	return ui.require(ctx, autoApprove, write, "Carry out this plan?",
		"there are changes, and no terminal to confirm them in; use -auto-approve to make them", "apply cancelled; nothing was changed")
}
