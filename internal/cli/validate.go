package cli

import (
	"errors"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"github.com/mergelens/mergelens/internal/spec"
	"github.com/mergelens/mergelens/internal/view"
)

type validation struct {
	view.Versioned

	Valid       bool             `json:"valid"`
	Diagnostics spec.Diagnostics `json:"diagnostics"`
}

func validateCommand(ui *console) *cobra.Command {
	c := &cobra.Command{
		Use:   "validate",
		Short: "Check the workspace, without contacting anything",
		Args:  arguments(0, 0),
		RunE: func(c *cobra.Command, _ []string) error {
			w, lacksConsent, err := ui.app.Validate(c.Context())
			if invalid, ok := errors.AsType[*spec.Error](err); ok && ui.json {
				return errors.Join(view.JSON(ui.Stdout, validation{Diagnostics: invalid.Diagnostics}), errFailed)
			}
			if err != nil {
				return err
			}
			doc := validation{Valid: true, Diagnostics: append(spec.Diagnostics{}, w.Warnings...)}
			return ui.print(doc, func(t view.Text) {
				t.Say("The workspace is valid: %s, %s, %s.", english.Plural(len(w.Accounts), "account", ""),
					english.Plural(len(w.Reviewers), "reviewer", ""), english.Plural(len(w.Repositories), "repository", ""))
				if lacksConsent {
					t.Say("Some repositories have no consent yet; run `mergelens consent`.")
				}
			})
		},
	}
	variableFlags(ui, c)
	return c
}
