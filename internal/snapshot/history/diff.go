package history

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/sys/git"
)

// maxDiffSize is far above the size of any diff that can be part of a case.
const maxDiffSize = 2 << 20

type diff []*file

// A file is one file of a diff. The side that lacks it has no path.
type file struct {
	oldPath, newPath string
	lines            []line // of all its hunks
}

func (f *file) path() string { return cmp.Or(f.newPath, f.oldPath) }

// An op is what a diff does with a line.
type op byte

const (
	opKeep   op = ' '
	opAdd    op = '+'
	opRemove op = '-'
)

// A line is one line of a diff.
type line struct {
	op   op
	text string

	// Its numbers before and after. On a side that lacks it, that is the next line's.
	before, after int
}

// diff compares two commits, ignoring white space. It returns errNoCase for a huge diff.
func (r *repository) diff(ctx context.Context, from, to pr.Commit, paths ...string) (diff, error) {
	var text []byte
	err := r.Stream(ctx, nil, func(out *bufio.Reader) (err error) {
		if text, err = io.ReadAll(io.LimitReader(out, maxDiffSize)); len(text) == maxDiffSize {
			return errNoCase
		}
		return err
	}, append([]string{"diff-tree", "-r", "-p", "-w", "-M", "-l200", "--no-prefix", string(from), string(to), "--"}, paths...)...)
	if err != nil {
		return nil, err
	}
	return parseDiff(string(text)), nil
}

func parseDiff(text string) diff {
	var d diff
	var f *file
	var next line
	inHunk := false
	for text := range strings.Lines(text) {
		switch kind := op(text[0]); {
		case strings.HasPrefix(text, "diff --git "):
			f, inHunk = &file{}, false
			d = append(d, f)
		case strings.HasPrefix(text, "@@ -"):
			before, after, _ := strings.Cut(text[len("@@ -"):], " +")
			next, inHunk = line{before: leadingNumber(before), after: leadingNumber(after)}, true
		case !inHunk:
			f.readHeader(strings.TrimRight(text, "\t\n"))
		case kind == opKeep || kind == opAdd || kind == opRemove:
			next.op, next.text = kind, text[1:]
			f.lines = append(f.lines, next)
			if kind != opAdd {
				next.before++
			}
			if kind != opRemove {
				next.after++
			}
		}
	}
	return d
}

func (f *file) readHeader(text string) {
	for prefix, path := range map[string]*string{"--- ": &f.oldPath, "rename from ": &f.oldPath, "+++ ": &f.newPath, "rename to ": &f.newPath} {
		if name, ok := strings.CutPrefix(text, prefix); ok && name != git.Nowhere {
			*path = unquote(name)
		}
	}
}

func leadingNumber(text string) int {
	n, _ := strconv.Atoi(text[:strings.IndexAny(text+" ", ", ")])
	return n
}

// unquote reads a path as git prints it.
func unquote(path string) string {
	if text, err := strconv.Unquote(path); err == nil && path[0] == '"' {
		return text
	}
	return path
}

// touched returns the paths that each commit changes, against its first parent.
func (r *repository) touched(ctx context.Context, commits []*commit) (map[pr.Commit][]string, error) {
	if len(commits) == 0 {
		return map[pr.Commit][]string{}, nil
	}
	var pairs strings.Builder
	for _, c := range commits {
		fmt.Fprintln(&pairs, c.id, c.parents[0])
	}
	out, err := r.Output(ctx, strings.NewReader(pairs.String()), "diff-tree", "--stdin", "-r", "--raw", "-z")
	paths := map[pr.Commit][]string{}
	var current pr.Commit
	isPath := false
	for field := range strings.SplitSeq(out, "\x00") {
		switch {
		case isPath:
			paths[current], isPath = append(paths[current], field), false
		case strings.HasPrefix(field, ":"):
			isPath = true
		default:
			current = pr.Commit(field)
		}
	}
	return paths, err
}

// production returns the files that are production code.
func (d diff) production() diff {
	return slices.DeleteFunc(slices.Clone(d), func(f *file) bool { return !isProduction(f.path()) })
}

// size counts the lines that are added or removed.
func (d diff) size() int { return d.count(opAdd) + d.count(opRemove) }

func (d diff) count(kind op) int {
	count := 0
	for _, f := range d {
		for _, l := range f.lines {
			if l.op == kind {
				count++
			}
		}
	}
	return count
}

// digest covers what the diff edits in each file, and not at which lines.
func (d diff) digest() pr.Digest {
	var parts []string
	for _, f := range d {
		parts = append(parts, f.path())
		for _, l := range f.lines {
			if l.op != opKeep {
				parts = append(parts, string(l.op)+l.text)
			}
		}
	}
	return pr.DigestOf(parts...)
}

// code returns the lines of code that are added, removed or kept beside those.
func (d diff) code(kind op) []code {
	var found []code
	for _, f := range d {
		for _, l := range f.lines {
			if l.op != kind {
				continue
			}
			if c := parseCode(l.text); c != nil {
				found = append(found, c)
			}
		}
	}
	return found
}

// removes reports whether the diff removes a line with this code.
func (d diff) removes(c code) bool {
	return slices.ContainsFunc(d, func(f *file) bool {
		return slices.ContainsFunc(f.lines, func(l line) bool { return l.op == opRemove && slices.Equal(tokenize(l.text), c) })
	})
}

// blockAt counts the lines that are added in a row with the one at a place, and those that they replace.
func (d diff) blockAt(p place) (added, removed int) {
	for _, f := range d {
		found := false
		added, removed = 0, 0
		for _, l := range f.lines {
			switch {
			case l.op == opAdd:
				added, found = added+1, found || p == place{f.newPath, l.after}
			case l.op == opRemove:
				removed++
			case found:
				return added, removed
			default:
				added, removed = 0, 0
			}
		}
		if found {
			return added, removed
		}
	}
	return 0, 0
}

// onlyLaysOut reports whether the diff adds the very tokens that it removes, in their order.
func (d diff) onlyLaysOut() bool {
	tokens := map[op]code{}
	for _, f := range d {
		for _, l := range f.lines {
			if l.op != opKeep {
				tokens[l.op] = append(tokens[l.op], tokenize(l.text)...)
			}
		}
	}
	return slices.Equal(tokens[opAdd], tokens[opRemove])
}

// testLines counts the lines that tests gain or lose, in their own files or beside the code.
func (d diff) testLines(kind op) int {
	count := 0
	for _, f := range d {
		inTest := isTest(f.path())
		for _, l := range f.lines {
			if l.op == kind && (inTest || inlineTest.Get().MatchString(l.text)) {
				count++
			}
		}
	}
	return count
}

// follow returns where a line of the old side is on the new side.
func (d diff) follow(p place) place {
	for _, f := range d {
		if f.oldPath != p.path {
			continue
		}
		shift := 0
		for _, l := range f.lines {
			if l.op != opAdd && l.before <= p.line {
				shift = l.after - l.before
			}
		}
		return place{f.path(), p.line + shift}
	}
	return p
}
