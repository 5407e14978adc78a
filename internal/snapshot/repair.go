package snapshot

import (
	"bufio"
	"bytes"
	"cmp"
	"compress/zlib"
	"context"
	"crypto/sha1" //nolint:gosec // it is git's checksum
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/sys/git"
)

// obtainSound is obtain in a repository that may be new or damaged. It looks for damage
// first, since a review would otherwise meet it only after a model has been paid.
func (r repository) obtainSound(ctx context.Context, src Source) (head pr.Commit, err error) {
	format := objectFormat(src.Head)
	damaged, damageErr := r.damagedFiles(ctx)
	usable, err := r.isUsable(ctx, format)
	if err := cmp.Or(damageErr, err); err != nil {
		return "", fmt.Errorf("check the cache: %w", err)
	}
	if !usable || len(damaged) > 0 {
		// Running reviews wait until what they share with this one is back.
		lock, err := r.lock(ctx, packsLock, exclusive)
		if err != nil {
			return "", err
		}
		defer lock.Close()
		if err := r.rebuild(ctx, format, damaged); err != nil {
			return "", fmt.Errorf("prepare the cache in %s: %w", r.Dir, err)
		}
	}
	return r.obtain(ctx, src)
}

// isUsable reports whether git can open the repository, and finds all that its refs lead to.
func (r repository) isUsable(ctx context.Context, format string) (bool, error) {
	out, err := r.Output(ctx, nil, "rev-parse", "--is-bare-repository", "--show-object-format")
	if ok, err := passed(err); !ok || out != "true\n"+format+"\n" {
		return false, err
	}
	_, err = r.withEnv("GIT_REF_PARANOIA=1").Output(ctx, nil, "rev-list", "--objects", "--quiet", "--all")
	return passed(err)
}

// passed tells git's refusal of a repository from a failure to run git.
func passed(err error) (bool, error) {
	if git.Exited(err, 128) {
		return false, nil
	}
	return err == nil, err
}

// rebuild makes the repository anew around its sound objects, which other reviews may
// be reading. It keeps the refs whose commits are still whole.
func (r repository) rebuild(ctx context.Context, format string, damaged []string) error {
	refs, err := r.Output(ctx, nil, "for-each-ref", "--format=%(refname) %(objectname)", "refs/pulls")
	if _, err := passed(err); err != nil {
		return err
	}
	entries, err := os.ReadDir(r.Dir)
	if err != nil {
		return err
	}
	for _, e := range entries {
		if e.Name() != "objects" || !e.IsDir() {
			damaged = append(damaged, filepath.Join(r.Dir, e.Name()))
		}
	}
	for _, path := range damaged {
		if err := os.RemoveAll(path); err != nil {
			return err
		}
	}
	if _, err := r.Output(ctx, nil, "init", "--quiet", "--bare", "--template=", "--shared=0600", "--object-format="+format); err != nil {
		return err
	}
	return r.restore(ctx, refs)
}

// restore takes lines of a ref and its commit, and writes those whose commit is whole.
func (r repository) restore(ctx context.Context, refs string) error {
	var updates, shallow strings.Builder
	for ref := range strings.Lines(refs) {
		_, commit, _ := strings.Cut(strings.TrimSpace(ref), " ")
		_, err := r.Output(ctx, nil, "rev-list", "--objects", "--quiet", commit+"^{tree}")
		whole, err := passed(err)
		if err != nil {
			return err
		}
		if whole {
			updates.WriteString("update " + ref)
			shallow.WriteString(commit + "\n")
		}
	}
	if updates.Len() == 0 {
		return nil
	}
	if err := os.WriteFile(filepath.Join(r.Dir, "shallow"), []byte(shallow.String()), 0o600); err != nil {
		return err
	}
	_, err := r.Output(ctx, strings.NewReader(updates.String()), "update-ref", "--stdin")
	return err
}

// damagedFiles returns the object files that fail their checksums, each pack with its
// indexes. That is many times faster than git fsck, which unpacks every object.
func (r repository) damagedFiles(ctx context.Context) (damaged []string, err error) {
	err = filepath.WalkDir(filepath.Join(r.Dir, "objects"), func(path string, d fs.DirEntry, err error) error {
		if err != nil || d.IsDir() {
			return err
		}
		switch folder, stem := filepath.Base(filepath.Dir(path)), strings.TrimSuffix(path, filepath.Ext(path)); {
		case folder == "pack" && !isSound(path, checkTrailer):
			damaged = append(damaged, path, stem+".pack", stem+".idx", stem+".rev")
		case len(folder) == 2 && !isSound(path, checkLoose):
			damaged = append(damaged, path)
		}
		return context.Cause(ctx)
	})
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return damaged, err
}

func isSound(path string, check func(*os.File) bool) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	return check(file)
}

// checkTrailer checks a pack or one of its indexes, which ends with the hash of all
// before that. The file's name has a hash of the same kind.
func checkTrailer(file *os.File) bool {
	sum := sha1.New() //nolint:gosec // it is git's checksum
	if len(filepath.Base(file.Name())) > 2*sha256.Size {
		sum = sha256.New()
	}
	info, err := file.Stat()
	if err != nil {
		return false
	}
	if _, err := io.CopyN(sum, file, info.Size()-int64(sum.Size())); err != nil {
		return false
	}
	trailer, err := io.ReadAll(file)
	return err == nil && bytes.Equal(trailer, sum.Sum(nil))
}

// checkLoose checks an object in a file of its own, by the checksum of its compression.
func checkLoose(file *os.File) bool {
	content, err := zlib.NewReader(bufio.NewReader(file))
	if err != nil {
		return false
	}
	_, err = io.Copy(io.Discard, content) //nolint:gosec // git wrote it, and nothing is kept
	return err == nil
}
