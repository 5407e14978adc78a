package gitlab_test

import (
	"strings"
	"testing"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/providers"
	"github.com/mergelens/mergelens/internal/testkit/gittest"
)

func (f *fixture) threads() []pr.Thread {
	f.Helper()
	threads, err := f.provider.Discussion(f.Context(), f.read())
	f.must(err)
	return threads
}

func TestOnlyAPersonResolvesAThread(t *testing.T) {
	f := setUp(t)
	f.server.ResolveOutdated()
	for _, body := range []string{"by a person", "by the push"} {
		f.must(f.comment(f.read(), onLine(pr.Position{Head: 5}), body))
	}
	f.mr.Resolve("by a person")
	f.mr.Push(gittest.Files{"a.txt": strings.Replace(revised, "5\n", "V\n", 1)})

	equal(f, "resolved on the server", f.mr.Published()[0].Comments[1].Resolved, true)
	threads := f.threads()
	equal(f, "resolved", []bool{threads[0].Resolved, threads[1].Resolved}, []bool{true, false})
	equal(f, "remarks beside the system note", len(threads[1].Remarks), 1)
}

func TestAReplyRunsNoQuickAction(t *testing.T) {
	f := setUp(t)
	f.must(f.comment(f.read(), onLine(pr.Position{Head: 5}), "A fault."))
	for _, thread := range []pr.Thread{f.threads()[0], {}} {
		_, err := f.provider.Reply(f.Context(), f.read(), thread, "Fine.\n\r/merge")
		f.fails(err, providers.Refused, "quick action")
	}
	equal(f, "quick actions", f.mr.QuickActions(), nil)
}

func TestASummaryHasReplies(t *testing.T) {
	f := setUp(t)
	_, err := f.provider.Submit(f.Context(), f.read(), pr.Text{Summary: "Summary."})
	f.must(err)
	f.mr.ReplyToSummary("Summary.", "Why?")
	threads := f.threads()
	equal(f, "threads", len(threads), 1)
	equal(f, "the reply", threads[0].Remarks[1].Body, "Why?")
}

func TestASkinToneIsStillAThumb(t *testing.T) {
	f := setUp(t)
	f.must(f.comment(f.read(), onLine(pr.Position{Head: 5}), "A fault."))
	f.mr.React("A fault.", "thumbsdown_tone3")
	threads := f.threads()
	got, err := f.provider.Reactions(f.Context(), f.read(), threads)
	f.must(err)
	equal(f, "reactions", got, map[string]pr.Reactions{threads[0].ID: {Down: 1}})
}

func TestAReplyWithinTheMinuteIsSeenOnlyWithoutATime(t *testing.T) {
	f := setUp(t)
	f.server.ThrottleUpdates()
	f.must(f.comment(f.read(), onLine(pr.Position{Head: 5}), "A fault."))
	f.mr.Withdraw()
	pull := f.read()
	f.mr.Reply("A fault.", "Why?")

	q := providers.Query{Watched: map[pr.Key]providers.Watch{pull.Key: {Ref: pull.Ref, UpdatedAt: pull.UpdatedAt}}}
	equal(f, "read with the time", len(f.observe(q).PullRequests), 0)
	q.Watched[pull.Key] = providers.Watch{Ref: pull.Ref}
	equal(f, "read without it", len(f.observe(q).PullRequests), 1)
}
