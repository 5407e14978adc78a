package cli

import (
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/mergelens/mergelens/internal/app"
	"github.com/mergelens/mergelens/internal/view"
)

func TestEveryHelpFits80ColumnsAndNamesEveryFlag(t *testing.T) {
	root := rootCommand(&console{app: &app.App{}})
	root.InitDefaultCompletionCmd()
	var help strings.Builder
	root.SetOut(&help)
	var check func(*cobra.Command)
	check = func(c *cobra.Command) {
		help.Reset()
		if err := c.Help(); err != nil {
			t.Fatal(err)
		}
		checkWidth(t, c.CommandPath(), help.String())
		words := " " + strings.Join(strings.Fields(strings.ReplaceAll(help.String(), "=", " ")), " ") + " "
		c.Flags().VisitAll(func(f *pflag.Flag) {
			if !strings.Contains(words, " -"+f.Name+" ") {
				t.Errorf("the help of %s lacks -%s", c.CommandPath(), f.Name)
			}
		})
		for _, sub := range c.Commands() {
			check(sub)
		}
	}
	check(root)
	_, chatCommands, _ := strings.Cut(fixHelp, "\n")
	checkWidth(t, "/help", chatCommands)
}

// checkWidth passes over the shell commands in cobra's own help, which start with a tab and must stay whole.
func checkWidth(t *testing.T, name, text string) {
	t.Helper()
	for line := range strings.SplitSeq(text, "\n") {
		if len(line) > view.MaxWidth && !strings.HasPrefix(line, "\t") {
			t.Errorf("the help of %s has a line of %d columns: %s", name, len(line), line)
		}
	}
}
