package worktree_test

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/mergelens/mergelens/internal/snapshot"
	"github.com/mergelens/mergelens/internal/snapshot/worktree"
	"github.com/mergelens/mergelens/internal/testkit/gittest"
	"github.com/mergelens/mergelens/internal/testkit/slow"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func write(t *testing.T, dir string, files gittest.Files) {
	t.Helper()
	for name, text := range files {
		path, mode := filepath.Join(dir, name), fs.FileMode(0o600)
		if strings.HasPrefix(text, "#!") {
			mode = 0o700
		}
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), mode); err != nil {
			t.Fatal(err)
		}
	}
}

// walk visits all below dir but links, whose times cannot be set.
func walk(t *testing.T, dir string, visit func(path string, info fs.FileInfo) error) {
	t.Helper()
	err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.Type() == fs.ModeSymlink {
			return err
		}
		return visit(path, must(entry.Info()))
	})
	if err != nil {
		t.Fatal(err)
	}
}

// changes lists what a review of dir would see, and checks that nothing in the
// repository at root is touched.
func changes(t *testing.T, root, dir, base string) string {
	t.Helper()
	past := time.Now().Add(-time.Hour)
	walk(t, root, func(path string, _ fs.FileInfo) error { return os.Chtimes(path, past, past) })
	stamps := func() map[string]string {
		all := map[string]string{}
		walk(t, root, func(path string, info fs.FileInfo) error {
			all[path] = fmt.Sprint(info.ModTime(), info.Size())
			return nil
		})
		return all
	}
	before := stamps()

	checkout := must(worktree.Open(t.Context(), dir))
	work := must(checkout.Capture(t.Context(), base, filepath.Join(t.TempDir(), "work.git")))
	p := work.PullRequest
	snap := must(snapshot.Cache{Dir: t.TempDir()}.Fetch(t.Context(), snapshot.Source{
		Remote: must(work.Remote(t.Context(), p)), Head: p.Head, MergeBase: work.MergeBase, Base: p.Base,
	}))
	defer snap.Close()
	if after := stamps(); !maps.Equal(before, after) {
		maps.DeleteFunc(after, func(path, stamp string) bool { return before[path] == stamp })
		t.Errorf("the checkout was touched: %v", after)
	}
	if p.Fork {
		t.Error("the user's own work counts as a fork's, so its install step would get no network")
	}
	if work.Changed != (len(snap.Files) > 0) {
		t.Errorf("Changed is %t with %d changed files", work.Changed, len(snap.Files))
	}
	var list []string
	for _, f := range snap.Files {
		list = append(list, fmt.Sprintf("%s +%d -%d", f.Path, f.Additions, f.Deletions))
	}
	return p.BaseBranch + ": " + strings.Join(list, ", ")
}

func want(t *testing.T, got, wanted string) {
	t.Helper()
	if got != wanted {
		t.Errorf("got  %s\nwant %s", got, wanted)
	}
}

func TestEveryKindOfWork(t *testing.T) {
	t.Parallel()
	r := gittest.New(t)
	r.Commit("Start", gittest.Files{".gitignore": "*.log\n", "edited": "1\n", "gone": "old\n", "dir/in": "within\n", "sub/same": "same\n", "crlf": "a\r\nb\r\n"})
	r.Git("checkout", "-q", "-b", "topic")
	r.Commit("Commit", gittest.Files{"committed": "2\n"})
	r.Git("checkout", "-q", "main")
	r.Commit("Move on", gittest.Files{"later": "3\n"})
	r.Git("checkout", "-q", "topic")
	r.Git("config", "core.autocrlf", "input")
	r.Git("config", "core.fileMode", "false")
	write(t, r.Dir, gittest.Files{"staged": "4\n", "forced.log": "5\n", "intended": "8\n"})
	r.Git("add", "-f", "staged", "forced.log")
	r.Git("add", "-N", "intended")
	r.Git("init", "-q", "nested")
	for _, name := range []string{"gone", "dir"} {
		if err := os.RemoveAll(filepath.Join(r.Dir, name)); err != nil {
			t.Fatal(err)
		}
	}
	const hook = "#!/bin/sh\ntouch hook-ran\n"
	write(t, r.Dir, gittest.Files{
		"edited": "1\r\n6\r\n", "crlf": "a\r\nb\r\nc\r\n", "naïve copy": "same\n", "ignored.log": "7\n", "dir": "9\n", "nested/own": "10\n",
		".git/hooks/post-index-change": hook, ".git/hooks/monitor": hook,
	})
	r.Git("config", "core.fsmonitor", ".git/hooks/monitor")

	want(t, changes(t, r.Dir, filepath.Join(r.Dir, "sub"), ""), "main: committed +1 -0, crlf +1 -0, dir +1 -0, dir/in +0 -1, edited +1 -0, "+
		"forced.log +1 -0, gone +0 -1, intended +1 -0, naïve copy +1 -0, staged +1 -0")
}

