package simulation_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/hashicorp/go-hclog"

	"github.com/mergelens/mergelens/internal/apply"
	"github.com/mergelens/mergelens/internal/plan"
	"github.com/mergelens/mergelens/internal/providers"
	"github.com/mergelens/mergelens/internal/reconcile"
	"github.com/mergelens/mergelens/internal/reviewers"
	"github.com/mergelens/mergelens/internal/snapshot"
	"github.com/mergelens/mergelens/internal/spec"
	"github.com/mergelens/mergelens/internal/sys/secret"
)

const maxProcesses = 3

var errKilled = errors.New("the process is dead")

// A process is one run of the product. It moves only between resume and its next
// pause, so the seed alone decides how runs interleave.
type process struct {
	flaws

	h       *history
	name    string
	request reconcile.Request
	asks    bool // before it posts a new draft
	choice  apply.Choice
	world   *apply.World

	modelless   bool   // its command never needs a reviewer
	opened      view   // that it is to post from the inbox
	adding      string // the words of draft add
	approved    *draft // that the user last said yes to
	wantsAnswer bool   // it is reply -draft
	cannotFetch bool   // git failed when it last followed comments

	// These are as they were at its start.
	workspace workspace
	state     *folder
	meant     map[string]*repository

	names map[*repository]string // when it planned
	seen  map[*pull]*sight
	heard map[*pull]int // the forge's serial when it last read the threads
	plan  plan.Plan

	action   plan.Action // that it is carrying out
	attempt  revision    // that it is reviewing
	answered []question  // in that action

	resumed, paused chan struct{}
	interrupt       context.CancelFunc
	wakeAt          time.Time
	waitsFor        string // a lock
	dead            bool
}

func (h *history) newProcess(request reconcile.Request) *process {
	h.started++
	p := &process{
		h: h, name: fmt.Sprint("run ", h.started), request: request,
		workspace: h.workspace, state: h.state, meant: maps.Clone(h.state.meant), seen: map[*pull]*sight{},
		names: map[*repository]string{}, heard: map[*pull]int{},
		resumed: make(chan struct{}), paused: make(chan struct{}),
	}
	p.workspace.declared = slices.Clone(p.workspace.declared)
	w := p.workspace.spec()
	p.world = &apply.World{
		Workspace: w,
		Forges:    map[*spec.Account]providers.Provider{w.Accounts[0]: client{process: p}},
		Reviewers: map[*spec.Reviewer]reviewers.Resolved{w.Reviewers[0]: {Spec: w.Reviewers[0], Model: model{}}},
		Drafter:   drafter{p}, Locator: locator{p}, Clock: p, Scheduler: unscheduled{}, Log: hclog.NewNullLogger(),
		Cache: snapshot.Cache{Dir: h.disks.cache}, Secrets: func() []secret.Value { return nil },
	}
	if h.sabotage != nil {
		h.sabotage(p)
	}
	return p
}

// start makes the process ready to run a command.
func (p *process) start(kind, detail string, command func(context.Context) error) {
	h := p.h
	if len(h.processes) > 0 {
		h.happened["overlap"]++
	}
	h.note(kind, "%s %s", p.name, detail)
	h.processes = append(h.processes, p)
	p.world.Store, p.state.idle = p.state.idle[0], p.state.idle[1:]
	ctx, cancel := context.WithCancel(context.Background())
	p.interrupt = cancel
	go func() {
		<-p.resumed
		if err := command(ctx); err != nil && !p.dead {
			h.note("error", "%s: %v", p.name, err)
		}
		cancel()
		p.state.idle = append(p.state.idle, p.world.Store)
		h.processes = slices.DeleteFunc(h.processes, func(other *process) bool { return other == p })
		p.paused <- struct{}{}
	}()
}

func (p *process) isReady() bool {
	return !p.wakeAt.After(p.h.now) && !p.isKeptFrom(p.waitsFor)
}

func (p *process) resume() {
	p.state.user = p
	p.resumed <- struct{}{}
	<-p.paused
}

// pause lets anything happen, until the process is resumed.
func (p *process) pause() {
	if !p.dead {
		p.paused <- struct{}{}
		<-p.resumed
	}
}

// step is a point at which the process may pause, with a chance in percent.
func (p *process) step(ctx context.Context, chance int) error {
	if !p.state.writing && (p.h.chance(chance) || p.h.stepwise && chance > 0) {
		p.pause()
	}
	if p.dead {
		return errKilled
	}
	return ctx.Err()
}

// kill ends a process that has paused.
func (p *process) kill() {
	p.die()
	p.resume()
}

// die frees the process's locks. Its goroutines run out, but every call of theirs fails.
func (p *process) die() {
	p.dead = true
	maps.DeleteFunc(p.state.locks, func(_ string, l *lock) bool { return l.process == p })
}

func (p *process) Now() time.Time { return p.h.now }

func (p *process) SleepUntil(ctx context.Context, t time.Time) error {
	if ctx.Err() != nil || !t.After(p.h.now) {
		return p.step(ctx, 10)
	}
	for p.wakeAt = t; p.h.now.Before(t) && !p.dead && ctx.Err() == nil; {
		p.pause()
		p.wakeAt = t
	}
	p.wakeAt = time.Time{}
	return p.step(ctx, 0)
}

type unscheduled struct{}

func (unscheduled) Observe(context.Context) plan.Schedule { return plan.Schedule{} }
func (unscheduled) Reconcile(context.Context) error       { return nil }
