package cli

import (
	"context"
	"strconv"

	"github.com/mergelens/mergelens/internal/app"
	"github.com/mergelens/mergelens/internal/plan"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/view"
)

// An answerDocument is a held answer under -json.
type answerDocument struct {
	ID       pr.ID     `json:"id"`
	Stance   pr.Stance `json:"stance"`
	Text     string    `json:"text"`
	Outdated string    `json:"outdated,omitempty"`
	Command  string    `json:"command,omitempty"` // that sends it
}

// draftAnswer has the reviewer draft an answer, and sends it only if the user says so.
func draftAnswer(ctx context.Context, ui *console, o app.ReplyOptions) error {
	progress := ui.newProgress(ui.stdout())
	step := func(step string) { progress.Step(plan.Entry{Address: o.Address, Action: plan.Answer}, step) }
	answer, err := ui.app.DraftAnswer(ctx, app.AnswerOptions{Account: o.Account, Address: o.Address, Number: o.Number, Step: step})
	progress.Close()
	if err != nil {
		return err
	}
	held, err := ui.app.HeldAnswer(ctx, o.Account, o.Address, answer)
	if err != nil {
		return err
	}
	if !ui.CanAnswer() {
		ui.stdout().HeldAnswer(held)
		return keepAnswer(ui, o, held)
	}
	return offerAnswer(ctx, ui, o, held)
}

// offerAnswer shows an answer until the user has decided what becomes of it.
func offerAnswer(ctx context.Context, ui *console, o app.ReplyOptions, held view.HeldAnswer) error {
	editor := app.Editor{Open: func(ctx context.Context, file string) error { return runEditor(ctx, ui, file) }}
	for held.Answer.Waits() {
		ui.show(func(t view.Text) { t.HeldAnswer(held) })
		choice, err := ui.ask(ctx, "Send this answer? [y]es, [e]dit, [d]iscard, or [N]ot now:")
		if err != nil {
			return err
		}
		o.Answer = held.Answer.ID
		switch choice {
		case "y", "yes":
			if held.Answer.Stance == pr.Concede && !o.Withdraw && held.Finding.Outcome != pr.FindingWithdrawn {
				o.Withdraw = ui.confirm(ctx, "Withdraw the finding too, so that it blocks no approval and is not raised again?")
			}
			o.Message, o.Read = held.Answer.Text, held.Finding.Thread.Question()
			return sendReply(ctx, ui, o)
		case "e", "edit":
			if held.Answer, err = ui.app.RewordAnswer(ctx, held, editor); err != nil {
				return err
			}
		case "d", "discard":
			return discardAnswer(ctx, ui, o)
		default:
			return keepAnswer(ui, o, held)
		}
	}
	return printDiscarded(ui, o)
}

// keepAnswer says that nothing was sent, and how to go on.
func keepAnswer(ui *console, o app.ReplyOptions, held view.HeldAnswer) error {
	a := held.Answer
	command := func(flags ...string) string {
		args := []string{"mergelens", "reply", held.Subject.Address.Short(), strconv.Itoa(o.Number), "-answer=" + string(a.ID)}
		if o.Account != "" {
			args = append(args, "-account="+o.Account)
		}
		return app.CommandLine(append(args, flags...)...)
	}
	answer := &answerDocument{ID: a.ID, Stance: a.Stance, Text: a.Text, Outdated: held.Outdated}
	if held.Outdated == "" {
		answer.Command = command(replyFlags(o)...)
	}
	doc := replyDocument{
		Address: held.Subject.Address.String(), Number: o.Number, Result: plan.Result(plan.Held), Answer: answer,
		Withdrawn: held.Finding.Outcome == pr.FindingWithdrawn, Resolved: held.Finding.Thread.Resolved,
	}
	return ui.print(doc, func(t view.Text) {
		t.Say("Nothing was sent, and the answer is held.")
		if held.Outdated != "" {
			t.Say("Run this command in a terminal to edit or send it, or discard it with `%s`.", command("-discard"))
			return
		}
		t.Say("When you have read it, `%s` sends it.", answer.Command)
		if a.Stance == pr.Concede && !o.Withdraw {
			t.Say("Add -withdraw to withdraw the finding too.")
		}
	})
}

// replyFlags returns the flags that the user gave for the time when the answer is sent.
func replyFlags(o app.ReplyOptions) (flags []string) {
	if o.Withdraw {
		flags = append(flags, "-withdraw")
	}
	if o.Resolve {
		flags = append(flags, "-resolve")
	}
	if o.Learn {
		flags = append(flags, "-learn")
	}
	return flags
}

func discardAnswer(ctx context.Context, ui *console, o app.ReplyOptions) error {
	if _, err := ui.app.DiscardAnswer(ctx, o.Account, o.Address, o.Answer); err != nil {
		return err
	}
	return printDiscarded(ui, o)
}

func printDiscarded(ui *console, o app.ReplyOptions) error {
	doc := replyDocument{Address: o.Address, Number: o.Number, Result: plan.Result(pr.Discarded)}
	return ui.print(doc, func(t view.Text) { t.Say("The answer is discarded, and nothing was sent.") })
}
