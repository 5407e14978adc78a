package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/mergelens/mergelens/internal/app"
	"github.com/mergelens/mergelens/internal/catalog"
	"github.com/mergelens/mergelens/internal/reconcile"
	"github.com/mergelens/mergelens/internal/spec"
	"github.com/mergelens/mergelens/internal/sys/suggest"
	"github.com/mergelens/mergelens/internal/view"
)

// doubleDashes respells -name as --name, which is all that pflag reads.
func doubleDashes(root *cobra.Command, args []string) []string {
	c := root
	args = append([]string{}, args...) // never nil, or cobra would read os.Args
	for i := 0; i < len(args) && args[i] != "--"; i++ {
		if name, _, _ := strings.Cut(args[i], "="); len(name) > 2 && name[0] == '-' && name[1] != '-' {
			args[i] = "-" + args[i]
		} else if len(name) == 2 && args[i] == name+"=" && takesValue(c, name) {
			// pflag would take the = of an empty -m="$TEXT" for the text.
			args[i] = "--" + c.Flags().ShorthandLookup(name[1:]).Name + "="
		}
		if sub := slices.IndexFunc(c.Commands(), func(sub *cobra.Command) bool { return sub.Name() == args[i] }); sub >= 0 {
			c = c.Commands()[sub]
		} else if takesValue(c, args[i]) {
			i++
		}
	}
	return args
}

// takesValue goes by the command, as one's switch can be another's setting.
func takesValue(c *cobra.Command, arg string) bool {
	f := c.Flag(strings.TrimPrefix(arg, "--"))
	if len(arg) == 2 {
		f = c.Flags().ShorthandLookup(arg[1:])
	}
	return strings.HasPrefix(arg, "-") && f != nil && f.NoOptDefVal == ""
}

func versionFlag(c *cobra.Command) {
	asked, run := c.Flags().BoolP("version", "V", false, "print the version"), c.RunE
	c.RunE = func(c *cobra.Command, args []string) error {
		switch {
		case *asked: // cobra's own flag needs text/template for these words
			c.Println("mergelens", app.Version())
			return nil
		case run == nil:
			return c.Help()
		}
		return run(c, args)
	}
}

// useSingleDashes makes help and errors spell flags as the manual does.
func useSingleDashes(root *cobra.Command) {
	root.PersistentFlags().BoolP("help", "h", false, "show this help")
	versionFlag(root)
	root.SetHelpFunc(func(c *cobra.Command, _ []string) { writeHelp(view.Text{W: c.OutOrStdout(), Width: view.MaxWidth}, c) })
	root.SetFlagErrorFunc(func(c *cobra.Command, err error) error {
		text := strings.ReplaceAll(err.Error(), "--", "-")
		if typed, unknown := strings.CutPrefix(text, "unknown flag: -"); unknown {
			var names []string
			c.Flags().VisitAll(func(f *pflag.Flag) { names = append(names, f.Name) })
			if closest := suggest.Closest(typed, names); closest != "" {
				text += fmt.Sprintf("; did you mean -%s?", closest)
			}
		}
		return fmt.Errorf("%s\n`%s -help` lists the flags", text, c.CommandPath())
	})
}

func addSection(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title})
	for _, c := range commands {
		c.GroupID = title
		root.AddCommand(c)
	}
}

// group makes a command that only holds others.
func group(name, short string, commands ...*cobra.Command) *cobra.Command {
	c := &cobra.Command{
		Use: name, Short: short, SuggestionsMinimumDistance: 2,
		RunE: func(c *cobra.Command, args []string) error {
			if len(args) == 0 {
				return c.Help()
			}
			hint := fmt.Sprintf("`%s -help` lists them", c.CommandPath())
			if similar := c.SuggestionsFor(args[0]); len(similar) > 0 {
				hint = fmt.Sprintf("did you mean %q?", similar[0])
			}
			return fmt.Errorf("%s has no command %q; %s", c.CommandPath(), args[0], hint)
		},
	}
	c.AddCommand(commands...)
	return c
}

func arguments(least, most int) cobra.PositionalArgs {
	return func(c *cobra.Command, args []string) error {
		switch {
		case len(args) < least:
			return fmt.Errorf("an argument is missing; usage: %s", c.UseLine())
		case len(args) > most:
			return fmt.Errorf("unexpected argument %q; usage: %s", args[most], c.UseLine())
		}
		return nil
	}
}

// A varFlag adds to the one list that -var and -var-file share, since the later
// of the two wins.
type varFlag struct {
	list *[]spec.VarFlag
	file bool
}

func (f varFlag) String() string { return "" }
func (f varFlag) Type() string   { return "string" }

func (f varFlag) Set(value string) error {
	*f.list = append(*f.list, spec.VarFlag{File: f.file, Value: value})
	return nil
}

func variableFlags(ui *console, c *cobra.Command) {
	c.Flags().Var(varFlag{&ui.app.Variables, false}, "var", "set a variable, as `NAME=VALUE`; repeatable")
	c.Flags().Var(varFlag{&ui.app.Variables, true}, "var-file", "set variables from a `FILE`; repeatable")
}

func accountFlag(c *cobra.Command, account *string) {
	c.Flags().StringVar(account, "account", "", "act only as this `USER@HOST`")
}

func planningFlags(ui *console, c *cobra.Command, r *reconcile.Request) {
	variableFlags(ui, c)
	accountFlag(c, &r.Account)
	c.Flags().StringArrayVar(&r.Targets, "target", nil, "look only at this repository or pull request `ADDRESS`; repeatable")
	c.Flags().StringArrayVar(&r.Replace, "replace", nil, "review the pull request `ADDRESS` again; repeatable")
}

func changedFlag(c *cobra.Command, names ...string) (string, bool) {
	if i := slices.IndexFunc(names, c.Flags().Changed); i >= 0 {
		return names[i], true
	}
	return "", false
}

// choiceFlags are those of a command that needs no workspace.
func choiceFlags(ui *console, c *cobra.Command, choices *catalog.Choices, consent *bool) {
	variableFlags(ui, c)
	accountFlag(c, &choices.Account)
	c.Flags().StringVar(&choices.Reviewer, "reviewer", "", "the `NAME` of a reviewer in the workspace, or a type such as claude")
	c.Flags().StringVar(&choices.Command, "command", "", "run this command `LINE` as the reviewer")
	c.Flags().StringVarP(&choices.Model, "model", "m", "", "the model's `NAME`")
	c.Flags().BoolVar(consent, "consent", false, "allow the reviewer to read the code, for this run only")
}
