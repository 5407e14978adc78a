package proof

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/mergelens/mergelens/internal/review/analysis/checks"
	"github.com/mergelens/mergelens/internal/snapshot"
)

// MaxRuns is how many tests one pass may run.
const MaxRuns = 8

// maxTime bounds all the runs of a pass together, and then the judging of its proofs.
const maxTime = 10 * time.Minute

var (
	// ErrRunning means that a run has no result yet.
	ErrRunning = errors.New("it is still running")

	errOutOfTime = errors.New("the time for tests is spent; judge the candidates by reading, and call submit_review")
)

// A Lab runs a command in a copy of the code, as a [checks.Lab] does.
type Lab interface {
	Run(ctx context.Context, t checks.Trial) (checks.Outcome, error)
}

// A Session holds the runs of one pass. A run goes on in the background, because it can take
// longer than a reviewer waits for a tool. Calls of a Session's methods must not overlap.
type Session struct {
	lab   Lab
	snap  *snapshot.Snapshot
	runs  []*Run
	spent time.Duration // a run adds to it before it is done
}

// NewSession returns a session with no runs.
func NewSession(lab Lab, snap *snapshot.Snapshot) *Session { return &Session{lab: lab, snap: snap} }

// Start begins the next run, which ends with ctx at the latest. A test that is refused
// takes no number. The error is for the model.
func (s *Session) Start(ctx context.Context, t Test) (*Run, error) {
	switch n := len(s.runs); {
	case n > 0 && !s.runs[n-1].finished():
		return nil, fmt.Errorf("run %d is still going; call run_test with only `run`: %[1]d to wait for it", n)
	case n == MaxRuns:
		return nil, fmt.Errorf("all %d runs are spent; judge the other candidates by reading", MaxRuns)
	case s.spent >= maxTime:
		return nil, errOutOfTime
	}
	if err := t.check(ctx, s.snap); err != nil {
		return nil, err
	}
	line, err := t.commandLine()
	if err != nil {
		return nil, err
	}
	limit := maxTime - s.spent
	if deadline, ok := ctx.Deadline(); ok { // the model needs time to hand in its review
		limit = min(limit, time.Until(deadline)/2)
	}
	r := &Run{Test: t, Number: len(s.runs) + 1, line: line, done: make(chan struct{})}
	s.runs = append(s.runs, r)
	go func() {
		defer close(r.done)
		ctx, cancel := context.WithTimeout(ctx, limit)
		defer cancel()
		began := time.Now()
		r.report, r.err = s.run(ctx, r)
		s.spent += time.Since(began)
	}()
	return r, nil
}

// Find returns the run with a number.
func (s *Session) Find(number int) (*Run, error) {
	if number < 1 || number > len(s.runs) {
		return nil, fmt.Errorf("there is no run %d in this pass", number)
	}
	return s.runs[number-1], nil
}

// Wait returns the run's report, or ErrRunning if ctx ends first.
func (r *Run) Wait(ctx context.Context) (Report, error) {
	select {
	case <-r.done:
	case <-ctx.Done():
	}
	return r.result()
}

func (r *Run) result() (Report, error) {
	if !r.finished() {
		return Report{}, ErrRunning
	}
	return r.report, r.err
}

func (r *Run) finished() bool {
	select {
	case <-r.done:
		return true
	default:
		return false
	}
}
