package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mergelens/mergelens/internal/app"
	"github.com/mergelens/mergelens/internal/catalog/ci"
	"github.com/mergelens/mergelens/internal/plan"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/reconcile"
	"github.com/mergelens/mergelens/internal/view"
	"github.com/mergelens/mergelens/internal/view/jsondoc"
)

type reviewOptions struct {
	app.ReviewOptions

	sarif, autoApprove bool
}

func reviewCommand(ui *console) *cobra.Command {
	var opts reviewOptions
	var verdicts []string
	c := &cobra.Command{
		Use:   "review [URL]",
		Short: "Review one pull request now, or the current branch",
		Long: "Review a pull request, or with no URL the current branch and its uncommitted work. No workspace is needed. " +
			"The review of a merged or closed pull request is only printed. In CI, -post with no URL reviews the job's pull request.",
		Example: `  mergelens review https://github.com/acme/api/pull/42 -post
  mergelens review -base=develop -fail-on=major
  mergelens review -fix
  mergelens review -post -consent  # in CI`,
		Args:              arguments(0, 1),
		ValidArgsFunction: completeOperands([]string{"URL"}),
		RunE: func(c *cobra.Command, args []string) error {
			if err := errors.Join(opts.check(c, args), opts.checkFix(c, args), opts.readVerdicts(c, verdicts)); err != nil {
				return err
			}
			// In a job nobody can answer, and all of a repository's workflows share one login.
			opts.autoApprove = opts.autoApprove || opts.Job != nil
			s, err := ui.app.OpenReview(c.Context(), opts.ReviewOptions)
			if err != nil {
				return err
			}
			r := &reviewRun{console: ui, reviewOptions: opts}
			return s.Close(r.review(c.Context(), s))
		},
	}
	choiceFlags(ui, c, &opts.Choices, &opts.Consented)
	c.Flags().StringVar(&opts.TokenEnv, "token-env", "", "read the forge's token from this `VARIABLE`")
	versionFlag(c)
	flags := c.Flags()
	flags.StringVar(&opts.SecondReviewer, "second-reviewer", "", "the `NAME` or type of a reviewer that also looks for problems, or none")
	flags.StringVar(&opts.Base, "base", "", "with no URL, compare with this `REF`, not the default branch")
	flags.BoolVar(&opts.Post, "post", false, "post the review, or the existing draft")
	flags.BoolVar(&opts.autoApprove, "auto-approve", false, "with -post, skip the questions of draft post")
	flags.BoolVar(&opts.Replace, "replace", false, "review again, even if this commit has a review or a draft")
	flags.BoolVar(&opts.Fix, "fix", false, "with no URL, go on to fix the findings; an unchanged branch is not reviewed again")
	flags.BoolVar(&opts.sarif, "sarif", false, "print the findings as SARIF 2.1.0")
	flags.StringVar((*string)(&opts.FailOn), "fail-on", "", "exit 4 if there is an open finding of this `SEVERITY` or higher")
	flags.BoolVar(&opts.SkipTests, "skip-tests", false, "do not run tests")
	flags.BoolVar(&opts.SkipLint, "skip-lint", false, "do not run linters")
	flags.BoolVar(&opts.SkipReview, "skip-review", false, "do not ask a model to look for problems")
	flags.BoolVar(&opts.SkipArch, "skip-arch", false, "do not check the architecture rules")
	flags.BoolVar(&opts.Keep, "keep", false, "keep the folder in which the checks ran")
	flags.StringSliceVar(&verdicts, "verdicts", nil, "allow this `LIST` of verdicts: approve, request_changes; with no value, both")
	flags.Lookup("verdicts").NoOptDefVal = "approve,request_changes"
	return c
}

func (o *reviewOptions) check(c *cobra.Command, args []string) error {
	if len(args) == 1 {
		o.URL = strings.TrimSpace(args[0])
	}
	_, o.Shaped = changedFlag(c, "reviewer", "second-reviewer", "command", "model", "replace", "verdicts", "skip-tests", "skip-lint", "skip-review", "skip-arch")
	o.FailOn = pr.Severity(strings.ToLower(strings.TrimSpace(string(o.FailOn))))
	asJSON, _ := c.Flags().GetBool("json")
	forgeFlag, needsForge := changedFlag(c, "post", "token-env")
	if len(args) == 0 && o.Post {
		var err error
		if o.Job, err = ci.Find(o.TokenEnv); err != nil && !errors.Is(err, ci.ErrNoJob) {
			return err
		}
	}
	switch {
	case len(args) == 1 && o.URL == "":
		return errors.New("the URL is empty; leave it out to review the current branch")
	case o.OfCheckout() && needsForge:
		return fmt.Errorf("-%s needs a pull request's URL; a review of the current branch is never posted", forgeFlag)
	case o.autoApprove && !o.Post:
		return errors.New("-auto-approve needs -post")
	case !o.OfCheckout() && o.Base != "":
		return errors.New("-base is for the current branch; leave it out, because a pull request has its own base")
	case o.sarif && asJSON:
		return errors.New("choose one of -json and -sarif")
	case c.Flags().Changed("fail-on") && !slices.Contains(pr.Severities(), o.FailOn):
		return fmt.Errorf("-fail-on takes critical, major, minor or nit, not %q", o.FailOn)
	}
	return nil
}

func (o *reviewOptions) checkFix(c *cobra.Command, args []string) error {
	switch other, conflicts := changedFlag(c, "post", "sarif", "fail-on"); {
	case o.Fix && len(args) > 0:
		return errors.New("-fix is for the current branch; for a pull request, review it, check out its branch and run `mergelens fix ADDRESS`")
	case o.Fix && conflicts:
		return fmt.Errorf("choose one of -fix and -%s", other)
	}
	return nil
}

func (o *reviewOptions) readVerdicts(c *cobra.Command, names []string) error {
	if c.Flags().Changed("verdicts") {
		o.Verdicts = []pr.Verdict{}
	}
	for _, name := range names {
		verdict := pr.Verdict(strings.ReplaceAll(strings.ToLower(strings.TrimSpace(name)), "-", "_"))
		if verdict != pr.Approve && verdict != pr.RequestChanges {
			return fmt.Errorf("-verdicts takes approve and request_changes, not %q", name)
		}
		o.Verdicts = append(o.Verdicts, verdict)
	}
	return nil
}

// A reviewRun is one run of review.
type reviewRun struct {
	*console
	reviewOptions

	shown   bool // the draft has been printed
	refused bool // -post met a doubt, and the user did not say to go on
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
			approved = r.offerDraft(progress, true)(ctx, o) && unasked
		default:
			approved = r.offerDraft(progress, false)(ctx, o)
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
	if r.Fix {
		return r.fixReview(ctx, result)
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
	case app.OfMerged, app.OfClosed:
		out.Say("Reviewed: %s.", result.Reason)
		out.Say("This pull request is %s, so nothing is posted. It was reviewed as it was then, without its comments.", result.Result)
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
