package review

import (
	"context"
	"slices"

	"github.com/mergelens/mergelens/internal/review/tools"
	"github.com/mergelens/mergelens/internal/snapshot"
)

// A sweeper reads a short stretch of the diff line by line.
var sweeper = &passKind{role: "sweep", prompt: "sweep.md", plan: (*review).sweepers, findings: (*review).claimed}

func (rv *review) sweepers(_ context.Context, m material) (passes []pass, _ error) {
	sweeps, lines := m.readings.Sweeps, sizeOf(rv.toRead...).lines
	n := sweeps.Groups(lines)
	if n == 0 {
		return nil, nil
	}
	all := stretches(rv.toRead, size{lines: (lines + n - 1) / n, bytes: sweeps.GroupBytes})
	b := rv.newBrief()
	b.Split = len(all) > 1
	for _, files := range all {
		passes = append(passes, pass{Task: tools.Task{Files: files}, brief: b, purpose: "reading line by line"})
	}
	return passes, nil
}

// stretches cuts the diff into full groups. Unlike group, it cuts a file wherever a
// group ends, so that a review takes as many sweeps as its plan has stated.
func stretches(files []*snapshot.File, most size) [][]*snapshot.File {
	p := packer{most: most}
	for _, f := range slices.Concat(slices.Concat(families(files)...)...) {
		if p.used.plus(sizeOf(f)).fits(most) {
			p.add(f)
			continue
		}
		taken := p.used
		if taken.lines == most.lines || taken.bytes > most.bytes/2 {
			if taken = (size{}); p.add(f) {
				continue
			}
		}
		for _, part := range split(f, most, taken) {
			if !p.add(part) {
				p.addAlone(part)
			}
		}
	}
	return p.groups
}
