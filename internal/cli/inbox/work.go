package inbox

import (
	"context"
	"sync"
	"time"

	tea "charm.land/bubbletea/v2"
)

// A result is the end of a job. It runs in Update, so it may change the model.
type result func()

// A job is slow work. It runs on a goroutine of its own, so it must not read or change
// the model.
type job func(context.Context) (result, error)

// A worker runs jobs. Unlike commands of Bubble Tea, they can be waited for, so the state
// is never closed under a job.
type worker struct {
	ctx     context.Context //nolint:containedctx // Update has no context to pass on
	send    func(tea.Msg)
	running sync.WaitGroup
}

// then hands a result to Update. Update itself must not call it.
func (w *worker) then(r result) { w.send(r) }

// start runs a job, and then ends with its result or its error.
func (w *worker) start(ctx context.Context, j job, end func(result, error)) {
	w.running.Go(func() {
		r, err := j(ctx)
		w.then(func() { end(r, err) })
	})
}

// An activity is a job that the screen shows with a spinner.
type activity struct {
	step  string
	since time.Time
}

// A wait is the job that the user waits for. Keys are kept until it ends, so that each
// acts on the result of the one before it.
type wait struct {
	activity

	cancel context.CancelFunc // nil if the job changes something, and so must finish
}

func (m *model) saving() bool { return m.waiting != nil && m.waiting.cancel == nil }

// behind runs a job while the user goes on.
func (m *model) behind(j job) { m.worker.start(m.worker.ctx, j, m.finish) }

// save runs a job that changes something, and reads the list again after it.
func (m *model) save(step string, j job) {
	m.waiting = &wait{activity: activity{step, time.Now()}}
	m.listings++ // a list that is on its way would be out of date
	m.worker.start(m.worker.ctx, j, func(r result, err error) {
		m.waiting = nil
		m.finish(r, err)
		m.readList()
	})
}

// showStep says how far the job is that the user waits for. That job calls it.
func (m *model) showStep(step string) {
	m.worker.then(func() {
		if m.waiting != nil {
			m.waiting.step = step
		}
	})
}

// load runs a job that the user may give up with esc.
func (m *model) load(step string, j job) {
	ctx, cancel := context.WithCancel(m.worker.ctx)
	w := &wait{activity{step, time.Now()}, cancel}
	m.waiting = w
	m.worker.start(ctx, j, func(r result, err error) {
		cancel()
		if m.waiting == w {
			m.waiting = nil
			m.finish(r, err)
		}
	})
}

func (m *model) finish(r result, err error) {
	if r != nil {
		r()
	}
	if err != nil {
		m.fail(err)
	}
}

// after runs a result later.
func after(d time.Duration, r result) tea.Cmd {
	return tea.Tick(d, func(time.Time) tea.Msg { return r })
}

// redrawAfter returns a later time, at which the screen is drawn again.
func (m *model) redrawAfter(d time.Duration) time.Time {
	at := m.app.Clock.Now().Add(d)
	m.command(after(d, func() {}))
	return at
}

func (m *model) reached(t time.Time) bool { return !m.app.Clock.Now().Before(t) }
