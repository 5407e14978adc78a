package cli

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/mergelens/mergelens/internal/app"
	"github.com/mergelens/mergelens/internal/reconcile"
	"github.com/mergelens/mergelens/internal/view"
	"github.com/mergelens/mergelens/internal/view/jsondoc"
)

func whyCommand(ui *console) *cobra.Command {
	var request reconcile.Request
	c := &cobra.Command{
		Use:   "why ADDRESS",
		Short: "Explain why a pull request is or is not reviewed",
		Args:  arguments(1, 1),
		RunE: func(c *cobra.Command, args []string) error {
			request.Targets = args
			return withSession(c.Context(), ui, func(s *app.Session) error { return why(c.Context(), ui, s, request) })
		},
	}
	variableFlags(ui, c)
	accountFlag(c, &request.Account)
	return c
}

func why(ctx context.Context, ui *console, s *app.Session, request reconcile.Request) error {
	p, err := s.Plan(ctx, request)
	if err != nil {
		return err
	}
	entries := slices.Concat(p.Changes, p.Unchanged)
	var explained []jsondoc.Explanation
	for _, e := range entries {
		explained = append(explained, jsondoc.Explain(e, e.Explain()))
	}
	return ui.print(jsondoc.OfWhy(explained), func(t view.Text) {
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
}
