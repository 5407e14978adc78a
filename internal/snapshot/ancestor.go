package snapshot

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/providers"
	"github.com/mergelens/mergelens/internal/sys/git"
	"github.com/mergelens/mergelens/internal/sys/home"
)

// ancestorDepths are how much history is fetched, step by step. To git the last means all.
var ancestorDepths = []int{100, 2000, math.MaxInt32}

// CommonAncestor has git find the latest commit that a and b both contain. It fetches
// their history, without any files, into a folder of its own.
func CommonAncestor(ctx context.Context, remote providers.Remote, a, b pr.Commit) (pr.Commit, error) {
	if err := (Source{Head: a, MergeBase: b, Base: b}).check(); err != nil {
		return "", err
	}
	temp, err := home.NewTemp("ancestor")
	if err != nil {
		return "", err
	}
	defer temp.Remove()
	r := isolated(filepath.Join(temp.Dir, "history.git")).with("remote.origin.url", remote.URL)
	if err := os.Mkdir(r.Dir, 0o700); err != nil {
		return "", err
	}
	if _, err := r.Output(ctx, nil, "init", "--quiet", "--bare", "--template=", "--object-format="+objectFormat(a)); err != nil {
		return "", err
	}
	for _, depth := range ancestorDepths {
		err := r.contact(ctx, remote, "fetch", "--quiet", "--depth="+strconv.Itoa(depth), "--filter=tree:0", "--no-tags",
			"--no-recurse-submodules", "--no-auto-gc", "origin", string(a)+":refs/a", string(b)+":refs/b")
		if err != nil {
			return "", err
		}
		if ancestor, err := r.certainAncestor(ctx); err != nil || ancestor != "" {
			return ancestor, err
		}
	}
	return "", fmt.Errorf("%s and %s have no commit in common", a.Short(), b.Short())
}

// certainAncestor returns the merge base of refs/a and refs/b. It returns none if the
// history is cut off anywhere after that commit, as a later one could lie behind the cut.
func (r repository) certainAncestor(ctx context.Context) (pr.Commit, error) {
	ancestor, err := r.line(ctx, "", "merge-base", "refs/a", "refs/b")
	if git.Exited(err, 1) {
		return "", nil
	} else if err != nil {
		return "", err
	}
	later, err := r.Output(ctx, nil, "rev-list", "refs/a", "refs/b", "^"+ancestor)
	if err != nil {
		return "", err
	}
	cuts, err := os.ReadFile(filepath.Join(r.Dir, "shallow"))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	if slices.ContainsFunc(strings.Fields(string(cuts)), func(cut string) bool { return strings.Contains(later, cut) }) {
		return "", nil
	}
	return pr.Commit(ancestor), nil
}
