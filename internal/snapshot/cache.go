package snapshot

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/providers"
	"github.com/mergelens/mergelens/internal/sys/git"
)

const (
	lockRetry   = 20 * time.Millisecond
	diffTimeout = 5 * time.Minute
)

// A Cache is a folder with one shallow, bare repository for each of a forge's.
// Any number of goroutines and processes may share it.
//
// Every commit that a pull request has needed keeps a ref until Forget. A ref is
// written last, so it proves that its commit is whole; it tells the forge what
// not to send again; and it guards a running review against another's Forget.
type Cache struct{ Dir string }

// A Source says what to take a snapshot of.
type Source struct {
	Key    pr.Key
	Remote providers.Remote

	Head, MergeBase pr.Commit
	Base            pr.Commit // the tip of the base branch, which sets the rules

	Ignore          []string // as in a .gitignore in the root
	MaxChangedLines int      // 0 for no limit

	earlier bool // it is that of a past review, which is to be seen as it was then
}

// commits returns each of the three once.
func (src Source) commits() []pr.Commit {
	return slices.Compact(slices.Sorted(slices.Values([]pr.Commit{src.Head, src.MergeBase, src.Base})))
}

func (src Source) check() error {
	for _, commit := range src.commits() {
		if objectFormat(commit) == "" || len(commit) != len(src.Head) {
			return fmt.Errorf("cannot fetch %.80q: it is not the full name of a commit", commit)
		}
	}
	return nil
}

