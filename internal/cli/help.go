package cli

import (
	"cmp"
	"fmt"
	"runtime"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/mergelens/mergelens/internal/app"
	"github.com/mergelens/mergelens/internal/view"
)

func writeHelp(t view.Text, c *cobra.Command) {
	t.Say("%s\n\nUsage:", strings.TrimSpace(cmp.Or(c.Long, c.Short)))
	if c.HasSubCommands() {
		t.Say("  %s COMMAND [flags]", c.CommandPath())
		writeCommands(t, c)
	} else {
		t.Say("  %s", c.UseLine())
	}
	if c.HasExample() {
		t.Say("\nExamples:\n%s", c.Example)
	}
	own := c.LocalFlags()
	var references []string
	for _, name := range []string{"plan", "init"} { // these describe the flags that others share with them
		var shared []string
		if other, _, _ := c.Root().Find([]string{name}); other != c {
			own, shared = splitShared(own, other)
		}
		if len(shared) > 0 {
			references = append(references, fmt.Sprintf("As in `%s`: %s", name, strings.Join(shared, " ")))
		}
	}
	writeFlags(t, "Flags", own)
	if len(references) > 0 {
		t.Say("\n%s", strings.Join(references, "\n"))
	}
	writeFlags(t, "Global flags", c.InheritedFlags())
}

// splitShared sets apart the flags that mean the same in another command.
func splitShared(flags *pflag.FlagSet, other *cobra.Command) (own *pflag.FlagSet, shared []string) {
	own = pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.VisitAll(func(f *pflag.Flag) {
		if same := other.LocalNonPersistentFlags().Lookup(f.Name); same != nil && same.Usage == f.Usage {
			shared = append(shared, "-"+f.Name)
		} else {
			own.AddFlag(f)
		}
	})
	return own, shared
}

func writeFlags(t view.Text, heading string, flags *pflag.FlagSet) {
	if flags.HasFlags() {
		t.Say("\n%s:", heading)
	}
	width := 0
	flags.VisitAll(func(f *pflag.Flag) {
		spelling, _ := describeFlag(f)
		width = max(width, len(spelling))
	})
	flags.VisitAll(func(f *pflag.Flag) {
		spelling, usage := describeFlag(f)
		t.Item(spelling, width, usage)
	})
}

func writeCommands(t view.Text, c *cobra.Command) {
	rest := &cobra.Group{Title: "Commands"}
	if len(c.Groups()) > 0 {
		rest.Title = "Other"
	}
	for _, section := range append(slices.Clone(c.Groups()), rest) {
		t.Say("\n%s:", section.Title)
		for _, sub := range c.Commands() {
			if sub.IsAvailableCommand() && sub.GroupID == section.ID {
				t.Item(sub.Name(), len("disclosures"), sub.Short)
			}
		}
	}
}

func describeFlag(f *pflag.Flag) (spelling, usage string) {
	value, usage := pflag.UnquoteUsage(f)
	if f.Shorthand != "" && f.Shorthand != f.Name {
		usage += "; also -" + f.Shorthand
	}
	return strings.TrimSuffix("-"+f.Name+"="+value, "="), usage
}

func versionCommand(ui *console) *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print the version",
		Args:  arguments(0, 0),
		RunE: func(*cobra.Command, []string) error {
			doc := struct {
				view.Versioned
				Version  string `json:"version"`
				Platform string `json:"platform"`
			}{Version: app.Version(), Platform: runtime.GOOS + "/" + runtime.GOARCH}
			return ui.print(doc, func(t view.Text) { t.Say("mergelens %s on %s", doc.Version, doc.Platform) })
		},
	}
}
