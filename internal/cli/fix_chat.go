package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/spf13/pflag"
)

const fixHelp = `Ask a question, or describe a change. You see each edit before it is written.

  /multi TASK          split a task among parallel workers
  /model [NAME]        show the model, or switch to another
  /config [KEY VALUE]  show the settings, or change one for this conversation
  /clear               forget the conversation so far
  /help                show this
  /exit                leave; Ctrl-D does too`

// slashCommand returns no name for a message, which may start with a path.
func slashCommand(line string) (name, rest string) {
	m := regexp.MustCompile(`(?s)^(/[a-zA-Z?]*)(?:\s+(.*))?$`).FindStringSubmatch(line)
	if m == nil {
		return "", line
	}
	return strings.ToLower(m[1]), m[2]
}

// converse reads messages until the user leaves. A failure ends only its turn.
func (r *fixRun) converse(ctx context.Context) error {
	r.discardTyped()
	if err := r.work.NeedModel(ctx); err != nil {
		return err
	}
	r.stderr().Say("Working in %s with %s. /help lists the commands.", r.work.Agent.Project.Dir(), r.work.ModelName())
	messages := r.newMessageReader()
	for ctx.Err() == nil {
		r.stderr().Say("")
		line, err := messages.read(ctx)
		switch name, _ := slashCommand(line); {
		case errors.Is(err, io.EOF):
			r.stderr().Say("")
			return nil
		case name == "/exit" || name == "/quit":
			return nil
		case err != nil && !errors.Is(err, errLongMessage):
			return err
		case line != "":
			err = r.respond(ctx, line)
			r.discardTyped()
		}
		if err != nil && !errors.Is(err, errFailed) {
			r.stderr().Error(err)
		}
	}
	return errFailed
}

func (r *fixRun) respond(ctx context.Context, line string) error {
	switch name, rest := slashCommand(line); name {
	case "", "/multi":
		return r.do(ctx, line)
	case "/help", "/?", "/":
		r.stderr().Say(fixHelp)
	case "/clear":
		r.work.Agent.Forget()
		r.stderr().Say("The conversation is forgotten.")
	case "/model":
		if rest != "" {
			return r.configure(ctx, "model", rest)
		}
		r.stderr().Say("Using %s. `/model NAME` switches the model, and `/config reviewer NAME` the reviewer.", r.work.ModelName())
	case "/config":
		if rest != "" {
			key, value, _ := strings.Cut(strings.Replace(rest, "=", " ", 1), " ")
			return r.configure(ctx, strings.ToLower(strings.TrimLeft(key, "-")), strings.TrimSpace(value))
		}
		r.showSettings()
	default:
		return fmt.Errorf("there is no command %s; /help lists them", name)
	}
	return nil
}

func (r *fixRun) showSettings() {
	show := func(key, value string) { r.stderr().Item(key, len("run-timeout"), value) }
	reviewer := r.work.Agent.Model.Reviewer
	show("reviewer", r.work.Reviewer.String()+", which sends code to "+reviewer.Recipient())
	show("model", cmp.Or(reviewer.Model(), "the reviewer's default"))
	r.settings.VisitAll(func(f *pflag.Flag) { show(f.Name, f.Value.String()) })
}

func (r *fixRun) configure(ctx context.Context, key, value string) error {
	choices := r.work.Choices
	switch {
	case key != "model" && key != "reviewer" && r.settings.Lookup(key) == nil:
		return fmt.Errorf("there is no setting %q; /config lists them", key)
	case value == "":
		return fmt.Errorf("give a value, as in `/config %s VALUE`", key)
	case key == "model":
		choices.Model = value
	case key == "reviewer":
		choices.Reviewer, choices.Command, choices.Model = value, "", ""
	default:
		return r.changeSetting(key, value)
	}
	if err := r.work.Engage(ctx, choices); err != nil {
		return err
	}
	r.stderr().Say("Using %s.", r.work.ModelName())
	return nil
}

func (r *fixRun) changeSetting(key, value string) error {
	commands, vscode := r.commands, r.vscode
	if err := errors.Join(r.settings.Lookup(key).Value.Set(value), r.work.CheckCommands()); err != nil {
		r.commands, r.vscode = commands, vscode
		return err
	}
	r.showSettings()
	return nil
}
