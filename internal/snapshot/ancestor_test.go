package snapshot_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/providers"
	"github.com/mergelens/mergelens/internal/snapshot"
	"github.com/mergelens/mergelens/internal/sys/git"
	"github.com/mergelens/mergelens/internal/testkit/gittest"
)

// A short history shows only the root as common to both branches. The true merge base
// is the commit after it, which lies 150 commits down the branch "far".
func TestCommonAncestorLooksBehindAShallowCut(t *testing.T) {
	t.Parallel()
	var script strings.Builder
	commit := func(branch string, mark int, parents string) {
		fmt.Fprintf(&script, "commit refs/heads/%s\nmark :%d\ncommitter A <a@example.com> %[2]d +0000\ndata 0\n%s\n", branch, mark, parents)
	}
	commit("fork-point", 1, "")
	commit("fork-point", 2, "from :1\n")
	for mark := 3; mark < 153; mark++ {
		commit("far", mark, fmt.Sprintf("from :%d\n", mark-1))
	}
	commit("far", 153, "from :152\nmerge :1\n")
	commit("near", 154, "from :2\n")
	commit("unrelated", 155, "")
	repo := gittest.New(t)
	repo.Git("config", "uploadpack.allowFilter", "true")
	_, err := git.Repo{Dir: repo.Dir, Env: repo.Env}.Output(t.Context(), strings.NewReader(script.String()), "fast-import", "--quiet")
	must(t, err)
	tip := func(branch string) pr.Commit { return pr.Commit(repo.Git("rev-parse", branch)) }

	got, err := snapshot.CommonAncestor(t.Context(), providers.Remote{URL: repo.Dir}, tip("far"), tip("near"))
	must(t, err)
	equal(t, tip("fork-point"), got)

	_, err = snapshot.CommonAncestor(t.Context(), providers.Remote{URL: repo.Dir}, tip("near"), tip("unrelated"))
	if err == nil || !strings.Contains(err.Error(), "no commit in common") {
		t.Errorf("got %v for unrelated commits", err)
	}
}
