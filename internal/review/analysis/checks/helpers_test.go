package checks_test

import (
	"fmt"
	"os/exec"
	"runtime"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/providers"
	"github.com/mergelens/mergelens/internal/review/analysis/checks"
	"github.com/mergelens/mergelens/internal/snapshot"
	"github.com/mergelens/mergelens/internal/spec"
	"github.com/mergelens/mergelens/internal/testkit/gittest"
	"github.com/mergelens/mergelens/internal/testkit/realtools"
)

type files = gittest.Files

// needs skips a test in a run without the real parts, and otherwise fails it if
// one of these toolchains is missing.
func needs(t *testing.T, programs ...string) {
	t.Helper()
	if !realtools.Enabled() || runtime.GOOS != "linux" {
		t.Skip("needs bubblewrap; run make e2e on Linux")
	}
	for _, program := range programs {
		if _, err := exec.LookPath(program); err != nil {
			t.Fatal(err)
		}
	}
}

// job checks a pull request that writes after on top of before.
func job(t *testing.T, before, after files) checks.Job {
	t.Helper()
	repo := gittest.New(t)
	repo.Commit("start", files{"README": "hello\n"})
	base := repo.Commit("before", before)
	snap, err := snapshot.Cache{Dir: t.TempDir()}.Fetch(t.Context(), snapshot.Source{
		Key:    pr.Key{Host: "forge.test", UserID: "1", RepoID: "2", Number: "3"},
		Remote: providers.Remote{URL: repo.Dir},
		Base:   base, MergeBase: base, Head: repo.Commit("after", after),
	})
	must(t, err)
	t.Cleanup(func() { must(t, snap.Close()) })
	return checks.Job{Snapshot: snap, Settings: spec.DefaultChecks()}
}

// script is a job whose only step is this test.
func script(t *testing.T, text string) checks.Job {
	t.Helper()
	j := job(t, files{"old.txt": "old\n"}, files{"test.sh": text})
	j.Settings.Test.Command, j.Settings.Lint.Skip = "sh test.sh", true
	return j
}

func run(t *testing.T, j checks.Job) checks.Report {
	t.Helper()
	report, err := checks.Run(t.Context(), j)
	must(t, err)
	must(t, report.Lab.Close())
	return report
}

// expect compares each check's status, and then each finding's place and rule.
func expect(t *testing.T, report checks.Report, want ...string) {
	t.Helper()
	var got []string
	for _, c := range report.Checks {
		got = append(got, fmt.Sprintf("%s %s", c.Step, c.Status))
	}
	for _, f := range report.Findings {
		got = append(got, strings.TrimPrefix(fmt.Sprintf("%s:%d %s", f.Path, f.Line, f.Rule), ":0 "))
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatalf("(-want +got):\n%s\n%+v", diff, report.Checks)
	}
}

func contains(t *testing.T, text, want string) {
	t.Helper()
	if !strings.Contains(text, want) {
		t.Errorf("%q lacks %q", text, want)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
