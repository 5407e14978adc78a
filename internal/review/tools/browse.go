package tools

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/mergelens/mergelens/internal/agent"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/snapshot"
)

func readFileTool() tool {
	return tool{
		Name: "read_file", Call: reading((*session).readFile),
		Description: "Gives any text file of the repository with line numbers, as `12 |code`. Ask for a range when you need only part of a long " +
			"file.",
		Params: agent.Params{
			"path":     {Type: "string", Description: "From the repository's root."},
			"side":     sideParam,
			"line":     {Type: "integer", Description: "The first line to give."},
			"end_line": {Type: "integer", Description: "The last line to give."},
		},
		Required: []string{"path"},
	}
}

func (s *session) readFile(ctx context.Context, q query) (*agent.Document, error) {
	text, err := s.Snapshot.Read(ctx, q.Side, q.Path)
	if err != nil {
		return nil, err
	}
	if !s.exists(ctx, q.Side, q.Path) {
		return nil, fmt.Errorf("there is no file %q; give its exact path from the root, with no a/ or b/ before it", q.Path)
	}
	d := s.newDocument()
	return d, writeFile(d, q, q.Path, "at the "+string(q.Side), text)
}

// writeFile adds the lines of a text that q asks for. The disclosure lists it under name.
func writeFile(d *agent.Document, q query, name, where, text string) error {
	lines, total := snapshot.Abridge(q.Path, d.Mask.Text(name, text)), 0
	if len(lines) > 0 {
		total = lines[len(lines)-1].Head
	}
	first, last := max(1, int(q.Line)), total
	if q.EndLine > 0 {
		last = min(last, int(q.EndLine))
	}
	if first > max(1, last) {
		return fmt.Errorf("that range is empty; %q has %d lines", q.Path, total)
	}
	d.Section(agent.Source{Path: name}, "file %q %s (%d lines)", q.Path, where, total)
	if len(lines) < total {
		d.Say("the lines of the notebook's outputs are left out")
	}
	for _, line := range lines {
		if first <= line.Head && line.Head <= last {
			writeCode(d, line.Head, " ", line.Text)
		}
	}
	return nil
}

// exists reports whether a file has exactly this path. Snapshot.Read forgives some
// spellings, but the record needs the true one.
func (s *session) exists(ctx context.Context, side pr.Side, path string) bool {
	paths, err := s.Snapshot.List(ctx, side, path)
	return err == nil && slices.Contains(paths, path)
}

func searchTool() tool {
	return tool{
		Name: "search", Call: reading((*session).search),
		Description: "Finds the lines of the repository that match a pattern. Use it for callers, definitions and other sites of the same mistake.",
		Params: agent.Params{
			"pattern": {Type: "string", Description: "A regular expression in RE2 syntax, matched against each line."},
			"path":    {Type: "string", Description: "Only this file or folder, or the paths that match this glob."},
			"context": contextParam,
			"exclude": excludeParam,
			"side":    sideParam,
		},
		Required: []string{"pattern"},
	}
}

const maxContext = 20

var (
	contextParam = agent.Param{
		Type: "integer", Description: "How many lines to give before and after each match, up to 20. A match is then marked, as `12*|code`.",
	}
	excludeParam = agent.Param{
		Type: "string", Description: "Folders or globs to leave out of the search, with commas between them, such as `vendor, *_test.go`.",
	}
)

func (q query) search(screen snapshot.Screen) snapshot.Query {
	return snapshot.Query{
		Pattern: q.Pattern, Path: inAnyFolder(q.Path), Exclude: q.Exclude, Context: min(int(q.Context), maxContext), Screen: screen,
	}
}

func (s *session) search(ctx context.Context, q query) (*agent.Document, error) {
	matches, more, err := s.Snapshot.Search(ctx, q.Side, q.search(s.mask.Searchable))
	if err != nil {
		return nil, err
	}
	d := s.newDocument()
	writeMatches(d, q, "", "at the "+string(q.Side), matches, more)
	return d, nil
}

// writeMatches adds the result of a search. The disclosure lists each path with the prefix.
func writeMatches(d *agent.Document, q query, prefix, where string, matches []snapshot.Match, more bool) {
	count := 0
	for _, m := range matches {
		if !m.Context {
			count++
		}
	}
	d.Say("matching lines %s: %d", where, count)
	if more {
		d.Say("there are more; narrow `pattern` or `path`, or give `exclude`, to see them")
	}
	for _, m := range matches {
		if prefix+m.Path != d.Source.Path {
			d.Section(agent.Source{Path: prefix + m.Path}, "file %q", m.Path)
		}
		sign := " "
		if q.Context > 0 && !m.Context {
			sign = "*"
		}
		writeCode(d, m.Line, sign, m.Text)
	}
}

func listFilesTool() tool {
	return tool{
		Name: "list_files", Call: reading((*session).listFiles),
		Description: "Lists the paths of the repository's files.",
		Params: agent.Params{
			"path":    {Type: "string", Description: "Only below this folder."},
			"pattern": {Type: "string", Description: "Only paths that match this glob, such as `src/**/*.ts`. `*.ts` matches in any folder."},
			"side":    sideParam,
		},
	}
}

func (s *session) listFiles(ctx context.Context, q query) (*agent.Document, error) {
	paths, err := s.Snapshot.List(ctx, q.Side, path.Join(q.Path, inAnyFolder(q.Pattern)))
	if err != nil {
		return nil, err
	}
	d := s.newDocument()
	d.Section(agent.Source{}, "files at the %s: %d", q.Side, len(paths))
	for _, name := range paths {
		d.Line("> ", name)
	}
	return d, nil
}

// inAnyFolder makes a glob such as *.go mean what it does in a .gitignore.
func inAnyFolder(glob string) string {
	if strings.Contains(glob, "*") && !strings.Contains(glob, "/") {
		return "**/" + glob
	}
	return glob
}
