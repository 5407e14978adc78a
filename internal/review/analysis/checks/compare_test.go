package checks_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/providers"
	"github.com/mergelens/mergelens/internal/review/analysis/checks"
	"github.com/mergelens/mergelens/internal/snapshot"
	"github.com/mergelens/mergelens/internal/spec"
	"github.com/mergelens/mergelens/internal/testkit/gittest"
)

// withTest leaves a job only its test step.
func withTest(j checks.Job, command string) checks.Job {
	j.Settings.Build.Skip = true
	j.Settings.Install.Skip, j.Settings.Lint.Skip, j.Settings.Test.Command = true, true, command
	return j
}

func withLint(j checks.Job, command string) checks.Job {
	j.Settings.Install.Skip, j.Settings.Test.Skip, j.Settings.Lint.Command = true, true, command
	return j
}

func expectCauses(t *testing.T, check pr.Check, want ...string) {
	t.Helper()
	var got []string
	for _, f := range check.Failures {
		got = append(got, fmt.Sprintf("%s (%s)", f.Name, f.Cause))
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s\n%s", diff, check.Output)
	}
}

// unittests writes a module with a test for each "name: statement".
func unittests(tests ...string) string {
	code := []byte("import os, socket, unittest\nclass T(unittest.TestCase):\n")
	for _, test := range tests {
		name, statement, _ := strings.Cut(test, ": ")
		code = fmt.Appendf(code, "    def test_%s(self): %s\n", name, statement)
	}
	return string(code)
}

func TestTestsAreComparedOneByOne(t *testing.T) {
	needs(t, "python3")
	t.Parallel()
	const (
		red    = "red: self.fail('old')"
		value  = "value: assert open('value').read() == '1'"
		flaky  = "flaky: os.path.exists('ran') or os.mkdir('ran') or self.fail()"
		online = "online: socket.create_connection(('127.0.0.1', 9))"
	)
	for name, tc := range map[string]struct {
		before, after files
		want, causes  []string
		clears        bool
	}{
		"red on the base": {
			files{"test_a.py": unittests(red)},
			files{"README": "edited\n"},
			[]string{"test fails_on_base"},
			[]string{"test_a.T: test_red (base)"},
			true,
		},
		"one more is broken": {
			files{"test_a.py": unittests(red, value), "value": "1"},
			files{"value": "2"},
			[]string{"test failed", "test/failure"},
			[]string{"test_a.T: test_value (change)", "test_a.T: test_red (base)"},
			false,
		},
		"a new test fails": {
			files{"test_a.py": unittests(red)},
			files{"test_a.py": unittests("new: self.fail('new')", red)},
			[]string{"test failed", "test_a.py:3 test/failure"},
			[]string{"test_a.T: test_new (change)", "test_a.T: test_red (base)"},
			false,
		},
		"a red test is renamed": {
			files{"test_a.py": unittests(red)},
			files{"test_a.py": unittests("other: self.fail('old')")},
			[]string{"test fails_on_base"},
			[]string{"test_a.T: test_other (base)"},
			true,
		},
		"a red test is moved": {
			files{"test_a.py": unittests(red)},
			files{"test_a.py": "\n", "test_b.py": unittests("red: self.fail('reworded')")},
			[]string{"test fails_on_base"},
			[]string{"test_b.T: test_red (base)"},
			true,
		},
		"flaky": {
			files{"test_a.py": unittests(flaky)},
			files{"README": "edited\n"},
			[]string{"test flaky"},
			[]string{"test_a.T: test_flaky (flaky)"},
			true,
		},
		"flaky beside red": {
			files{"test_a.py": unittests(red)},
			files{"test_a.py": unittests(red, flaky)},
			[]string{"test fails_on_base"},
			[]string{"test_a.T: test_flaky (flaky)", "test_a.T: test_red (base)"},
			true,
		},
		"a mended import uncovers a red test": {
			files{"test_a.py": "import lib\n" + unittests(red), "lib.py": "syntax error\n"},
			files{"lib.py": "\n"},
			[]string{"test inconclusive"},
			[]string{"test_a.T: test_red (unknown)"},
			false,
		},
		"a new test needs a server": {
			files{"test_a.py": unittests("fine: pass")},
			files{"test_a.py": unittests("fine: pass", online)},
			[]string{"test inconclusive"},
			[]string{"test_a.T: test_online (sandbox)"},
			false,
		},
	} {
		t.Run(name, func(t *testing.T) {
			report := run(t, withTest(job(t, tc.before, tc.after), "python3 -S -m unittest"))
			expect(t, report, tc.want...)
			expectCauses(t, report.Checks[0], tc.causes...)
			if got := report.Checks[0].Clears(); got != tc.clears {
				t.Errorf("Clears is %t", got)
			}
		})
	}
}

