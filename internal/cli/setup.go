package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/mergelens/mergelens/internal/app"
	"github.com/mergelens/mergelens/internal/setup"
	"github.com/mergelens/mergelens/internal/view"
)

// answerFlags adds the flags that stand in for the questions of init and config.
func answerFlags(c *cobra.Command) *setup.Answers {
	f, set := &setup.Answers{}, c.Flags()
	set.StringVar(&f.Reviewer, "reviewer", "", "the reviewer's `TYPE`, such as claude, or TYPE.NAME")
	set.StringVar(&f.Command, "command", "", "use this command `LINE` as the reviewer")
	set.StringVar(&f.Model, "model", "", "the model's `NAME`, or default")
	set.StringVar(&f.Effort, "effort", "", "use this `LEVEL` of effort, or default")
	set.StringVar(&f.Server.BaseURL, "base-url", "", "reach an API reviewer at this `URL`, or default")
	set.StringVar(&f.Server.KeyEnv, "api-key-env", "", "read the API key from this `VARIABLE`")
	set.StringVar(&f.Server.KeyFile, "api-key-file", "", "read the API key from this `FILE`")
	set.StringVar(&f.Server.KeyCommand, "api-key-command", "", "run this command `LINE` to get the API key")
	set.StringVar(&f.Server.ContextTokens, "context-tokens", "", "the model's context window holds `N` tokens, or default")
	set.StringVar(&f.Passes, "passes", "", "review each change with `N` model runs: 1 to 4, auto or deep")
	set.StringVar(&f.Login.Forge, "forge", "", "add an account of this `TYPE`, such as github")
	set.StringVar(&f.Login.Host, "host", "", "the account's `HOST` or URL")
	set.StringVar(&f.Login.User, "user", "", "the account's `USER`; optional with a token, except on Bitbucket")
	set.StringVar(&f.Login.TokenEnv, "token-env", "", "read the token from this `VARIABLE`")
	set.StringVar(&f.Login.TokenFile, "token-file", "", "read the token from this `FILE`")
	set.StringVar(&f.Login.TokenCommand, "token-command", "", "run this command `LINE` to get the token")
	set.StringArrayVar(&f.Repositories, "repo", nil, "review `OWNER/NAME`, OWNER/*, or a local path; repeatable")
	set.StringArrayVar(&f.Teams, "team", nil, "also review what is requested from `ORG/TEAM`, or none; repeatable")
	set.StringVar(&f.Post, "post", "", "post in this `MODE`: manual, auto or pending")
	f.Notify = set.Bool("notify", true, "show desktop notifications; -notify=false turns them off")
	set.StringVar(&f.Every, "every", "", "run at this `INTERVAL`, such as 15m, or never")
	set.StringVar(&f.Scheduler, "scheduler", "", "the scheduler's `NAME`")
	set.BoolVar(&f.Consent, "consent", false, "allow the reviewer to read the repositories")
	return f
}

func initCommand(ui *console) *cobra.Command {
	c := &cobra.Command{
		Use:   "init",
		Short: "Set up a workspace, by answering a few questions",
		Long:  "Write a first workspace, by default in ~/.config/mergelens. With flags, ask nothing.\n\n" + app.Attestation,
		Example: `  mergelens init -reviewer=claude -repo=acme/api -every=15m -consent
  mergelens init -forge=gitea -host=git.acme.dev -token-file=~/.token -repo=a/b`,
		Args: arguments(0, 0),
	}
	flags := answerFlags(c)
	c.RunE = func(c *cobra.Command, _ []string) error { return runSetup(ui, c, flags, ui.app.Init) }
	return c
}

func configCommand(ui *console) *cobra.Command {
	c := &cobra.Command{
		Use:   "config",
		Short: "Change the workspace, from a menu",
		Long:  "Change the workspace, keeping its comments and layout. With no flags, show a menu.\n\n" + app.Attestation,
		Example: `  mergelens config -post=auto -every=30m
  mergelens config -repo=acme/web -remove-repo=acme/api -consent`,
		Args: arguments(0, 0),
	}
	flags := answerFlags(c)
	variableFlags(ui, c)
	c.Flags().StringVar(&flags.Account, "account", "", "apply the repository and token flags to `USER@HOST`")
	c.Flags().StringVar(&flags.RemoveAccount, "remove-account", "", "remove `USER@HOST` and its repositories")
	c.Flags().StringArrayVar(&flags.RemoveRepositories, "remove-repo", nil, "remove `OWNER/NAME` and its consent; repeatable")
	c.Flags().StringArrayVar(&flags.Withdraw, "withdraw", nil, "withdraw the consent for `OWNER/NAME`; repeatable")
	c.RunE = func(c *cobra.Command, _ []string) error { return runSetup(ui, c, flags, ui.app.Configure) }
	return c
}

// runSetup runs init or config, with the answers in the flags if any is given, and otherwise with forms.
func runSetup(ui *console, c *cobra.Command, answers *setup.Answers, run func(context.Context, app.SetupOptions) (app.Saved, error)) error {
	opts := app.SetupOptions{OnlyConsent: answers.Consent, Out: ui.stderr()}
	c.LocalFlags().VisitAll(func(flag *pflag.Flag) {
		if _, variable := flag.Value.(varFlag); flag.Changed && !variable {
			opts.Answers, opts.OnlyConsent = answers, opts.OnlyConsent && (flag.Name == "consent" || flag.Name == "account")
		}
	})
	if !c.Flags().Changed("notify") {
		answers.Notify = nil
	}
	if ui.CanAnswer() && understandsEscapes(ui.Stderr) {
		opts.In = ui.Stdin
	}
	saved, err := run(c.Context(), opts)
	if errors.Is(err, app.ErrNoForms) {
		return fmt.Errorf("%w; give the answers as flags, which `%s -help` lists", err, c.CommandPath())
	}
	if err != nil {
		return err
	}
	return ui.print(fileList{Files: append([]string{}, saved.Files...)}, func(t view.Text) {
		if len(saved.Files) == 0 {
			t.Say("Nothing was changed.")
		} else {
			t.Say("Wrote %s.", strings.Join(saved.Files, " and "))
		}
		if len(saved.Next) > 0 {
			t.Say("\nNext:")
		}
		for _, step := range saved.Next {
			t.Suggest(app.CommandFor(step.Command, saved.Workspace)+strings.Repeat(" ", max(0, len("consent")-len(step.Command))), step.Effect)
		}
	})
}
