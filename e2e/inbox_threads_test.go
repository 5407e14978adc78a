//go:build unix

package e2e

import (
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/testkit/providertest"
	"github.com/mergelens/mergelens/internal/testkit/reviewertest"
	"github.com/mergelens/mergelens/internal/view/jsondoc"
)

// shownThreads is the part of `threads -json` that these tests read.
type shownThreads struct {
	State   pr.State
	Stale   string
	Threads []jsondoc.Thread
}

// wantOwnReplies checks that the forge has one reply of ours in a thread for each text.
func (d *desk) wantOwnReplies(number int, texts ...string) jsondoc.Thread {
	d.t.Helper()
	shown := document[shownThreads](d, 0, "threads", d.address())
	thread := shown.Threads[number-1]
	own := slices.DeleteFunc(slices.Clone(thread.Replies), func(r jsondoc.Remark) bool { return !r.Own })
	if shown.Stale != "" || !slices.EqualFunc(own, texts, func(r jsondoc.Remark, text string) bool { return strings.Contains(r.Body, text) }) {
		d.t.Fatalf("want the replies %q to finding %d, got %+v", texts, number, shown)
	}
	return thread
}

func TestInboxAnswersTheAuthorOnRealGitea(t *testing.T) {
	t.Parallel()
	const (
		objection, afterthought, concession = "Nothing parses this file.", "It is only read by people.", "Plain text needs no digits."
		question, drafted, addition         = "Out of which order?", "It follows a word.", " Please look."
	)
	d := newDesk(t, newForge(t, "gitea"))
	d.model.set(twoFindings())
	d.apply()
	d.pull.Reply(remark20, objection)
	d.pull.Reply(remark21, question)
	d.pull.(providertest.Reacts).React(remark21, providertest.ThumbsUp)
	d.must("threads", d.address())
	wantText(t, d.must("inbox"), "2 replies; run `mergelens threads")

	// The row and its threads open from the state. Typed words survive a kill.
	d.proxy.breaks(anyRequest, answers(http.StatusUnauthorized))
	in := d.openInbox("NO_COLOR=1")
	in.await("1 with replies", "2 replies")
	in.press("Enter")
	in.await("thread 1/2", fault20, remark20, objection)
	in.press("L")
	in.write(concession)
	in.until(func() string {
		files, _ := filepath.Glob(d.path("home/state/edits/*/unsaved.json"))
		for _, file := range files {
			if text, _ := os.ReadFile(file); strings.Contains(string(text), concession) {
				return ""
			}
		}
		return "the words are not on disk"
	})
	if err := in.end(syscall.SIGKILL); err != nil {
		t.Fatal(err)
	}
	d.proxy.mend()
	in = d.openInbox()
	in.await("1 with replies 1/1") // the account is no longer blocked
	in.press("Enter")
	in.await("did not send it")
	in.press("L", "Enter")
	in.await("y send", concession, "reply, withdraw the finding and add your words to the learnings")

	// A reply that arrives during the preview is read first.
	d.pull.Reply(remark20, afterthought)
	in.until(func() string {
		in.press("y") // unless the inbox has seen the reply by itself
		if screen := in.run("capture-pane", "-p"); !strings.Contains(screen, afterthought) {
			return "the new reply is not shown:\n" + screen
		}
		return ""
	})
	d.wantOwnReplies(1)
	in.press("L", "Enter")
	in.await("y send", concession, afterthought)
	in.press("y")
	in.await("Added your words to", "withdrawn", question, "1 thumb up")
	if thread := d.wantOwnReplies(1, concession); thread.Outcome != pr.FindingWithdrawn {
		t.Errorf("got %+v", thread)
	}
	if files, _ := filepath.Glob(d.path("learnings/*/*/*/api.md")); len(files) != 1 {
		t.Errorf("got the learnings files %q", files)
	}

	// The reviewer drafts an answer, which the user discards, has drafted again, edits and sends.
	d.model.set(reviewertest.Answers(reviewertest.Answer{Stance: pr.Explain, Text: drafted, Path: "a.txt"}))
	in.press("D")
	in.await("Drafted answer, not sent", drafted)
	in.press("d", "y")
	in.await("Discarded the answer")
	in.press("D")
	in.await("is drafted", drafted)
	in.press("q")
	in.await("1 reply, 1 drafted answer")
	in.press("Enter", "e")
	in.write(addition)
	in.press("Enter")
	in.await("Saved the answer", "edited by you")
	in.run("resize-window", "-x", "60", "-y", "20")
	in.press("p")
	in.await("y send", drafted+addition)
	d.wantOwnReplies(2)
	in.press("y")
	in.await("Posted your reply")
	d.wantOwnReplies(2, drafted+addition)

	// The threads are a key away from the diff, and the row no longer asks for an answer.
	in.press("t")
	in.await("t threads")
	in.press("t")
	in.await("thread 1/2")
	in.press("q", "q")
	in.await("1 awaits your verdict")
	in.quit("q")
}

func TestThreadsAreShownOfflineAfterAMergeAndAfterLostState(t *testing.T) {
	const objection = "Nothing parses this file."
	onForges(t, oneWriteForges(), func(t *testing.T, d *desk) {
		t.Helper()
		short := "api#" + string(d.pull.Number())
		wantText(t, d.must("threads", d.address()), "You have posted no finding")
		d.model.set(twoFindings())
		d.apply()
		d.pull.Reply(remark20, objection)
		text := d.must("threads", short)
		wantText(t, text, "1. a.txt:20", fault20, "unanswered", "│ "+objection, "mergelens reply "+short+" 1 -draft")
		wantText(t, d.must("threads", short, "-json"), `"replies": []`)
		wantText(t, d.fails("threads", "api"), "is not one pull request")

		d.proxy.breaks(anyRequest, answers(http.StatusUnauthorized))
		wantText(t, d.must("threads", short), "this is what was stored", objection)
		d.proxy.mend()

		d.pull.Merge()
		d.loseState()
		text = d.must("threads", short)
		wantText(t, text, "merged", "1. a.txt:20", fault20, remark20, objection, "ignored", "mergelens state stats")
		if shown := document[shownThreads](d, 0, "threads", short); len(shown.Threads) != 2 || shown.Threads[0].Unanswered != 0 {
			t.Errorf("got %+v", shown)
		}
		wantText(t, d.must("inbox"), "Nothing needs you")
	})
}