func TestStepsThatNameNoTestsAreComparedWhole(t *testing.T) {
	needs(t, "make")
	t.Parallel()
	blamed := []string{"test failed", "test/failure"}
	for name, tc := range map[string]struct {
		command       string
		before, after files
		want          []string
	}{
		"fails on both":       {"sh t.sh", files{"t.sh": "false"}, files{"t.sh": "false # still"}, []string{"test fails_on_base"}},
		"passes on the base":  {"sh t.sh", files{"t.sh": "true"}, files{"t.sh": "false"}, blamed},
		"a new script":        {"sh t.sh", files{"a": "a"}, files{"t.sh": "false"}, blamed},
		"a new folder":        {"cd web && false", files{"a": "a"}, files{"web/a": "a"}, blamed},
		"a new target":        {"make test", files{"Makefile": "all:\n"}, files{"Makefile": "test:\n\tfalse\n"}, blamed},
		"a new detected step": {"", files{"Makefile": "all:\n"}, files{"Makefile": "test:\n\tfalse\n"}, blamed},
		"the base cannot run": {"sh t.sh", files{"t.sh": "no-such-tool"}, files{"t.sh": "false"}, []string{"test inconclusive"}},
		"a new LFS file": {
			"sh t.sh",
			files{"t.sh": "true"},
			files{"t.sh": "false", "a.png": "version https://git-lfs.github.com/spec/v1\noid sha256:" + strings.Repeat("0", 64) + "\nsize 1\n"},
			[]string{"test inconclusive"},
		},
		"a newer Node": {
			"sh t.sh",
			files{"t.sh": "true", "package.json": "{}\n"},
			files{"t.sh": "false", "package.json": "{\"engines\": {\n\"node\": \">=99\"}}\n"},
			[]string{"test inconclusive"},
		},
		"a mended part uncovers the next": {
			"! grep . a && ! grep . b", files{"a": "not ok 1 - first\n", "b": "not ok 1 - second\n"}, files{"a": "\n"}, []string{"test inconclusive"},
		},
	} {
		t.Run(name, func(t *testing.T) { expect(t, run(t, withTest(job(t, tc.before, tc.after), tc.command)), tc.want...) })
	}
}

func TestTimeOutsAreCompared(t *testing.T) {
	needs(t)
	t.Parallel()
	for before, want := range map[string][]string{
		"sleep 60":     {"test fails_on_base"},
		"true":         {"test timed_out", "test/failure"},
		"no-such-tool": {"test inconclusive"},
	} {
		t.Run(before, func(t *testing.T) {
			t.Parallel()
			j := withTest(job(t, files{"t.sh": before}, files{"t.sh": "sleep 61"}), "sh t.sh")
			j.Settings.Test.Timeout = time.Second
			report := run(t, j)
			expect(t, report, want...)
			if report.Checks[0].Clears() {
				t.Error("tests that did not finish clear the change")
			}
		})
	}
}

func TestAnInstallThatFailsOnTheBaseBlamesNobody(t *testing.T) {
	needs(t)
	t.Parallel()
	const stale = "echo 'npm error code EJSONPARSE'; false"
	for _, tc := range []struct {
		before, after string
		want          []string
	}{
		{stale, stale + " # still", []string{"install fails_on_base", "test not_run"}},
		{"true", stale, []string{"install failed", "test not_run"}},
		{stale, "true", []string{"install passed", "test inconclusive"}},
	} {
		j := withTest(job(t, files{"install.sh": tc.before}, files{"install.sh": tc.after}), "false")
		j.Settings.Install.Skip, j.Settings.Install.Command = false, "sh install.sh"
		expect(t, run(t, j), tc.want...)
	}
}

