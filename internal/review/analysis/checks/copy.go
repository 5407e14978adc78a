package checks

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"github.com/mergelens/mergelens/internal/sys/home"
)

// ErrPath refuses the path of a file that a trial writes.
var ErrPath = errors.New("the path must name a file inside the repository, and not pass through a symbolic link or .git")

// attemptInCopy runs a step in a copy of the export and the home, with files written
// over it. The copy takes the place of the original for that time, because build
// caches and Python's virtual environments hold absolute paths.
func (r *runner) attemptInCopy(ctx context.Context, s step, files map[string]string) (_ attempt, err error) {
	for _, dir := range []string{r.dir, r.home} {
		original := dir + ".original"
		if err := os.Rename(dir, original); err != nil {
			return attempt{}, err
		}
		defer func() { err = errors.Join(err, home.RemoveAll(dir), os.Rename(original, dir)) }()
		if err := copyFolder(ctx, original, dir); err != nil {
			return attempt{}, fmt.Errorf("copy the files of the checks: %w", err)
		}
	}
	root, err := os.OpenRoot(r.dir)
	if err != nil {
		return attempt{}, err
	}
	defer root.Close()
	for name, text := range files {
		if err := overwrite(root, name, text); err != nil {
			return attempt{}, fmt.Errorf("cannot write %.200q: %w", name, ErrPath)
		}
	}
	return r.execute(ctx, s)
}

// overwrite writes a file. It follows no link, even one that stays inside the root,
// since that would change another file than the one that is named.
func overwrite(root *os.Root, name, text string) error {
	if name = path.Clean(name); !filepath.IsLocal(name) {
		return ErrPath
	}
	for part := name; part != "."; part = path.Dir(part) {
		if _, err := root.Readlink(part); err == nil || strings.EqualFold(path.Base(part), ".git") {
			return ErrPath
		}
	}
	// Python takes a file for unchanged if it has the same size and was written in the same second.
	modified := time.Now()
	if old, err := root.Lstat(name); err == nil && modified.Sub(old.ModTime()) < time.Second {
		modified = old.ModTime().Add(time.Second)
	}
	return errors.Join(root.MkdirAll(path.Dir(name), 0o755), root.WriteFile(name, []byte(text), 0o644), root.Chtimes(name, modified, modified))
}

// copyFolder differs from [os.CopyFS] in two ways. It keeps the times of files, which
// build caches compare, and it leaves out the sockets and unreadable files that tests leave.
func copyFolder(ctx context.Context, from, to string) error {
	source, err := os.OpenRoot(from)
	if err != nil {
		return err
	}
	defer source.Close()
	return filepath.WalkDir(from, func(file string, entry fs.DirEntry, err error) error {
		name := "." + strings.TrimPrefix(file, from)
		if err == nil {
			err = copyEntry(source, name, entry.Type(), filepath.Join(to, name))
		}
		if err != nil && !errors.Is(err, fs.ErrPermission) {
			return err
		}
		return context.Cause(ctx)
	})
}

func copyEntry(source *os.Root, name string, kind fs.FileMode, to string) error {
	switch kind {
	case fs.ModeDir:
		return os.Mkdir(to, 0o700)
	case fs.ModeSymlink:
		target, err := source.Readlink(name)
		if err != nil {
			return err
		}
		return os.Symlink(target, to)
	case 0:
		return copyFile(source, name, to)
	default:
		return nil
	}
}

func copyFile(source *os.Root, name, to string) error {
	in, err := source.Open(name)
	if err != nil {
		return err
	}
	defer in.Close()
	info, err := in.Stat()
	if err != nil {
		return err
	}
	out, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm())
	if err != nil {
		return err
	}
	_, err = io.Copy(out, in)
	return errors.Join(err, out.Close(), os.Chtimes(to, info.ModTime(), info.ModTime()))
}
