package review

import (
	"context"

	"github.com/mergelens/mergelens/internal/review/tools"
)

// A sweeper reads a short stretch of the diff line by line.
var sweeper = &passKind{role: "sweep", prompt: "sweep.md", plan: (*review).sweepers, findings: (*review).claimed}

func (rv *review) sweepers(_ context.Context, m material) (passes []pass, _ error) {
	if m.readings.Sweeps.Passes == 0 {
		return nil, nil
	}
	all := stretches(rv.toRead, m.readings.Sweeps)
	b := rv.newBrief()
	b.Split = len(all) > 1
	for _, files := range all {
		passes = append(passes, pass{Task: tools.Task{Files: files}, brief: b, purpose: "reading line by line"})
	}
	return passes, nil
}
