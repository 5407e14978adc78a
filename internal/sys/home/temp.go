package home

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/mergelens/mergelens/internal/sys/lazy"
)

const (
	tempPrefix = "mergelens-"
	lockSuffix = ".lock"

	// abandonedAfter is the age at which something is taken for a leftover, where no lock can tell.
	abandonedAfter = 24 * time.Hour
)

// A Temp is a private folder in the system's temporary folder. Its owner holds a
// lock on a file beside it, so that [RemoveLeftovers] can tell when the owner is dead.
type Temp struct {
	Dir string

	lock *flock.Flock
}

// NewTemp makes an empty folder, which the caller must Remove or Keep. The
// purpose is one lower-case word, and becomes part of the name.
func NewTemp(purpose string) (*Temp, error) {
	dir, err := filepath.Abs(filepath.Join(os.TempDir(), tempPrefix+purpose+"-t"+strings.ToLower(rand.Text()[:12])))
	if err != nil {
		return nil, err
	}
	// The lock comes first, so that the folder never exists without it.
	t := &Temp{dir, flock.New(dir+lockSuffix, flock.SetFlag(os.O_RDWR|os.O_CREATE|os.O_EXCL))}
	if err := t.lock.Lock(); err != nil {
		return nil, fmt.Errorf("make a temporary folder: %w", err)
	}
	if err := os.Mkdir(dir, 0o700); err != nil {
		return nil, errors.Join(fmt.Errorf("make a temporary folder: %w", err), t.Keep())
	}
	return t, nil
}

// Remove deletes the folder with all that it holds. If that fails, a later run
// tries again. It does nothing for a nil Temp, or after Remove or Keep.
func (t *Temp) Remove() error {
	if t == nil || !t.lock.Locked() {
		return nil
	}
	if err := RemoveAll(t.Dir); err != nil {
		return errors.Join(err, t.lock.Close())
	}
	return t.Keep()
}

// Keep hands the folder over to the user. No run will remove it.
func (t *Temp) Keep() error {
	// Windows does not delete an open file, so the lock is released first.
	return errors.Join(t.lock.Close(), os.RemoveAll(t.lock.Path()))
}

// RemoveAll is [os.RemoveAll] that also removes read-only folders, such as those
// of Go's module cache. It follows no link.
func RemoveAll(dir string) error {
	if os.RemoveAll(dir) == nil {
		return nil
	}
	_ = filepath.WalkDir(dir, func(path string, d fs.DirEntry, err error) error {
		if err == nil && d.IsDir() {
			_ = os.Chmod(path, 0o700) // RemoveAll reports what this leaves in its way
		}
		return nil
	})
	return os.RemoveAll(dir)
}

// RemoveLeftovers deletes the temporary folders of this user's runs that were
// killed. What cannot be deleted is left for the next run to try.
func RemoveLeftovers() {
	entries, _ := os.ReadDir(os.TempDir())
	for _, entry := range entries {
		if name := entry.Name(); strings.HasPrefix(name, tempPrefix) {
			removeLeftover(filepath.Join(os.TempDir(), name))
		}
	}
}

var (
	lockName = lazy.Compile(`^mergelens-[a-z]+-t[a-z2-7]{12}\.lock$`)
	// unlockedName matches the folders of the first release, which took no locks.
	unlockedName = lazy.Compile(`^mergelens-(checks|diff|fix|import|merge|pass|probe|reach|snapshot|work)-\d+$`)
)

func removeLeftover(path string) {
	info, err := os.Lstat(path)
	if err != nil || !owned(info) {
		return
	}
	old := time.Since(info.ModTime()) > abandonedAfter
	switch {
	case info.Mode().IsRegular() && lockName.Get().MatchString(info.Name()):
		t := Temp{strings.TrimSuffix(path, lockSuffix), flock.New(path, flock.SetFlag(os.O_RDWR))}
		// A new lock file without a folder may be one that its owner is about to lock.
		if dir, err := os.Lstat(t.Dir); err == nil && owned(dir) || err != nil && old {
			_, _ = t.lock.TryLock() // without the lock, Remove does nothing
			_ = t.Remove()
		}
	case info.IsDir() && old && unlockedName.Get().MatchString(info.Name()) && !keptExport(path):
		_ = RemoveAll(path)
	}
}

// keptExport recognises what `review -keep` left on purpose: the code, without the sandbox's home.
func keptExport(dir string) bool {
	_, srcErr := os.Lstat(filepath.Join(dir, "src"))
	_, homeErr := os.Lstat(filepath.Join(dir, "home"))
	return srcErr == nil && homeErr != nil
}
