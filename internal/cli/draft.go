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
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/sys/proc"
	"github.com/mergelens/mergelens/internal/view"
	"github.com/mergelens/mergelens/internal/view/jsondoc"
)

func draftCommand(ui *console) *cobra.Command {
	return group("draft", "Read, edit, post or delete an unposted review",
		draftListCommand(ui), draftShowCommand(ui), draftEditCommand(ui), draftAddCommand(ui), draftDropCommand(ui),
		draftRestoreCommand(ui), draftUndoCommand(ui),
		draftPostCommand(ui),
		onDraft(ui, "discard ADDRESS", "Delete the draft and skip this commit", arguments(1, 1), draftDiscard),
	)
}

// onDraft makes a command that changes the draft that its first argument names. The
// other arguments go to run.
func onDraft(ui *console, use, short string, args cobra.PositionalArgs, run func(context.Context, *console, *app.DraftSession, []string) error) *cobra.Command {
	var account string
	c := &cobra.Command{
		Use: use, Short: short, Args: args,
		RunE: func(c *cobra.Command, args []string) error {
			s, err := ui.app.OpenDraft(c.Context(), account, args[0])
			if err != nil {
				return err
			}
			return s.Close(run(c.Context(), ui, s, args[1:]))
		},
	}
	variableFlags(ui, c)
	accountFlag(c, &account)
	return c
}

func draftShowCommand(ui *console) *cobra.Command {
	var asPage bool
	c := onState(ui, "show ADDRESS", "Print the newest draft as it would be posted", arguments(1, 1),
		func(ctx context.Context, ui *console, records *app.Records, args []string) error {
			record, err := records.Drafted(ctx, args[0])
			if err != nil {
				return err
			}
			draft, _ := record.Newest()
			if err := showDraft(ctx, ui, record, draft, asPage); err != nil {
				return err
			}
			if earlier, ok := record.Mistakable(draft); ok && earlier.Status == pr.Edited && draft.Waits() {
				ui.stderr().Warning(fmt.Sprintf("this draft replaced the one that you edited; your words are carried over, and marked where they are out of date; "+
					"`mergelens state show %s -web` has both", record.Address.Short()))
			}
			records.NoteSeen(ctx, record.Key, draft)
			return nil
		})
	c.Flags().BoolVar(&asPage, "web", false, "open the findings beside their code, in the browser")
	return c
}

func showDraft(ctx context.Context, ui *console, record pr.Record, d pr.Draft, asPage bool) error {
	if !asPage {
		return printDraft(ctx, ui, record.Subject, d)
	}
	d, _ = ui.app.AsPosted(ctx, record.Subject, d)
	page, err := app.DraftPage(record, d)
	if err != nil {
		return err
	}
	return showPage(ctx, ui, "draft", record.Key.String(), page)
}

func printDraft(ctx context.Context, ui *console, s pr.Subject, d pr.Draft) error {
	d, byReview := ui.app.AsPosted(ctx, s, d)
	return ui.print(jsondoc.OfDraft(s.Address, d), func(t view.Text) {
		t.Draft(s.Address.String(), s.Title, d)
		switch {
		case d.Status == pr.Sent:
			t.Say("This draft has been posted.")
		case d.Head != s.Head:
			t.Say("This draft is superseded: the author pushed commit %s after it.", s.Head.Short())
		case d.Status == pr.Discarded:
			t.Say("This draft is discarded; `mergelens apply -replace=%s` reviews the commit again.", s.Address.Short())
		case byReview:
			t.Say("`%s` posts this%s.", app.CommandLine("mergelens", "review", s.URL, "-post"), withVerdict(d.Verdict))
		case app.VerdictFlag(d) != "":
			t.Say("`mergelens draft post %s %s` posts this, with your own verdict.", s.Address.Short(), app.VerdictFlag(d))
		default:
			t.Say("`mergelens draft post %s` posts this%s.", s.Address.Short(), withVerdict(d.Verdict))
		}
	})
}

func draftDiscard(ctx context.Context, ui *console, s *app.DraftSession, _ []string) error {
	record := s.Record
	draft, partlyPublic, err := s.Discard(ctx)
	if err != nil {
		return err
	}
	if ui.json {
		return printDraft(ctx, ui, record.Subject, draft)
	}
	ui.stdout().Say("Discarded. `mergelens apply -replace=%s` reviews this commit again.", record.Address.Short())
	if partlyPublic {
		ui.stdout().Say("Its comments that were posted stay public until you delete them at %s.", record.URL)
	}
	return nil
}

func draftEditCommand(ui *console) *cobra.Command {
	c := onDraft(ui, "edit ADDRESS", "Reword a draft in your editor", arguments(1, 1), draftEdit)
	c.Long = "Open a draft in $VISUAL or $EDITOR. It is then held until `draft post`. " +
		"A new heading such as `## api/user.go:42` adds your own comment. Delete the Verdict line to post a plain comment."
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
		func(ctx context.Context, ui *console, s *app.DraftSession, args []string) error {
			correction = strings.TrimSpace(correction)
			numbers, err := findingNumbers(args)
			if err != nil {
				return err
			}
			draft, file, err := s.Drop(ctx, "", numbers, correction)
			if err != nil {
				return err
			}
			if correction != "" {
				ui.stdout().Say("Added to %s.\n", file)
			}
			if err := printDraft(ctx, ui, s.Record.Subject, draft); err != nil || correction == "" {
				return err
			}
			var dropped []pr.Finding
			for _, n := range numbers {
				if n <= len(draft.Findings) {
					dropped = append(dropped, draft.Findings[n-1])
				}
			}
			return offerLike(ctx, ui, s.Record.Address.Repository(), correction, dropped...)
		})
	c.Long = "Remove findings by the numbers that `draft show` prints. Later reviews do not raise them again. " +
		"The draft is then held until `draft post`."
	c.Flags().StringVar(&correction, "learn", "", "also add this `CORRECTION` to the repository's learnings")
	return c
}

func findingNumbers(args []string) (numbers []int, _ error) {
	for _, field := range strings.FieldsFunc(strings.Join(args, " "), func(r rune) bool { return r == ',' || unicode.IsSpace(r) }) {
		n, err := strconv.Atoi(strings.TrimSuffix(field, "."))
		if err != nil {
			return nil, fmt.Errorf("%q is not a finding's number; `mergelens draft show` numbers them", field)
		}
		numbers = append(numbers, n)
	}
	return numbers, nil
}
