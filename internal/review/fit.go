package review

import (
	"context"
	"fmt"
	"slices"

	"github.com/mergelens/mergelens/internal/review/tools"
	"github.com/mergelens/mergelens/internal/snapshot"
)

// A fitFinder looks only at how the parts of a large change fit together.
var fitFinder = &passKind{role: "fit finder", prompt: "fit.md", plan: (*review).fitFinders, findings: (*review).claimed}

func (rv *review) fitFinders(_ context.Context, m material) ([]pass, error) {
	if !m.readings.Fit {
		return nil, nil
	}
	b := rv.newBrief()
	b.Split = len(m.groups) > 1
	task := tools.Task{Files: outline(m.groups, m.readings.Finders.GroupBytes/2)}
	return []pass{{Task: task, brief: b, purpose: "looking at how the parts fit together"}}, nil
}

// outline returns the files of the groups with the headings of their hunks and no lines,
// since the whole diff may not fit a model. If even that takes more than room bytes,
// each group gets an equal share, and lists at least one file.
func outline(groups [][]*snapshot.File, room int) (files []*snapshot.File) {
	for i, group := range groups {
		share, used := room/(len(groups)-i), 0
		for _, f := range group {
			var headings []snapshot.Hunk
			size := len(f.Path) + fileCost
			for _, h := range f.Hunks {
				known := slices.ContainsFunc(headings, func(seen snapshot.Hunk) bool { return seen.Section == h.Section })
				if cost := len(h.Section) + lineCost; h.Section != "" && !known && len(headings) < maxHeadings {
					headings, size = append(headings, snapshot.Hunk{Section: h.Section}), size+cost
				}
			}
			if used > 0 && used+size > share {
				break
			}
			files, used = append(files, partOf(f, headings, fmt.Sprintf("group %d, outline only", i+1))), used+size
		}
		room -= used
	}
	return files
}

// maxHeadings is how many changed functions an outline names in one file.
const maxHeadings = 20