func TestDiagnosticsAreComparedThoughLinesShift(t *testing.T) {
	needs(t)
	t.Parallel()
	const (
		linter = `awk '/bad/ { print FILENAME ":" FNR ": bad word on line " FNR; s = 1 } END { exit s }' *.x`
		gap    = "1\n2\n3\n4\n5\n6\n7\n8\n9\n"
	)
	for name, tc := range map[string]struct {
		after files
		want  []string
	}{
		"shifted":               {files{"a.x": "new\nbad\n" + gap}, []string{"lint fails_on_base"}},
		"rewritten":             {files{"a.x": "still bad\n" + gap}, []string{"lint fails_on_base"}},
		"moved":                 {files{"a.x": gap + "bad\n"}, []string{"lint fails_on_base"}},
		"one more":              {files{"a.x": "too bad\n0\nbad\n" + gap}, []string{"lint failed", "a.x:1 lint/lint"}},
		"one mended, one added": {files{"a.x": "good\n" + gap + "so bad\n"}, []string{"lint failed", "a.x:11 lint/lint"}},
		"in another file":       {files{"b.x": "bad\n"}, []string{"lint failed", "b.x:1 lint/lint"}},
	} {
		t.Run(name, func(t *testing.T) {
			expect(t, run(t, withLint(job(t, files{"a.x": "bad\n" + gap}, tc.after), linter)), tc.want...)
		})
	}
}

// baseRuns returns how often the jobs, which run at once, ran a step on the base.
func baseRuns(t *testing.T, jobs ...checks.Job) int {
	t.Helper()
	steps := make([][]string, len(jobs))
	var wg sync.WaitGroup
	for i, j := range jobs {
		j.Progress = func(step string) { steps[i] = append(steps[i], step) }
		wg.Go(func() {
			if _, err := checks.Run(t.Context(), j); err != nil {
				t.Error(err)
			}
		})
	}
	wg.Wait()
	return strings.Count(strings.Join(slices.Concat(steps...), "\n"), " on the base: ")
}

func TestTheBaseRunsOnce(t *testing.T) {
	needs(t)
	t.Parallel()
	j := withTest(job(t, files{"old": "not ok 1 - private words\n"}, files{"new": "1\n"}), "! cat old")
	j.BaseResults = t.TempDir()
	want := func(when string, runs int, jobs ...checks.Job) {
		t.Helper()
		if got := baseRuns(t, jobs...); got != runs {
			t.Errorf("%s: the base ran %d times, want %d", when, got, runs)
		}
	}
	stored := func() []string {
		paths, err := filepath.Glob(filepath.Join(j.BaseResults, "*.json"))
		must(t, err)
		return paths
	}
	age := func(d time.Duration) {
		for _, path := range stored() {
			must(t, os.Chtimes(path, time.Time{}, time.Now().Add(-d)))
		}
	}
	want("at first", 1, j, j, j)
	if data, _ := os.ReadFile(stored()[0]); strings.Contains(string(data), "private") {
		t.Errorf("text is stored: %s", data)
	}
	age(2 * time.Hour)
	want("later", 0, j)
	age(25 * time.Hour)
	want("a day later", 1, j)
	must(t, os.WriteFile(stored()[0], []byte("{"), 0o600))
	want("with a damaged file", 1, j)

	j.Settings.Test.Command = "test ! -e new"
	want("with another command", 1, j, j)
	age(2 * time.Hour)
	want("before an old result blames", 1, j)
}

func TestAFailureOfTheBaseIsForgottenWhenAHeadPasses(t *testing.T) {
	needs(t)
	t.Parallel()
	repo, results := gittest.New(t), t.TempDir()
	base := repo.Commit("base", files{"a": "1\n"})
	pull := func(text string) checks.Job {
		snap, err := snapshot.Cache{Dir: t.TempDir()}.Fetch(t.Context(), snapshot.Source{
			Key:    pr.Key{Host: "forge.test", UserID: "1", RepoID: "2", Number: "3"},
			Remote: providers.Remote{URL: repo.Dir},
			Base:   base, MergeBase: base, Head: repo.Commit("change", files{"a": text}),
		})
		must(t, err)
		t.Cleanup(func() { must(t, snap.Close()) })
		return withTest(checks.Job{Snapshot: snap, Settings: spec.DefaultChecks(), BaseResults: results}, "grep good a")
	}
	failing, other, passing := pull("2\n"), pull("3\n"), pull("good\n")
	got := []int{baseRuns(t, failing), baseRuns(t, other), baseRuns(t, passing), baseRuns(t, other)}
	if want := []int{1, 0, 0, 1}; !slices.Equal(got, want) {
		t.Errorf("the base ran %v times, want %v", got, want)
	}
}

func TestATimeOutWithColdCachesIsNotAFailure(t *testing.T) {
	needs(t)
	t.Parallel()
	// The first run is slow, the second fails, and the third passes.
	j := withTest(job(t, files{"t.sh": "true"}, files{"t.sh": "mkdir 1 && sleep 60; ! mkdir 2"}), "sh t.sh")
	j.Settings.Test.Timeout = time.Second
	expect(t, run(t, j), "test flaky")
}
