package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mergelens/mergelens/internal/app"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/spec"
	"github.com/mergelens/mergelens/internal/view"
)

func consentCommand(ui *console) *cobra.Command {
	var request app.ConsentRequest
	var autoApprove bool
	c := &cobra.Command{
		Use:   "consent",
		Short: "Allow the reviewer to read your repositories",
		Long: "Add the missing consent blocks to the workspace. For a pattern such as acme/*,\n" +
			"they name the repositories that exist now. Only -owner covers later ones.\n\n" + app.Attestation,
		Args: arguments(0, 0),
		RunE: func(c *cobra.Command, _ []string) error {
			files, err := ui.app.Consent(c.Context(), request, func(grants []spec.Consent) error {
				return ui.require(c.Context(), autoApprove, func(t view.Text) { writeGrants(t, grants) }, "Do you consent?",
					"there is no terminal to confirm in; use -auto-approve to consent", "no consent was given; nothing was changed")
			})
			if err != nil {
				return err
			}
			return ui.print(fileList{Files: files}, func(t view.Text) {
				if len(files) == 0 {
					t.Say("No consent is missing.")
				} else {
					t.Say("Consent is written to %s.", strings.Join(files, " and "))
				}
			})
		},
	}
	variableFlags(ui, c)
	accountFlag(c, &request.Account)
	c.Flags().StringArrayVar(&request.Targets, "target", nil, "consent only for this `ADDRESS` or pattern; repeatable")
	c.Flags().StringVar(&request.Owner, "owner", "", "consent for all repositories of `OWNER`, also later ones")
	c.MarkFlagsMutuallyExclusive("owner", "target")
	c.Flags().BoolVar(&autoApprove, "auto-approve", false, "ask nothing")
	return c
}

func writeGrants(t view.Text, grants []spec.Consent) {
	for _, grant := range grants {
		t.Unwrapped().Say("%s\n", strings.TrimSpace(grant.HCL()))
	}
	if slices.ContainsFunc(grants, func(g spec.Consent) bool { return slices.ContainsFunc(g.Repositories, pr.IsPattern) }) {
		t.Say("The * covers every repository of that owner, also those that are made later.\n")
	}
	t.Say("%s\n", app.Attestation)
}
