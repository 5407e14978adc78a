package snapshot

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/mergelens/mergelens/internal/pr"
)

const (
	maxExportSize  = 2 << 30
	maxExportFiles = 500_000
	maxLinkSize    = 4096

	executableMode = "100755"
)

// Export writes the files of one side into an empty folder, byte for byte as git
// stores them: no attribute or filter applies. Submodules are left out.
func (s *Snapshot) Export(ctx context.Context, side pr.Side, dir string) error {
	entries, err := s.trees[s.commit(side)].exportable()
	if err != nil || len(entries) == 0 {
		return err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	var total int64
	return s.repo.eachObject(ctx, entries.ids(), func(i int, content io.Reader, size int64) error {
		if total += size; total > maxExportSize {
			return fmt.Errorf("its files are over %d GiB", maxExportSize>>30)
		}
		return entries[i].export(root, content, size)
	})
}

// exportable puts the symbolic links last, so that no file is written through one.
func (t tree) exportable() (tree, error) {
	if len(t) > maxExportFiles {
		return nil, fmt.Errorf("it has over %d files", maxExportFiles)
	}
	var files, links tree
	for _, e := range t {
		switch {
		case slices.ContainsFunc(strings.Split(e.path, "/"), isReserved):
			return nil, fmt.Errorf("git would not check out the path %.200q", e.path)
		case e.mode == symlinkMode:
			links = append(links, e)
		case e.isBlob():
			files = append(files, e)
		}
	}
	return append(files, links...), nil
}

func isReserved(name string) bool {
	return name == "" || name == "." || name == ".." || strings.EqualFold(name, ".git")
}

// export writes the next size bytes of content.
func (e entry) export(root *os.Root, content io.Reader, size int64) error {
	if err := root.MkdirAll(path.Dir(e.path), 0o755); err != nil {
		return err
	}
	if e.mode == symlinkMode {
		if size > maxLinkSize {
			return fmt.Errorf("the target of the link %.200q is too long", e.path)
		}
		target := make([]byte, size)
		if _, err := io.ReadFull(content, target); err != nil {
			return err
		}
		return root.Symlink(string(target), e.path)
	}
	mode := fs.FileMode(0o644)
	if e.mode == executableMode {
		mode = 0o755
	}
	file, err := root.OpenFile(e.path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, mode)
	if err != nil {
		return err
	}
	_, err = io.CopyN(file, content, size)
	return errors.Join(err, file.Close())
}
