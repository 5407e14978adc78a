package snapshot

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/mergelens/mergelens/internal/pr"
)

const (
	maxPatternSize = 1000
	maxGlobChoices = 4 // pairs of braces, each of which multiplies the work
)

// Read returns a file's text as valid UTF-8, with its own line endings. The base
// side is the merge base. A symbolic link gives the path that it points to.
func (s *Snapshot) Read(ctx context.Context, side pr.Side, path string) (text string, err error) {
	e, err := s.locate(side, path)
	if err != nil {
		return "", err
	}
	if !e.isBlob() {
		return "", fmt.Errorf("%q is a submodule at commit %s; its files are not available", e.path, e.id)
	}
	err = s.repo.eachText(ctx, []string{e.id}, func(_ int, data []byte) error {
		switch {
		case data == nil:
			return fmt.Errorf("%q is too large to read: it is over %d MiB", e.path, maxFileSize>>20)
		case !s.isText(e, data):
			return fmt.Errorf("%q is binary, so it has no text to read", e.path)
		}
		text = readable(string(data))
		return nil
	})
	return text, err
}

// Text is Read for a changed file. A side that is absent or cannot be read has no text.
func (s *Snapshot) Text(ctx context.Context, f *File, side pr.Side) string {
	text, _ := s.Read(ctx, side, f.PathOn(side))
	return text
}

// isText is also true of a file that the diff shows as text.
func (s *Snapshot) isText(e entry, data []byte) bool {
	f := s.byPath[e.path]
	return isText(data) || f != nil && len(f.Hunks) > 0
}

// locate finds a file, or says what to ask for instead.
func (s *Snapshot) locate(side pr.Side, path string) (entry, error) {
	t := s.trees[s.commit(side)]
	for _, spelling := range spellings(path) {
		if e, ok := t.find(spelling); ok {
			return e, nil
		}
	}
	switch f := s.File(path); {
	case f == nil && len(t.under(path)) > 0:
		return entry{}, fmt.Errorf("%q is a folder; list its files instead", path)
	case f == nil:
		return entry{}, fmt.Errorf("there is no file %q; list the files to find its path from the root of the repository", path)
	case f.Status == Added:
		return entry{}, fmt.Errorf("%q is added by this pull request; read it on the head side", f.Path)
	case f.Status == Deleted:
		return entry{}, fmt.Errorf("%q is deleted by this pull request; read it on the base side", f.Path)
	default:
		return entry{}, fmt.Errorf("this pull request renames the file: it is %q on the base side and %q on the head side", f.OldPath, f.Path)
	}
}

// List returns, in order, the paths that match a glob such as **/*.go or lie in
// a folder. An empty pattern matches all.
func (s *Snapshot) List(ctx context.Context, side pr.Side, pattern string) ([]string, error) {
	return s.trees[s.commit(side)].list(ctx, pattern)
}

// ListAmong is List for files that are not in a repository.
func ListAmong(ctx context.Context, paths []string, pattern string) ([]string, error) {
	return treeOf(paths).list(ctx, pattern)
}

func treeOf(paths []string) tree {
	t := make(tree, len(paths))
	for i, path := range paths {
		t[i].path = path
	}
	return t
}

// TextOf returns a file's content as Read does, or false if it is binary.
func TextOf(data []byte) (string, bool) {
	return readable(string(data)), isText(data)
}

func (t tree) list(ctx context.Context, pattern string) ([]string, error) {
	entries, err := t.matching(ctx, pattern)
	paths := make([]string, len(entries))
	for i, e := range entries {
		paths[i] = e.path
	}
	return paths, err
}

func (t tree) matching(ctx context.Context, pattern string) (tree, error) {
	// A name is tried first, since one such as app/[id] is also a glob.
	if found := t.under(pattern); len(found) > 0 {
		return found, nil
	}
	glob := fromRoot(pattern)
	if !isUsableGlob(glob) {
		return nil, fmt.Errorf("%.100q is not a valid glob, or is too complex; give a folder or a pattern such as src/**/*.{js,ts}", pattern)
	}
	var found tree
	for _, e := range t {
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		if doublestar.MatchUnvalidated(glob, e.path) {
			found = append(found, e)
		}
	}
	return found, nil
}

func isUsableGlob(glob string) bool {
	return len(glob) <= maxPatternSize && strings.Count(glob, "{") <= maxGlobChoices && doublestar.ValidatePattern(glob)
}

// under returns the file with this name, or the files in the folder with it.
func (t tree) under(name string) tree {
	name = fromRoot(name)
	if name == "" || name == "." {
		return t
	}
	var found tree
	for _, e := range t {
		if rest, ok := strings.CutPrefix(e.path, name); ok && (rest == "" || rest[0] == '/') {
			found = append(found, e)
		}
	}
	return found
}

func fromRoot(name string) string {
	return strings.Trim(strings.TrimPrefix(strings.TrimSpace(name), "./"), "/")
}

// ReadEach visits the regular files among paths, in order, with one git process.
// data is nil for a file that is too large to read, and is only valid during the call.
func (s *Snapshot) ReadEach(ctx context.Context, side pr.Side, paths []string, visit func(path string, data []byte)) error {
	var found tree
	for _, path := range paths {
		if e, ok := s.trees[s.commit(side)].find(path); ok && e.isFile() {
			found = append(found, e)
		}
	}
	return s.repo.eachText(ctx, found.ids(), func(i int, data []byte) error {
		visit(found[i].path, data)
		return context.Cause(ctx)
	})
}

// BaseFile returns the first of the named files that the base branch's tip has, in
// any letter case; path is empty if it has none. A symbolic link is followed once.
// data is nil if the file is too large, or is a link that leads to no file.
func (s *Snapshot) BaseFile(ctx context.Context, names ...string) (path string, data []byte, err error) {
	t := s.trees[s.Base]
	for _, name := range names {
		i := slices.IndexFunc(t, func(e entry) bool { return strings.EqualFold(e.path, name) })
		if i < 0 {
			continue
		}
		target, err := s.follow(ctx, t[i])
		if err == nil && target.isFile() {
			err = s.repo.eachBlob(ctx, []string{target.id}, func(_ int, blob []byte) error {
				data = bytes.Clone(blob)
				return nil
			})
		}
		return t[i].path, data, err
	}
	return "", nil, nil
}
