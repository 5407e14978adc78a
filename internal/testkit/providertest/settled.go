package providertest

import (
	"time"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/providers"
	"github.com/mergelens/mergelens/internal/testkit/gittest"
)

// tick is the least time that every forge can tell apart.
const tick = time.Second

func sparesSettled(s *scene) {
	const patience = 30 // ticks, since a forge may note a push in the background
	time.Sleep(tick)
	p := s.read()
	q := s.query(providers.All)
	q.Settled = map[pr.Key]providers.Version{p.Key: {Head: p.Head, BaseBranch: p.BaseBranch, UpdatedAt: p.UpdatedAt}}
	o := s.observe(q)
	s.holds("read, though unchanged", o)
	equal(s, "settled", each(o.Settled, func(seen providers.Sighting) pr.Ref { return seen.Ref }), []pr.Ref{p.Ref})

	s.pull.Push(gittest.Files{"c.txt": "x\n"})
	for range patience {
		if o = s.observe(q); len(o.Settled) == 0 {
			break
		}
		time.Sleep(tick)
	}
	s.holds("read after a push", o, s.pull)
}
