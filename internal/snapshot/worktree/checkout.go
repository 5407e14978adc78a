// Package worktree presents a checkout's branch and uncommitted work as a pull
// request. It runs none of the checkout's hooks, and adds nothing to it but the
// objects that a partial clone lacks.
package worktree

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/providers"
	"github.com/mergelens/mergelens/internal/sys/git"
)

// A Checkout is a git working tree.
type Checkout struct {
	Dir    string // its top
	Branch string // HEAD if it is on none
	// RemoteURL is empty without a remote, and may hold a credential. WrittenURL is
	// the same before url.insteadOf has rewritten it.
	RemoteURL, WrittenURL string

	repo    git.Repo  // which cannot reach a remote
	online  git.Repo  // which can download what a partial clone lacks
	head    pr.Commit // empty before the first commit
	remote  string    // the branch's
	remotes []string
}

// Open finds the checkout that dir is in.
func Open(ctx context.Context, dir string) (*Checkout, error) {
	if tree := os.Getenv("GIT_WORK_TREE"); tree != "" && os.Getenv("GIT_DIR") != "" {
		// Otherwise an enclosing repository could be taken for the one that is meant.
		if _, err := os.Stat(filepath.Join(tree, ".git")); err != nil && tree != "." {
			return nil, fmt.Errorf("GIT_WORK_TREE names %s, which has no .git of its own; unset it and GIT_DIR, and use `git worktree add` for a checkout", tree)
		}
	}
	top, err := line(ctx, git.Repo{Dir: dir}, "rev-parse", "--show-toplevel")
	if err != nil {
		return nil, fmt.Errorf("find the checkout: %w", err)
	}
	c := &Checkout{Dir: filepath.FromSlash(top), Branch: "HEAD"}
	// Without optional locks, status leaves the index alone.
	c.online = git.Repo{Dir: c.Dir}.WithEnv("GIT_OPTIONAL_LOCKS=0").With("core.hooksPath", git.Nowhere).With("core.fsmonitor", "false")
	c.repo = c.online.WithEnv("GIT_ALLOW_PROTOCOL=none")
	if c.head, err = c.resolve(ctx, "HEAD"); err != nil {
		return nil, err
	}
	ref, err := c.lookUp(ctx, "symbolic-ref", "--quiet", "HEAD")
	if err != nil {
		return nil, err
	}
	if name, ok := strings.CutPrefix(ref, "refs/heads/"); ok {
		c.Branch = name
	}
	return c, c.findRemote(ctx)
}

// Remote says where git can fetch the checkout's commits.
func (c *Checkout) Remote() providers.Remote {
	supply := func(ctx context.Context, commits ...pr.Commit) error {
		return git.Supply(ctx, c.online, c.online, commits...)
	}
	return providers.Remote{URL: c.Dir, Supply: supply}
}

// findRemote takes the one that the branch follows, else origin, else the first.
func (c *Checkout) findRemote(ctx context.Context) error {
	list, listErr := line(ctx, c.repo, "remote")
	followed, err := c.lookUp(ctx, "config", "--get", "branch."+c.Branch+".remote")
	c.remotes = strings.Fields(list)
	if err := errors.Join(listErr, err); err != nil || len(c.remotes) == 0 {
		return err
	}
	choices := []string{followed, "origin", c.remotes[0]}
	c.remote = choices[slices.IndexFunc(choices, func(name string) bool { return slices.Contains(c.remotes, name) })]
	if c.RemoteURL, err = line(ctx, c.repo, "remote", "get-url", "--", c.remote); err != nil {
		return err
	}
	written, err := c.lookUp(ctx, "config", "--get-all", "remote."+c.remote+".url")
	c.WrittenURL, _, _ = strings.Cut(written, "\n") // git fetches from the first
	return err
}

// resolve returns nothing for a name that is no commit's.
func (c *Checkout) resolve(ctx context.Context, name string) (pr.Commit, error) {
	commit, err := c.lookUp(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", name+"^{commit}")
	return pr.Commit(commit), err
}

// lookUp runs a command that exits 1 for having found nothing.
func (c *Checkout) lookUp(ctx context.Context, args ...string) (string, error) {
	out, err := line(ctx, c.repo, args...)
	if git.Exited(err, 1) {
		return "", nil
	}
	return out, err
}

// objectsDir works in a linked worktree too.
func (c *Checkout) objectsDir(ctx context.Context) (string, error) {
	return line(ctx, c.repo, "rev-parse", "--path-format=absolute", "--git-path", "objects")
}

func line(ctx context.Context, repo git.Repo, args ...string) (string, error) {
	out, err := repo.Output(ctx, nil, args...)
	return strings.TrimSuffix(out, "\n"), err
}
