package snapshot

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/sys/git"
)

const (
	maxFileSize = 8 << 20   // of a file that is read, searched or diffed
	maxTreeSize = 128 << 20 // of the list of a commit's files: about a million
)

// A repository is one bare repository of the cache, on which git runs with none
// of the user's settings.
type repository struct{ git.Repo }

func isolated(dir string) repository {
	return repository{git.Isolated(dir)}.withEnv("GIT_ATTR_NOSYSTEM=1", "GIT_NO_REPLACE_OBJECTS=1").
		with("core.attributesFile", git.Nowhere).
		with("core.hooksPath", git.Nowhere).
		with("core.ignoreCase", "false").
		with("core.precomposeUnicode", "false").
		with("repack.writeBitmaps", "false")
}

func (r repository) with(key, value string) repository { return repository{r.With(key, value)} }

func (r repository) withEnv(variables ...string) repository {
	return repository{r.WithEnv(variables...)}
}

func (r repository) line(ctx context.Context, stdin string, args ...string) (string, error) {
	out, err := r.Output(ctx, strings.NewReader(stdin), args...)
	return strings.TrimSpace(out), err
}

// An object is what a tree holds under a name. The zero object is an absent one.
type object struct{ mode, id string }

const (
	symlinkMode   = "120000"
	submoduleMode = "160000"
)

func (o object) isBlob() bool { return o.id != "" && o.mode != submoduleMode }

func (o object) isFile() bool { return o.isBlob() && o.mode != symlinkMode }

type entry struct {
	object

	path string
}

// A tree is a list of files. That of a commit is sorted by path.
type tree []entry

func (t tree) find(path string) (entry, bool) {
	i, ok := slices.BinarySearchFunc(t, path, func(e entry, path string) int { return strings.Compare(e.path, path) })
	if !ok {
		return entry{}, false
	}
	return t[i], true
}

func (t tree) ids() []string {
	ids := make([]string, len(t))
	for i, e := range t {
		ids[i] = e.id
	}
	return ids
}

func (r repository) tree(ctx context.Context, commit pr.Commit) (tree, error) {
	var listing strings.Builder
	err := r.Stream(ctx, nil, func(out *bufio.Reader) error {
		n, err := io.Copy(&listing, io.LimitReader(out, maxTreeSize+1))
		if n > maxTreeSize {
			return fmt.Errorf("commit %s has too many files to review: their list is over %d MiB", commit.Short(), maxTreeSize>>20)
		}
		return err
	}, "ls-tree", "-r", "-z", string(commit))
	if err != nil {
		return nil, err
	}
	records := fields(listing.String())
	t := make(tree, len(records))
	for i, record := range records { // mode type id\tpath
		meta, path, _ := strings.Cut(record, "\t")
		mode, rest, _ := strings.Cut(meta, " ")
		_, id, _ := strings.Cut(rest, " ")
		t[i] = entry{object{mode, id}, path}
	}
	slices.SortFunc(t, func(a, b entry) int { return strings.Compare(a.path, b.path) })
	return t, nil
}

// eachObject visits the objects in order, with one process. content is only valid during the call.
func (r repository) eachObject(ctx context.Context, ids []string, visit func(i int, content io.Reader, size int64) error) error {
	if len(ids) == 0 {
		return nil
	}
	read := func(out *bufio.Reader) error {
		for i, id := range ids {
			content := &io.LimitedReader{R: out}
			if _, err := fmt.Fscanf(out, "size %d\n", &content.N); err != nil {
				return fmt.Errorf("read object %s from the cache: %w", id, err)
			}
			if err := visit(i, content, content.N); err != nil {
				return err
			}
			if _, err := io.CopyN(io.Discard, out, content.N+int64(len("\n"))); err != nil {
				return err
			}
		}
		return nil
	}
	return r.reading(ctx, func() error {
		return r.Stream(ctx, strings.NewReader(strings.Join(ids, "\n")+"\n"), read, "cat-file", "--batch=size %(objectsize)", "--buffer")
	})
}

// eachBlob is eachObject with the content in memory. data is nil for a blob over maxFileSize.
func (r repository) eachBlob(ctx context.Context, ids []string, visit func(i int, data []byte) error) error {
	buffer := []byte{}
	return r.eachObject(ctx, ids, func(i int, content io.Reader, size int64) error {
		if size > maxFileSize {
			return visit(i, nil)
		}
		buffer = slices.Grow(buffer[:0], int(size))[:size]
		if _, err := io.ReadFull(content, buffer); err != nil {
			return err
		}
		return visit(i, buffer)
	})
}

// fields splits output in which each field ends with a NUL.
func fields(out string) []string {
	all := strings.Split(out, "\x00")
	return all[:len(all)-1]
}
