package fix_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/mergelens/mergelens/internal/fix"
	"github.com/mergelens/mergelens/internal/fix/change"
	"github.com/mergelens/mergelens/internal/fix/project"
	"github.com/mergelens/mergelens/internal/fix/shell"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/spec"
	"github.com/mergelens/mergelens/internal/state"
	"github.com/mergelens/mergelens/internal/testkit/gittest"
	"github.com/mergelens/mergelens/internal/testkit/noon"
	"github.com/mergelens/mergelens/internal/testkit/reviewertest"
)

type args = reviewertest.Args

type bench struct {
	*fix.Session

	store *state.Store
	model *reviewertest.Reviewer
	set   *change.Set
}

// A caller calls a tool, and returns all its pages or its error.
type caller func(tool string, with args) string

func newBench(t *testing.T, script func(call caller) (reply string)) *bench {
	t.Helper()
	repo := gittest.New(t)
	repo.Commit("Start", gittest.Files{
		"README.md": "A calculator.\n", "go.mod": "module calc\n", "src/a.go": "one\ntwo\n", "src/b.go": "three\n",
		"long.txt": strings.Repeat("a line of some length\n", 5000),
	})
	p, openErr := project.Open(repo.Dir)
	store, err := state.Open(t.Context(), t.TempDir())
	if err := errors.Join(openErr, err); err != nil {
		t.Fatal(err)
	}
	model := &reviewertest.Reviewer{Usage: pr.Usage{InputTokens: 10, USD: 1}, Script: func(ctx context.Context, c *reviewertest.Client) (string, error) {
		return script(func(tool string, with args) string {
			text, err := c.Read(ctx, tool, with)
			if err != nil {
				return "error: " + err.Error()
			}
			return text
		}), nil
	}}
	s := &fix.Session{
		Project: p, Shell: &shell.Shell{Project: p, Settings: &shell.Settings{Timeout: time.Minute, MaxOutput: 1000}},
		Model: fix.NewModel(model, &spec.Reviewer{Timeout: time.Minute}, pr.Disclosure{}.Consent), Limits: spec.Limits{Concurrency: 2},
		Audit: store, Clock: noon.Clock{}, Step: func(string) {},
		Disclosure: pr.Disclosure{Address: pr.Address{Host: "local", Repo: "calc"}},
	}
	t.Cleanup(func() { _ = errors.Join(s.Shell.Close(), store.Close(), p.Close()) })
	return &bench{s, store, model, change.NewSet(p)}
}

func wantText(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("want %q in:\n%.2000s", part, text)
		}
	}
}

func TestReadsSeePendingEditsAndAreOnRecordFirst(t *testing.T) {
	var b *bench
	wantRecorded := func(paths ...string) {
		if sent, err := b.store.Disclosures(t.Context(), state.Period{}); err != nil || len(sent) != 1 || !slices.Equal(sent[0].Paths, paths) {
			t.Errorf("on record: %+v, %v; want the paths %q", sent, err, paths)
		}
	}
	b = newBench(t, func(call caller) string {
		wantRecorded()
		wantText(t, call("briefing", nil), "> A calculator.", "> module calc", "> src/a.go")
		wantText(t, call("edit_file", args{"path": "./src/a.go", "old_text": "two", "new_text": "pending"}), "2|pending")
		wantText(t, call("edit_file", args{"path": "src/a.go", "old_text": "one"}), "error: both")
		wantText(t, call("edit_file", args{"path": "src/a.go", "old_string": "one"}), "error: the arguments", "old_string")
		call("create_file", args{"path": "src/c.go", "content": "pending too\n"})
		call("delete_file", args{"path": "src/b.go"})
		wantText(t, call("list_files", args{"path": "*.go"}), "files: 2\n> src/a.go\n> src/c.go\n")
		wantText(t, call("search", args{"pattern": "pend|three"}), "2|pending\n", "1|pending too\n== matching lines: 2")
		wantText(t, call("read_file", args{"path": "src/a.go", "line": "2"}), "lines)\n2|pending\n")
		wantText(t, call("search", args{"pattern": "some"}), "there are more")
		if n := strings.Count(call("read_file", args{"path": "long.txt"}), "|a line"); n != 5000 {
			t.Errorf("read %d lines", n)
		}
		wantRecorded("README.md", "go.mod", "src/a.go", "src/c.go", "long.txt")
		return "Done."
	})
	if turn, err := b.Ask(t.Context(), b.set, "Tidy up."); err != nil || turn.Reply != "Done." || len(b.set.Changes()) != 3 {
		t.Errorf("got %+v, %v", turn, err)
	}
}

