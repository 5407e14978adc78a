package view

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/mattn/go-runewidth"

	"github.com/mergelens/mergelens/internal/plan"
)

const frameTime = 120 * time.Millisecond

// Progress follows a run. On a terminal it keeps a live line for each change in
// hand; elsewhere it says once that each has begun.
type Progress struct {
	status  Text
	results Text
	size    func() (width, height int) // nil without a terminal
	stop    chan struct{}

	mu     sync.Mutex
	active []*activity
	drawn  int  // live lines on the screen
	held   bool // someone else has the screen
	queued []plan.Outcome
	turn   sync.Mutex // taken by that someone
}

type activity struct {
	address, account, step string
	since                  time.Time
}

// NewProgress writes progress to status, and outcomes to results. Close ends it.
func NewProgress(status, results Text, size func() (width, height int)) *Progress {
	p := &Progress{status: status, results: results, size: size, stop: make(chan struct{})}
	if size != nil {
		go p.animate()
	}
	return p
}

func (p *Progress) animate() {
	ticks := time.Tick(frameTime)
	for {
		select {
		case <-p.stop:
			return
		case <-ticks:
			p.update(func() {})
		}
	}
}

// Step says what a change is busy with.
func (p *Progress) Step(e plan.Entry, step string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if i := p.index(e.Address, e.Account); i >= 0 {
		p.active[i].step = step
		return
	}
	p.active = append(p.active, &activity{e.Address, e.Account, step, time.Now()})
	if p.size == nil && !p.held {
		p.status.line(faint.f("%s: %s started", e.Address, e.Action))
	}
}

// Done reports a change's outcome.
func (p *Progress) Done(o plan.Outcome) {
	p.update(func() {
		if i := p.index(o.Address, o.Account); i >= 0 {
			p.active = slices.Delete(p.active, i, i+1)
		}
		p.queued = append(p.queued, o)
	})
}

// Hold lends the screen to f, one caller at a time. Work goes on meanwhile.
func (p *Progress) Hold(f func()) {
	p.turn.Lock()
	defer p.turn.Unlock()
	p.update(func() { p.held = true })
	defer p.update(func() { p.held = false })
	f()
}

// Close clears the live lines.
func (p *Progress) Close() {
	close(p.stop)
	p.update(func() { p.active = nil })
}

func (p *Progress) index(address, account string) int {
	return slices.IndexFunc(p.active, func(a *activity) bool { return a.address == address && a.account == account })
}

// update makes a change, and brings the screen into line with it.
func (p *Progress) update(change func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	change()
	if p.drawn > 0 {
		fmt.Fprintf(p.status.W, "\r\x1b[%dA\x1b[J", p.drawn)
		p.drawn = 0
	}
	if p.held {
		return
	}
	for _, o := range p.queued {
		p.results.Outcome(o)
	}
	p.queued = nil
	if p.size != nil {
		p.draw()
	}
}

func (p *Progress) draw() {
	spinner := []rune("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏")
	width, height := p.size()
	// A line that wrapped or scrolled away could not be taken back.
	for _, a := range p.active[:min(len(p.active), max(height-1, 1))] {
		elapsed := time.Since(a.since)
		text := fmt.Sprintf("%s  %s  %s", a.address, elapsed.Truncate(time.Second), a.step)
		p.status.row(cyan.f("  %c ", spinner[int(elapsed/frameTime)%len(spinner)]), plain.of(fit(text, min(width, MaxWidth)-5)))
		p.drawn++
	}
}

// fit cuts text to a number of terminal columns.
func fit(text string, columns int) string {
	return runewidth.Truncate(strings.ReplaceAll(inert(text), "\t", " "), max(columns, 1), "…")
}
