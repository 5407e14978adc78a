package cli

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mergelens/mergelens/internal/app"
	"github.com/mergelens/mergelens/internal/plan"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/view"
)

func replyCommand(ui *console) *cobra.Command {
	var o app.ReplyOptions
	var drafted, discard bool
	var answer string
	c := &cobra.Command{
		Use:   "reply ADDRESS NUMBER",
		Short: "Answer in the thread of a finding",
		Long: "Answer in the thread of a finding, by the number that `threads` shows. Your words are posted as you typed them, " +
			"and repeating the command posts nothing. With -draft, the reviewer checks the replies against the code and writes an answer, " +
			"which is sent only when you say so.",
		Example: "  mergelens reply api#42 2 -m \"It can be nil after a timeout.\"\n" +
			"  mergelens reply api#42 1 -m \"Right, the router recovers.\" -withdraw -learn\n" +
			"  mergelens reply api#42 3 -draft",
		Args: arguments(2, 2),
		RunE: func(c *cobra.Command, args []string) (err error) {
			o.Address, o.Answer = args[0], pr.ID(strings.ToLower(strings.TrimSpace(answer)))
			if o.Number, err = strconv.Atoi(strings.Trim(args[1], " .#")); err != nil || o.Number < 1 {
				return fmt.Errorf("%q is not a finding's number; `mergelens threads` numbers them", args[1])
			}
			typed := c.Flags().Changed("message")
			switch held := o.Answer != ""; {
			case drafted && (typed || held) || typed && held:
				return errors.New("use only one of -m, -draft and -answer")
			case typed && strings.TrimSpace(o.Message) == "":
				return errors.New("the text of -m is empty; give your words, or leave -m out")
			case discard && (!held || o.Resolve || o.Withdraw || o.Learn):
				return errors.New("-discard goes only with -answer=ID, which names the held answer")
			case discard:
				return discardAnswer(c.Context(), ui, o)
			case drafted:
				return draftAnswer(c.Context(), ui, o)
			default:
				return sendReply(c.Context(), ui, o)
			}
		},
	}
	variableFlags(ui, c)
	accountFlag(c, &o.Account)
	c.Flags().StringVarP(&o.Message, "message", "m", "", "the `TEXT` of your reply, in Markdown")
	c.Flags().BoolVar(&o.Resolve, "resolve", false, "resolve the thread")
	c.Flags().BoolVar(&o.Withdraw, "withdraw", false, "concede: the finding blocks no approval, and is not raised again")
	c.Flags().BoolVar(&o.Learn, "learn", false, "also add the words to the repository's learnings")
	c.Flags().BoolVar(&drafted, "draft", false, "have the reviewer draft an answer, for you to read and edit")
	c.Flags().StringVar(&answer, "answer", "", "send the held answer with this `ID`, which -draft prints")
	c.Flags().BoolVar(&discard, "discard", false, "throw the answer of -answer away, and send nothing")
	return c
}

// A replyDocument is what `reply` prints under -json.
type replyDocument struct {
	view.Versioned

	Address   string          `json:"address"`
	Number    int             `json:"number"`
	Result    plan.Result     `json:"result"`
	Reason    string          `json:"reason,omitempty"`
	URL       string          `json:"url,omitempty"`
	Posted    bool            `json:"posted"`
	Withdrawn bool            `json:"withdrawn"`
	Resolved  bool            `json:"resolved"`
	Warning   string          `json:"warning,omitempty"`
	Learned   string          `json:"learnings_file,omitempty"`
	Answer    *answerDocument `json:"answer,omitempty"`
}

func sendReply(ctx context.Context, ui *console, o app.ReplyOptions) error {
	r, err := ui.app.Reply(ctx, o)
	if err != nil {
		return err
	}
	return ui.print(replyDocument{
		Address: r.Address, Number: o.Number, Result: r.Result, Reason: r.Reason, URL: r.URL, Warning: r.Warning, Learned: r.Learned,
		Posted: r.Sent, Withdrawn: r.Withdrawn || r.Finding.Outcome == pr.FindingWithdrawn, Resolved: r.Resolved,
	}, func(t view.Text) {
		t.Outcome(r.Outcome)
		if r.Learned != "" {
			t.Say("Added to %s.", r.Learned)
		}
	})
}
