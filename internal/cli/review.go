package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/mergelens/mergelens/internal/app"
	"github.com/mergelens/mergelens/internal/plan"
	"github.com/mergelens/mergelens/internal/reconcile"
	"github.com/mergelens/mergelens/internal/view"
	"github.com/mergelens/mergelens/internal/view/jsondoc"
)

// A reviewRun is one run of review.
type reviewRun struct {
	*console
	reviewOptions

	shown   bool // the draft has been printed
	refused bool // -post met a doubt, and the user did not say to go on
}

func runReview(ctx context.Context, ui *console, opts reviewOptions) error {
	if opts.Job != nil {
		opts.autoApprove = true // nobody can answer, and all of a repository's workflows share one login
	}
	s, err := ui.app.OpenReview(ctx, opts.ReviewOptions)
	if err != nil {
		return err
	}
	r := &reviewRun{console: ui, reviewOptions: opts}
	return s.Close(r.review(ctx, s))
}

// review lets a CI job fail only for what its owner can mend, and so not for a fork's
// token or a closed pull request.
func (r *reviewRun) review(ctx context.Context, s *app.ReviewSession) error {
	result, err := s.Review(ctx, func() (app.Watcher, app.Confirm) {
		progress := r.newProgress(view.Text{W: io.Discard})
		return progress, r.offer(progress)
	})
	switch {
	case r.Job != nil && errors.Is(err, reconcile.ErrNotOpen):
		r.stderr().Say("%s was closed or merged, so there is nothing to review.", result.Target)
		return nil
	case err != nil:
		return err
	case r.Job != nil && result.Draft == nil && result.Result == plan.Result(plan.Skipped):
		r.stderr().Say("%s was not reviewed: %s.", result.Address, result.Reason)
		return nil
	}
	return r.conclude(ctx, result)
}

// offer shows a draft before anything is posted, and says whether to post it.
func (r *reviewRun) offer(progress *view.Progress) app.Confirm {
	return func(ctx context.Context, o app.Offer) bool {
		e, d := o.Entry, o.Draft
		r.shown = true
		unasked := r.Post && (r.autoApprove || e.Action == plan.Resume || len(e.Case.Doubts(d)) == 0)
		var approved bool
		switch {
		case r.sarif || r.Post && !unasked && !r.CanAnswer():
			// The draft is not shown, so the same command fails the same way if it is retried.
			progress.Hold(func() { r.warnOfDoubts(e, d) })
			approved = unasked
		case unasked || !r.CanAnswer() || ctx.Err() != nil:
			approved = r.approveDraft(progress)(ctx, o) && unasked
		default:
			approved = r.confirmDraft(progress)(ctx, o)
		}
		r.refused = r.Post && !approved
		return approved
	}
}

// conclude prints a review and what became of it, and settles the exit code.
func (r *reviewRun) conclude(ctx context.Context, result app.Review) error {
	if result.Kept != "" {
		r.stderr().Say("The checks ran in %s, which is kept.", result.Kept)
	}
	if result.Draft == nil {
		return fmt.Errorf("%s was not reviewed: %s", result.Address, result.Reason)
	}
	out := r.stderr()
	var err error
	switch {
	case r.sarif:
		err = view.SARIF(r.Stdout, result.Draft.Content, result.Standing, app.Version())
	case r.json:
		err = view.JSON(r.Stdout, jsondoc.OfReview(result.Outcome, result.Standing))
	default:
		if out = r.stdout(); !r.shown && result.Result != app.Unchanged {
			out.Draft(result.Address, result.Title, *result.Draft)
		}
	}
	switch succeeded := r.sayResult(out, result); {
	case err != nil:
		return err
	case !succeeded || ctx.Err() != nil:
		return errFailed
	case result.Fails:
		r.stderr().Say("There is an open finding of severity %s or higher.", r.FailOn)
		return errFindings
	}
	return nil
}

func (r *reviewRun) sayResult(out view.Text, result app.Review) (succeeded bool) {
	switch result.Result {
	case app.Unchanged:
		out.Say("%s", result.Draft.Summary)
	case app.ReadOnly:
		out.Say("%s", result.Reason)
	case plan.Drafted:
		out.Say("Reviewed: %s.", result.Reason)
	case plan.Posted, plan.Pending:
		out.Outcome(result.Outcome)
	case plan.Result(plan.Held):
		switch {
		case r.refused && !r.CanAnswer():
			r.stderr().Error(notConfirmed(result.Target))
		case result.Action == plan.Resume:
			out.Say("Posting this review was interrupted, and it may have arrived. `%s` sends what is missing.", r.postCommand())
		case r.Post && !r.refused:
			out.Outcome(result.Outcome)
		default:
			out.Say("Not posted. `%s` posts these words.", r.postCommand())
		}
		return !r.Post
	case plan.Result(plan.UpToDate):
		out.Say("This commit is already reviewed, so nothing was run or posted; -replace reviews it again. %s", result.URL)
	default:
		if r.Job != nil { // its draft goes with the job's machine
			r.stderr().Error(fmt.Errorf("%s\nrun the job again; it never posts a review twice", result.Reason))
			return false
		}
		r.stderr().Error(fmt.Errorf("%s\nthe draft is kept, and `%s` tries again to post it", result.Reason, r.postCommand()))
		return false
	}
	return true
}

// postCommand spells the command that posts the draft, with the same workspace and account.
func (r *reviewRun) postCommand() string {
	words := slices.DeleteFunc([]string{"mergelens", "review", r.URL, "-post"}, func(word string) bool { return word == "" })
	for _, flag := range []string{"-chdir=" + r.app.Folder, "-workspace=" + r.app.WorkspacePath, "-account=" + r.Account, "-token-env=" + r.TokenEnv} {
		if !strings.HasSuffix(flag, "=") {
			words = append(words, flag)
		}
	}
	return app.CommandLine(words...)
}
