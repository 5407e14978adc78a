package cli

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"github.com/mergelens/mergelens/internal/app"
	"github.com/mergelens/mergelens/internal/view"
)

func statePull(ctx context.Context, ui *console, records *app.Records, _ []string) error {
	d, err := records.Pull(ctx)
	if err != nil {
		return err
	}
	return view.JSON(asciiJSON{ui.Stdout}, d)
}

// asciiJSON writes whole JSON documents with escapes for all that is not ASCII. When
// PowerShell redirects output, it reads it in a code page that damages anything else.
type asciiJSON struct{ w io.Writer }

func (a asciiJSON) Write(document []byte) (int, error) {
	out := bufio.NewWriter(a.w)
	for _, r := range string(document) {
		if r < utf8.RuneSelf {
			_ = out.WriteByte(byte(r)) // Flush returns the error
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(out, `\u%04x`, unit)
		}
	}
	return len(document), out.Flush()
}

func statePushCommand(ui *console) *cobra.Command {
	return &cobra.Command{
		Use: "push FILE", Short: "Add the output of `state pull` to the state", Args: arguments(1, 1),
		Long: "Add the output of `state pull` to the state, all or nothing. Nothing is removed or made older. " +
			"The file - is standard input.",
		RunE: func(c *cobra.Command, args []string) error {
			pushed, err := ui.app.Push(c.Context(), args[0], ui.Stdin)
			if err != nil {
				return fmt.Errorf("nothing was pushed: %w", err)
			}
			return ui.print(pushed, func(t view.Text) {
				t.Say("Added or updated %s and %s in %s.",
					english.Plural(pushed.Records, "record", ""), english.Plural(pushed.Disclosures, "disclosure", ""), pushed.Path)
			})
		},
	}
}
