package providertest

import (
	"time"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/providers"
)

// watching returns a query that watches the pull request as it is now.
func (s *scene) watching(scope providers.Scope) providers.Query {
	s.Helper()
	p, q := s.read(), s.query(scope)
	q.Watched = map[pr.Key]providers.Watch{p.Key: {Ref: p.Ref, UpdatedAt: p.UpdatedAt}}
	return q
}

func watchesForReplies(s *scene) {
	s.review()
	if len(s.read().Requests) > 0 {
		s.pull.Withdraw()
	}
	wait := tick
	if s.subject.Scratch { // only a real forge is slow to show a change
		wait = max(wait, s.can().UpdateDelay)
	}
	time.Sleep(wait)

	p := s.read()
	outOfScope, settled, unknown := s.watching(providers.Requested), s.watching(providers.All), s.query(providers.Requested)
	settled.Settled = map[pr.Key]providers.Version{p.Key: {Head: p.Head, BaseBranch: p.BaseBranch, UpdatedAt: p.UpdatedAt}}
	unknown.Watched = map[pr.Key]providers.Watch{p.Key: {Ref: p.Ref}}
	s.holds("read, though unchanged", s.observe(outOfScope))
	s.holds("read, though unchanged and settled", s.observe(settled))
	s.holds("read when its time is not known", s.observe(unknown), s.pull)

	s.pull.Reply("B:", "Why?")
	s.holds("read after a reply", s.observe(outOfScope), s.pull)
	o := s.observe(settled)
	s.holds("read after a reply, though settled", o, s.pull)
	equal(s, "settled after a reply", o.Settled, nil)
}

func watchesForClosing(s *scene) {
	s.review()
	q := s.watching(providers.Requested)
	s.pull.Merge()
	o := s.observe(q)
	s.holds("read after merging", o, s.pull)
	equal(s, "state", o.PullRequests[0].State, pr.Merged)
}
