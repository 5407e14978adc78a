// Package imports reads the import graph of Go, JavaScript, TypeScript and Python
// code from a snapshot, as far as it is asked to.
package imports

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/snapshot"
)

const (
	maxQuoteSize = 300
	batchSize    = 500 // files whose text is held at once
)

// A Unit is what an import names: a file or, in Go, a package's folder.
type Unit string

// UnitOf returns the unit of which a file is part.
func UnitOf(file string) Unit {
	if path.Ext(file) == ".go" {
		return Unit(path.Dir(file))
	}
	return Unit(file)
}

// An Import is a file's use of another unit of the same repository.
type Import struct {
	File   string
	Line   int
	Quote  string // the line, unless it is long
	Target Unit
	// Weak says that loading the file's unit does not load the target, so that the
	// import is part of no cycle.
	Weak bool
}

type source struct {
	File, Text string
	Brief      bool // lines and weak imports may be left out
}

// A parser visits the sources that it understands, with the Line, Target and Weak
// of their imports.
type parser func(ctx context.Context, sources []source, visit func(source, []Import)) error

func oneByOne(imports func(file, text string) ([]Import, error)) parser {
	return func(ctx context.Context, sources []source, visit func(source, []Import)) error {
		for _, src := range sources {
			if found, err := imports(src.File, src.Text); err == nil {
				visit(src, found)
			}
		}
		return context.Cause(ctx)
	}
}

// A Graph holds the imports of one side of a snapshot.
type Graph struct {
	*tree

	parsers map[language]parser
	loaded  map[Unit]bool
	imports map[string][]Import // of each file that was understood
}

// Load returns a graph in which the files of some units are parsed.
func Load(ctx context.Context, snap *snapshot.Snapshot, side pr.Side, units []Unit) (*Graph, error) {
	paths, err := snap.List(ctx, side, "")
	if err != nil {
		return nil, err
	}
	t := &tree{snap: snap, side: side, paths: paths, units: make(map[Unit][]string, len(paths))}
	for _, file := range paths {
		t.units[UnitOf(file)] = append(t.units[UnitOf(file)], file)
	}
	g := &Graph{tree: t, parsers: map[language]parser{}, loaded: map[Unit]bool{}, imports: map[string][]Import{}}
	return g, g.load(ctx, units, false)
}

// Of returns the imports of a file in a loaded unit. ok is false if the file is in
// another language, is too large or does not parse.
func (g *Graph) Of(file string) (imports []Import, ok bool) {
	imports, ok = g.imports[file]
	return imports, ok
}

// Strong returns the imports of a loaded unit that are not weak.
func (g *Graph) Strong(unit Unit) []Import {
	var strong []Import
	for _, file := range g.Files(unit) {
		for _, imp := range g.imports[file] {
			if !imp.Weak {
				strong = append(strong, imp)
			}
		}
	}
	return strong
}

func (g *Graph) load(ctx context.Context, units []Unit, brief bool) error {
	files := map[language][]string{}
	for _, unit := range units {
		if !g.loaded[unit] {
			g.loaded[unit] = true
			for _, file := range g.Files(unit) {
				files[languageOf(file)] = append(files[languageOf(file)], file)
			}
		}
	}
	delete(files, otherLanguage)
	for lang, all := range files {
		parse, err := g.parser(ctx, lang)
		if err != nil {
			return err
		}
		for batch := range slices.Chunk(all, batchSize) {
			var sources []source
			if err := g.read(ctx, batch, func(file, text string) { sources = append(sources, source{file, text, brief}) }); err != nil {
				return err
			}
			if err := parse(ctx, sources, g.add); err != nil {
				return err
			}
		}
	}
	return nil
}

// Follow loads some units, and all that their strong imports lead to. Of those
// not loaded before, it is only sure to learn the targets of the strong imports.
func (g *Graph) Follow(ctx context.Context, units []Unit) error {
	seen := map[Unit]bool{}
	for len(units) > 0 {
		if err := g.load(ctx, units, true); err != nil {
			return err
		}
		var next []Unit
		for _, unit := range units {
			if seen[unit] {
				continue
			}
			seen[unit] = true
			for _, imp := range g.Strong(unit) {
				next = append(next, imp.Target)
			}
		}
		units = next
	}
	return nil
}

// parser reads a language's project files on its first use.
func (g *Graph) parser(ctx context.Context, lang language) (parse parser, err error) {
	switch {
	case g.parsers[lang] != nil:
	case lang == goLanguage:
		g.parsers[lang], err = newGolang(ctx, g.tree)
	case lang == scriptLanguage:
		g.parsers[lang], err = newScript(ctx, g.tree)
	case lang == pythonLanguage:
		g.parsers[lang], err = newPython(ctx, g.tree)
	}
	return g.parsers[lang], err
}

func (g *Graph) add(src source, found []Import) {
	file, lines := src.File, strings.Split(src.Text, "\n")
	var imports []Import
	for _, imp := range found {
		if imp.Target == "" || imp.Target == UnitOf(file) {
			continue
		}
		imp.File = file
		if imp.Line > 0 && imp.Line <= len(lines) && len(lines[imp.Line-1]) <= maxQuoteSize {
			imp.Quote = strings.Clone(lines[imp.Line-1])
		}
		imports = append(imports, imp)
	}
	g.imports[file] = imports
}

// A language is a kind of files that import each other.
type language int

const (
	otherLanguage language = iota
	goLanguage
	scriptLanguage
	pythonLanguage
)

func languageOf(file string) language {
	switch path.Ext(file) {
	case ".go":
		return goLanguage
	case ".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts":
		return scriptLanguage
	case ".py", ".pyi":
		return pythonLanguage
	}
	return otherLanguage
}
