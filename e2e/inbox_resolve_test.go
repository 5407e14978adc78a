//go:build unix

package e2e

import (
	"testing"

	"github.com/mergelens/mergelens/internal/pr"
)

func TestInboxResolvesAThreadWithoutWords(t *testing.T) {
	d, _ := onGitHub(t)
	d.propose(pr.NoVerdict, finding20())
	d.apply()
	d.pull.Reply(remark20, "It is meant to be a word.")
	d.must("threads", d.address())

	in := d.openInbox("NO_COLOR=1")
	in.await("1 with replies")
	in.press("Enter")
	in.await("It is meant to be a word.")
	in.press("x")
	in.await("y send", "you will resolve the thread", "No words are sent")
	in.press("y")
	in.await("dismissed")
	if thread := d.wantOwnReplies(1); !thread.Resolved || thread.Unanswered != 0 {
		t.Errorf("got %+v", thread)
	}
}
