package cli

import (
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/mergelens/mergelens/internal/app"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/view"
)

func threadsCommand(ui *console) *cobra.Command {
	var account string
	c := &cobra.Command{
		Use:   "threads ADDRESS",
		Short: "Show the replies to your comments, and what became of each",
		Long: "Show each finding that you posted on a pull request, with its number, code, replies, reactions and outcome. " +
			"It reads the forge, runs no model and posts nothing. If the forge cannot be read, it shows what is stored.",
		Args: arguments(1, 1),
		RunE: func(c *cobra.Command, args []string) error {
			threads, err := ui.app.Threads(c.Context(), account, args[0])
			if err != nil {
				return err
			}
			command := func(name string, words ...string) string {
				words = append([]string{"mergelens", name, args[0]}, words...)
				if account != "" {
					words = append(words, "-account="+account)
				}
				return app.CommandLine(words...)
			}
			return ui.print(view.ThreadsJSON(threads), func(t view.Text) {
				t.Threads(threads)
				suggestReply(t, threads, command)
			})
		},
	}
	variableFlags(ui, c)
	accountFlag(c, &account)
	return c
}

// suggestReply says what to run next, for the first thread that waits.
func suggestReply(t view.Text, threads view.Threads, command func(name string, words ...string) string) {
	i := slices.IndexFunc(threads.Threads, view.Thread.Waits)
	switch {
	case len(threads.Threads) == 0:
		t.Say("You have posted no finding on this pull request.")
		t.Suggest("mergelens inbox", "see what needs you")
	case i >= 0:
		number := strconv.Itoa(threads.Threads[i].Number)
		t.Say("Finding %s waits for your answer.", number)
		if threads.Threads[i].Answer != nil {
			t.Suggest(command("reply", number, "-draft"), "read, edit and send the drafted answer")
		} else {
			t.Suggest(command("reply", number, "-draft"), "have your reviewer draft an answer")
		}
		t.Suggest(command("reply", number, "-m", "TEXT"), "answer; add -withdraw to concede")
	case threads.State == pr.Open:
		t.Say("No reply waits for your answer.")
		t.Suggest(command("reply", strconv.Itoa(threads.Threads[0].Number), "-m", "TEXT"), "write in a thread")
	default:
		t.Suggest("mergelens state stats", "see what became of all your findings")
	}
}
