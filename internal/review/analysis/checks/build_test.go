package checks_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/review/analysis/checks"
)

func TestABrokenCallerIsReportedOnceOnTheChange(t *testing.T) {
	needs(t, "go")
	t.Parallel()
	const changed = "package calc\n\nfunc Add(a, b, c int) int { return a + b }\n"
	report := openLab(t, job(t, files{
		"my svc/go.mod":       "module example.test/m\n\ngo 1.22\n",
		"my svc/calc/calc.go": "package calc\n\nfunc Add(a, b int) int { return a + b }\n",
		"my svc/use/use.go":   "package use\n\nimport \"example.test/m/calc\"\n\nvar Sum = calc.Add(1, 2)\n",
		"untouched/go.mod":    "broken",
	}, files{"my svc/calc/calc.go": changed}))
	expect(t, report, "install passed", "build failed", "test failed", "lint failed", "my svc/calc/calc.go:3 build/error")
	contains(t, report.Findings[0].Comment, "my svc/use/use.go:5: not enough arguments")
	if got := report.Findings[0].Severity; got != pr.Major {
		t.Errorf("severity %s", got)
	}
	for text, want := range map[string]bool{
		changed + "// The old error stays.\n":     false,
		strings.Replace(changed, ", c", "", 1):    false,
		strings.Replace(changed, "+ b", "+ d", 1): true,
	} {
		if got, err := report.Lab.Breaks(t.Context(), "my svc/calc/calc.go", text); err != nil || got != want {
			t.Errorf("%q: breaks is %t, %v", text, got, err)
		}
	}
}

func TestCargoCheck(t *testing.T) {
	needs(t, "cargo", "cargo-clippy")
	t.Parallel()
	report := run(t, job(t, files{
		"Cargo.toml":  "[package]\nname = \"calc\"\nversion = \"0.1.0\"\nedition = \"2021\"\n",
		"src/lib.rs":  "pub mod math;\npub fn sum() -> i32 {\n    math::add(1, 2)\n}\n",
		"src/math.rs": "pub fn add(\n    a: i32,\n    b: i32,\n) -> i32 {\n    a + b\n}\n",
	}, files{"src/math.rs": "pub fn add(\n    a: i32,\n    b: i32,\n    c: i32,\n) -> i32 {\n    a + b + c\n}\n"}))
	expect(t, report, "install passed", "build failed", "test failed", "lint failed", "src/math.rs:4 build/error")
}

// typedBuild is a job whose build prints a file, in the formats of tsc, mypy and pyright.
func typedBuild(t *testing.T, before, after files) checks.Job {
	t.Helper()
	j := job(t, before, after)
	j.Settings.Build.Command, j.Settings.Test.Skip, j.Settings.Lint.Skip = "cat output; false", true, true
	return j
}

func TestOnlyNewErrorsAreFindings(t *testing.T) {
	needs(t)
	t.Parallel()
	const old = "old.ts(1,1): error TS2322: Type mismatch.\nold.ts(1,1): error TS2307: Cannot find module './generated'.\n"
	report := run(t, typedBuild(t, files{
		"output": old, "old.ts": "x\n", "far.ts": "y\n", "use.py": "lib.gone()\n", "lib.py": "def gone(): ...\ndef kept(): ...\n",
	}, files{
		"new.ts": "1\n2\n3\n", "new.py": "1\n2\n", "lib.py": "def kept(): ...\n",
		"output": old + "new.ts(1,1): error TS2322: Type mismatch.\nnew.ts(2,1): error TS2307: Cannot find module './generated'.\n" +
			"new.py:1: note: See the manual\n  new.py:1:1 - warning: Unused\n  new.py:2:1 - error: Wrong type\n" +
			"use.py:1: error: Module has no attribute \"gone\"  [attr-defined]\nuse.py:2: error: It follows\nfar.ts(1,1): error TS2554: Expected 2 arguments.\n",
	}))
	expect(t, report, "build failed", "new.ts:1 build/error", "new.py:2 build/error", "lib.py:1 build/error", "build/error")
	if got := report.Findings[2].Side; got != pr.BaseSide {
		t.Errorf("a removed function is on the %s", got)
	}
	contains(t, report.Findings[2].Comment, "It follows")
	contains(t, report.Findings[3].Comment, "far.ts:1")
}

func TestAnErrorIsNotNewIfAnOldOneHidItOrIsReworded(t *testing.T) {
	needs(t)
	t.Parallel()
	for old, want := range map[string][]string{
		"b.ts(1,1): error TS2322: Type A is wrong.": {"build failed", "build/error"},
		"a.ts(1,1): error TS2322: Type A is wrong.": {"build inconclusive"},
		"b.ts(1,1): error TS1005: ';' expected.":    {"build inconclusive"},
	} {
		before := files{"a.ts": "a\n", "b.ts": "b\n", "output": old + "\n"}
		expect(t, run(t, typedBuild(t, before, files{"output": "a.ts(1,1): error TS2322: Type B is wrong.\n"})), want...)
	}
}

func TestTouchedProjectsAreBounded(t *testing.T) {
	needs(t, "npm")
	t.Parallel()
	const manifest = `{"scripts": {"test": "test -e a.js"}}`
	before, after := files{"testdata/x/package.json": manifest}, files{"testdata/x/a.js": strings.Repeat("1\n", 9)}
	for i, dir := range []string{"least", "-a", "it's", "$(false)", "deep/b"} {
		before[dir+"/package.json"], after[dir+"/a.js"] = manifest, strings.Repeat("1\n", i+1)
	}
	j := job(t, before, after)
	j.Settings.Lint.Skip = true
	report := run(t, j)
	expect(t, report, "test passed", "test passed", "test passed", "test passed", "build not_run")
	contains(t, report.Checks[4].Why, "touches 5 projects")
	if ran := fmt.Sprint(report.Checks); strings.Contains(ran, "least") {
		t.Errorf("the smallest change was checked: %s", ran)
	}
}