func TestConversationIsBoundedAndStaysOutOfThePrompt(t *testing.T) {
	var briefing string
	b := newBench(t, func(call caller) string {
		briefing = call("briefing", nil)
		return strings.Repeat("chatter ", 1000)
	})
	for i := range 8 {
		if _, err := b.Ask(t.Context(), b.set, fmt.Sprintf("request %d", i)); err != nil {
			t.Fatal(err)
		}
	}
	wantText(t, briefing, "left out", "> request 6")
	if prompt := b.model.Passes()[7].Prompt; len(briefing) > 18_000 || strings.Contains(prompt, "chatter") {
		t.Errorf("a briefing of %d bytes, and the prompt %q", len(briefing), prompt)
	}
}

func TestCostLimits(t *testing.T) {
	b := newBench(t, func(caller) string { return "Done." })
	b.Limits.USDPerReview, b.Limits.USDPerDay = 1, 1.5
	_, first := b.FixFinding(t.Context(), b.set, pr.Finding{}, 0)
	_, second := b.FixFinding(t.Context(), b.set, pr.Finding{}, 0)
	_, third := b.Ask(t.Context(), b.set, "Go on.")
	_, fourth := b.Ask(t.Context(), b.set, "Go on.")
	wantText(t, fmt.Sprint(second), "usd_per_review")
	wantText(t, fmt.Sprint(fourth), "usd_per_day")
	if passes := b.model.Passes(); first != nil || third != nil || len(passes) != 2 || passes[0].MaxUSD != 1 || passes[1].MaxUSD != 0.5 {
		t.Errorf("got %v, %v and %d runs", first, third, len(passes))
	}
}

// A slowUser confirms a command once it is closed.
type slowUser chan struct{}

func (u slowUser) Confirm(context.Context, shell.Request) bool { <-u; return true }
func (slowUser) Ran(shell.Result)                              {}

func TestModelIsStartedAgainAfterASlowAnswer(t *testing.T) {
	user := make(slowUser)
	b := newBench(t, func(call caller) string {
		if briefing := call("briefing", nil); strings.Contains(briefing, "your command") {
			return briefing
		}
		defer close(user)
		call("edit_file", args{"path": "src/b.go", "old_text": "three", "new_text": "four"})
		wantText(t, call("run_command", args{"command": "cat src/b.go"}), "error: the command waits")
		wantText(t, call("list_files", nil), "error: the command waits")
		return "Next, check the number."
	})
	b.Model.Patience, b.Shell.User = time.Millisecond, user
	turn, err := b.Ask(t.Context(), b.set, "Count on.")
	wantText(t, turn.Reply, "> Next, check the number.", "exit status 0", "> four", `pending: edit "src/b.go"`)
	if err != nil || turn.Usage.InputTokens != 20 {
		t.Errorf("got %+v, %v", turn.Usage, err)
	}
}

func TestMulti(t *testing.T) {
	var started, running atomic.Int32
	paired := make(chan struct{})
	b := newBench(t, func(call caller) string {
		_, part, works := strings.Cut(call("briefing", nil), "== your part, ")
		if !works {
			wantText(t, call("delete_file", args{"path": "src/b.go"}), "error: ")
			return call("split_task", args{"parts": []string{"src/a.go one 1", "src/b.go three 3", "src/a.go one I"}})
		}
		if running.Add(1) > 2 {
			t.Error("more workers than the limit")
		}
		defer running.Add(-1)
		if started.Add(1) == 2 {
			close(paired)
		}
		<-paired
		words := strings.Fields(part)
		call("edit_file", args{"path": words[2], "old_text": words[3], "new_text": words[4]})
		return "Made it " + words[4]
	})
	b.Limits.USDPerReview = 7
	turn, err := b.Multi(t.Context(), b.set, "Use numerals.")
	changes := b.set.Changes()
	if err != nil || len(changes) != 2 || changes[0].After.Text != "1\ntwo\n" || changes[1].After.Text != "3\n" || len(turn.Conflicts) != 1 {
		t.Fatalf("got %+v, %+v, %v", turn, changes, err)
	}
	wantText(t, turn.Conflicts[0].Text, "1\n=======\nI\n", "part 3")
	wantText(t, turn.Reply, "Made it 1", "Made it 3")
	if last := b.model.Passes()[3]; turn.Usage.USD != 4 || last.MaxUSD != 2 {
		t.Errorf("spent %v, and a worker had %v", turn.Usage.USD, last.MaxUSD)
	}
}

func TestModelThatNeverStopsIsStopped(t *testing.T) {
	b := newBench(t, func(call caller) string {
		for range 400 {
			call("read_file", args{"path": "go.mod"})
		}
		return ""
	})
	if _, err := b.Ask(t.Context(), b.set, "Read."); err == nil || !strings.Contains(err.Error(), "300 tool calls") {
		t.Errorf("got %v", err)
	}
}
