package cli

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"math"

	"github.com/aymanbagabas/go-udiff"
	"github.com/spf13/cobra"

	"github.com/mergelens/mergelens/internal/spec"
	"github.com/mergelens/mergelens/internal/sys/textfile"
	"github.com/mergelens/mergelens/internal/view"
)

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
