package snapshot_test

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/providers"
	"github.com/mergelens/mergelens/internal/snapshot"
	"github.com/mergelens/mergelens/internal/spec/cases"
	"github.com/mergelens/mergelens/internal/testkit/gittest"
	"github.com/mergelens/mergelens/internal/testkit/slow"
)

func pastAddress() pr.Address { return pr.Address{Host: "forge.test", Repo: "acme/api"} }

func borrowPast(t *testing.T, dir string) *snapshot.Past {
	t.Helper()
	past, err := snapshot.BorrowPast(t.Context(), pastAddress(), providers.Remote{URL: dir})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = past.Close() })
	return past
}

// fileTimes lists the files below dir, each with the time of its last change.
func fileTimes(t *testing.T, dir string) (list string) {
	t.Helper()
	err := filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
		if err == nil {
			list += fmt.Sprintln(path, info.ModTime())
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return list
}

func TestPastPresentsAChangeAndItsFix(t *testing.T) {
	slow.Test(t)
	repo := gittest.New(t)
	base := repo.Commit("Start", gittest.Files{"z.txt": "good\n"})
	repo.Git("checkout", "-q", "-b", "topic")
	repo.Commit("Break it\n\nFor speed.", gittest.Files{"z.txt": "bad\n"})
	repo.Commit("Polish", gittest.Files{"b.txt": "b\n"})
	repo.Git("checkout", "-q", "main")
	repo.Git("merge", "-q", "--no-ff", "-m", "Merge topic", "topic")
	head := pr.Commit(repo.Git("rev-parse", "HEAD"))
	fix := repo.Commit("Mend it", gittest.Files{"z.txt": "mended\n", "a_test.txt": "test\n"})
	repo.Git("branch", head.Short(), string(fix)) // a SHA must not be taken for this branch
	stranger := pr.Commit(repo.Git("commit-tree", "-p", string(base), "-m", "Never merged", string(head)+"^{tree}"))
	untouched := fileTimes(t, repo.Dir)
	past, ctx := borrowPast(t, repo.Dir), t.Context()

	defect := cases.Defect{Path: "z.txt", Line: 1, FixedBy: fix[:7]}
	change, err := past.Change(ctx, cases.Case{Base: base[:8], Head: pr.Commit(" " + strings.ToUpper(head.Short())), Defects: []cases.Defect{defect}})
	if p := change.PullRequest; err != nil || p.Head != head || p.Base != base || change.MergeBase != base || past.Tip != fix ||
		p.Fork || p.Title != "Break it" || p.Body != "Break it\n\nFor speed.\n\nPolish\n\nMerge topic" {
		t.Errorf("got %+v, %v", change, err)
	}
	if change, err := past.Change(ctx, cases.Case{Base: base, Head: stranger}); err != nil || !change.PullRequest.Fork {
		t.Errorf("a commit that was never merged must count as a fork's; got %+v, %v", change, err)
	}
	got, err := past.Fix(ctx, defect)
	if err != nil || got.Commit != fix || got.Message != "Mend it" || !strings.HasPrefix(got.Diff, "diff --git a/z.txt") || !strings.Contains(got.Diff, "+test\n") {
		t.Errorf("got %+v, %v", got, err)
	}

	for want, c := range map[string]cases.Case{
		"head 0123456789 is not a commit in": {Base: base, Head: "0123456789"},
		`base is "main", which is not`:       {Base: "main", Head: head},
		"already contains head":              {Base: fix, Head: head},
		"already contains fixed_by":          {Base: base, Head: fix, Defects: []cases.Defect{defect}},
	} {
		if _, err := past.Change(ctx, c); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if fileTimes(t, repo.Dir) != untouched {
		t.Error("the repository was changed")
	}
}

func TestPastRefusesToSearchAPartialClone(t *testing.T) {
	slow.Test(t)
	repo, clone := gittest.New(t), filepath.Join(t.TempDir(), "clone")
	repo.Commit("Start", gittest.Files{"a.txt": "old\n"})
	repo.Commit("Change", gittest.Files{"a.txt": "new\n"})
	repo.Git("config", "uploadpack.allowFilter", "true")
	repo.Git("clone", "-q", "--no-local", "--filter=blob:none", repo.Dir, clone)
	if err := borrowPast(t, clone).CheckWhole(t.Context()); !strings.Contains(fmt.Sprint(err), "git fetch --refetch --no-filter") {
		t.Errorf("got %v", err)
	}
	repo.Git("-C", clone, "fetch", "-q", "--refetch", "--no-filter")
	if err := borrowPast(t, clone).CheckWhole(t.Context()); err != nil {
		t.Errorf("after following the advice: %v", err)
	}
}

func TestAClonedPastIsUpdatedRepairedAndRemoved(t *testing.T) {
	slow.Test(t)
	repo, cache, ctx := gittest.New(t), snapshot.Cache{Dir: t.TempDir()}, t.Context()
	cloneAt := func(tip pr.Commit) (dir string) {
		t.Helper()
		past, err := cache.ClonePast(ctx, pastAddress(), providers.Remote{URL: repo.Dir})
		if err != nil {
			t.Fatal(err)
		}
		defer past.Close()
		if err := cache.DropPast(ctx, pastAddress()); err != nil { // which must leave an open one alone
			t.Fatal(err)
		}
		if _, _, err := past.Diff(ctx, tip+"~", tip); err != nil || past.Tip != tip {
			t.Fatalf("the tip is %s, want %s (%v)", past.Tip, tip, err)
		}
		return past.Dir
	}
	wantGone := func(dir string, err error) {
		t.Helper()
		if _, statErr := os.Stat(dir); err != nil || !errors.Is(statErr, fs.ErrNotExist) {
			t.Errorf("the clone is left: %v", err)
		}
	}
	repo.Commit("Start", gittest.Files{"a.txt": "1\n"})
	cloneAt(repo.Commit("Two", gittest.Files{"a.txt": "2\n"}))
	repo.Git("reset", "-q", "--hard", "HEAD~")
	tip := repo.Commit("Rewritten", gittest.Files{"a.txt": "3\n"})
	if err := os.RemoveAll(filepath.Join(cloneAt(tip), "objects", string(tip[:2]))); err != nil {
		t.Fatal(err)
	}
	wantGone(cloneAt(tip), cache.DropPast(ctx, pr.Address{Host: "forge.test", Repo: "Acme/API"}))
	wantGone(cloneAt(tip), cache.Trim(ctx, time.Now().Add(snapshot.MaxCacheAge+time.Hour)))
}
