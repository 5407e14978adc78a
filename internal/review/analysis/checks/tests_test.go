package checks

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// The files in testdata/output are what the runners printed, but for the paths.
func TestFailedTests(t *testing.T) {
	node := []string{
		"t/a.node.js: adds, at t/a.node.js:4", "t/a.node.js: x, at t/a.node.js:5", "t/a.node.js: hooked, at t/a.node.js:5",
		"t/a.node.js: alone, at t/a.node.js:7", "t/b.jest.js: , stops its suite, at t/b.jest.js:1",
	}
	outside := func(d diagnostic) bool { return strings.HasPrefix(d.path, "/") }
	for runner, want := range map[string][]string{
		"go": {
			"example.test/calc/a: TestA, at a_test.go:5", "example.test/calc/a: TestB", "example.test/calc/a: TestB/sub_one, at a_test.go:6",
			"example.test/calc/b: , stops its suite, at b/b.go:3", "example.test/calc/c: TestPanics, stops its suite",
		},
		"pytest":         {"tests/test_a.py: T::test_add, at tests/test_a.py:5", "tests/test_b.py: test_add[a - b], at tests/test_b.py:5"},
		"pytest-collect": {"tests/test_c.py: , stops all, at tests/test_c.py:1"},
		"unittest": {
			"test_b: , stops all, at tests/test_b.py:1", "test_c: , stops all, at tests/test_c.py:1", "test_a.T: test_add, at tests/test_a.py:5",
		},
		"jest":   {"t/a.jest.js: sum › adds, at t/a.jest.js:2", "t/b.jest.js: , stops its suite, at t/b.jest.js:1"},
		"vitest": {"t/b.test.mjs: , stops its suite", "t/a.test.mjs: sum > adds, at t/a.test.mjs:3"},
		"mocha": {
			": alone, at t/a.mocha.js:6", ": sum of two adds, at t/a.mocha.js:3",
			`: sum hooked "before all" hook for "x", stops all, at t/a.mocha.js:4`,
		},
		"node-tap":  node,
		"node-spec": {node[0], "t/a.node.js: x", node[2], node[3], "t/b.jest.js: , stops its suite"},
		"cargo":     {"calc: tests::adds, at src/lib.rs:7", "calc: src/lib.rs - a, at src/lib.rs:3"},
	} {
		output, err := os.ReadFile(filepath.Join("testdata", "output", runner+".txt"))
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, test := range failedTests(splitLines(strings.ReplaceAll(plain(string(output)), "/checkout/", top))) {
			text := test.suite + ": " + test.name + map[reach]string{itsSuite: ", stops its suite", allTests: ", stops all"}[test.reach]
			if said := slices.DeleteFunc(parseDiagnostics(test.lines), outside); len(said) > 0 {
				text += fmt.Sprintf(", at %s:%d", said[len(said)-1].path, said[len(said)-1].line)
			}
			got = append(got, unmarked(text))
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", runner, diff)
		}
	}
}
