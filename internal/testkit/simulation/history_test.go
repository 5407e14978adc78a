// Package simulation_test runs the real planner, apply, posting protocol and state
// through seeded histories of faults. See docs/contributing/simulation.md.
package simulation_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/reconcile"
)

// A history is one seed's world: a forge, a user with a workspace and a state, and
// all that happens to them. Only one goroutine at a time touches it.
type history struct {
	rand     *rand.Rand
	sabotage func(*process)
	disks    *disks

	now       time.Time
	forge     forge
	workspace workspace
	state     *folder
	drafts    []*draft
	byID      map[pr.ID]*draft
	processes []*process // those that are running
	started   int

	faults   int // how likely they are, in percent
	ownWork  int // how likely the user is to write in a draft, in percent
	talking  int // how likely they are to deal with the threads, in percent
	diskFull bool
	stepwise bool // processes pause wherever they can

	findingLines []int // of every draft, unless it is nil
	idsByLine    bool  // a finding has the ID that the user's first comment on its line gets

	lines      []string
	happened   map[string]int
	violations []violation
}

func newHistory(seed uint64, d *disks) *history {
	h := &history{
		rand: rand.New(rand.NewPCG(seed, 0)), disks: d, happened: map[string]int{}, byID: map[pr.ID]*draft{},
		now: time.Date(2030, 1, 1, 9, 0, 0, 0, time.UTC),
	}
	h.state, h.forge.targets = h.newFolder(), map[pr.Commit]int{}
	return h
}

// play runs a seed's history to its end. Any sabotage is done to each of its processes.
func play(seed uint64, d *disks, sabotage func(*process)) *history {
	h := newHistory(seed, d)
	h.sabotage = sabotage
	defer d.wipe()
	h.begin()
	h.misbehave()
	h.faults, h.diskFull = 0, false
	h.note("faults stop", "")
	h.drain()
	h.settle()
	return h
}

func (h *history) begin() {
	h.faults, h.forge.kind = pick(h, 20, 45, 70), pick(h, kinds...)
	h.ownWork = pick(h, 0, 30, 70)
	h.note(h.forge.name, "")
	for range 1 + h.rand.IntN(2) {
		repo := h.newRepository(h.newName())
		h.workspace.declared = append(h.workspace.declared, declaration{repo: repo, name: repo.name, consent: true})
		h.open(repo)
	}
	h.workspace.perDay = pick(h, 2, 100, 100)
	h.setTrigger()
	h.setPost()
	if h.talking = pick(h, 0, 0, 0, 0, 0, 60); h.talking > 0 {
		h.workspace.draftsAnswers = h.chance(60)
		h.beginTalk()
	}
}

// misbehave mixes a few runs with all that can happen to them.
func (h *history) misbehave() {
	runs, busy, lagging := 2+h.rand.IntN(5)+h.ownWork/15+h.talking/20, pick(h, 8, 15, 30), pick(h, 0, 90)
	for h.violations == nil && (h.started < runs || len(h.processes)+len(h.forge.flights) > 0) {
		idle := len(h.processes) == 0
		orphaned := idle && len(h.forge.flights) > 0 // the most dangerous time for a run
		switch ready := h.ready(); {
		case orphaned && h.chance(50):
			h.newProcess(reconcile.Request{}).startPass("apply -auto-approve", "")
		case orphaned && h.chance(20):
			h.awaitNext()
		case idle || h.chance(busy):
			h.act(h.started < runs)
		case len(ready) == 0:
			h.awaitNext()
		case h.chance(lagging):
			ready[len(ready)-1].resume() // so that a whole run fits between two steps of an older one
		default:
			pick(h, ready...).resume()
		}
	}
}

// drain lets every process end, and every write land.
func (h *history) drain() {
	for len(h.processes)+len(h.forge.flights) > 0 {
		if ready := h.ready(); len(ready) > 0 {
			pick(h, ready...).resume()
		} else {
			h.awaitNext()
		}
	}
}

func (h *history) ready() []*process {
	return slices.DeleteFunc(slices.Clone(h.processes), func(p *process) bool { return !p.isReady() })
}

// awaitNext moves the clock to when a process wakes or a write lands.
func (h *history) awaitNext() {
	var times []time.Time
	for _, p := range h.processes {
		if p.wakeAt.After(h.now) {
			times = append(times, p.wakeAt)
		}
	}
	for _, f := range h.forge.flights {
		times = append(times, f.landsAt)
	}
	if len(times) == 0 {
		h.violate(converges, "the runs wait for each other")
		h.processes[0].kill()
		return
	}
	h.advance(slices.MinFunc(times, time.Time.Compare).Sub(h.now))
}

// advance moves the clock. Writes land on the way, but no process takes a step.
func (h *history) advance(d time.Duration) {
	end := h.now.Add(d)
	slices.SortStableFunc(h.forge.flights, func(a, b flight) int { return a.landsAt.Compare(b.landsAt) })
	for len(h.forge.flights) > 0 && !h.forge.flights[0].landsAt.After(end) {
		f := h.forge.flights[0]
		h.now, h.forge.flights = f.landsAt, h.forge.flights[1:]
		f.land()
	}
	h.now = end
}

// note adds a line to the history, and counts its kind.
func (h *history) note(kind, format string, args ...any) {
	h.happened[kind]++
	h.lines = append(h.lines, fmt.Sprintf("%s  %-20s %s", h.now.Format("15:04:05.000"), kind, fmt.Sprintf(format, args...)))
}

func (h *history) chance(percent int) bool { return h.rand.IntN(100) < percent }

// oneIn decides on a fault that, at worst, hits about one call in n.
func (h *history) oneIn(n int) bool { return h.rand.IntN(70*n) < h.faults }

// within returns a time shorter than limit. Faults hide at the edges, so it favours those.
func (h *history) within(limit time.Duration) time.Duration {
	return pick(h, 0, time.Duration(h.rand.Int64N(limit.Milliseconds()))*time.Millisecond, limit-time.Millisecond)
}

func pick[T any](h *history, choices ...T) T { return choices[h.rand.IntN(len(choices))] }
