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

var readFileTool = tool{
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

func (s *session) readFile(ctx context.Context, q query) (*agent.Document, error) {
	text, err := s.Snapshot.Read(ctx, q.Side, q.Path)
	if err != nil {
		return nil, err
	}
	if !s.exists(ctx, q.Side, q.Path) {
		return nil, fmt.Errorf("there is no file %q; give its exact path from the root, with no a/ or b/ before it", q.Path)
	}
	lines, total := snapshot.Abridge(q.Path, s.mask.Text(q.Path, text)), 0
	if len(lines) > 0 {
		total = lines[len(lines)-1].Head
	}
	first, last := max(1, int(q.Line)), total
	if q.EndLine > 0 {
		last = min(last, int(q.EndLine))
	}
	if first > max(1, last) {
		return nil, fmt.Errorf("that range is empty; %q has %d lines", q.Path, total)
	}
	d := s.newDocument()
	d.Section(agent.Source{Path: q.Path}, "file %q at the %s (%d lines)", q.Path, q.Side, total)
	if len(lines) < total {
		d.Say("the lines of the notebook's outputs are left out")
	}
	for _, line := range lines {
		if first <= line.Head && line.Head <= last {
			writeCode(d, line.Head, " ", line.Text)
		}
	}
	return d, nil
}

// exists reports whether a file has exactly this path. Snapshot.Read forgives some
// spellings, but the record needs the true one.
func (s *session) exists(ctx context.Context, side pr.Side, path string) bool {
	paths, err := s.Snapshot.List(ctx, side, path)
	return err == nil && slices.Contains(paths, path)
}

var searchTool = tool{
	Name: "search", Call: reading((*session).search),
	Description: "Finds the lines of the repository that match a pattern. Use it for callers, definitions and other sites of the same mistake.",
	Params: agent.Params{
		"pattern": {Type: "string", Description: "A regular expression in RE2 syntax, matched against each line."},
		"path":    {Type: "string", Description: "Only this file or folder, or the paths that match this glob."},
		"side":    sideParam,
	},
	Required: []string{"pattern"},
}

func (s *session) search(ctx context.Context, q query) (*agent.Document, error) {
	matches, more, err := s.Snapshot.Search(ctx, q.Side, q.Pattern, inAnyFolder(q.Path), s.mask.Searchable)
	if err != nil {
		return nil, err
	}
	d := s.newDocument()
	d.Say("matching lines at the %s: %d", q.Side, len(matches))
	if more {
		d.Say("there are more; narrow `pattern` or `path` to see them")
	}
	for _, m := range matches {
		if m.Path != d.Source.Path {
			d.Section(agent.Source{Path: m.Path}, "file %q", m.Path)
		}
		writeCode(d, m.Line, " ", m.Text)
	}
	return d, nil
}

var listFilesTool = tool{
	Name: "list_files", Call: reading((*session).listFiles),
	Description: "Lists the paths of the repository's files.",
	Params: agent.Params{
		"path":    {Type: "string", Description: "Only below this folder."},
		"pattern": {Type: "string", Description: "Only paths that match this glob, such as `src/**/*.ts`. `*.ts` matches in any folder."},
		"side":    sideParam,
	},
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
