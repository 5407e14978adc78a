package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/mergelens/mergelens/internal/app"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/view"
	"github.com/mergelens/mergelens/internal/view/jsondoc"
	"github.com/mergelens/mergelens/internal/view/web"
)

func draftCommand(ui *console) *cobra.Command {
	return group("draft", "Read, edit, post or delete an unposted review",
		draftShowCommand(ui), draftEditCommand(ui), draftDropCommand(ui),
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
				ui.stderr().Warning(fmt.Sprintf("this draft replaced the one that you edited, and does not have your edits; "+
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
	page, err := web.Draft(record, d)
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
