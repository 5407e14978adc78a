package cli

import (
	"cmp"
	"context"
	"fmt"
	"strconv"

	"github.com/dustin/go-humanize/english"

	"github.com/mergelens/mergelens/internal/app"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/view"
)

// offerLike offers to drop the findings in waiting drafts that a correction seems to be
// about. With nobody to ask, it drops nothing and prints the commands.
func offerLike(ctx context.Context, ui *console, repository pr.Address, correction string, dropped ...pr.Finding) error {
	likes, err := ui.app.LikeFindings(ctx, repository, correction, dropped...)
	if err != nil {
		ui.stderr().Warning(fmt.Sprintf("the correction is saved, but the waiting drafts could not be searched for it: %v", err))
	}
	if len(likes) == 0 {
		return nil
	}
	findings := english.Plural(len(likes), "finding", "")
	ui.show(func(t view.Text) {
		t.Say("The correction may apply to %s in waiting drafts:", findings)
		for _, l := range likes {
			t.Say("  %s  %s  %.100s", l.Subject.Address.Short(), view.Location(l.Finding), cmp.Or(l.Finding.Title, l.Finding.Comment))
			if !ui.CanAnswer() {
				t.Say("    `%s` drops it.", app.CommandLine("mergelens", "draft", "drop", l.Subject.Address.Short(), strconv.Itoa(l.Number)))
			}
		}
	})
	if !ui.CanAnswer() || !ui.confirm(ctx, "Drop "+findings+"?") {
		return nil
	}
	if err := ui.app.DropLike(ctx, likes); err != nil {
		return err
	}
	ui.show(func(t view.Text) {
		t.Say("Dropped %s. Each changed draft is held until `mergelens draft post`.", findings)
	})
	return nil
}
