package e2e

import (
	"database/sql"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/dustin/go-humanize"
	_ "modernc.org/sqlite"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/report"
	"github.com/mergelens/mergelens/internal/testkit/githubtest"
	"github.com/mergelens/mergelens/internal/testkit/gittest"
	"github.com/mergelens/mergelens/internal/testkit/providertest"
	"github.com/mergelens/mergelens/internal/testkit/reviewertest"
)

// A workload is a consented workspace on the GitHub stand-in, with one pull request
// of 40 changed lines. Unlike a desk, it has nothing between the two.
type workload struct {
	tb     testing.TB
	dir    string
	server *githubtest.Server
	repo   *githubtest.Repository
	pull   *githubtest.PullRequest
}

// A job is a run whose cost docs/contributing/performance.md states.
type job struct {
	name     string
	prepare  func(testing.TB) *workload
	once     bool     // a second run would have nothing to do
	warmUps  int      // the runs that it takes for each repository to have had its turn
	says     string   // so that a run that did something else does not count
	flags    []string // of apply, in the count of requests
	requests int
}

func idleJob(repositories int) job {
	return job{
		name:    fmt.Sprintf("Idle run, %s repositories", humanize.Comma(int64(repositories))),
		prepare: func(tb testing.TB) *workload { return newWorkload(tb, repositories).reviewed(10, false) },
		warmUps: repositories / 20, says: "No changes", requests: 3,
	}
}

func reviewedJob() job {
	return job{
		name:    "20 requested, all reviewed already",
		prepare: func(tb testing.TB) *workload { return newWorkload(tb, 100).reviewed(20, true) },
		says:    "No changes", requests: 4,
	}
}

func watchedJob() job {
	return job{
		name:    "Idle run, 200 open pull requests with our review",
		prepare: func(tb testing.TB) *workload { return newWorkload(tb, 100).reviewed(200, false) },
		says:    "No changes", requests: 4,
	}
}

// rereadJob has threads that were never read, as after a migration. Each run reads those of one pull request.
func rereadJob() job {
	prepare := func(tb testing.TB) *workload {
		tb.Helper()
		w := watchedJob().prepare(tb)
		w.changeState(`UPDATE conversations SET doc = '{}', read_at = 0, updated_at = 0`)
		return w
	}
	return job{name: "The same, with the threads of one read again", prepare: prepare, says: "No changes", requests: 5}
}

func reviewJob() job {
	return job{
		name:    "One 40-line review",
		prepare: func(tb testing.TB) *workload { return newWorkload(tb, 100) }, once: true,
		says: "1 posted", requests: 8,
	}
}

// evidenceJob has all that a review asks for unless its model wants a log.
func evidenceJob() job {
	prepare := func(tb testing.TB) *workload {
		tb.Helper()
		w := newWorkload(tb, 100)
		w.pull.Report(providertest.Build{Name: "test", State: pr.CIFailed, Log: "FAIL"})
		w.pull.Describe(fmt.Sprintf("Fixes #%s and #%s", w.repo.OpenIssue("Retry", ""), w.repo.OpenIssue("Back off", "")))
		return w
	}
	return job{name: "A review with failed CI and two issues", prepare: prepare, once: true, flags: []string{"-scheduled"}, says: "1 posted", requests: 10}
}

func TestRequestCounts(t *testing.T) {
	t.Parallel()
	for _, j := range []job{idleJob(100), idleJob(1000), reviewedJob(), watchedJob(), rereadJob(), reviewJob(), evidenceJob()} {
		t.Run(j.name, func(t *testing.T) {
			t.Parallel()
			w := j.prepare(t)
			before := len(w.server.Requests())
			w.run(j.says, append([]string{binary, "apply", "-auto-approve"}, j.flags...)...)
			if sent := w.server.Requests()[before:]; len(sent) != j.requests {
				t.Errorf("%d requests, want %d: %.30q", len(sent), j.requests, sent)
			}
		})
	}
}

