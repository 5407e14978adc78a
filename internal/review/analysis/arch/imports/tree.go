package imports

import (
	"bytes"
	"context"
	"iter"
	"path"
	"slices"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/snapshot"
	"github.com/mergelens/mergelens/internal/sys/textfile"
)

const maxSourceSize = 1 << 20

// A tree is the files of one side of a snapshot.
type tree struct {
	snap  *snapshot.Snapshot
	side  pr.Side
	paths []string // sorted
	units map[Unit][]string
}

// Files returns the files of a unit, in order.
func (t *tree) Files(unit Unit) []string { return t.units[unit] }

// has reports whether there is such a file, other than a Go file.
func (t *tree) has(file string) bool {
	files := t.units[Unit(file)]
	return len(files) == 1 && files[0] == file
}

func (t *tree) named(names ...string) []string {
	var files []string
	for _, file := range t.paths {
		if slices.Contains(names, path.Base(file)) {
			files = append(files, file)
		}
	}
	return files
}

// read visits the text of those files that are not too large.
func (t *tree) read(ctx context.Context, files []string, visit func(file, text string)) error {
	return t.snap.ReadEach(ctx, t.side, files, func(file string, data []byte) {
		if data == nil || len(data) > maxSourceSize {
			return
		}
		if text, err := textfile.Decode(bytes.NewReader(data)); err == nil {
			visit(file, text)
		}
	})
}

// above yields a path's folder and each one above it, up to ".".
func above(name string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for dir := path.Dir(name); yield(dir) && dir != path.Dir(dir); {
			dir = path.Dir(dir)
		}
	}
}
