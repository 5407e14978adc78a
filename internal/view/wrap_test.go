package view_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"
	"github.com/google/go-cmp/cmp"

	"github.com/mergelens/mergelens/internal/plan"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/view"
)

const sentence = "The author pushed after this draft, so its comments may be on the wrong lines."

func written(t view.Text, write func(view.Text)) string {
	var out strings.Builder
	t.W = &out
	write(t)
	return out.String()
}

func TestWrapping(t *testing.T) {
	const code = "return errors.Join(first, second, third, fourth)"
	for name, c := range map[string]struct {
		write func(view.Text)
		want  string
	}{
		"at words": {
			func(t view.Text) { t.Error(errors.New(sentence)) },
			"Error: The author pushed after this\ndraft, so its comments may be on the\nwrong lines.\n",
		},
		"under its column": {
			func(t view.Text) {
				t.Outcome(plan.Outcome{Result: plan.Failed, Address: "acme/api#1", Reason: "the forge is not answering"})
			},
			"  failed    acme/api#1  the forge is not\n            answering\n",
		},
		"under its bullet": {
			func(t view.Text) { t.Say("  - %s", sentence[:50]) },
			"  - The author pushed after this draft,\n    so its comment\n",
		},
		"not in a command or URL": {
			func(t view.Text) {
				t.Say("To post it, run `mergelens draft post acme/api#1`. See https://forge.test/acme/api/pull/1/files#diff-1 too.")
			},
			"To post it, run\n`mergelens draft post acme/api#1`. See\nhttps://forge.test/acme/api/pull/1/files#diff-1\ntoo.\n",
		},
		"not in code": {
			func(t view.Text) { t.Say("```go\n%s\n```\n  %[1]s", code); t.Unwrapped().Say(code) },
			"```go\n" + code + "\n```\n  " + code + "\n" + code + "\n",
		},
		"by columns, not characters": {
			func(t view.Text) { t.Say("%s", strings.Repeat("日本語の文 ", 4)) },
			"日本語の文 日本語の文 日本語の文\n日本語の文\n",
		},
		"behind a margin": {
			func(t view.Text) { t.Reply(sentence) },
			"\n│ The author pushed after this draft, so\n│ its comments may be on the wrong\n│ lines.\n",
		},
		"with room for an answer": {
			func(t view.Text) { t.Ask("Post this review to acme/api#1 now? [y/N]") },
			"Post this review to acme/api#1 now?\n[y/N] ",
		},
		"into no command for a runner": {
			func(t view.Text) { t.Say("%s ::add-mask::a", sentence[:38]) },
			sentence[:38] + "\n: :add-mask::a\n",
		},
	} {
		t.Run(name, func(t *testing.T) {
			if diff := cmp.Diff(c.want, written(view.Text{Width: 40}, c.write)); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestATerminalGetsTheSameWordsWithin80Columns(t *testing.T) {
	entry := plan.Entry{Address: "github.com/acme/payments#1234", Action: plan.Review, Title: sentence, Reason: sentence}
	address := pr.Address{Host: "github.com", Repo: "acme/payments", Number: "1234"}
	record := pr.Record{Subject: pr.Subject{Ref: pr.Ref{Address: address}, Title: sentence, URL: "https://github.com/acme/payments/pull/1234"}}
	disclosure := pr.Disclosure{Machine: "laptop", Account: "me@github.com", Address: address, Recipient: "api.example.com", Model: "a-large-model"}
	for name, write := range map[string]func(view.Text){
		"plan":  func(t view.Text) { t.Plan(plan.Plan{Changes: []plan.Entry{entry}, Unchanged: []plan.Entry{entry}}) },
		"why":   func(t view.Text) { t.Why(entry, []plan.Condition{{Name: "is current", Detail: sentence}}) },
		"draft": func(t view.Text) { t.Draft(entry.Address, sentence, pr.Draft{Text: pr.Text{Summary: sentence}}) },
		"doctor": func(t view.Text) {
			t.Checkup(view.Checkup{Results: []view.CheckupRow{{Check: "git", Message: sentence}}})
		},
		"disclosures": func(t view.Text) { t.Disclosures([]pr.Disclosure{disclosure}, true) },
		"overview": func(t view.Text) {
			t.Overview(view.Overview{PullRequests: 1, Recent: []pr.Record{record}, Unanswered: []pr.Subject{record.Subject}})
		},
	} {
		t.Run(name, func(t *testing.T) {
			piped, shown := written(view.Text{}, write), ansi.Strip(written(view.Text{Width: view.MaxWidth, Color: true}, write))
			t.Logf("\n%s", shown)
			if widest(piped) <= 80 || widest(shown) > 80 {
				t.Errorf("the widest line has %d columns in a pipe, and %d at a terminal", widest(piped), widest(shown))
			}
			words := func(text string) []string { return strings.Fields(strings.ReplaceAll(text, "│", "")) }
			if diff := cmp.Diff(words(piped), words(shown)); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func widest(text string) (width int) {
	for line := range strings.Lines(text) {
		width = max(width, ansi.StringWidth(line))
	}
	return width
}
