package github_test

import (
	"slices"
	"testing"
	"time"

	"github.com/mergelens/mergelens/internal/comment"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/providers"
	"github.com/mergelens/mergelens/internal/testkit/githubtest"
	"github.com/mergelens/mergelens/internal/testkit/slow"
)

// reviewed returns a world whose pull request has a review with the comment "A fault.".
func reviewed(t *testing.T) world {
	t.Helper()
	w := newWorld(t)
	w.publish(t, w.read(t))
	return w
}

func (w world) publish(t *testing.T, pull pr.PullRequest) {
	t.Helper()
	at := pr.Position{Head: 5}
	fault := pr.Comment{Body: "A fault.", Anchor: pr.Anchor{Path: "a.txt", Side: pr.HeadSide, Start: at, End: at}}
	if _, err := w.provider.Submit(t.Context(), pull, pr.Text{Summary: "A summary.", Comments: []pr.Comment{fault}}); err != nil {
		t.Fatal(err)
	}
}

func (w world) inlineThread(t *testing.T) pr.Thread {
	t.Helper()
	threads, err := w.provider.Discussion(t.Context(), w.read(t))
	i := slices.IndexFunc(threads, func(t pr.Thread) bool { return t.Path != "" })
	if i < 0 {
		t.Fatalf("found no inline thread: %v", err)
	}
	return threads[i]
}

func (w world) reply(t *testing.T, body string) {
	t.Helper()
	if _, err := w.provider.Reply(t.Context(), w.read(t), w.inlineThread(t), body); err != nil {
		t.Fatal(err)
	}
}

func TestAPendingReviewRefusesAReply(t *testing.T) {
	t.Parallel()
	w := reviewed(t)
	earlier := w.read(t)
	w.pull.StartUnsentReply("A fault.", "Not yet said.")
	thread := w.inlineThread(t)
	equal(t, "published remarks", len(thread.Remarks), 1)
	for _, pull := range []pr.PullRequest{earlier, w.read(t)} {
		_, err := w.provider.Reply(t.Context(), pull, thread, "An answer.")
		wantError(t, err, providers.Refused, "has an unsent review here; submit or delete it")
	}
	equal(t, "replies", w.pull.Replies(), nil)

	w.pull.SubmitUnsentReview("With a summary, it is a review.")
	equal(t, "reviews", len(w.read(t).Reviews), 2)
}

func TestACommentByHandWithoutASummaryIsAReview(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.pull.StartUnsentReview("a.txt", "My own finding.")
	w.pull.SubmitUnsentReview("")
	equal(t, "reviews", len(w.read(t).Reviews), 1)
}

func TestAReplyIsNoReviewAfterItsCommentIsDeleted(t *testing.T) {
	t.Parallel()
	w := reviewed(t)
	body, err := comment.Reply(pr.NewID(), comment.Response{Finding: pr.Finding{ID: "f1"}, Message: "Yes."}, comment.Style{Capabilities: w.provider.Capabilities()})
	if err != nil {
		t.Fatal(err)
	}
	w.reply(t, body)
	stale := w.inlineThread(t)
	w.pull.DeleteComment("A fault.")
	equal(t, "reviews", len(w.read(t).Reviews), 1)
	if _, err = w.provider.Reply(t.Context(), w.read(t), stale, "Too late."); providers.KindOf(err) != providers.NotFound {
		t.Fatalf("got %v, want NotFound", err)
	}
}

func TestBotsInAThread(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.UseInstallationToken()
	w.provider = connect(t, w.User, false)
	w.publish(t, w.read(t))
	w.pull.ReplyAs("helper[bot]", "A fault.", "I agree.")
	w.pull.Reply("A fault.", "Why?")
	w.reply(t, "Because.")

	var got []pr.Remark
	for _, r := range w.inlineThread(t).Remarks[1:] {
		got = append(got, pr.Remark{Author: r.Author, Own: r.Own, Bot: r.Bot})
	}
	equal(t, "remarks", got, []pr.Remark{{Author: "helper[bot]", Bot: true}, {Author: "author"}, {Author: githubtest.ActionsBot, Own: true, Bot: true}})
	equal(t, "reviews", len(w.read(t).Reviews), 1)
}

func TestARequestOutlastsAReplyThatEndsItOnGitHub(t *testing.T) {
	slow.Test(t)
	t.Parallel()
	w := reviewed(t)
	w.EndRequestsOnReply()
	w.reply(t, "No request is open.")
	equal(t, "requests after the review", w.read(t).Requests, nil)

	time.Sleep(time.Second) // GitHub's times are in whole seconds
	w.pull.Request()
	requests := w.read(t).Requests
	w.reply(t, "I will look again.")
	equal(t, "requests after a reply", w.read(t).Requests, requests)
	w.pull.Withdraw()
	equal(t, "requests after a withdrawal", w.read(t).Requests, nil)

	w.pull.Request()
	w.pull.ReplyByHand("A fault.", "Soon.")
	equal(t, "requests after a reply by hand", len(w.read(t).Requests), 1)
	w.pull.ReviewByHand("Fine.")
	equal(t, "requests after another review", w.read(t).Requests, nil)
}
