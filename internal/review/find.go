package review

import (
	"context"
	"slices"
	"strings"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/review/tools"
	"github.com/mergelens/mergelens/internal/snapshot"
)

// A finder looks for faults in one group of files.
var finder = &passKind{role: "finder", prompt: "find.md", plan: (*review).finders, findings: (*review).claimed}

func (rv *review) finders(_ context.Context, m material) ([]pass, error) {
	return rv.findersOf(m.groups, m.readings.Finders.Passes), nil
}

// findersOf returns n passes for each group, which share out the concerns.
func (rv *review) findersOf(groups [][]*snapshot.File, n int) (passes []pass) {
	b := rv.newBrief()
	for _, files := range groups {
		for i := range n {
			b.Concerns, b.Split = concerns[i*len(concerns)/n:(i+1)*len(concerns)/n], len(groups) > 1
			b.Shared = n > 1
			passes = append(passes, pass{Task: tools.Task{Files: files}, brief: b, purpose: "looking at " + strings.Join(b.Concerns, ", ")})
		}
	}
	return passes
}

func (rv *review) newBrief() brief {
	return brief{
		Guidance: guidance(rv.Repository.Settings, rv.PullRequest),
		Since:    rv.since != "",
		Earlier:  len(rv.memory.shown()) > 0,
		Verdicts: rv.Repository.Verdicts,
	}
}

// unread names the files of which some part was read through by none of its finders.
func (rv *review) unread(m material, found []outcome) []pr.Unread {
	if len(found) == 0 {
		return nil
	}
	var unread []pr.Unread
	for finders := range slices.Chunk(found, len(found)/len(m.groups)) {
		misses := map[string]int{}
		for _, o := range finders {
			for _, u := range o.Unread {
				if misses[u.Path]++; misses[u.Path] == len(finders) {
					unread = append(unread, u)
				}
			}
		}
	}
	parts := map[string]int{}
	for _, f := range slices.Concat(m.groups...) {
		parts[f.Path]++
	}
	for _, f := range rv.toRead {
		if len(unread) == 0 || parts[f.Path] < 2 {
			continue
		}
		// The finder of one part cannot speak for the file.
		path, before := rv.mask.text(f.Path), len(unread)
		if unread = slices.DeleteFunc(unread, func(u pr.Unread) bool { return u.Path == path }); len(unread) < before {
			unread = append(unread, pr.Unread{Path: path, Why: "the reviewer did not read all of its parts"})
		}
	}
	return unread
}

// sift takes the finders' word on what is fixed, and divides their findings into
// those to verify and those that plainly repeat an earlier review.
func (rv *review) sift(ctx context.Context, found []outcome) (candidates, repeats []pr.Finding, err error) {
	var all []pr.Finding
	for _, o := range found {
		rv.claimFixed(o.Fixed)
		for _, f := range o.Findings {
			all = merge(all, f)
		}
	}
	for _, f := range all {
		_, sharing, err := rv.recognize(ctx, f)
		switch {
		case err != nil:
			return nil, nil, err
		case len(rv.repeated(f, sharing)) > 0:
			repeats = append(repeats, f)
		default:
			candidates = append(candidates, f)
		}
	}
	return candidates, repeats, nil
}

// summaries returns as many of the finders' summaries as fit in room bytes.
func summaries(found []outcome, room int) []string {
	var all []string
	for _, o := range found {
		if len(o.Summary) <= room && !slices.Contains(all, o.Summary) {
			all, room = append(all, o.Summary), room-len(o.Summary)
		}
	}
	return all
}