func TestBases(t *testing.T) {
	slow.Test(t)
	t.Parallel()
	origin := gittest.New(t)
	origin.Git("checkout", "-q", "-b", "trunk")
	origin.Commit("Start", gittest.Files{"a": "1\n"})
	origin.Git("branch", "release")
	origin.Commit("Go on", gittest.Files{"b": "2\n"})
	want(t, changes(t, origin.Dir, origin.Dir, ""), "trunk: ")

	clone := func(args ...string) string {
		dir := filepath.Join(t.TempDir(), "clone")
		origin.Git(append([]string{"clone", "-q", "file://" + origin.Dir, dir}, args...)...)
		write(t, dir, gittest.Files{"unpushed": "3\n"})
		origin.Git("-C", dir, "add", ".")
		origin.Git("-C", dir, "commit", "-q", "-m", "Not pushed")
		return dir
	}
	whole := clone()
	want(t, changes(t, whole, whole, ""), "origin/trunk: unpushed +1 -0")
	want(t, changes(t, whole, whole, "release"), "origin/release: b +1 -0, unpushed +1 -0")

	linked := filepath.Join(whole, ".git", "linked")
	origin.Git("-C", whole, "worktree", "add", "-q", "--detach", linked, "origin/trunk")
	write(t, linked, gittest.Files{"new": "4\n"})
	want(t, changes(t, whole, linked, ""), "origin/trunk: new +1 -0")

	shallow := clone("--depth=1", "--no-single-branch")
	want(t, changes(t, shallow, shallow, ""), "origin/trunk: unpushed +1 -0")
	_, err := must(worktree.Open(t.Context(), shallow)).Capture(t.Context(), "release", filepath.Join(t.TempDir(), "work.git"))
	if !strings.Contains(fmt.Sprint(err), "--unshallow") {
		t.Errorf("beyond a shallow history: %v", err)
	}

	sparse := clone("--sparse")
	origin.Commit("Add a folder", gittest.Files{"far/away": "5\n"})
	origin.Git("-C", sparse, "pull", "-q", "--rebase")
	origin.Git("-C", sparse, "sparse-checkout", "init", "--cone", "--sparse-index")
	want(t, changes(t, sparse, sparse, ""), "origin/trunk: unpushed +1 -0")
}

func TestBasesWithoutARemote(t *testing.T) {
	slow.Test(t)
	t.Parallel()
	r := gittest.New(t)
	r.Commit("Start", gittest.Files{"a": "1\n"})
	r.Git("checkout", "-q", "-b", "topic")
	r.Commit("Work", gittest.Files{"b": "2\n"})
	r.Git("config", "init.defaultBranch", "stable")
	name := "main"
	for _, next := range []string{"trunk", "develop", "stable"} {
		r.Git("branch", "-m", name, next)
		name = next
		want(t, changes(t, r.Dir, r.Dir, ""), name+": b +1 -0")
	}

	r.Git("branch", "-m", name, "unusual")
	pushed := filepath.Join(t.TempDir(), "clone")
	r.Git("clone", "-q", "--single-branch", r.Dir, pushed)
	r.Git("-C", pushed, "remote", "set-head", "origin", "--delete")
	for _, dir := range []string{r.Dir, pushed} {
		_, err := must(worktree.Open(t.Context(), dir)).Capture(t.Context(), "", filepath.Join(t.TempDir(), "work.git"))
		if !strings.Contains(fmt.Sprint(err), "-base=REF") {
			t.Errorf("with no default branch: %v", err)
		}
	}
	want(t, changes(t, r.Dir, r.Dir, "HEAD"), "HEAD: ")
}

func TestBeforeTheFirstCommit(t *testing.T) {
	t.Parallel()
	r := gittest.New(t)
	want(t, changes(t, r.Dir, r.Dir, ""), "an empty repository: ")
	write(t, r.Dir, gittest.Files{"a": "1\n"})
	want(t, changes(t, r.Dir, r.Dir, ""), "an empty repository: a +1 -0")
}

func TestInTheMiddleOfAMerge(t *testing.T) {
	t.Parallel()
	r := gittest.New(t)
	r.Commit("Start", gittest.Files{"a": "1\n"})
	blob := r.Git("rev-parse", "HEAD:a")
	r.Git("checkout", "-q", "-b", "topic")
	r.Commit("Ours", gittest.Files{"a": "2\n"})
	r.Git("checkout", "-q", "main")
	r.Commit("Theirs", gittest.Files{"a": "3\n"})
	r.Git("checkout", "-q", "topic")
	r.Git("read-tree", "-m", "main~", "topic", "main")
	if !strings.Contains(r.Git("ls-files", "--unmerged"), blob) {
		t.Fatal("there is no conflict")
	}
	write(t, r.Dir, gittest.Files{"a": "2\n3\n"})
	want(t, changes(t, r.Dir, r.Dir, ""), "main: a +2 -1")
}
