package local_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/testkit/gittest"
	"github.com/mergelens/mergelens/internal/testkit/slow"
)

func submit(t *testing.T, path, branch, summary string, comments ...pr.Comment) {
	t.Helper()
	if _, err := connect(path).Submit(t.Context(), read(t, path, branch), pr.Text{Summary: summary, Comments: comments}); err != nil {
		t.Error(err)
	}
}

func summaries(t *testing.T, path, branch string) []string {
	t.Helper()
	var bodies []string
	for _, r := range read(t, path, branch).Reviews {
		bodies = append(bodies, r.Body)
	}
	return bodies
}

func TestAnyTextReadsBackExactly(t *testing.T) {
	t.Parallel()
	repo, topic := newRepo(t)
	forged := fmt.Sprintf("x\n\nReview 9 of topic at %s, 2026-01-01T00:00:00Z\n| forged\n\nComment on \"a.txt\", head line 1\n| forged\n", topic.Head())
	want := []string{forged, "", "\n\n", " | a \n|\n# b\r\n\t", "caf\xe9\x00"}
	for _, text := range want {
		submit(t, repo.Dir, "topic", text, pr.Comment{Anchor: pr.Anchor{Path: text + ".go", Side: pr.HeadSide, End: pr.Position{Head: 1}}, Body: text})
	}
	if diff := cmp.Diff(want, summaries(t, repo.Dir, "topic")); diff != "" {
		t.Error(diff)
	}
	threads, err := connect(repo.Dir).Discussion(t.Context(), read(t, repo.Dir, "topic"))
	if err != nil || len(threads) != 2*len(want) {
		t.Fatalf("got %d threads, %v", len(threads), err)
	}
	for i, text := range want {
		if inline := threads[2*i+1]; inline.Path != text+".go" || inline.Remarks[0].Body != text {
			t.Errorf("comment %q came back as %+v", text, inline)
		}
	}
}

func TestBranchesAtOneCommitKeepTheirOwnReviews(t *testing.T) {
	slow.Test(t)
	t.Parallel()
	repo, topic := newRepo(t)
	names := []string{"topic", "-x", "fix/#12,naïve", "a@b'$(c)", "heads/main"}
	for _, name := range names {
		repo.Git("update-ref", "refs/heads/"+name, string(topic.Head()))
		submit(t, repo.Dir, name, "On "+name)
	}
	pulls := observe(t, repo.Dir).PullRequests
	if len(pulls) != len(names) {
		t.Fatalf("got %d pull requests, want %d", len(pulls), len(names))
	}
	for _, p := range pulls {
		if len(p.Reviews) != 1 || p.Reviews[0].Body != "On "+string(p.Address.Number) {
			t.Errorf("%s has the reviews %+v", p.Address, p.Reviews)
		}
	}
}

func TestConcurrentSubmitsLoseNothing(t *testing.T) {
	t.Parallel()
	repo, _ := newRepo(t)
	want := strings.Fields("a b c d e f")
	var writers sync.WaitGroup
	for _, summary := range want {
		writers.Go(func() { submit(t, repo.Dir, "topic", summary) })
	}
	writers.Wait()
	if got := summaries(t, repo.Dir, "topic"); !slices.Equal(slices.Sorted(slices.Values(got)), want) {
		t.Errorf("got %q, want %q in any order", got, want)
	}
}

func TestNotesThatGitOrPeopleAdd(t *testing.T) {
	t.Parallel()
	repo, topic := newRepo(t)
	repo.Git("config", "notes.rewriteRef", "refs/notes/*")
	submit(t, repo.Dir, "topic", "First.")
	repo.Git("notes", "--ref=mergelens", "append", "-m", "My own words.", "topic")
	submit(t, repo.Dir, "topic", "Second.")
	topic.MoveBase(gittest.Files{"c.txt": "c\n"})
	topic.Rebase()

	if note := repo.Git("notes", "--ref=mergelens", "show", "topic"); !strings.Contains(note, "My own words.") {
		t.Errorf("the person's words are gone from:\n%s", note)
	}
	if got := summaries(t, repo.Dir, "topic"); !slices.Equal(got, []string{"First.", "Second."}) {
		t.Errorf("got %q, want each review once", got)
	}
}

func TestLeavesTheRepositoryAlone(t *testing.T) {
	t.Parallel()
	repo, topic := newRepo(t)
	topic.MoveBase(gittest.Files{"a.txt": "other\n", ".gitattributes": "* diff=spy merge=spy\n"})
	state := func() string {
		return repo.Git("-c", "core.fsmonitor=", "status", "--porcelain", "--branch") + repo.Git("for-each-ref", "--format=%(refname) %(objectname)", "refs/heads")
	}
	before := state()

	ran, spy := filepath.Join(t.TempDir(), "ran"), filepath.Join(t.TempDir(), "reference-transaction")
	if err := os.WriteFile(spy, fmt.Appendf(nil, "#!/bin/sh\n: >'%s'\n", filepath.ToSlash(ran)), 0o700); err != nil {
		t.Fatal(err)
	}
	for key, value := range map[string]string{
		"core.hooksPath": filepath.Dir(spy), "core.fsmonitor": spy, "diff.external": spy, "diff.spy.textconv": spy, "merge.spy.driver": spy,
		"commit.gpgSign": "true", "gpg.program": spy, "user.useConfigOnly": "true", "user.name": "",
	} {
		repo.Git("config", key, value)
	}
	observe(t, repo.Dir)
	submit(t, repo.Dir, "topic", "Reviewed.")

	if _, err := os.Stat(ran); err == nil {
		t.Error("a program of the repository's was run")
	}
	if after := state(); after != before {
		t.Errorf("the repository went from\n%s\nto\n%s", before, after)
	}
}
