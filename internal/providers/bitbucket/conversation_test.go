package bitbucket_test

import (
	"testing"
	"time"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/providers"
)

func TestASummaryHasReplies(t *testing.T) {
	w := newWorld(t)
	_, pull := w.open()
	_, err := w.provider().Submit(t.Context(), w.read(pull), pr.Text{Summary: "Summary."})
	w.must(err)
	pull.ReplyToSummary("Summary.", "Why?")
	threads, err := w.provider().Discussion(t.Context(), w.read(pull))
	w.must(err)
	equal(w, "threads", len(threads), 1)
	equal(w, "the reply", threads[0].Remarks[1].Body, "Why?")
}

func TestWatchingStaysWithinTheAllowance(t *testing.T) {
	w := newWorld(t)
	repo, pull := w.open()
	repo.Backdate(time.Minute) // a run trusts only the time of an older change
	p := w.read(pull)
	q := query("acme/api")
	q.Settled = map[pr.Key]providers.Version{p.Key: {Head: p.Head, BaseBranch: p.BaseBranch}}
	q.Watched = map[pr.Key]providers.Watch{p.Key: {Ref: p.Ref, UpdatedAt: p.UpdatedAt}}
	before := w.Spent()
	equal(w, "settled", len(w.observe(q).Settled), 1)
	equal(w, "calls while nothing changes", w.Spent()-before, 1)

	pull.Comment("Why?")
	q.Spent = 800
	before = w.Spent()
	equal(w, "read without an allowance", len(w.observe(q).PullRequests), 0)
	equal(w, "calls without an allowance", w.Spent()-before, 0)
	q.Spent = 0
	equal(w, "read with one", len(w.observe(q).PullRequests), 1)
}