func newWorkload(tb testing.TB, repositories int) *workload {
	tb.Helper()
	w := &workload{tb: tb, dir: tb.TempDir(), server: githubtest.New(tb)}
	w.repo = w.server.NewRepository("api", gittest.Files{"retry.go": source("send")}).(*githubtest.Repository)
	w.pull = w.repo.Open("Retry failed webhooks", gittest.Files{"retry.go": source("retry")}).(*githubtest.PullRequest)

	text := fmt.Appendf(nil, `
		account "github" "main" {
		  user      = "reviewer"
		  host      = %q
		  token_env = "FORGE_TOKEN"
		}
		reviewer "command" "main" {
		  command = [%q, %q, %q, "{{mcp_config}}"]
		}
		repository "acme/api" {}
		`, w.server.URL, os.Args[0], relayArgument, newModel(tb, threeFindings()).url)
	for i := range repositories - 1 {
		text = fmt.Appendf(text, "repository %q {}\n", w.server.NewEmptyRepository(fmt.Sprint("service-", i)).Name())
	}
	if err := os.WriteFile(filepath.Join(w.dir, "mergelens.hcl"), text, 0o600); err != nil {
		tb.Fatal(err)
	}
	w.run("", binary, "consent", "-auto-approve")
	return w
}

func sourceLine(verb string, n int) string {
	return fmt.Sprintf("\terrs[%d] = client.%s(ctx, hooks[%[1]d].URL, payload)", n, verb)
}

func source(verb string) string {
	var b strings.Builder
	for n := 1; n <= 20; n++ {
		b.WriteString(sourceLine(verb, n) + "\n")
	}
	return b.String()
}

func threeFindings() reviewertest.Script {
	const remark = "When the receiver answers 500 after it has stored the event, this sends the payload again, " +
		"and the receiver acts on it twice. Send an idempotency key, or retry only where no answer came. "
	var claims []pr.Claim
	for _, n := range []int{3, 10, 17} {
		claims = append(claims, pr.Claim{
			Path: "retry.go", Line: n, Quote: sourceLine("retry", n), Severity: pr.Major,
			Title: fmt.Sprintf("Hook %d can be delivered twice", n), Comment: strings.Repeat(remark, 2),
		})
	}
	return reviewertest.Reports(strings.Repeat(remark, 2), claims...)
}

// reviewed leaves n open pull requests with our review, on record. All but the first
// get a copy of it, since writes go at one a second.
func (w *workload) reviewed(n int, stillRequested bool) *workload {
	w.tb.Helper()
	w.run("1 posted", binary, "apply", "-auto-approve")
	pulls := []*githubtest.PullRequest{w.pull}
	for range n - 1 {
		pulls = append(pulls, w.pull.CopyReviewed())
	}
	for _, pull := range pulls {
		pull.Request()
	}
	w.run("", binary, "apply", "-auto-approve")
	if !stillRequested {
		for _, pull := range pulls {
			pull.Withdraw()
		}
	}
	// A run cannot trust the time of a change that is only moments old.
	w.repo.Backdate(time.Minute)
	w.run("No changes", binary, "apply", "-auto-approve")
	w.run(fmt.Sprint(n, " pull request"), binary, "state", "show")
	w.fillReports()
	return w
}

// fillReports copies a report until there are as many as are kept, since each run reads them.
func (w *workload) fillReports() {
	w.tb.Helper()
	reports, _ := filepath.Glob(filepath.Join(w.home(), "state", "reports", "*.json"))
	if len(reports) == 0 {
		w.tb.Fatal("there is no report")
	}
	content, err := os.ReadFile(reports[0])
	for range report.MaxReports - len(reports) {
		err = errors.Join(err, os.WriteFile(filepath.Join(filepath.Dir(reports[0]), string(pr.NewID())+".json"), content, 0o600))
	}
	if err != nil {
		w.tb.Fatal(err)
	}
}

func (w *workload) changeState(script string) {
	db, err := sql.Open("sqlite", filepath.Join(w.home(), "state", "state.db"))
	if err != nil {
		w.tb.Fatal(err)
	}
	defer db.Close()
	if _, err := db.ExecContext(w.tb.Context(), script); err != nil {
		w.tb.Fatal(err)
	}
}

func (w *workload) home() string { return filepath.Join(w.dir, "home") }

// run runs a program, which must succeed and say something, and returns its output.
func (w *workload) run(says string, argv ...string) string {
	w.tb.Helper()
	cmd := exec.CommandContext(w.tb.Context(), argv[0], argv[1:]...)
	cmd.Dir, cmd.Env = w.dir, append(cleanEnv(w.dir), "FORGE_TOKEN="+w.server.Token().Reveal())
	output, err := cmd.CombinedOutput()
	if err != nil || !strings.Contains(string(output), says) {
		w.tb.Fatalf("%q: %v; want %q in:\n%s", argv[1:], err, says, output)
	}
	return string(output)
}
