package cli

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/aymanbagabas/go-udiff"
	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"github.com/mergelens/mergelens/internal/spec"
	"github.com/mergelens/mergelens/internal/sys/textfile"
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

type fmtOptions struct {
	check, diff bool
}

func fmtCommand(ui *console) *cobra.Command {
	var opts fmtOptions
	c := &cobra.Command{
		Use:   "fmt [PATH...]",
		Short: "Rewrite the workspace in the usual HCL layout",
		Long:  "Format the workspace or the given paths, and list the files that changed. The path - is standard input.",
		Args:  arguments(0, math.MaxInt),
		RunE: func(c *cobra.Command, paths []string) error {
			if len(paths) == 1 && paths[0] == "-" {
				return formatStdin(ui, opts)
			}
			return format(c.Context(), ui, paths, opts)
		},
	}
	c.Flags().BoolVar(&opts.check, "check", false, "change nothing, and exit 3 if a file would change")
	c.Flags().BoolVar(&opts.diff, "diff", false, "print the changes")
	return c
}

func format(ctx context.Context, ui *console, paths []string, opts fmtOptions) error {
	doc := fileList{Files: []string{}}
	err := ui.app.Format(ctx, paths, opts.check, func(file, before, after string) {
		doc.Files = append(doc.Files, file)
		ui.stdout().Unwrapped().Say("%s", file)
		if opts.diff {
			ui.stdout().Unwrapped().Say("%s", udiff.Unified("old/"+file, "new/"+file, before, after))
		}
	})
	if err != nil {
		return err
	}
	return cmp.Or(ui.print(doc, func(view.Text) {}), opts.verdict(len(doc.Files) > 0))
}

func formatStdin(ui *console, opts fmtOptions) error {
	before, err := textfile.Bytes(ui.Stdin)
	if err != nil {
		return fmt.Errorf("<stdin>: %w", err)
	}
	after, err := spec.Format("<stdin>", before)
	if err != nil {
		return err
	}
	if !opts.check {
		if _, err := ui.Stdout.Write(after); err != nil {
			return err
		}
	}
	return opts.verdict(!bytes.Equal(before, after))
}

func (o fmtOptions) verdict(changed bool) error {
	if o.check && changed {
		return errUnformatted
	}
	return nil
}
