package local

import (
	"context"
	"slices"
	"strings"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/providers"
	"github.com/mergelens/mergelens/internal/sys/git"
)

// bases returns the versions of the default branch that a branch may have started
// from: the user's own, origin's, and in a fork upstream's. None contains another.
func (r repository) bases(ctx context.Context) ([]branch, error) {
	own, err := r.defaultBranch(ctx)
	if err != nil {
		return nil, err
	}
	ahead, err := r.branches(ctx, remoteBranches, "--no-merged="+string(own.tip),
		originBranches+own.name, remoteBranches+"upstream/"+own.name, remoteBranches+"upstream/HEAD")
	if err != nil || len(ahead) == 0 {
		return []branch{own}, err
	}
	args := []string{"merge-base", "--independent", string(own.tip)}
	for _, b := range ahead {
		args = append(args, string(b.tip))
	}
	tips, err := r.git(ctx, "", args...)
	var bases []branch
	for _, b := range append([]branch{own}, ahead...) {
		if strings.Contains(tips, string(b.tip)) && !slices.ContainsFunc(bases, func(other branch) bool { return other.tip == b.tip }) {
			bases = append(bases, branch{name: own.name, tip: b.tip})
		}
	}
	return bases, err
}

// nearest takes an empty head for a branch that is gone.
func (r repository) nearest(ctx context.Context, bases []branch, head pr.Commit) (branch, error) {
	if head == "" {
		return bases[0], nil
	}
	tips := make([]pr.Commit, len(bases))
	for i, b := range bases {
		tips[i] = b.tip
	}
	i, err := git.Nearest(ctx, r.runner(), head, tips)
	return bases[i], r.explain(ctx, err)
}

// defaultBranch does not consult HEAD, which changes with every checkout.
func (r repository) defaultBranch(ctx context.Context) (branch, error) {
	originHead, err := r.lookUp(ctx, "symbolic-ref", "--quiet", originBranches+"HEAD")
	if err != nil {
		return branch{}, err
	}
	configured, err := r.lookUp(ctx, "config", "init.defaultBranch")
	if err != nil {
		return branch{}, err
	}
	origins := strings.TrimPrefix(originHead, originBranches)
	for _, candidate := range []struct{ prefix, name string }{
		{localBranches, origins},
		{originBranches, origins},
		{localBranches, configured},
		{localBranches, "main"},
		{localBranches, "master"},
		{originBranches, "main"},
		{originBranches, "master"},
	} {
		if candidate.name == "" {
			continue
		}
		if b, err := r.branch(ctx, candidate.prefix, candidate.name); err != nil || b.tip != "" {
			return b, err
		}
	}
	return branch{}, providers.Errorf(providers.Refused, "%s has no branch main or master; commit to one, "+
		"or name the default branch there with `git config init.defaultBranch NAME`", r.path)
}
