package cli

import (
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// manCommand writes one page for all commands, with flags as the manual spells
// them. Cobra's own generator can do neither.
func manCommand(ui *console) *cobra.Command {
	return &cobra.Command{
		Use: "man", Short: "Print the man page", Hidden: true, Args: arguments(0, 0),
		Run: func(c *cobra.Command, _ []string) { writeManPage(ui.Stdout, c.Root()) },
	}
}

func writeManPage(w io.Writer, root *cobra.Command) {
	fmt.Fprintf(w, ".TH MERGELENS 1 \"\" mergelens\n.SH NAME\nmergelens \\- %s\n", roff(root.Short))
	fmt.Fprint(w, ".SH SYNOPSIS\n.B mergelens\n.I COMMAND\n.RI [ flags ]\n")
	fmt.Fprintf(w, ".SH EXAMPLES\n.nf\n%s\n.fi\n.SH GLOBAL FLAGS\n", roff(root.Example))
	writeManFlags(w, root.PersistentFlags())
	fmt.Fprint(w, ".SH COMMANDS\n")
	writeManCommands(w, root)
	fmt.Fprint(w, ".SH FILES\n.TP\n~/.config/mergelens\nThe workspace.\n.TP\n~/.local/state/mergelens\nState, logs and reports.\n")
	fmt.Fprint(w, ".TP\n~/.cache/mergelens\nGit objects.\n.TP\n/usr/share/doc/mergelens/docs\nThe manual.\n")
}

func writeManCommands(w io.Writer, parent *cobra.Command) {
	for _, c := range parent.Commands() {
		switch {
		case !c.IsAvailableCommand():
		case c.HasSubCommands():
			writeManCommands(w, c)
		default:
			description := c.Long
			if description == "" || parent.Name() == "completion" {
				description = c.Short + "."
			}
			fmt.Fprintf(w, ".SS %s\n%s\n", roff(strings.TrimSuffix(c.UseLine(), " [flags]")), roff(description))
			writeManFlags(w, c.LocalFlags())
		}
	}
}

func writeManFlags(w io.Writer, flags *pflag.FlagSet) {
	flags.VisitAll(func(f *pflag.Flag) {
		spelling, usage := describeFlag(f)
		fmt.Fprintf(w, ".TP\n.B %s\n%s\n", roff(spelling), roff(usage))
	})
}

// roff keeps text from being read as requests or escapes.
func roff(text string) string {
	return `\&` + strings.NewReplacer(`\`, `\e`, "-", `\-`, `"`, `\(dq`, "\n\n", "\n.PP\n\\&", "\n", "\n\\&").Replace(text)
}
