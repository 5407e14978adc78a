package cli

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/spf13/cobra"

	"github.com/mergelens/mergelens/internal/app"
	"github.com/mergelens/mergelens/internal/draft/edit"
	"github.com/mergelens/mergelens/internal/pr"
)

func draftAddCommand(ui *console) *cobra.Command {
	var account, message, severity, suggestion string
	c := &cobra.Command{
		Use:   "add ADDRESS PATH:LINE[-END] -m TEXT",
		Short: "Add your own comment to a draft",
		Long: "Add your own comment on a line of the diff, or on a range of lines. It is posted as you typed it. " +
			"If no draft waits, this starts one, and no model runs. The draft is then held until `draft post`.",
		Example: "  mergelens draft add api#42 user.go:17 -m \"Is this needed after #7?\"\n" +
			"  mergelens draft add api#42 user.go:20-22 -m Shorter. -suggestion=\"return err\"",
		Args: arguments(2, 2),
		RunE: func(c *cobra.Command, args []string) error {
			claim, err := edit.ParsePlace(args[1])
			if err != nil {
				return err
			}
			if message == "" {
				return errors.New(`give your comment with -m, as in -m "Is this still needed?"`)
			}
			claim.Comment, claim.Severity = message, pr.Severity(severity)
			if c.Flags().Changed("suggestion") {
				claim.Suggestion = &suggestion
			}
			s, err := ui.app.StartDraft(c.Context(), account, args[0])
			if err != nil {
				return err
			}
			draft, err := s.Add(c.Context(), "", claim)
			if err == nil {
				err = printDraft(c.Context(), ui, s.Record.Subject, draft)
			}
			if seen, pushed := s.Record.SawOther(draft.Head); err == nil && pushed {
				ui.stderr().Warning(fmt.Sprintf("the author pushed commit %s after you saw %s, and your comment is on the lines of the new commit; "+
					"check its place, or take it back with `mergelens draft undo %s`", draft.Head.Short(), seen.Short(), s.Record.Address.Short()))
			}
			return s.Close(err)
		},
	}
	variableFlags(ui, c)
	accountFlag(c, &account)
	c.Flags().StringVarP(&message, "message", "m", "", "the `TEXT` of your comment, in Markdown")
	c.Flags().StringVar(&severity, "severity", "", "label the comment with a `SEVERITY`: critical, major, minor or nit")
	c.Flags().StringVar(&suggestion, "suggestion", "", "suggest this `CODE` in place of the lines; empty suggests deleting them")
	return c
}

func draftRestoreCommand(ui *console) *cobra.Command {
	c := onDraft(ui, "restore ADDRESS NUMBER...", "Bring back findings that were dropped or withheld", arguments(2, math.MaxInt),
		func(ctx context.Context, ui *console, s *app.DraftSession, args []string) error {
			numbers, err := findingNumbers(args)
			if err != nil {
				return err
			}
			draft, err := s.Restore(ctx, "", numbers)
			if err != nil {
				return err
			}
			return printDraft(ctx, ui, s.Record.Subject, draft)
		})
	c.Long = "Bring back findings by the numbers that `draft show` prints. One that is out of date goes into the summary. " +
		"The draft is then held until `draft post`."
	return c
}

func draftUndoCommand(ui *console) *cobra.Command {
	return onDraft(ui, "undo ADDRESS", "Take back your last change to a draft", arguments(1, 1),
		func(ctx context.Context, ui *console, s *app.DraftSession, _ []string) error {
			draft, err := s.Undo(ctx, "")
			if err != nil {
				return err
			}
			return printDraft(ctx, ui, s.Record.Subject, draft)
		})
}
