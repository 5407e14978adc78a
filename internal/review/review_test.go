package review_test

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/providers"
	"github.com/mergelens/mergelens/internal/review"
	"github.com/mergelens/mergelens/internal/snapshot"
	"github.com/mergelens/mergelens/internal/testkit/reviewertest"
)

func TestReview(t *testing.T) {
	t.Parallel()
	f := oneEdit(t)
	var steps []string
	f.Progress = func(step string) { steps = append(steps, step) }
	result, err := f.run(t.Context(), reviewertest.Reports("Edits a step.", claim(5, pr.Major, "Bad.")))
	equal(t, err, nil)

	equal(t, result.Content.Summary, "Edits a step.")
	equal(t, result.Content.Read, 1)
	finding, line := result.Content.Findings[0], pr.Position{Head: 5}
	equal(t, finding.Anchor, &pr.Anchor{Path: "a.go", Side: pr.HeadSide, Start: line, End: line})
	equal(t, slices.Contains(finding.Excerpt, pr.Line{Position: line, Text: "edit(5)"}), true)
	equal(t, result.Model, reviewertest.AnsweredModel)
	equal(t, result.Usage, f.model.Usage.Plus(f.model.Usage))
	equal(t, result.ByModel && result.Content.Complete, true)
	equal(t, steps, []string{
		"fetching", "running the rules", "changed lines to read: 2; model runs before the verifier: 1",
		"finder: looking at correctness, security, reliability, tests", "finder: reading a.go",
		"verifier: checking candidates (1)", "verifier: reading a.go",
	})

	rows := f.audit.rows()
	equal(t, len(rows), 2)
	equal(t, rows[0].ID == "" || rows[0].At.IsZero(), false)
	equal(t, rows[:1], []pr.Disclosure{{
		ID: rows[0].ID, At: rows[0].At, Machine: "laptop", Account: "me@forge.test", Consent: "c0",
		Address: f.PullRequest.Address, Commit: f.PullRequest.Head, Paths: []string{"a.go"},
		Recipient: reviewertest.Recipient, Model: reviewertest.AnsweredModel, Usage: f.model.Usage,
	}})
}

func TestRulesAlone(t *testing.T) {
	t.Parallel()
	f := newFixture(t, nil, files{"a.go": "<<<<<<< HEAD\n", "go.sum": token() + "\n", "b.bin": "\x00\x00"})
	f.Reviewer = nil
	content := f.review(nil)
	contains(t, content.Summary, "leaked credentials", "conflict markers")
	equal(t, places(content.Findings), []string{"go.sum:1 critical inline", "a.go:1 major inline"})
	equal(t, content.Read, 2)
	equal(t, content.Unread, []pr.Unread{{Path: "b.bin", Why: "binary"}})
	equal(t, len(f.audit.rows()), 0)
}

func TestNoModelRunsWithNothingToRead(t *testing.T) {
	t.Parallel()
	f := newFixture(t, nil, files{"go.sum": "x\n", "a.snap": "y\n"})
	f.Repository.Ignore = []string{"*.snap"}
	content := f.review(nil)
	contains(t, content.Summary, "no file for a model to read")
	equal(t, content.Unread, []pr.Unread{{Path: "a.snap", Why: "ignored by pattern *.snap"}, {Path: "go.sum", Why: "lock file"}})
	equal(t, content.Read+len(f.model.Passes())+len(f.audit.rows()), 0)
}

func TestPathsAreOnRecordBeforeTheyAreServed(t *testing.T) {
	t.Parallel()
	f := newFixture(t, files{"REVIEW.md": "Rule.\n", "hit.go": "needle\n", "read.go": "x\n", "other.go": "y\n"}, files{"a.go": "a\n"})
	f.explore(func(m model) {
		equal(t, f.audit.rows()[0].Model, reviewertest.AskedModel)
		m.read("list_files", nil)
		m.read("pull_request", nil)
		m.read("search", args{"pattern": "needle"})
		m.read("read_file", args{"path": "read.go"})
		m.read("read_file", args{"path": "hit.go"})
		equal(t, f.audit.rows()[0].Paths, []string{"REVIEW.md", "hit.go", "read.go"})
	})
}

func TestNothingIsSentOffTheRecord(t *testing.T) {
	t.Parallel()
	full := errors.New("disk full")
	f := oneEdit(t)
	f.audit.refuse = func(pr.Disclosure) error { return full }
	_, err := f.run(t.Context(), nil)
	failsWith(t, err, "record what is sent to scripted: disk full")
	equal(t, len(f.model.Passes()), 0)

	f.audit.refuse = func(d pr.Disclosure) error {
		if len(d.Paths) > 0 {
			return full
		}
		return nil
	}
	_, err = f.run(t.Context(), func(_ context.Context, c *client) (string, error) {
		for range 2 {
			text, _ := c.ReadDiff(t.Context())
			equal(t, text, "")
		}
		return printed, nil
	})
	failsWith(t, err, "disk full")
	equal(t, f.audit.rows()[0].Usage, f.model.Usage)
}

func TestAnInterruptedPassIsOnRecord(t *testing.T) {
	t.Parallel()
	f := oneEdit(t)
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	result, err := f.run(ctx, func(_ context.Context, c *client) (string, error) {
		model{t, c}.read("diff", nil)
		interrupt()
		return "", errors.New("signal: terminated")
	})
	equal(t, errors.Is(err, context.Canceled), true)
	row := f.audit.rows()[0]
	equal(t, row.Paths, []string{"a.go"})
	equal(t, []pr.Usage{row.Usage, result.Usage}, []pr.Usage{f.model.Usage, f.model.Usage})
	equal(t, result.Model, reviewertest.AnsweredModel)
}

func TestTimeout(t *testing.T) {
	f := oneEdit(t)
	f.Repository.Reviewer.Timeout = 50 * time.Millisecond
	_, err := f.run(t.Context(), func(ctx context.Context, _ *client) (string, error) {
		<-ctx.Done()
		return "", ctx.Err()
	})
	failsWith(t, err, "did not finish within 50ms")
	equal(t, len(f.audit.rows()), 1)
}

func TestFailuresBeforeTheModelKeepTheirKind(t *testing.T) {
	t.Parallel()
	f := oneEdit(t)
	f.forge.err = &providers.Error{Kind: providers.Unauthorized, Err: errors.New("log in")}
	_, err := f.run(t.Context(), nil)
	equal(t, providers.KindOf(err), providers.Unauthorized)

	f.forge.err, f.forge.dir = nil, filepath.Join(t.TempDir(), "absent")
	_, err = f.run(t.Context(), nil)
	equal(t, errors.As(err, new(*snapshot.FetchError)), true)

	f.forge.dir, f.MaxChangedLines = f.repo.Dir, 1
	_, err = f.run(t.Context(), nil)
	equal(t, errors.As(err, new(*review.TooLargeError)), true)
	equal(t, len(f.audit.rows()), 0)
}
