package history_test

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/snapshot/history"
	"github.com/mergelens/mergelens/internal/spec/cases"
	"github.com/mergelens/mergelens/internal/testkit/gittest"
	"github.com/mergelens/mergelens/internal/testkit/historytest"
	"github.com/mergelens/mergelens/internal/testkit/slow"
)

func find(t *testing.T, dir string, opts history.Options) history.Found {
	t.Helper()
	found, err := history.Find(t.Context(), dir, opts)
	if err != nil {
		t.Fatal(err)
	}
	return found
}

// differ compares the commits and lines of cases.
func differ(want, got any) string {
	return cmp.Diff(want, got, cmpopts.EquateEmpty(),
		cmpopts.IgnoreFields(cases.Case{}, "Name"), cmpopts.IgnoreFields(cases.Defect{}, "Description", "FixSubject", "Why"))
}

func wantPlainDescriptions(t *testing.T, c cases.Case) {
	t.Helper()
	for _, d := range c.Defects {
		if d.Description == "" || !utf8.ValidString(d.Description) || strings.Contains(d.Description, "\x1b") {
			t.Errorf("the description is %q", d.Description)
		}
	}
}

func TestFindsEveryPlantedBugAndNoDecoy(t *testing.T) {
	slow.Test(t)
	for seed, style := range []historytest.Style{historytest.Merge, historytest.Squash, historytest.Rebase} {
		t.Run(string(style), func(t *testing.T) {
			t.Parallel()
			h := historytest.Generate(t, historytest.Options{Style: style, Seed: uint64(seed), Bugs: 30, Commits: 600})
			found := find(t, h.Dir, history.Options{})
			byHead := map[pr.Commit]cases.Case{}
			for _, c := range found.Cases {
				byHead[c.Head] = c
				wantPlainDescriptions(t, c)
			}
			for _, want := range h.Planted {
				if diff := differ(want, byHead[want.Head]); diff != "" {
					t.Errorf("%s (-planted +found):\n%s", want.Name, diff)
				}
				delete(byHead, want.Head)
			}
			for _, decoy := range byHead {
				t.Errorf("found a decoy: %+v", decoy)
			}
			if len(h.Planted) != 30 {
				t.Fatalf("%d cases were planted", len(h.Planted))
			}

			newest := find(t, h.Dir, history.Options{Last: 5})
			if diff := cmp.Diff(found.Cases[:5], newest.Cases); diff != "" || newest.Commits >= found.Commits {
				t.Errorf("the last 5 cases took %d of %d commits:\n%s", newest.Commits, found.Commits, diff)
			}
		})
	}
}

const (
	good = "def total(items):\n    count = len(items)\n    check(count)\n    return sum(items[:count])\n"
	bad  = "def total(items):\n    count = len(items) - 1\n    check(count)\n    return sum(items[:count])\n"
)

// A shop is a checkout whose commits are made as a person makes them.
type shop struct {
	*gittest.Repo

	base, head pr.Commit
}

// newShop ends with the commit that has the defect.
func newShop(t *testing.T) *shop {
	t.Helper()
	s := &shop{Repo: gittest.New(t)}
	s.base = s.Commit("Start", gittest.Files{"app/total.py": good})
	s.head = s.Commit("Skip the footer", gittest.Files{"app/total.py": bad})
	return s
}

func (s *shop) fix() []cases.Case {
	return s.mendedBy(s.Commit("Fix off-by-one in total", gittest.Files{"app/total.py": good, "test_total.py": "assert total([1]) == 1\n"}), 2)
}

func (s *shop) mendedBy(fix pr.Commit, line int) []cases.Case {
	return []cases.Case{{Base: s.base, Head: s.head, Defects: []cases.Defect{{Path: "app/total.py", Line: line, EndLine: line, FixedBy: fix}}}}
}

func expect(t *testing.T, dir string, opts history.Options, want []cases.Case) history.Found {
	t.Helper()
	found := find(t, dir, opts)
	if diff := differ(want, found.Cases); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	return found
}

func TestFindsAPlainFix(t *testing.T) {
	s := newShop(t)
	want := s.fix()
	var last history.Progress
	found := expect(t, filepath.Join(s.Dir, "app"), history.Options{Progress: func(p history.Progress) { last = p }}, want)
	if c := found.Cases[0]; c.Name != s.head.Short()+" Skip the footer" || c.Defects[0].Description != "Fix off-by-one in total" {
		t.Errorf("the case is %+v", c)
	}
	if last != (history.Progress{Commits: 3, Cases: 1}) || len(found.Warnings) > 0 {
		t.Errorf("progress %+v, result %+v", last, found)
	}
}

func TestTipAndSinceBoundTheHistory(t *testing.T) {
	slow.Test(t)
	s := &shop{Repo: gittest.New(t)}
	in := func(month time.Month) {
		s.Env = append(s.Env, "GIT_COMMITTER_DATE="+time.Date(2021, month, 15, 0, 0, 0, 0, time.UTC).Format(time.RFC3339))
	}
	since := func(month time.Month) history.Options {
		return history.Options{Since: time.Date(2021, month, 1, 0, 0, 0, 0, time.UTC)}
	}
	in(time.January)
	s.base = s.Commit("Start", gittest.Files{"app/total.py": good})
	in(time.February)
	s.head = s.Commit("Skip the footer", gittest.Files{"app/total.py": bad})
	in(time.March)
	want := s.fix()
	expect(t, s.Dir, since(time.February), want)
	expect(t, s.Dir, since(time.March), nil)
	expect(t, s.Dir, since(time.April), nil)
	expect(t, s.Dir, history.Options{Tip: s.head}, nil)
}

