package review_test

import (
	"strings"
	"testing"

	"github.com/mergelens/mergelens/internal/spec"
	"github.com/mergelens/mergelens/internal/testkit/slow"
)

func TestRelatedFilesTakeNoMoreRunsThanAPlanStates(t *testing.T) {
	slow.Test(t)
	t.Parallel()
	for name, c := range map[string]struct {
		passes      spec.Passes
		lines       map[string]int
		runs, reads int // reads is how often each line is served
		cut         bool
	}{
		"folders":  {spec.AutoPasses, map[string]int{"a/a.go": 800, "b/a.go": 400, "b/b.go": 400, "c/a.go": 800}, 3, 1, false},
		"files":    {spec.AutoPasses, map[string]int{"a.go": 800, "b.go": 800, "c.go": 800}, 3, 1, true},
		"deep":     {spec.DeepPasses, map[string]int{"a.go": 800, "b.go": 800, "c.go": 800}, 10, 3, true},
		"numbered": {2, map[string]int{"a.go": 1600, "b.go": 1600, "c.go": 1600}, 4, 2, true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			added, total := files{}, 0
			for path, n := range c.lines {
				added[path], total = numbered(n), total+n
			}
			f := newFixture(t, nil, added)
			f.Repository.Passes = c.passes
			diffs, content := f.shares()
			all := strings.Join(diffs, "")
			equal(t, [2]int{len(diffs), f.Repository.FindingRuns(total)}, [2]int{c.runs, c.runs})
			equal(t, strings.Count(all, "+|"), c.reads*total)
			equal(t, strings.Contains(all, "part 1 of"), c.cut)
			equal(t, content.Complete, true)
		})
	}
}
