package worktree

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/sys/git"
)

// A base is what the work is compared with. Its commits are empty if that is nothing.
type base struct {
	name           string
	tip, mergeBase pr.Commit
}

func (c *Checkout) findBase(ctx context.Context, named string) (base, error) {
	if c.head == "" && named == "" {
		return base{name: "an empty repository"}, nil
	}
	if named == "" {
		return c.nearestBase(ctx)
	}
	b, err := c.firstOf(ctx, []string{named, "refs/remotes/" + c.remote + "/" + named})
	if err != nil {
		return b, err
	}
	if b.tip == "" {
		return b, fmt.Errorf("-base names %q, which is no branch, tag or commit here; check the spelling, or fetch it", named)
	}
	return c.withMergeBase(ctx, b)
}

// nearestBase takes the default branch that lacks the fewest of the branch's commits.
// In a fork, that of the fork is often far behind that of the original.
func (c *Checkout) nearestBase(ctx context.Context) (base, error) {
	bases, err := c.defaultBranches(ctx)
	if err != nil {
		return base{}, err
	}
	if len(bases) == 0 {
		return base{}, fmt.Errorf("found no default branch to compare %s with, so its commits would be left out; "+
			"name one with -base=REF, or use -base=HEAD for the uncommitted work alone", c.Branch)
	}
	tips := make([]pr.Commit, len(bases))
	for i, b := range bases {
		tips[i] = b.tip
	}
	nearest, err := git.Nearest(ctx, c.repo, c.head, tips)
	if err != nil {
		return base{}, err
	}
	return c.withMergeBase(ctx, bases[nearest])
}

// defaultBranches returns that of the branch's remote, or else the checkout's own,
// and then those of the other remotes.
func (c *Checkout) defaultBranches(ctx context.Context) ([]base, error) {
	usual, err := c.lookUp(ctx, "config", "--default=main", "--get", "init.defaultBranch")
	if err != nil {
		return nil, err
	}
	below := func(prefix string) []string {
		return []string{prefix + "HEAD", prefix + "main", prefix + "master", prefix + usual, prefix + "trunk", prefix + "develop"}
	}
	own, err := c.firstOf(ctx, append(below("refs/remotes/"+c.remote+"/"), below("refs/heads/")...))
	if err != nil {
		return nil, err
	}
	bases := []base{own}
	for _, remote := range c.remotes {
		if remote == c.remote {
			continue
		}
		b, err := c.firstOf(ctx, below("refs/remotes/"+remote+"/"))
		if err != nil {
			return nil, err
		}
		// Beside upstream, origin is the user's fork, to which they may have pushed this work.
		isOriginal := remote == "upstream" || remote == "origin" && !slices.Contains(c.remotes, "upstream")
		if b.tip != "" && (isOriginal || !c.hasOwnWork(ctx, b.tip)) {
			bases = append(bases, b)
		}
	}
	return slices.DeleteFunc(bases, func(b base) bool { return b.tip == "" }), nil
}

// hasOwnWork reports whether the latest commit that the branch shares with tip may be
// the user's. So it is on a remote to deploy to, which as a base would hide that work.
func (c *Checkout) hasOwnWork(ctx context.Context, tip pr.Commit) bool {
	shared, err := line(ctx, c.repo, "merge-base", string(tip), string(c.head))
	if err != nil {
		return true
	}
	author, err := line(ctx, c.repo, "rev-list", "--max-count=1", "--format=%ae", shared, "--")
	user, _ := line(ctx, c.repo, "config", "--get", "user.email")
	return err != nil || user == "" || strings.HasSuffix(strings.ToLower(author), "\n"+strings.ToLower(user))
}

func (c *Checkout) firstOf(ctx context.Context, refs []string) (base, error) {
	for _, ref := range refs {
		if tip, err := c.resolve(ctx, ref); err != nil || tip != "" {
			return base{name: ref, tip: tip}, err
		}
	}
	return base{}, nil
}

// withMergeBase also gives b its short name.
func (c *Checkout) withMergeBase(ctx context.Context, b base) (_ base, err error) {
	if strings.HasPrefix(b.name, "refs/") {
		if b.name, err = line(ctx, c.repo, "rev-parse", "--abbrev-ref", b.name); err != nil {
			return b, err
		}
	}
	if c.head == "" {
		b.mergeBase = b.tip
		return b, nil
	}
	mergeBase, err := c.lookUp(ctx, "merge-base", string(b.tip), string(c.head))
	if err == nil && mergeBase == "" {
		err = fmt.Errorf("%s and %s share no commit here; in a shallow clone run `git fetch --unshallow`, or else name another -base", c.Branch, b.name)
	}
	b.mergeBase = pr.Commit(mergeBase)
	return b, err
}
