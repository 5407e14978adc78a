//go:build unix

package e2e

import (
	"testing"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/testkit/reviewertest"
)

func TestADraftedAnswerIsReadEditedAndConfirmed(t *testing.T) {
	d, _ := onGitHub(t)
	d.apply()
	d.pull.Reply(remark20, "No reader parses it.")
	d.model.set(reviewertest.Answers(reviewertest.Answer{Stance: pr.Concede, Text: "You are right about that.", Path: "a.txt", Line: 20, Quote: fault20}))
	d.write("edited.md", "You are right about that. Thanks, @author.\n")
	d.env = append(d.env, "EDITOR=cp edited.md")

	run := d.atTerminal("reply", d.address(), "1", "-draft")
	wantText(t, run.answer("Send this answer?", "e"), "No reader parses it.", "You are right about that.")
	wantText(t, run.answer("Send this answer?", "y"), "Thanks, @author.")
	run.answer("Withdraw the finding too", "y")
	run.await("the finding is withdrawn")
	run.exits(0)
	d.wantSaid("Thanks, @author.", 1)
	d.wantSaid("edited it", 1)
}
