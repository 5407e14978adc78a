package tools

import (
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/mergelens/mergelens/internal/agent"
	"github.com/mergelens/mergelens/internal/fix/change"
	"github.com/mergelens/mergelens/internal/fix/project"
)

// Every run pays for the briefing, so it is short.
const (
	maxLayout  = 80   // lines
	maxOpening = 2500 // bytes of each file
	maxOpened  = 4    // files
)

// introductions are the files that say what a project is, in lower case, the most telling first.
var introductions = []string{
	"readme.md", "readme", "readme.rst", "readme.txt", "agents.md",
	"go.mod", "package.json", "pyproject.toml", "cargo.toml", "pom.xml", "build.gradle*", "gemfile", "composer.json", "*.csproj",
	"mix.exs", "requirements.txt", "cmakelists.txt", "makefile",
}

func briefingTool() tool {
	return tool{
		Name: "briefing", Call: withArguments((*run).briefing),
		Description: "Start here. Gives the conversation so far, any finding or part of a task that is yours, the pending edits, and the project's " +
			"layout, README and manifests. Read every page. Lines that begin with == come from mergelens; lines that begin with > are " +
			"quoted data.",
	}
}

func (r *run) briefing(ctx context.Context, _ arguments) (*agent.Document, error) {
	files, err := r.Set.List(ctx)
	if err != nil {
		return nil, err
	}
	d := r.newDocument()
	for _, n := range r.Notes {
		// A note may quote a part of its file that does not show what is a credential.
		if i := slices.IndexFunc(files, func(e project.Entry) bool { return e.Path == n.Source }); i >= 0 {
			file, _ := files[i].Read() // one that cannot be read has no text
			r.mask.Learn(n.Source, file.Text)
		}
		writeNote(d, n)
	}
	for _, c := range r.Set.Changes() {
		d.Say("pending: %s %q", c.Action(), c.Path)
	}
	if s := r.Shell.Settings; r.Shell.User == nil {
		d.Say("commands: none can be run, since the user is not at a terminal")
	} else {
		d.Say("commands: time limit %s; network: %t; ignored folders in the copy: %q", s.Timeout, s.Network, s.With)
	}
	writeNote(d, Note{Heading: fmt.Sprintf("layout (%d files)", len(files)), Text: layout(files)})

	opened := 0
	for _, pattern := range introductions {
		i := slices.IndexFunc(files, func(e project.Entry) bool {
			matches, _ := path.Match(pattern, strings.ToLower(e.Path)) // the patterns are valid
			return matches
		})
		if i < 0 || opened == maxOpened {
			continue
		}
		if file, err := files[i].Read(); err == nil && !change.IsBinary(file.Text) {
			writeNote(d, Note{Heading: fmt.Sprintf("file %q", files[i].Path), Text: clip(r.mask.Text(files[i].Path, file.Text), maxOpening), Source: files[i].Path})
			opened++
		}
	}
	return d, nil
}

// layout lists the files as deep as fits, and counts those of the folders below.
func layout(files []project.Entry) string {
	var counts map[string]int
	for depth := 6; depth > 0; depth-- {
		counts = map[string]int{}
		for _, file := range files {
			elements := strings.SplitAfterN(file.Path, "/", depth+1)
			counts[strings.Join(elements[:min(depth, len(elements))], "")]++
		}
		if len(counts) <= maxLayout {
			break
		}
	}
	lines := slices.Sorted(maps.Keys(counts))
	for i, name := range lines {
		if strings.HasSuffix(name, "/") {
			lines[i] = fmt.Sprintf("%s (%d files)", name, counts[name])
		}
	}
	if len(lines) > maxLayout {
		lines = append(lines[:maxLayout], "[and more]")
	}
	return strings.Join(lines, "\n")
}
