//go:build unix

package e2e

import (
	"strings"
	"testing"

	"github.com/mergelens/mergelens/internal/testkit/gittest"
)

func TestInboxUndoesRestoresAndShowsWhatIsNew(t *testing.T) {
	const own = "These two lines belong together."
	d, _ := onGitHub(t)
	d.model.set(twoFindings())
	d.must("plan", "-review")

	in := d.openInbox()
	in.press("Enter", "d")
	in.await("[dropped]")
	in.press("u")
	in.await("Undid", "1 major 1 minor")
	in.press("d", "d")
	in.await("Restored finding 1", "1 major 1 minor")
	in.press("k", "v", "j", "n", "k", "c")
	in.await("Comment on a.txt:20-21")
	in.write(own)
	in.press("Enter", "a")
	in.await("y post")
	in.press("q")
	in.await("keeps your verdict")
	in.press("u", "p")
	in.await("Comment as", "y post")
	in.press("y")
	in.await("Posted")
	wantText(t, said(d.wantReviews(1)[0]), own, remark20, remark21)

	d.pull.Push(gittest.Files{"b.txt": "a later line\n"})
	in.press("C-r")
	in.await("the author pushed")
	in.press("Enter")
	in.await("a.txt", "b.txt")
	in.press("i")
	if screen := in.await("since your review", "a later line"); strings.Contains(screen, "a.txt") {
		t.Errorf("a file that was reviewed is shown:\n%s", screen)
	}
}

func TestInboxKeepsTheWordsForADroppedFinding(t *testing.T) {
	const words, reminder = " And more.", "did not save it"
	d, _ := onGitHub(t)
	d.model.set(twoFindings())
	d.must("plan", "-review")

	in := d.openInbox()
	in.press("Enter", "e")
	in.await("Edit finding 1")
	in.write(words)
	in.press("Escape")
	in.await("Your words are kept")
	in.press("q")
	d.must("draft", "drop", d.address(), "1")
	in.press("Enter")
	if screen := in.await("[dropped]"); strings.Contains(screen, reminder) {
		t.Errorf("there is a reminder of words that cannot be saved:\n%s", screen)
	}
	in.press("N", "e")
	in.await("Press d to restore it")
	in.press("d", "j")
	in.await(reminder, "Press e")

	d.pull.Push(gittest.Files{"b.txt": "a later line\n"})
	in.press("C-r")
	in.await("pushed", reminder)
	in.press("e")
	in.await("Edit finding 1", remark20+words)
	in.press("Escape")
	in.await("Your words are kept")
	in.press("q")

	d.must("draft", "discard", d.address())
	in.press("C-r")
	in.await("1 request")
	in.press("Enter")
	in.await(reminder, "Press c")
	in.press("G", "k", "c")
	in.await("Comment on", remark20+words)
}
