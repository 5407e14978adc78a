package snapshot

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/providers"
	"github.com/mergelens/mergelens/internal/sys/git"
	"github.com/mergelens/mergelens/internal/sys/home"
)

// tipRef holds the default branch in a clone.
const tipRef = "refs/tip"

// A Past is the whole history of a repository. No reviewer reads it: a review gets a
// Snapshot, which has only the two commits of one change. It is safe for concurrent use,
// and must be closed.
type Past struct {
	Dir string    // a bare repository, which has none of the user's settings
	Tip pr.Commit // of the default branch on a forge, or else the repository's HEAD

	address pr.Address
	repo    repository
	release func() error

	// These are set only for a repository on this machine.
	folder  string
	partial bool
	supply  func(context.Context, ...pr.Commit) error
}

// cloneKey and changesKey name the two repositories of the cache that a Past fills. They go
// by the repository's name, since git alone does not know a forge's id for it.
func cloneKey(a pr.Address) pr.Key {
	return pr.Key{Host: a.Fold().Host, RepoID: "history of " + a.Fold().Repo}
}

func changesKey(a pr.Address) pr.Key {
	return pr.Key{Host: a.Fold().Host, RepoID: "past changes of " + a.Fold().Repo}
}

// ClonePast clones all the branches of a remote into the cache, or fetches what is new.
// Among its errors is *FetchError.
func (c Cache) ClonePast(ctx context.Context, address pr.Address, remote providers.Remote) (*Past, error) {
	repo, err := c.repository(cloneKey(address))
	if err != nil {
		return nil, err
	}
	use, err := repo.lock(ctx, usersLock, shared)
	if err != nil {
		return nil, err
	}
	p := &Past{Dir: repo.Dir, address: address, repo: repo, release: use.Close}
	if err := repo.writing(ctx, func() error { return p.update(ctx, remote) }); err != nil {
		return nil, errors.Join(err, p.Close())
	}
	return p, nil
}

func (p *Past) update(ctx context.Context, remote providers.Remote) error {
	r := p.repo
	listed, err := r.ask(ctx, remote, "ls-remote", "--", remote.URL, "HEAD")
	if err != nil {
		return err
	}
	head, _, _ := strings.Cut(listed, "\t")
	format := objectFormat(pr.Commit(head))
	if format == "" {
		return fmt.Errorf("%s has no commits on its default branch, so it has no history to read", p.address)
	}
	if err := r.renewIfDamaged(ctx, format); err != nil {
		return fmt.Errorf("prepare the cache in %s: %w", r.Dir, err)
	}
	err = r.contact(ctx, remote, "fetch", "--quiet", "--prune", "--no-tags", "--no-recurse-submodules", "--no-auto-gc",
		"--no-write-fetch-head", "--", remote.URL, "+HEAD:"+tipRef, "+refs/heads/*:refs/heads/*")
	if err != nil {
		return err
	}
	tip, err := r.line(ctx, "", "rev-parse", "--verify", tipRef)
	p.Tip = pr.Commit(tip)
	return errors.Join(err, os.Chtimes(r.Dir, time.Time{}, time.Now())) // Trim goes by this time
}

// renewIfDamaged leaves a sound clone alone, and replaces anything else with an empty repository.
func (r repository) renewIfDamaged(ctx context.Context, format string) error {
	damaged, damageErr := r.damagedFiles(ctx)
	usable, err := r.isUsable(ctx, format)
	if err := errors.Join(damageErr, err); err != nil || usable && len(damaged) == 0 {
		return err
	}
	if err := os.RemoveAll(r.Dir); err != nil {
		return err
	}
	return r.create(ctx, format)
}

func (r repository) create(ctx context.Context, format string) error {
	if err := os.Mkdir(r.Dir, 0o700); err != nil {
		return err
	}
	_, err := r.Output(ctx, nil, "init", "--quiet", "--bare", "--template=", "--shared=0600", "--object-format="+format)
	return err
}

// DropPast removes the history of a repository, and the past changes that were reviewed.
func (c Cache) DropPast(ctx context.Context, address pr.Address) error {
	clone, changes := cloneKey(address), changesKey(address)
	return errors.Join(c.Drop(ctx, clone.Host, clone.RepoID), c.Drop(ctx, changes.Host, changes.RepoID))
}

// BorrowPast reads the history of a remote that is a folder. It borrows the objects for a
// temporary repository, so that the folder's hooks, settings and notes have no effect.
func BorrowPast(ctx context.Context, address pr.Address, remote providers.Remote) (*Past, error) {
	temp, err := home.NewTemp("past")
	if err != nil {
		return nil, err
	}
	repo := isolated(filepath.Join(temp.Dir, "past.git"))
	p := &Past{Dir: repo.Dir, address: address, repo: repo, release: temp.Remove, folder: remote.URL, supply: remote.Supply}
	if err := p.borrow(ctx); err != nil {
		return nil, errors.Join(err, p.Close())
	}
	return p, nil
}

func (p *Past) borrow(ctx context.Context) error {
	lender := repository{git.Repo{Dir: p.folder}}.withEnv("GIT_ALLOW_PROTOCOL=none").with("safe.bareRepository", "all")
	tip, err := lender.line(ctx, "", "rev-parse", "--verify", "--quiet", "HEAD^{commit}")
	if git.Exited(err, 1) {
		return fmt.Errorf("%s has no commits on its current branch, so it has no history to read", p.folder)
	} else if err != nil {
		return err
	}
	p.Tip = pr.Commit(tip)
	objects, err := lender.line(ctx, "", "rev-parse", "--path-format=absolute", "--git-path", "objects")
	if err != nil {
		return err
	}
	promised, err := lender.Config(ctx, "--get-regexp", `^(remote\..*\.promisor|extensions\.partialclone)$`)
	if err != nil {
		return err
	}
	p.partial = len(promised) > 0
	if err := p.repo.create(ctx, objectFormat(p.Tip)); err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(p.Dir, "objects", "info", "alternates"), []byte(objects+"\n"), 0o600); err != nil {
		return err
	}
	boundary, err := os.ReadFile(filepath.Join(filepath.Dir(objects), "shallow"))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(p.Dir, "shallow"), boundary, 0o600)
}

// CheckWhole fails for a partial clone that lacks files of the tip's history. A search of
// the history would have to download them one by one.
func (p *Past) CheckWhole(ctx context.Context) error {
	if !p.partial {
		return nil
	}
	_, err := p.repo.Output(ctx, nil, "rev-list", "--objects", "--quiet", string(p.Tip), "--")
	if whole, err := passed(err); whole || err != nil {
		return err
	}
	return fmt.Errorf("%s is a partial clone that lacks the files of older commits; "+
		"download them with `git fetch --refetch --no-filter`, or use a full clone", p.folder)
}

// Remote says where git can fetch a past change.
func (p *Past) Remote(context.Context, pr.PullRequest) (providers.Remote, error) {
	return providers.Remote{URL: p.Dir, Supply: p.supply}, nil
}

// Close ends the use of the history. A clone stays in the cache.
func (p *Past) Close() error { return p.release() }
