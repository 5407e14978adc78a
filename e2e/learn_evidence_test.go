//go:build unix

package e2e

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/testkit/apitest"
	"github.com/mergelens/mergelens/internal/testkit/githubtest"
	"github.com/mergelens/mergelens/internal/testkit/gittest"
	"github.com/mergelens/mergelens/internal/testkit/reviewertest"
)

func TestAReplyIsNotSentAfterAnUnseenEdit(t *testing.T) {
	d := disputed(t)
	run := d.atTerminal("reply", d.address(), "1", "-draft")
	run.await("Send this answer?")
	d.pull.(*githubtest.PullRequest).EditComment(objection20, "You are right.")
	run.answer("ot now:", "y")
	run.exits(1)
	d.wantSaid(rebuttal20, 0)
}

func TestLearningFromAPatternsRepository(t *testing.T) {
	d, _ := onGitHub(t)
	d.write("repository.hcl", `repository "acme/*" {}`)
	d.must("consent", "-auto-approve")
	files := gittest.Files{"a.txt": numbered(map[int]string{10: "line ten", 20: fault20, 30: "line thirty"})}
	d.pull.Push(files)
	ten := pr.Claim{Path: "a.txt", Line: 10, Quote: "line ten", Severity: pr.Major, Title: "Ten is a word", Comment: "The index needs digits."}
	thirty := pr.Claim{Path: "a.txt", Line: 30, Quote: "line thirty", Severity: pr.Minor, Title: "Thirty is a word", Comment: "It sorts badly."}
	d.propose(pr.NoVerdict, ten, finding20(), thirty)
	d.must("plan", "-review")
	d.write("editor.sh", `sed 's/It sorts badly./Please use digits here./' "$1" > edited.md && cp edited.md "$1"`)
	d.env = append(d.env, "EDITOR=sh editor.sh")
	d.must("draft", "edit", d.address())
	d.must("draft", "post", d.address())
	token := reviewertest.Token(9)
	d.pull.Reply(ten.Comment, "Nothing indexes this. Log in with "+token)
	d.pull.Resolve(remark20)
	d.must("reply", d.address(), "1", "-withdraw")

	d.pull = d.repo.Open("Spell out ten", files)
	d.propose(pr.NoVerdict, ten)
	d.must("plan", "-review")

	var served atomic.Value
	d.model.set(func(ctx context.Context, c *reviewertest.Client) (string, error) {
		_, linesErr := c.Read(ctx, "learnings", nil)
		evidence, evidenceErr := c.Read(ctx, "evidence", nil)
		served.Store(evidence)
		_, err := c.Call(ctx, "submit_proposals", reviewertest.Args{"proposals": []reviewertest.Args{
			{"line": "Numbers may be words.", "evidence": []string{"E1", "E2", "E3"}, "why": "They were rejected."},
		}})
		return "", errors.Join(linesErr, evidenceErr, err)
	})
	run := d.atTerminal("learn", "-suggest")
	run.answer("quit]", "y")
	run.answer("Drop 1 finding?", "y")
	run.exits(0)
	evidence := served.Load().(string)
	wantText(t, evidence, ": withdrawn", ": dismissed", ": reworded", "Nothing indexes this.", thirty.Comment, "Please use digits here.")
	if strings.Contains(evidence, token) {
		t.Error("the credential in the reply reached the model")
	}
	if d, _ := d.record().Newest(); !d.Findings[0].Dropped {
		t.Errorf("the like finding still waits: %+v", d.Findings)
	}
}

func TestLearningKeepsToTheDollarLimits(t *testing.T) {
	t.Parallel()
	d := newAPIDesk(t, "anthropic", dollarAToken, smallChange())
	d.limit("")
	d.must("plan", "-review")
	d.must("draft", "drop", d.address(), "1")
	reviewed, requests := d.today(), len(d.server.Requests())
	propose := func() {
		d.server.SetScript(apitest.Steps(apitest.Call("learnings", `{}`), apitest.Call("evidence", `{}`), apitest.Call("submit_proposals", `{"proposals": []}`)))
	}

	d.limit(fmt.Sprint("usd_per_day = ", reviewed.USD))
	wantText(t, d.fails("learn", "-suggest"), "usd_per_day")
	if len(d.server.Requests()) != requests {
		t.Fatal("a run was started beyond the day's limit")
	}
	propose()
	d.limit("usd_per_review = 1")
	wantText(t, d.fails("learn", "-suggest"), "usd_per_review")
	if n := len(d.server.Requests()) - requests; n > 1 {
		t.Fatalf("%d requests were made, though the first used up the limit", n)
	}
	propose()
	d.limit("")
	wantText(t, d.must("learn", "-suggest"), "the run cost about", "proposes no new change")
	if today := d.today(); today.USD <= reviewed.USD || today.Reviews != reviewed.Reviews+2 {
		t.Errorf("the day went from %+v to %+v with two runs", reviewed, today)
	}
}
