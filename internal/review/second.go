package review

import (
	"context"
	"errors"

	"github.com/mergelens/mergelens/internal/reviewers"
)

// secondFailedSummary is posted, so it leaves out the cause, which is about the user's account.
const secondFailedSummary = "A second model was to read this change too, but it did not finish."

// A secondFinder is a finder that the second reviewer runs. Its findings are united
// with the others, and the first reviewer verifies them all.
var secondFinder = &passKind{
	role: "second finder", prompt: "find.md", bySecond: true,
	plan: (*review).secondFinders, findings: (*review).claimed,
}

// secondFinders has groups of its own, since the second model may have a smaller context.
func (rv *review) secondFinders(_ context.Context, m material) ([]pass, error) {
	if rv.Second == nil || m.readings.Second.Passes == 0 {
		return nil, nil
	}
	return rv.findersOf(divide(rv.toRead, m.readings.Second), m.readings.Second.Passes), nil
}

// goOnWithout reports whether the review goes on although a pass has failed. It does
// for the second reviewer, whose outage must not hold back what the first has found.
// The budget is shared, so running out of it ends the review whoever notices.
func (rv *review) goOnWithout(ctx context.Context, p pass, failure error) bool {
	if !p.kind.bySecond || ctx.Err() != nil || errors.Is(failure, reviewers.ErrOverBudget) {
		return false
	}
	rv.progress(p.name + ": failed, so the review goes on without the second reviewer")
	rv.mu.Lock()
	defer rv.mu.Unlock()
	if rv.second.failure == nil {
		rv.second.failure = rv.mask.error(failure)
	}
	return true
}

func (rv *review) secondFailed() bool {
	rv.mu.Lock()
	defer rv.mu.Unlock()
	return rv.second.failure != nil
}
