//go:build unix

package snapshot_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/sys/git"
	"github.com/mergelens/mergelens/internal/testkit/gittest"
	"github.com/mergelens/mergelens/internal/testkit/slow"
)

func TestExportGivesTheStoredBytes(t *testing.T) {
	slow.Test(t)
	t.Parallel()
	head := []entry{
		{"100644", ".gitattributes", "hidden export-ignore\nversion export-subst eol=crlf\n"},
		{"100644", "hidden", "still here"},
		{"100644", "version", "$Format:%H$\n"},
		{"100644", "a b/large", strings.Repeat("\x00", 9<<20)},
		{"100755", "run.sh", "true"},
		{"120000", "link", "hidden"},
		{"160000", "module", strings.Repeat("1", 40)},
	}
	dir := t.TempDir()
	if err := fetch(t, changeEntries(t, head[:1], head)).Export(t.Context(), pr.HeadSide, dir); err != nil {
		t.Fatal(err)
	}
	for _, e := range head[:5] {
		path := filepath.Join(dir, e.path)
		if got, err := os.ReadFile(path); err != nil || string(got) != e.content {
			t.Fatalf("%s: got %.50q, %v", e.path, got, err)
		}
		if info, _ := os.Stat(path); (info.Mode()&0o100 != 0) != (e.mode == "100755") {
			t.Errorf("%s has mode %s", e.path, info.Mode())
		}
	}
	if target, err := os.Readlink(filepath.Join(dir, "link")); target != "hidden" {
		t.Errorf("the link leads to %q, %v", target, err)
	}
}

func TestExportStaysInItsFolder(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"..", ".GIT", "link"} {
		repo, outside := gittest.New(t), t.TempDir()
		base := repo.Commit("before", files{"a": "a"})
		object := func(input string, args ...string) string {
			id, err := git.Repo{Dir: repo.Dir, Env: repo.Env}.Output(t.Context(), strings.NewReader(input), args...)
			if err != nil {
				t.Fatal(err)
			}
			return strings.TrimSpace(id)
		}
		blob := object(outside, "hash-object", "-w", "--stdin")
		folder := object("100644 blob "+blob+"\tescaped\n", "mktree")
		tree := object("120000 blob "+blob+"\tlink\n040000 tree "+folder+"\t"+name+"\n", "mktree")
		head := repo.Git("commit-tree", "-p", string(base), "-m", "after", tree)
		repo.Git("update-ref", "refs/heads/main", head)

		dir := filepath.Join(outside, "export")
		if err := os.Mkdir(dir, 0o700); err != nil {
			t.Fatal(err)
		}
		err := fetch(t, source(repo, base, pr.Commit(head))).Export(t.Context(), pr.HeadSide, dir)
		if beside, _ := os.ReadDir(outside); err == nil || len(beside) != 1 {
			t.Errorf("%s: got %v, and %v around the export", name, err, beside)
		}
	}
}
