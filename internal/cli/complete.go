package cli

import (
	"context"
	"io"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/mergelens/mergelens/internal/app"
	"github.com/mergelens/mergelens/internal/view"
)

// completionTimeout keeps a busy state from holding up the user's shell.
const completionTimeout = 2 * time.Second

// completeAddresses makes a shell complete every argument and flag that the help of c, or of a
// command below it, calls an ADDRESS. A new command thus needs no code for it.
func completeAddresses(c *cobra.Command) {
	for _, sub := range c.Commands() {
		completeAddresses(sub)
	}
	c.Flags().VisitAll(func(f *pflag.Flag) {
		if value, _ := pflag.UnquoteUsage(f); value == "ADDRESS" {
			_ = c.RegisterFlagCompletionFunc(f.Name, completeAddress) // it fails only for a flag that has one
		}
	})
	if operands := strings.Fields(c.Use)[1:]; len(operands) > 0 && strings.Contains(operands[0], "ADDRESS") && c.ValidArgsFunction == nil {
		c.ValidArgsFunction = completeOperands(operands)
	}
}

// mendZshCompletion makes cobra's script for zsh pass on an address that is typed up to its number.
// The script evaluates the command line while extended globs are on, and there # is a wildcard.
func mendZshCompletion(root *cobra.Command) {
	root.InitDefaultCompletionCmd()
	zsh, _, _ := root.Find([]string{"completion", "zsh"})
	zsh.RunE = func(c *cobra.Command, _ []string) error {
		generate := root.GenZshCompletion
		if plain, _ := c.Flags().GetBool("no-descriptions"); plain {
			generate = root.GenZshCompletionNoDesc
		}
		var script strings.Builder
		if err := generate(&script); err != nil {
			return err
		}
		_, err := io.WriteString(c.OutOrStdout(), strings.Replace(script.String(), "out=$(eval ", "out=$(setopt no_extended_glob; eval ", 1))
		return err
	}
}

// completeOperands completes a first operand that is an address, and any later one that is a choice of words.
func completeOperands(operands []string) cobra.CompletionFunc {
	return func(c *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
		switch n := len(args); {
		case n == 0 || strings.HasSuffix(operands[0], "..."):
			return completeAddress(c, args, typed)
		case n < len(operands) && strings.Contains(operands[n], "|"):
			other := func(word string) bool { return !strings.HasPrefix(word, typed) }
			return slices.DeleteFunc(strings.Split(operands[n], "|"), other), cobra.ShellCompDirectiveNoFileComp
		default:
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
	}
}

func completeAddress(c *cobra.Command, _ []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
	ctx, cancel := context.WithTimeout(c.Context(), completionTimeout)
	defer cancel()
	account, _ := c.Flags().GetString("account") // not every command has it
	onlyDrafts := c.Parent().Name() == "draft" && c.Name() != "show" && c.Name() != "add"
	// A shell has no place for an error here. The command itself will report it.
	found, _ := app.CompleteAddress(ctx, account, strings.ReplaceAll(typed, `\#`, "#"), onlyDrafts)
	var completions []cobra.Completion
	for _, f := range found {
		if !strings.ContainsFunc(f.Address, specialToShells) {
			title := view.Visible(strings.Join(strings.Fields(f.Title), " "))
			completions = append(completions, cobra.CompletionWithDesc(f.Address, title))
		}
	}
	return completions, cobra.ShellCompDirectiveNoFileComp
}

// specialToShells reports whether a character of a branch's name could mean something on a command line.
func specialToShells(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("#/.:_-+@", r)
}
