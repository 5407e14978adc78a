package worktree

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/providers"
	"github.com/mergelens/mergelens/internal/sys/git"
)

// maxLogged is how many commits describe the work.
const maxLogged = 50

// Work is the state of a checkout at one moment, kept in a repository of its own.
type Work struct {
	PullRequest pr.PullRequest // without its Ref
	MergeBase   pr.Commit
	Changed     bool

	store, checkout git.Repo
}

// Capture records the branch with all its uncommitted work in dir, a folder that
// it makes. With no baseName, it is compared with the default branch.
func (c *Checkout) Capture(ctx context.Context, baseName, dir string) (*Work, error) {
	b, err := c.findBase(ctx, baseName)
	if err != nil {
		return nil, err
	}
	w := &Work{checkout: c.online, MergeBase: b.mergeBase, PullRequest: pr.PullRequest{
		Title: "against " + b.name, State: pr.Open, HeadBranch: c.Branch, Base: b.tip, BaseBranch: b.name,
	}}
	if w.store, err = c.newStore(ctx, dir); err != nil {
		return nil, err
	}
	if b.tip == "" {
		if w.MergeBase, err = w.commitIndex(ctx); err != nil {
			return nil, err
		}
		w.PullRequest.Base = w.MergeBase
	}
	if err := c.fillIndex(ctx, w.store); git.FailedToSupply(err) {
		return nil, c.repo.NotSupplied(err)
	} else if err != nil {
		return nil, fmt.Errorf("read the uncommitted work: %w", err)
	}
	if w.PullRequest.Head, err = w.commitIndex(ctx); err != nil {
		return nil, err
	}
	// Only now, when all is written: git touches an object that it would write and
	// finds in a borrowed store.
	if err := c.lendObjects(ctx, dir); err != nil {
		return nil, err
	}
	return w, w.describe(ctx, c.head)
}

func (c *Checkout) newStore(ctx context.Context, dir string) (git.Repo, error) {
	store := git.Isolated(dir)
	format, err := line(ctx, c.repo, "rev-parse", "--show-object-format")
	if err != nil {
		return store, err
	}
	if err := os.Mkdir(dir, 0o700); err != nil {
		return store, err
	}
	_, err = store.Output(ctx, nil, "init", "--quiet", "--bare", "--template=", "--object-format="+format)
	return store, err
}

// commitIndex makes a commit whose name depends on the store's index alone.
func (w *Work) commitIndex(ctx context.Context) (pr.Commit, error) {
	tree, err := line(ctx, w.store, "write-tree", "--missing-ok")
	if err != nil {
		return "", err
	}
	const signature = "mergelens <> 0 +0000"
	commit := fmt.Sprintf("tree %s\nauthor %s\ncommitter %[2]s\n\nUncommitted work\n", tree, signature)
	name, err := w.store.Output(ctx, strings.NewReader(commit), "hash-object", "-t", "commit", "-w", "--stdin")
	return pr.Commit(strings.TrimSpace(name)), err
}

func (c *Checkout) lendObjects(ctx context.Context, dir string) error {
	objects, err := c.objectsDir(ctx)
	if err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(dir, "objects", "info", "alternates"), []byte(objects+"\n"), 0o600); err != nil {
		return err
	}
	boundary, err := os.ReadFile(filepath.Join(filepath.Dir(objects), "shallow"))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, "shallow"), boundary, 0o600)
}

// describe compares the work with the merge base, and with the branch's last commit.
func (w *Work) describe(ctx context.Context, committed pr.Commit) (err error) {
	p := &w.PullRequest
	if w.Changed, err = w.differ(ctx, w.MergeBase, p.Head); err != nil || committed == "" {
		return err
	}
	dirty, err := w.differ(ctx, committed, p.Head)
	if err != nil {
		return err
	}
	if dirty {
		p.Title = "with uncommitted work, " + p.Title
	} else {
		p.Head = committed
	}
	p.Body, err = line(ctx, w.store, "log", "--reverse", fmt.Sprint("--max-count=", maxLogged), "--format=%B", string(w.MergeBase+".."+committed))
	return err
}

// differ reads no tree, since a partial clone may lack it.
func (w *Work) differ(ctx context.Context, a, b pr.Commit) (bool, error) {
	out, err := line(ctx, w.store, "log", "--no-walk", "--format=%T", string(a), string(b))
	return len(slices.Compact(strings.Fields(out))) > 1, err
}

// Remote says where git can fetch the work.
func (w *Work) Remote(context.Context, pr.PullRequest) (providers.Remote, error) {
	supply := func(ctx context.Context, commits ...pr.Commit) error {
		return git.Supply(ctx, w.checkout, w.store, commits...)
	}
	return providers.Remote{URL: w.store.Dir, Supply: supply}, nil
}
