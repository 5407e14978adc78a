package review

import (
	"context"

	"github.com/mergelens/mergelens/internal/review/tools"
)

// A comparer looks for behaviour that differs between the base and the head, in one
// group of files.
var comparer = &passKind{role: "comparison", prompt: "compare.md", plan: (*review).comparers, findings: (*review).claimed}

func (rv *review) comparers(_ context.Context, m material) (passes []pass, _ error) {
	if m.readings.Comparison.Passes == 0 {
		return nil, nil
	}
	groups := divide(rv.toRead, m.readings.Comparison)
	b := rv.newBrief()
	b.Split = len(groups) > 1
	for _, files := range groups {
		passes = append(passes, pass{Task: tools.Task{Files: files}, brief: b, purpose: "comparing the base and the head"})
	}
	return passes, nil
}
