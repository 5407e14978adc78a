package dependency

import (
	"fmt"
	"slices"
	"testing"
)

func TestAGoWorkspaceDecidesTheVersionsOfItsModules(t *testing.T) {
	t.Parallel()
	pins := pinsOf(t, files{
		"go.work":     "use (\n./a\n./b\n)\nreplace x.test/old => x.test/fork v1.1.0\n",
		"go.work.sum": "x.test/fork v1.1.0 h1:f\n",
		"a/go.mod":    "module a.test/a\nrequire (\nb.test/b v1.0.0\nx.test/lib v1.9.0\nx.test/old v1.0.0\n)\nreplace x.test/old v1.0.0 => ../old\n",
		"b/go.mod":    "module b.test/b\nrequire x.test/lib v1.10.0\n",
		"b/go.sum":    "x.test/lib v1.10.0 h1:l\n",
		"c/go.mod":    "module c.test/c\nrequire x.test/lib v1.2.0\n",
	})
	var got []string
	for _, p := range pins.All {
		got = append(got, fmt.Sprint(p.File, " ", p, " ", p.hashes, p.unregistered))
	}
	slices.Sort(got)
	want := []string{
		"c/go.mod go:x.test/lib@v1.2.0 [] false", "go.work go:b.test/b [] true",
		"go.work go:x.test/fork@v1.1.0 [h1:f] false", "go.work go:x.test/lib@v1.10.0 [h1:l] false",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
