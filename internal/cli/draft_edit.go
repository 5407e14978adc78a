package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"strconv"
	"strings"
	"unicode"

	"github.com/spf13/cobra"

	"github.com/mergelens/mergelens/internal/app"
	"github.com/mergelens/mergelens/internal/sys/proc"
)

func draftEditCommand(ui *console) *cobra.Command {
	c := onDraft(ui, "edit ADDRESS", "Reword a draft in your editor", arguments(1, 1), draftEdit)
	c.Long = "Open a draft in $VISUAL or $EDITOR. It is then held until `draft post`. " +
		"Delete the Verdict line to post a plain comment."
	return c
}

func draftEdit(ctx context.Context, ui *console, s *app.DraftSession, _ []string) error {
	draft, err := s.Edit(ctx, app.Editor{
		Proceed: func() bool { return ui.confirm(ctx, "Edit the new draft?") },
		Open:    func(ctx context.Context, file string) error { return runEditor(ctx, ui, file) },
	})
	if err != nil {
		return err
	}
	printErr := printDraft(ctx, ui, s.Record.Subject, draft)
	files, err := s.KeptEdits()
	for _, file := range files {
		ui.stderr().Warning(fmt.Sprintf("an earlier edit was not finished, and its words are not in this draft; copy what you need from %s, and delete that file", file))
	}
	return errors.Join(printErr, err)
}

func runEditor(ctx context.Context, ui *console, file string) error {
	editor := cmp.Or(os.Getenv("VISUAL"), os.Getenv("EDITOR"))
	if editor == "" && !ui.CanAnswer() {
		return errors.New("there is no terminal, and EDITOR is not set; run this in a terminal, or set EDITOR")
	}
	argv, err := editorCommand(editor, file)
	if err != nil {
		return fmt.Errorf("read EDITOR: %w", err)
	}
	screen := ui.Stdout
	if ui.json {
		screen = ui.Stderr
	}
	err = proc.Run(ctx, proc.Command{Argv: argv, Env: os.Environ(), Stdin: ui.Stdin, Stdout: screen, Stderr: ui.Stderr, Interactive: true})
	if err != nil {
		return fmt.Errorf("the editor failed: %w", err)
	}
	return nil
}

func draftDropCommand(ui *console) *cobra.Command {
	var correction string
	c := onDraft(ui, "drop ADDRESS NUMBER...", "Remove findings from a draft, and do not raise them again", arguments(2, math.MaxInt),
		func(ctx context.Context, ui *console, s *app.DraftSession, numbers []string) error {
			return draftDrop(ctx, ui, s, numbers, strings.TrimSpace(correction))
		})
	c.Long = "Remove findings by the numbers that `draft show` prints. Later reviews do not raise them again. " +
		"The draft is then held until `draft post`."
	c.Flags().StringVar(&correction, "learn", "", "also add this `CORRECTION` to the repository's learnings")
	return c
}

func draftDrop(ctx context.Context, ui *console, s *app.DraftSession, args []string, correction string) error {
	var numbers []int
	for _, field := range strings.FieldsFunc(strings.Join(args, " "), func(r rune) bool { return r == ',' || unicode.IsSpace(r) }) {
		n, err := strconv.Atoi(strings.TrimSuffix(field, "."))
		if err != nil {
			return fmt.Errorf("%q is not a finding's number; `mergelens draft show` numbers them", field)
		}
		numbers = append(numbers, n)
	}
	draft, file, err := s.Drop(ctx, numbers, correction)
	if err != nil {
		return err
	}
	if correction != "" {
		ui.stdout().Say("Added to %s.\n", file)
	}
	return printDraft(ctx, ui, s.Record.Subject, draft)
}
