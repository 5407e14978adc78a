package local

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/providers"
)

// squashSearch is how many commits of the default branch are compared with a
// branch in search of its squash.
const squashSearch = 100

// A comparison is what a branch would do to the default branch.
type comparison struct {
	state                pr.State
	additions, deletions int
}

// compare takes an empty head for a branch that is gone. It tries no merge, as
// that would write objects and run the repository's merge drivers.
func (r repository) compare(ctx context.Context, base, head pr.Commit) (comparison, error) {
	c := comparison{state: pr.Closed}
	if head == "" {
		return c, nil
	}
	mergeBase, err := r.mergeBase(ctx, base, head)
	if err != nil || mergeBase == "" {
		return c, err
	}
	if mergeBase == head {
		return comparison{state: pr.Merged}, nil
	}
	stats, err := r.diffTree(ctx, "--numstat", mergeBase, head)
	if err != nil || len(stats) == 0 {
		return c, err
	}
	paths := make([]string, len(stats))
	for i, stat := range stats {
		added, rest, _ := strings.Cut(stat, "\t")
		deleted, path, _ := strings.Cut(rest, "\t")
		paths[i] = path
		c.additions += lineCount(added)
		c.deletions += lineCount(deleted)
	}
	c.state = pr.Open
	if mergeBase == base {
		return c, nil
	}
	landed, err := r.sameFiles(ctx, base, head, paths)
	if err == nil && !landed {
		landed, err = r.squashed(ctx, base, mergeBase, head, paths[0])
	}
	if landed {
		c.state = pr.Merged
	}
	return c, err
}

// lineCount reads a number of --numstat, which has a dash for a binary file.
func lineCount(field string) int {
	n, _ := strconv.Atoi(field)
	return n
}

// mergeBase returns nothing for commits that share no history.
func (r repository) mergeBase(ctx context.Context, base, head pr.Commit) (pr.Commit, error) {
	out, err := r.lookUp(ctx, "merge-base", string(base), string(head))
	if err != nil || out != "" {
		return pr.Commit(out), err
	}
	shallow, err := r.git(ctx, "", "rev-parse", "--is-shallow-repository")
	if shallow == "true" {
		err = providers.Errorf(providers.Refused, "%s is a shallow clone that does not reach the commit where the branch started; run `git fetch --unshallow` there", r.path)
	}
	return "", err
}

// diffTree returns one record in the given format for each changed file.
func (r repository) diffTree(ctx context.Context, format string, from, to pr.Commit) ([]string, error) {
	out, err := r.git(ctx, "", "diff-tree", "-r", "-z", format, string(from), string(to))
	return strings.FieldsFunc(out, func(r rune) bool { return r == 0 }), err
}

func (r repository) sameFiles(ctx context.Context, base, head pr.Commit, paths []string) (bool, error) {
	differing, err := r.diffTree(ctx, "--name-only", base, head)
	if err != nil {
		return false, err
	}
	slices.Sort(differing)
	return !slices.ContainsFunc(paths, func(path string) bool {
		_, differs := slices.BinarySearch(differing, path)
		return differs
	}), nil
}

// squashed reports whether one commit on base makes the branch's whole change.
// Such a commit touches every path that the branch does, so one is enough to
// find the candidates.
func (r repository) squashed(ctx context.Context, base, mergeBase, head pr.Commit, path string) (bool, error) {
	out, err := r.git(ctx, "", "rev-list", "--reverse", "--no-merges", "--full-history", string(mergeBase+".."+base), "--", path)
	if err != nil || out == "" {
		return false, err
	}
	candidates := strings.Fields(out)
	// The first line makes diff-tree show the branch as if it were one commit.
	commits := append([]string{string(head + " " + mergeBase)}, candidates[:min(len(candidates), squashSearch)]...)
	patches, err := r.git(ctx, strings.Join(commits, "\n")+"\n", "diff-tree", "--stdin", "--patch", "--full-index")
	if err != nil {
		return false, err
	}
	ids, err := r.git(ctx, patches+"\n", "patch-id", "--stable")
	own, others, _ := strings.Cut(ids, " ")
	return own != "" && strings.Contains(others, "\n"+own+" "), err
}
