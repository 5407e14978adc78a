//go:build unix

package e2e

import (
	"os"
	"strings"
	"testing"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/testkit/gittest"
	"github.com/mergelens/mergelens/internal/testkit/reviewertest"
)

func TestAnAnswerOnDemandKeepsTheUsersEdit(t *testing.T) {
	d := disputed(t)
	draft := []string{"reply", d.address(), "1", "-draft"}
	wantText(t, d.fails("reply", d.address(), "7", "-draft"), "no finding 7")
	reviewer, err := os.ReadFile(d.path("reviewer.hcl"))
	if err != nil {
		t.Fatal(err)
	}
	d.write("reviewer.hcl", strings.Replace(string(reviewer), `"{{mcp_config}}"`, `"{{mcp_config}}", "another"`, 1))
	wantText(t, d.fails(draft...), "mergelens consent")
	d.write("reviewer.hcl", string(reviewer))
	d.wantAnswerRuns(0)

	wantText(t, d.must(draft...), rebuttal20, "Nothing was sent")
	d.must(draft...)
	d.wantAnswerRuns(1)

	d.pull.Push(gittest.Files{"a.txt": numbered(map[int]string{20: "line 20.0"})})
	d.model.set(reviewertest.Answers(reviewertest.Answer{Stance: pr.Settled, Text: "The last push fixes it.", Path: "a.txt"}))
	d.write("edited.md", "Fixed, in my own words.\n")
	d.env = append(d.env, "EDITOR=cp edited.md")
	terminal := d.atTerminal(draft...)
	wantText(t, terminal.answer("Send this answer?", "e"), "The last push fixes it.")
	terminal.await("in my own words")
	terminal.answer("Send this answer?", "n")
	terminal.await("Nothing was sent")

	d.pull.Reply(remark20, "And what about line 21?")
	d.configure(draftsAnswers)
	d.apply()
	wantText(t, d.must(draft...), "in my own words", "the thread has changed")
	d.wantAnswerRuns(2)
	edited := d.wantAnswers(pr.Discarded, pr.Edited)

	d.must("reply", d.address(), "1", "-answer="+string(edited.ID), "-discard")
	d.apply()
	fresh := d.wantAnswers(pr.Discarded, pr.Discarded, pr.Manual)
	d.must("reply", d.address(), "1", "-answer="+string(fresh.ID))
	d.wantAnswers(pr.Discarded, pr.Discarded, pr.Sent)
	wantText(t, d.fails(draft...), "no reply to answer")
	d.wantAnswerRuns(3)
}