// Fetch downloads the commits that the cache lacks or has damaged, and computes the
// diff. Among its errors are *FetchError and *TooLargeError.
func (c Cache) Fetch(ctx context.Context, src Source) (*Snapshot, error) {
	if err := src.check(); err != nil {
		return nil, err
	}
	repo, err := c.repository(src.Key)
	if err != nil {
		return nil, err
	}
	s := &Snapshot{Head: src.Head, MergeBase: src.MergeBase, Base: src.Base, key: src.Key, ignore: src.Ignore, repo: repo}
	if s.use, err = repo.lock(ctx, usersLock, shared); err != nil {
		return nil, err
	}
	err = repo.writing(ctx, func() (err error) {
		s.head, err = repo.obtainSound(ctx, src)
		return cmp.Or(err, os.Chtimes(repo.Dir, time.Time{}, time.Now())) // Trim goes by this time
	})
	if err == nil {
		ctx, cancel := context.WithTimeoutCause(ctx, diffTimeout, fmt.Errorf("the diff took more than %s", diffTimeout))
		defer cancel()
		err = repo.reading(ctx, func() error { return s.load(ctx, src) })
	}
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// Forget removes the objects that only this pull request needs.
func (c Cache) Forget(ctx context.Context, key pr.Key) error {
	repo, err := c.repository(key)
	if err != nil {
		return err
	}
	if _, err := os.Stat(repo.Dir); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	err = repo.writing(ctx, func() error { return repo.forget(ctx, key) })
	if !git.Exited(err, 128) {
		return err
	}
	// Git cannot take a damaged repository apart, so all of it goes.
	if removed, removeErr := repo.removeIfIdle(ctx); !removed {
		return errors.Join(err, removeErr)
	}
	return nil
}

func (c Cache) repository(key pr.Key) (repository, error) {
	name := pr.DigestOf(key.Host, key.RepoID)
	dir, err := filepath.Abs(filepath.Join(c.Dir, string(name)+".git"))
	return isolated(dir), err
}

// objectFormat returns git's name for the hash of a full commit name, or "".
func objectFormat(commit pr.Commit) string {
	if strings.Trim(string(commit), "0123456789abcdef") != "" {
		return ""
	}
	return map[int]string{40: "sha1", 64: "sha256"}[len(commit)]
}

func refPrefix(key pr.Key) string {
	return "refs/pulls/" + string(pr.DigestOf(key.UserID, string(key.Number))) + "/"
}

// A repository has three locks, each a file beside it.
const (
	writerLock = ".lock"
	// packsLock is shared while git reads objects, and exclusive while they move: not
	// every git command looks again for a pack that has gone.
	packsLock = ".packs.lock"
	// usersLock is shared by open snapshots, and exclusive while the whole repository is removed.
	usersLock = ".users.lock"
)

// These are the ways to take a lock.
var shared, exclusive = (*flock.Flock).TryRLockContext, (*flock.Flock).TryLockContext

// lock waits for one of the locks, and holds it until it is closed.
func (r repository) lock(ctx context.Context, name string, take func(*flock.Flock, context.Context, time.Duration) (bool, error)) (*flock.Flock, error) {
	if err := os.MkdirAll(filepath.Dir(r.Dir), 0o700); err != nil {
		return nil, fmt.Errorf("create the cache: %w", err)
	}
	lock := flock.New(r.Dir + name)
	if _, err := take(lock, ctx, lockRetry); err != nil {
		return nil, fmt.Errorf("lock the cache: %w", err)
	}
	return lock, nil
}

// writing calls write as the repository's only writer. Readers go on meanwhile.
func (r repository) writing(ctx context.Context, write func() error) error {
	lock, err := r.lock(ctx, writerLock, exclusive)
	if err != nil {
		return err
	}
	defer lock.Close()
	if err := r.clearLeftovers(); err != nil {
		return fmt.Errorf("tidy the cache: %w", err)
	}
	return write()
}

// reading calls read while no object can move.
func (r repository) reading(ctx context.Context, read func() error) error {
	lock, err := r.lock(ctx, packsLock, shared)
	if err != nil {
		return err
	}
	defer lock.Close()
	return read()
}

// clearLeftovers removes the locks and half-written files of a git that was killed.
func (r repository) clearLeftovers() error {
	if err := os.MkdirAll(r.Dir, 0o700); err != nil {
		return err
	}
	return filepath.WalkDir(r.Dir, func(path string, d fs.DirEntry, err error) error {
		if err != nil || d.IsDir() {
			return err
		}
		if ext := filepath.Ext(path); ext == ".lock" || ext == ".keep" || strings.HasPrefix(d.Name(), "tmp_") {
			return os.Remove(path)
		}
		return nil
	})
}

func (r repository) refs(ctx context.Context) ([]string, error) {
	out, err := r.Output(ctx, nil, "for-each-ref", "--format=%(refname)")
	return strings.Fields(out), err
}

// obtain makes sure of src's commits, and returns git's name for the head: that of
// another commit, if it had to be built from a patch.
func (r repository) obtain(ctx context.Context, src Source) (head pr.Commit, err error) {
	refs, err := r.refs(ctx)
	if err != nil {
		return "", err
	}
	has := func(commit pr.Commit) bool {
		return slices.ContainsFunc(refs, func(ref string) bool { return strings.HasSuffix(ref, string(commit)) })
	}
	needed := src.commits()
	built := !has(src.Head) && src.Head != src.MergeBase && (src.Remote.Patch != nil || src.earlier && slices.Contains(refs, builtRef(src)))
	if built {
		needed = slices.DeleteFunc(needed, func(commit pr.Commit) bool { return commit == src.Head })
	}
	if err := r.collect(ctx, src, slices.DeleteFunc(slices.Clone(needed), has)); err != nil {
		return "", err
	}
	var updates strings.Builder
	for _, commit := range needed {
		fmt.Fprintf(&updates, "update %s%s %[2]s\n", refPrefix(src.Key), commit)
	}
	if _, err = r.Output(ctx, strings.NewReader(updates.String()), "update-ref", "--stdin"); err != nil || !built {
		return src.Head, err
	}
	if !slices.Contains(refs, builtRef(src)) {
		if err := r.build(ctx, src); err != nil {
			return "", err
		}
	}
	name, err := r.line(ctx, "", "rev-parse", builtRef(src))
	return pr.Commit(name), err
}

func (r repository) forget(ctx context.Context, key pr.Key) error {
	refs, err := r.refs(ctx)
	if err != nil {
		return err
	}
	var deletions []string
	for _, ref := range refs {
		if strings.HasPrefix(ref, refPrefix(key)) {
			deletions = append(deletions, "delete "+ref+"\n")
		}
	}
	if len(deletions) == 0 && len(refs) > 0 {
		return nil
	}
	lock, err := r.lock(ctx, packsLock, exclusive)
	if err != nil {
		return err
	}
	defer lock.Close()
	if len(deletions) == len(refs) {
		return os.RemoveAll(r.Dir)
	}
	if _, err := r.Output(ctx, strings.NewReader(strings.Join(deletions, "")), "update-ref", "--stdin"); err != nil {
		return err
	}
	// Not gc, which would refuse to run for hours after one was killed.
	if _, err := r.Output(ctx, nil, "repack", "-a", "-d", "-n", "-q"); err != nil {
		return err
	}
	_, err = r.Output(ctx, nil, "prune")
	return err
}
