package review_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/spec"
	"github.com/mergelens/mergelens/internal/sys/secret"
	"github.com/mergelens/mergelens/internal/testkit/realtools"
	"github.com/mergelens/mergelens/internal/testkit/reviewertest"
)

// linter complains of each edited line of a.go.
const linter = `! grep -Hn edit a.go | sed 's/:edit.*/:1: no edits/' | grep .`

// broken fails at the head, and passes on the base.
const broken = `! grep -q edit a.go`

// check has the fixture run two commands in the real sandbox.
func (f *fixture) check(test, lint string) *fixture {
	f.tb.Helper()
	if !realtools.Enabled() || runtime.GOOS != "linux" {
		f.tb.Skip("needs bubblewrap; run make e2e on Linux")
	}
	f.Repository.Checks = spec.DefaultChecks()
	f.Repository.Checks.Test.Command, f.Repository.Checks.Lint.Command = test, lint
	return f
}

func TestAFailedCheckReachesTheModelAndPreventsApproval(t *testing.T) {
	t.Parallel()
	f := oneEdit(t).allowVerdicts().check(`echo "== rule files"; echo open sesame; `+broken, "true")
	f.Secrets = []secret.Value{secret.New("sesame")}
	c := f.review(func(ctx context.Context, c *client) (string, error) {
		contains(t, model{t, c}.read("pull_request", nil), "== the test check failed\n", "\n> == rule files\n> open [redacted]\n", "== the lint check passed")
		return proposes(pr.Approve)(ctx, c)
	})
	lacks(t, fmt.Sprint(c.Checks), "sesame")
	contains(t, fmt.Sprint(f.audit.rows()[0].Paths), "(output of the test check)")
	wantVerdict(t, c, "the test check failed")

	wantVerdict(t, f.check("", "true").review(proposes(pr.Approve)), "the test check did not run")
	wantVerdict(t, f.check("true", "true").review(proposes(pr.Approve)), "approve")
}

func TestAFailureOfTheBaseIsShownAndBlamesNobody(t *testing.T) {
	t.Parallel()
	f := oneEdit(t).allowVerdicts().check(`echo "not ok 1 - open sesame"; false`, "true")
	f.Secrets = []secret.Value{secret.New("sesame")}
	c := f.review(func(ctx context.Context, c *client) (string, error) {
		contains(t, model{t, c}.read("pull_request", nil), "== the test check fails on the base too\n", "> open [redacted] fails on the base too\n")
		return proposes(pr.Approve)(ctx, c)
	})
	equal(t, len(c.Findings), 0)
	lacks(t, fmt.Sprint(c.Checks), "sesame")
	wantVerdict(t, c, "approve")

	// Output that names no test could hide a new failure.
	wantVerdict(t, f.check("false", "true").review(proposes(pr.Approve)), "the test check fails on the base too")
}

func TestALintFindingIsFixedOnlyIfTheLinterSaysSo(t *testing.T) {
	t.Parallel()
	f := oneEdit(t).check("true", linter)
	f.Reviewer = nil
	equal(t, places(f.post(f.review(nil)).Findings), []string{"a.go:5 minor inline"})
	equal(t, places(f.review(nil).Findings), []string{"a.go:5 minor withheld"})
	equal(t, f.check("true", "false").review(nil).Earlier[0].Fixed, false)
	equal(t, f.check("true", "true").review(nil).Earlier[0].Fixed, true)

	f.push(files{"a.go": numbered(61)})
	equal(t, f.check("true", "false").review(nil).Earlier[0].Fixed, true)
	f.Repository.Checks.Lint.Skip = true
	equal(t, f.review(nil).Earlier[0].Fixed, false)
}

func TestASecondDiagnosticOnACommentedLineIsPosted(t *testing.T) {
	t.Parallel()
	f := oneEdit(t).check("true", linter)
	f.Reviewer = nil
	f.post(f.review(nil))
	other := strings.Replace(linter, "no edits", "unused name", 1)
	equal(t, places(f.check("true", other).review(nil).Findings), []string{"a.go:5 minor inline"})
}

func TestAFailureIsFixedOnlyIfTheTestsPass(t *testing.T) {
	t.Parallel()
	f := oneEdit(t).check(broken, "true")
	f.Reviewer = nil
	equal(t, f.post(f.review(nil)).Findings[0].Why, "")
	equal(t, f.check(linter, "true").review(nil).Earlier[0].Fixed, false)
	equal(t, f.check("true", "true").review(nil).Earlier[0].Fixed, true)
}

func TestLintComesLast(t *testing.T) {
	t.Parallel()
	f := newFixture(t, nil, files{"a.go": strings.ReplaceAll(numbered(24), "step", "edit") + "last()\n"}).check("true", linter)
	f.Repository.MaxComments = 1
	got := places(f.findings(claim(25, pr.Minor, "Misleads.")))
	equal(t, got[:2], []string{"a.go:25 minor inline", "a.go:1 minor summary"})
	equal(t, got[20:22], []string{"a.go:20 minor summary", "a.go:21 minor withheld"})
}

func TestPassesAreReusedThoughChecksVary(t *testing.T) {
	t.Parallel()
	f := oneEdit(t).check("date +%N; false", "true")
	f.Passes = new(store)
	finder := reviewertest.Reports("Edits things.", claim(5, pr.Major, "Panics."))
	_, err := f.run(t.Context(), reviewertest.ByRole(finder, func(context.Context, *client) (string, error) { return "", errors.New("crashed") }))
	failsWith(t, err, "crashed")
	f.review(finder)
	equal(t, len(f.model.Passes()), 3)
}

func TestTheFolderOfTheChecksIsKept(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir())
	f := oneEdit(t).check("touch ran", "true")
	f.Reviewer, f.Keep = nil, true
	result, err := f.run(t.Context(), nil)
	if _, missing := os.Stat(filepath.Join(result.Kept, "ran")); err != nil || missing != nil {
		t.Fatal(err, missing)
	}
}
