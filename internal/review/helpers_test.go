package review_test

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/sync/semaphore"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/providers"
	"github.com/mergelens/mergelens/internal/review"
	"github.com/mergelens/mergelens/internal/snapshot"
	"github.com/mergelens/mergelens/internal/spec"
	"github.com/mergelens/mergelens/internal/sys/clock"
	"github.com/mergelens/mergelens/internal/testkit/gittest"
	"github.com/mergelens/mergelens/internal/testkit/reviewertest"
)

type (
	files  = gittest.Files
	client = reviewertest.Client
	args   = reviewertest.Args
)

// A fixture is a pull request in a real repository, and a job to review it.
type fixture struct {
	review.Job

	tb    testing.TB
	repo  *gittest.Repo
	forge *forge
	audit *auditLog
	model *reviewertest.Reviewer
	cache string
	slots *semaphore.Weighted
}

func newFixture(tb testing.TB, base, head files) *fixture {
	tb.Helper()
	repo := gittest.New(tb)
	f := &fixture{
		tb: tb, repo: repo, cache: tb.TempDir(), audit: new(auditLog),
		forge: &forge{dir: repo.Dir, can: pr.Capabilities{Ranges: true, MaxComments: 50}},
		model: &reviewertest.Reviewer{Usage: pr.Usage{InputTokens: 100, USD: 0.25}},
	}
	f.Job = review.Job{
		MergeBase:  repo.Commit("base", base),
		Forge:      f.forge,
		Reviewer:   f.model,
		Disclosure: pr.Disclosure{Machine: "laptop", Account: "me@forge.test", Consent: "c0"},
		Repository: &spec.Repository{
			Reviewer: &spec.Reviewer{Type: "claude", Name: "main", Timeout: time.Minute},
			Settings: spec.Settings{MinSeverity: pr.Minor, MaxComments: 15},
		},
	}
	f.PullRequest = pr.PullRequest{
		Ref:  pr.Ref{Address: pr.Address{Host: "forge.test", Repo: "acme/api", Number: "42"}},
		URL:  "https://forge.test/acme/api/pull/42",
		Base: f.MergeBase,
		Head: repo.Commit("head", head),
	}
	return f
}

// oneEdit changes line 5 of the 60 lines of a.go.
func oneEdit(tb testing.TB) *fixture {
	tb.Helper()
	return newFixture(tb, files{"a.go": numbered(60)}, files{"a.go": edit(numbered(60), 5)})
}

func (f *fixture) run(ctx context.Context, script reviewertest.Script) (review.Result, error) {
	f.model.Script = script
	runner := review.Runner{Cache: snapshot.Cache{Dir: f.cache}, Audit: f.audit, Clock: clock.System{}, Slots: f.slots}
	return runner.Run(ctx, f.Job)
}

func (f *fixture) review(script reviewertest.Script) pr.Content {
	f.tb.Helper()
	result, err := f.run(f.tb.Context(), script)
	if err != nil {
		f.tb.Fatal(err)
	}
	return result.Content
}

// findings returns what becomes of a model's claims.
func (f *fixture) findings(claims ...pr.Claim) []pr.Finding {
	f.tb.Helper()
	return f.review(reviewertest.Reports("Edits things.", claims...)).Findings
}

// explore lets a test call tools in a pass, which then ends well.
func (f *fixture) explore(use func(m model)) {
	f.tb.Helper()
	f.review(func(ctx context.Context, c *client) (string, error) {
		use(model{f.tb, c})
		return reviewertest.Reports("Edits things.")(ctx, c)
	})
}

// A model calls tools, and fails the test if they do not answer as expected.
type model struct {
	tb testing.TB
	*client
}

func (m model) read(tool string, a args) string {
	m.tb.Helper()
	text, err := m.Read(m.tb.Context(), tool, a)
	if err != nil {
		m.tb.Fatalf("%s %v: %v", tool, a, err)
	}
	return text
}

func (m model) refused(tool string, a args, want ...string) {
	m.tb.Helper()
	_, err := m.Call(m.tb.Context(), tool, a)
	failsWith(m.tb, err, want...)
}

// prints is the script of a command that reads the diff and calls nothing else.
func prints(answers ...string) reviewertest.Script {
	return func(ctx context.Context, c *client) (answer string, err error) {
		if answer = answers[0]; len(answers) > 1 {
			answers = answers[1:]
		}
		_, err = c.ReadDiff(ctx)
		return answer, err
	}
}

type forge struct {
	dir     string
	can     pr.Capabilities
	threads []pr.Thread
	err     error // of Remote
	talkErr error // of Discussion
	asked   int   // calls of Discussion
}

func (f *forge) Capabilities() pr.Capabilities { return f.can }

func (f *forge) Remote(context.Context, pr.PullRequest) (providers.Remote, error) {
	return providers.Remote{URL: f.dir}, f.err
}

func (f *forge) Discussion(context.Context, pr.PullRequest) ([]pr.Thread, error) {
	f.asked++
	return f.threads, f.talkErr
}

// A store keeps passes in memory.
type store struct{ passes sync.Map }

func (s *store) Load(_ context.Context, id pr.Digest) (json.RawMessage, error) {
	stored, _ := s.passes.Load(id)
	pass, _ := stored.(json.RawMessage)
	return pass, nil
}

func (s *store) Save(ctx context.Context, id pr.Digest, pass json.RawMessage) error {
	if ctx.Err() == nil {
		s.passes.Store(id, pass)
	}
	return ctx.Err()
}

type auditLog struct {
	mu     sync.Mutex
	stored []pr.Disclosure
	refuse func(pr.Disclosure) error
}

func (l *auditLog) Disclose(ctx context.Context, d pr.Disclosure) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.refuse != nil {
		if err := l.refuse(d); err != nil {
			return err
		}
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	l.stored = append(slices.DeleteFunc(l.stored, func(old pr.Disclosure) bool { return old.ID == d.ID }), d)
	return nil
}

func (l *auditLog) rows() []pr.Disclosure {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clone(l.stored)
}

// numbered returns the lines "step(1)" to "step(n)".
func numbered(n int) string {
	var b strings.Builder
	for i := range n {
		fmt.Fprintf(&b, "step(%d)\n", i+1)
	}
	return b.String()
}

// edit turns each step(n) into edit(n).
func edit(text string, lines ...int) string {
	for _, n := range lines {
		text = strings.Replace(text, fmt.Sprintf("step(%d)", n), fmt.Sprintf("edit(%d)", n), 1)
	}
	return text
}

func claim(line int, severity pr.Severity, comment string) pr.Claim {
	return pr.Claim{Path: "a.go", Line: line, Severity: severity, Comment: comment}
}

// places lists findings as in "a.go:5 major inline".
func places(findings []pr.Finding) []string {
	var all []string
	for _, f := range findings {
		all = append(all, fmt.Sprintf("%s:%d %s %s", f.Path, f.Line, f.Severity, f.Placement))
	}
	return all
}

func equal[T any](tb testing.TB, got, want T) {
	tb.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		tb.Fatalf("(-want +got)\n%s", diff)
	}
}

func contains(tb testing.TB, text string, parts ...string) {
	tb.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			tb.Errorf("no %q in:\n%.3000s", part, text)
		}
	}
}

func lacks(tb testing.TB, text string, parts ...string) {
	tb.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			tb.Errorf("%q is in:\n%.3000s", part, text)
		}
	}
}

func failsWith(tb testing.TB, err error, parts ...string) {
	tb.Helper()
	if err == nil {
		tb.Fatalf("no error, want one with %q", parts)
	}
	contains(tb, err.Error(), parts...)
}
