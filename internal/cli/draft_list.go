package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/mergelens/mergelens/internal/app"
	"github.com/mergelens/mergelens/internal/view"
)

func draftListCommand(ui *console) *cobra.Command {
	return onState(ui, "list", "List the drafts that wait, the gravest first", arguments(0, 0),
		func(ctx context.Context, ui *console, records *app.Records, _ []string) error {
			rows, err := records.Drafts(ctx)
			if err != nil {
				return err
			}
			return ui.print(view.DraftsJSON(rows), func(t view.Text) { t.Drafts(rows, ui.app.Clock.Now()) })
		})
}
