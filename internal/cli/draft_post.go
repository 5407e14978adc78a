package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/mergelens/mergelens/internal/app"
	"github.com/mergelens/mergelens/internal/draft/verdict"
	"github.com/mergelens/mergelens/internal/plan"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/spec"
	"github.com/mergelens/mergelens/internal/view"
)

func draftPostCommand(ui *console) *cobra.Command {
	var o app.PostOptions
	var autoApprove, approve, requestChanges, comment bool
	c := &cobra.Command{
		Use:   "post ADDRESS",
		Short: "Post a draft now, whether or not a review is still requested",
		Long: "Post a draft now, even if no review is requested. " +
			"Ask first if it replaced the draft that you saw, or contradicts your own verdict.",
		Args: arguments(1, 1),
		RunE: func(c *cobra.Command, args []string) error {
			o.Address = args[0]
			for v, chosen := range map[pr.Verdict]bool{pr.Approve: approve, pr.RequestChanges: requestChanges, pr.NoVerdict: comment} {
				if chosen && o.Verdict != nil {
					return errors.New("a review has one verdict; give only one of -approve, -request-changes and -comment")
				} else if chosen {
					o.Verdict = &v
				}
			}
			return withSession(c.Context(), ui, func(s *app.Session) error { return draftPost(c.Context(), ui, s, o, autoApprove) })
		},
	}
	variableFlags(ui, c)
	accountFlag(c, &o.Account)
	c.Flags().BoolVar(&approve, "approve", false, "approve the pull request, as your own verdict")
	c.Flags().BoolVar(&requestChanges, "request-changes", false, "request changes, as your own verdict")
	c.Flags().BoolVar(&comment, "comment", false, "give no verdict, even if the draft has one")
	c.Flags().BoolVar(&autoApprove, "auto-approve", false, "post even such a draft without asking")
	return c
}

func draftPost(ctx context.Context, ui *console, s *app.Session, o app.PostOptions, autoApprove bool) error {
	run, resolved, err := s.Post(ctx, o, func() (app.Watcher, app.Confirm) {
		progress := ui.newProgress(ui.stdout())
		if autoApprove || ui.CanAnswer() {
			return progress, ui.offerDraft(progress, autoApprove)
		}
		return progress, nil
	})
	if err != nil {
		return err
	}
	if err := ui.finish(ctx, run); err != nil {
		return err
	}
	has := func(result plan.Result) bool {
		return slices.ContainsFunc(run.Results, func(o plan.Outcome) bool { return o.Result == result })
	}
	if has(plan.Posted) || has(plan.Pending) {
		return nil
	}
	if has(plan.Result(plan.Held)) && !autoApprove && !ui.CanAnswer() {
		ui.stderr().Error(notConfirmed(resolved))
	}
	return errFailed
}

// notConfirmed refuses a post that needs the user's answer.
func notConfirmed(address pr.Address) error {
	return fmt.Errorf("nothing was posted, because there is no terminal to confirm in\n"+
		"read the draft with `mergelens draft show %s`, or post it as it is with -auto-approve", address.Short())
}

func writeDraft(t view.Text, e plan.Entry, d pr.Draft) {
	d.Content = verdict.Under(e.Case.Repository.Repository, d.Content)
	t.Draft(e.Address, e.Title, d)
}

func (ui *console) warnOfDoubts(e plan.Entry, d pr.Draft) {
	for _, doubt := range e.Case.Doubts(d) {
		ui.stderr().Warning(doubt)
	}
}

// offerDraft shows a draft, and unless autoApprove is set, asks whether to post it.
func (ui *console) offerDraft(progress *view.Progress, autoApprove bool) app.Confirm {
	return func(ctx context.Context, o app.Offer) bool {
		approved := autoApprove
		progress.Hold(func() {
			if !autoApprove && ctx.Err() != nil {
				return
			}
			ui.show(func(t view.Text) { writeDraft(t, o.Entry, o.Draft) })
			o.Shown()
			ui.warnOfDoubts(o.Entry, o.Draft)
			if !autoApprove {
				discardInput(ui.Stdin) // what was typed during the review is no answer to it
				approved = ui.confirm(ctx, postQuestion(o.Entry, o.Draft))
			}
		})
		return approved
	}
}

func postQuestion(e plan.Entry, d pr.Draft) string {
	repo := e.Case.Repository.Repository
	if repo.Post == spec.PostPending && !d.OwnVerdict {
		return fmt.Sprintf("Leave this review unsent on the forge as %s?", e.Account)
	}
	return fmt.Sprintf("Post this review as %s%s?", e.Account, withVerdict(verdict.Under(repo, d.Content).Verdict))
}

func withVerdict(v pr.Verdict) string {
	if v == pr.NoVerdict {
		return ""
	}
	return ", with the verdict " + string(v)
}
