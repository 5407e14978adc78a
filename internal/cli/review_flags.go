package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mergelens/mergelens/internal/app"
	"github.com/mergelens/mergelens/internal/catalog/ci"
	"github.com/mergelens/mergelens/internal/pr"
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
			"In CI, -post with no URL reviews the job's pull request.",
		Example: `  mergelens review https://github.com/acme/api/pull/42 -post
  mergelens review -base=develop -fail-on=major
  mergelens review -post -consent  # in CI`,
		Args: arguments(0, 1),
		RunE: func(c *cobra.Command, args []string) error {
			if err := errors.Join(opts.check(c, args), opts.readVerdicts(c, verdicts)); err != nil {
				return err
			}
			return runReview(c.Context(), ui, opts)
		},
	}
	choiceFlags(ui, c, &opts.Choices, &opts.Consented)
	c.Flags().StringVar(&opts.TokenEnv, "token-env", "", "read the forge's token from this `VARIABLE`")
	versionFlag(c)
	flags := c.Flags()
	flags.StringVar(&opts.Base, "base", "", "with no URL, compare with this `REF`, not the default branch")
	flags.BoolVar(&opts.Post, "post", false, "post the review, or the existing draft")
	flags.BoolVar(&opts.autoApprove, "auto-approve", false, "with -post, ask nothing")
	flags.BoolVar(&opts.Replace, "replace", false, "review again, even if this commit has a review or a draft")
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
	_, o.Shaped = changedFlag(c, "reviewer", "command", "model", "replace", "verdicts", "skip-tests", "skip-lint", "skip-review", "skip-arch")
	o.FailOn = pr.Severity(strings.ToLower(strings.TrimSpace(string(o.FailOn))))
	asJSON, _ := c.Flags().GetBool("json")
	forgeFlag, needsForge := changedFlag(c, "post", "replace", "token-env")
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