func TestFindsCodeThatANamedChangeRemoved(t *testing.T) {
	slow.Test(t)
	s := &shop{Repo: gittest.New(t)}
	s.base = s.Commit("Start", gittest.Files{"app/total.py": good})
	s.head = s.Commit("Speed up total", gittest.Files{"app/total.py": strings.Replace(good, "    check(count)\n", "", 1)})
	fix := s.Commit("Add the check again\n\nFixes: "+s.head.Short(), gittest.Files{"app/total.py": good})
	expect(t, s.Dir, history.Options{}, s.mendedBy(fix, 3))
}

func TestLooksIntoMergesOfMainLines(t *testing.T) {
	slow.Test(t)
	s := &shop{Repo: gittest.New(t)}
	s.Commit("Start", gittest.Files{"app/total.py": good})
	s.Git("switch", "-qc", "develop")
	s.base = s.Commit("Write a guide", gittest.Files{"guide.md": "text\n"})
	s.Git("switch", "-qc", "topic")
	s.head = s.Commit("Skip the footer", gittest.Files{"app/total.py": bad})
	s.Git("switch", "-q", "develop")
	s.Git("merge", "--no-ff", "topic", "-m", "Merge branch 'topic' into 'develop'\n\nSkip it\n\nSee merge request acme/shop!7")
	fix := s.Commit("Count every item\n\nThis was broken by !7.", gittest.Files{"app/total.py": good})
	s.Git("switch", "-q", "main")
	s.Git("merge", "--no-ff", "develop", "-m", "Release 1.0")
	expect(t, s.Dir, history.Options{}, s.mendedBy(fix, 2))
}

func TestAShallowCloneAndALinkedWorktree(t *testing.T) {
	slow.Test(t)
	s := newShop(t)
	want := s.fix()
	clone := t.TempDir()
	s.Git("clone", "-q", "--depth=2", "file://"+filepath.ToSlash(s.Dir), clone)
	before := listing(t, clone)
	if found := expect(t, clone, history.Options{}, nil); len(found.Warnings) != 1 || !strings.Contains(found.Warnings[0], "--unshallow") {
		t.Errorf("the warnings are %q", found.Warnings)
	}
	if diff := cmp.Diff(before, listing(t, clone)); diff != "" {
		t.Errorf("the clone changed:\n%s", diff)
	}
	linked := filepath.Join(t.TempDir(), "linked")
	s.Git("worktree", "add", "-q", linked)
	expect(t, linked, history.Options{}, want)
}

func TestASubmoduleIsNotSourceCode(t *testing.T) {
	slow.Test(t)
	s := newShop(t)
	want := s.fix()
	pin := func(at pr.Commit, message string) string {
		s.Git("update-index", "--add", "--cacheinfo", "160000,"+string(at)+",app/chart.js")
		s.Git("commit", "-q", "-m", message)
		return s.Git("rev-parse", "HEAD")
	}
	pin(s.base, "Draw charts")
	cause := pin(s.head, "Draw wider charts")
	pin(want[0].Defects[0].FixedBy, "Fix a crash in charts\n\nFixes: "+cause)
	expect(t, s.Dir, history.Options{}, want)
}

func listing(t *testing.T, dir string) map[string]time.Time {
	t.Helper()
	files := map[string]time.Time{}
	err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		info, err := entry.Info()
		if err == nil {
			files[path] = info.ModTime()
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func TestIgnoresGitSettings(t *testing.T) {
	slow.Test(t)
	s := newShop(t)
	want := s.fix()
	s.Commit("Add attributes", gittest.Files{".gitattributes": "*.py diff=custom\n"})
	s.Git("replace", "--graft", string(s.head))
	ran := filepath.Join(t.TempDir(), "ran")
	program := "touch '" + filepath.ToSlash(ran) + "'; false"
	for key, value := range map[string]string{
		"diff.custom.textconv": program, "diff.external": program, "core.fsmonitor": program, "core.pager": program,
		"log.showSignature": "true", "color.ui": "always", "diff.context": "0", "i18n.logOutputEncoding": "UTF-16",
		"blame.ignoreRevsFile": "absent", "safe.bareRepository": "explicit",
	} {
		s.Git("config", key, value)
	}
	t.Setenv("GIT_CONFIG_GLOBAL", filepath.Join(s.Dir, ".git", "config"))
	t.Setenv("GIT_EXTERNAL_DIFF", program)
	expect(t, s.Dir, history.Options{}, want)
	expect(t, filepath.Join(s.Dir, ".git"), history.Options{}, want)
	if _, err := os.Stat(ran); err == nil {
		t.Error("a configured program ran")
	}
}

func TestExplainsWhatCannotBeSearched(t *testing.T) {
	for dir, want := range map[string]string{gittest.New(t).Dir: `has no commit "HEAD"`, filepath.Join(t.TempDir(), "absent"): "open the repository"} {
		if _, err := history.Find(t.Context(), dir, history.Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestStopsWhenInterrupted(t *testing.T) {
	slow.Test(t)
	h := historytest.Generate(t, historytest.Options{Style: historytest.Squash, Bugs: 3, Commits: 500})
	scratch := t.TempDir()
	t.Setenv("TMPDIR", scratch)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	if _, err := history.Find(ctx, h.Dir, history.Options{Progress: func(history.Progress) { cancel() }}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	if left, _ := os.ReadDir(scratch); slices.ContainsFunc(left, fs.DirEntry.IsDir) {
		t.Errorf("left behind: %v", left)
	}
}
