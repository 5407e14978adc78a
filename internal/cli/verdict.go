package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mergelens/mergelens/internal/app"
	"github.com/mergelens/mergelens/internal/pr"
)

// shortestCommit is how many characters of a commit's name -commit needs.
const shortestCommit = 7

func verdictCommand(ui *console) *cobra.Command {
	var o app.VerdictOptions
	var commit string
	c := &cobra.Command{
		Use:   "verdict ADDRESS approve|request-changes",
		Short: "Approve a pull request, or request changes",
		Long: "Give your own verdict on a pull request, with no draft and no model. " +
			"It is refused if the author has pushed since you saw the pull request. Repeating it posts nothing.",
		Args: arguments(2, 2),
		RunE: func(c *cobra.Command, args []string) error {
			o.Address, o.Head = args[0], pr.Commit(strings.ToLower(strings.TrimSpace(commit)))
			o.Verdict = pr.Verdict(strings.ReplaceAll(strings.ToLower(args[1]), "-", "_"))
			if o.Verdict != pr.Approve && o.Verdict != pr.RequestChanges {
				return fmt.Errorf("%q is not a verdict; use approve or request-changes", args[1])
			}
			if c.Flags().Changed("commit") && (len(o.Head) < shortestCommit || strings.Trim(string(o.Head), "0123456789abcdef") != "") {
				return fmt.Errorf("-commit takes at least the first %d characters of a commit's hash, not %q", shortestCommit, commit)
			}
			outcome, err := ui.app.GiveVerdict(c.Context(), o)
			if err == nil {
				progress := ui.newProgress(ui.stdout())
				progress.Done(outcome)
				progress.Close()
			}
			return err
		},
	}
	variableFlags(ui, c)
	accountFlag(c, &o.Account)
	c.Flags().StringVarP(&o.Message, "message", "m", "", "post this `TEXT` with the verdict")
	c.Flags().StringVar(&commit, "commit", "", "the `HASH` of the commit that you read, if you read it elsewhere")
	return c
}
