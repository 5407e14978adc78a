package tools

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/mergelens/mergelens/internal/agent"
	"github.com/mergelens/mergelens/internal/fix/change"
	"github.com/mergelens/mergelens/internal/fix/project"
	"github.com/mergelens/mergelens/internal/sys/textfile"
)

const (
	maxMatches   = 200
	maxMatchLine = 300 // bytes
)

func listFilesTool() tool {
	return tool{
		Name: "list_files", Call: withArguments((*run).listFiles),
		Description: "Lists the paths of the project's files, with your pending edits.",
		Params:      agent.Params{"path": {Type: "string", Description: "Only below this folder, or the paths that match this glob. `*.ts` matches in any folder."}},
	}
}

func (r *run) listFiles(ctx context.Context, args arguments) (*agent.Document, error) {
	files, err := r.filesAt(ctx, args.Path)
	d := r.saying("files: %d", len(files))
	for _, file := range files {
		d.Line("> ", file.Path)
	}
	return d, err
}

// filesAt returns the files that a path or a glob stands for.
func (r *run) filesAt(ctx context.Context, where string) ([]project.Entry, error) {
	where, err := project.Clean(cmp.Or(where, "."))
	if err != nil {
		return nil, err
	}
	files, err := r.Set.List(ctx)
	if err != nil || where == "." {
		return files, err
	}
	glob := where
	if !strings.Contains(glob, "/") {
		glob = "**/" + glob
	}
	files = slices.DeleteFunc(files, func(file project.Entry) bool {
		matches, _ := doublestar.Match(glob, file.Path) // what is no glob may be a name
		return !matches && !strings.HasPrefix(file.Path+"/", where+"/")
	})
	if len(files) == 0 {
		return nil, fmt.Errorf("the project has no file at %q; links, ignored files and other repositories are off limits", where)
	}
	return files, nil
}

func readFileTool() tool {
	return tool{
		Name: "read_file", Call: withArguments((*run).readFile),
		Description: "Gives a text file with your pending edits, as `12|code`: all after the bar is the exact line. `...|` continues a long line, " +
			"and <U+202E> stands for an invisible character. Ask for a range when you need only part of a long file.",
		Params: agent.Params{
			"path":     {Type: "string", Description: "From the project's root."},
			"line":     {Type: "integer", Description: "The first line to give."},
			"end_line": {Type: "integer", Description: "The last line to give."},
		},
		Required: []string{"path"},
	}
}

func (r *run) readFile(ctx context.Context, args arguments) (*agent.Document, error) {
	lines, err := r.Set.MaskedLines(ctx, r.mask, args.Path)
	if err != nil {
		return nil, err
	}
	first, last := max(1, whole(args.Line)), min(len(lines), cmp.Or(whole(args.EndLine), len(lines)))
	if first > max(1, last) {
		return nil, fmt.Errorf("that range is empty; %q has %d lines", args.Path, len(lines))
	}
	name := path.Clean(args.Path)
	d := r.saying("file %q (%d lines)", name, len(lines))
	for number := first; number <= last; number++ {
		writeCode(d, name, number, lines[number-1])
	}
	return d, nil
}

func searchTool() tool {
	return tool{
		Name: "search", Call: withArguments((*run).search),
		Description: "Finds the lines of the project that match a pattern, with your pending edits.",
		Params: agent.Params{
			"pattern": {Type: "string", Description: "A regular expression in RE2 syntax, matched against each line."},
			"path":    {Type: "string", Description: "Only this file or folder, or the paths that match this glob."},
		},
		Required: []string{"pattern"},
	}
}

func (r *run) search(ctx context.Context, args arguments) (*agent.Document, error) {
	if args.Pattern == "" || len(args.Pattern) > maxArgument {
		return nil, errors.New("`pattern` is empty, or too long")
	}
	pattern, err := regexp.Compile(args.Pattern)
	if err != nil {
		return nil, err
	}
	files, err := r.filesAt(ctx, args.Path)
	if err != nil {
		return nil, err
	}
	d, matches := r.newDocument(), 0
	for _, entry := range files {
		file, err := entry.Read()
		if err != nil || ctx.Err() != nil || change.IsBinary(file.Text) {
			continue
		}
		before := matches
		for i, line := range change.Lines(r.mask.Searchable(entry.Path, file.Text, pattern)) {
			if !pattern.MatchString(line) {
				continue
			}
			if matches++; matches > maxMatches {
				d.Say("there are more; narrow `pattern` or `path` to see them")
				return d, nil
			}
			if matches == before+1 {
				d.Say("file %q", entry.Path)
			}
			writeCode(d, entry.Path, i+1, clip(line, maxMatchLine))
		}
	}
	d.Say("matching lines: %d", matches)
	return d, nil
}

// clip shortens a text that has been masked.
func clip(text string, size int) string {
	text, rest := textfile.Cut(strings.ToValidUTF8(text, "\ufffd"), size)
	if rest != "" {
		text += " [cut here]"
	}
	return text
}
