package snapshot

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/mergelens/mergelens/internal/pr"
)

const (
	maxMatches    = 200
	searchTimeout = 30 * time.Second
)

// A Query says what to search for, and where.
type Query struct {
	Pattern string   // a regular expression
	Path    string   // as for List
	Exclude []string // folders and globs; one without a slash counts in any folder
	Context int      // lines before and after each match
	Screen  Screen
}

// A Screen returns the text to search in place of a file's own, with the same lines.
type Screen func(path, text string, re *regexp.Regexp) string

// A Match is a line that a search found.
type Match struct {
	Path    string
	Line    int
	Text    string // of a long line, only the part around the match
	Context bool   // the line is only near one that matches
}

// Search returns the first lines that match in the text files, and whether there are more.
func (s *Snapshot) Search(ctx context.Context, side pr.Side, q Query) (matches []Match, more bool, err error) {
	return q.run(ctx, s.trees[s.commit(side)], func(ctx context.Context, files tree, found *search) error {
		files = slices.DeleteFunc(files, func(e entry) bool { return !e.isBlob() })
		return s.repo.eachText(ctx, files.ids(), func(i int, data []byte) error {
			if !s.isText(files[i], data) {
				return context.Cause(ctx)
			}
			return found.add(ctx, files[i].path, data)
		})
	})
}

// SearchAmong is Search for files that are not in a repository.
func SearchAmong(ctx context.Context, paths []string, read func(path string) ([]byte, error), q Query) (matches []Match, more bool, err error) {
	return q.run(ctx, treeOf(paths), func(ctx context.Context, files tree, found *search) error {
		for _, e := range files {
			data, err := read(e.path)
			if err != nil {
				return err
			}
			if !isText(data) {
				data = nil
			}
			if err := found.add(ctx, e.path, data); err != nil {
				return err
			}
		}
		return nil
	})
}

var errEnough = errors.New("enough matches")

// run selects the files of t, and lets feed add their content to a search.
func (q Query) run(ctx context.Context, t tree, feed func(context.Context, tree, *search) error) ([]Match, bool, error) {
	if q.Pattern == "" || len(q.Pattern) > maxPatternSize {
		return nil, false, fmt.Errorf("give a regular expression of 1 to %d bytes", maxPatternSize)
	}
	re, err := regexp.Compile(q.Pattern)
	if err != nil {
		return nil, false, fmt.Errorf("%w; use RE2 syntax, with a backslash before literal punctuation", err)
	}
	ctx, cancel := context.WithTimeoutCause(ctx, searchTimeout, errors.New("the search took too long; narrow it to some paths"))
	defer cancel()
	files, err := q.files(ctx, t)
	if err != nil {
		return nil, false, err
	}
	found := &search{Query: q, re: re}
	if err = feed(ctx, files, found); errors.Is(err, errEnough) {
		return found.lines, true, nil
	}
	return found.lines, false, err
}

// files returns a copy of the entries that q covers.
func (q Query) files(ctx context.Context, t tree) (tree, error) {
	files, err := t.matching(ctx, q.Path)
	if err != nil {
		return nil, err
	}
	if len(files) == 0 && q.Path != "" {
		return nil, fmt.Errorf("no file matches %q; a glob starts at the root, so **/*.go finds Go files in every folder", q.Path)
	}
	files = slices.Clone(files)
	for _, name := range q.Exclude {
		glob := name
		if !strings.Contains(glob, "/") {
			glob = "**/" + glob
		}
		if !isUsableGlob(glob) {
			return nil, fmt.Errorf("cannot exclude %.100q: it is not a valid glob, or is too complex", name)
		}
		files = slices.DeleteFunc(files, func(e entry) bool {
			return ctx.Err() != nil || strings.HasPrefix(e.path+"/", name+"/") ||
				doublestar.MatchUnvalidated(glob, e.path) || doublestar.MatchUnvalidated(glob+"/**", e.path)
		})
		if len(files) == 0 && ctx.Err() == nil {
			return nil, fmt.Errorf("no file is left to search once %q is excluded", name)
		}
	}
	return files, context.Cause(ctx)
}

// A search collects the result of a query.
type search struct {
	Query

	re      *regexp.Regexp
	lines   []Match
	matches int
}

// add searches one file. It returns errEnough at the first match that does not fit.
func (s *search) add(ctx context.Context, path string, data []byte) error {
	if prefix, _ := s.re.LiteralPrefix(); !bytes.Contains(data, []byte(prefix)) {
		return context.Cause(ctx)
	}
	var before []string // the last lines that were not given
	number, giveUntil := 0, 0
	give := func(number int, line string, from int, isContext bool) {
		s.lines = append(s.lines, Match{Path: path, Line: number, Text: readable(clip(line, from)), Context: isContext})
	}
	for line := range strings.Lines(strings.TrimPrefix(s.Screen(path, string(data), s.re), byteOrderMark)) {
		number++
		line = strings.TrimRight(line, "\r\n")
		switch {
		case s.re.MatchString(line):
			if s.matches++; s.matches > maxMatches {
				return errEnough
			}
			for i, earlier := range before {
				give(number-len(before)+i, earlier, 0, true)
			}
			give(number, line, max(0, min(s.re.FindStringIndex(line)[0]-maxLineSize/2, len(line)-maxLineSize)), false)
			before, giveUntil = nil, number+s.Context
		case number <= giveUntil:
			give(number, line, 0, true)
		case s.Context > 0:
			before = append(before[max(0, len(before)+1-s.Context):], line)
		}
	}
	return context.Cause(ctx)
}
