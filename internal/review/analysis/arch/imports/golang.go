package imports

import (
	"cmp"
	"context"
	goparser "go/parser"
	"go/token"
	"path"
	"strconv"
	"strings"

	"golang.org/x/mod/modfile"
)

// golang resolves import paths by the go.mod and go.work files of the repository.
type golang struct {
	*tree

	modules map[string]string // the module path of each folder with a go.mod
	folders map[string]string // the reverse
	// chosen has, for each go.mod and go.work, the folders that it names for modules.
	chosen map[string]map[string]string
}

func newGolang(ctx context.Context, t *tree) (parser, error) {
	g := &golang{tree: t, modules: map[string]string{}, folders: map[string]string{}, chosen: map[string]map[string]string{}}
	if err := t.read(ctx, t.named("go.mod"), g.addModule); err != nil {
		return nil, err
	}
	return oneByOne(g.imports), t.read(ctx, t.named("go.work"), g.addWorkspace)
}

func (g *golang) addModule(file, text string) {
	module, dir := modfile.ModulePath([]byte(text)), path.Dir(file)
	g.modules[dir] = module
	if !strings.Contains("/"+file, "/testdata/") && !strings.Contains("/"+file, "/vendor/") {
		g.folders[module] = dir
	}
	if parsed, err := modfile.Parse(file, []byte(text), nil); err == nil {
		g.chosen[file] = replacements(dir, parsed.Replace)
	}
}

func (g *golang) addWorkspace(file, text string) {
	parsed, err := modfile.ParseWork(file, []byte(text), nil)
	if err != nil {
		return // each module is still found by its go.mod
	}
	g.chosen[file] = replacements(path.Dir(file), parsed.Replace)
	for _, use := range parsed.Use {
		dir := path.Join(path.Dir(file), use.Path)
		g.chosen[file][g.modules[dir]] = dir
	}
}

func replacements(dir string, list []*modfile.Replace) map[string]string {
	folders := map[string]string{}
	for _, r := range list {
		if isRelative(r.New.Path) {
			folders[r.Old.Path] = path.Join(dir, r.New.Path)
		}
	}
	return folders
}

func (g *golang) imports(file, text string) ([]Import, error) {
	positions := token.NewFileSet()
	parsed, err := goparser.ParseFile(positions, file, text, goparser.ImportsOnly|goparser.SkipObjectResolution)
	if err != nil {
		return nil, err
	}
	// Nothing can import a test or a command, such as a generator beside a package.
	weak := strings.HasSuffix(file, "_test.go") || parsed.Name.Name == "main"
	home := g.home(file)
	var imports []Import
	for _, spec := range parsed.Imports {
		name, err := strconv.Unquote(spec.Path.Value)
		if err != nil {
			return nil, err
		}
		line := positions.PositionFor(spec.Path.Pos(), false).Line // whatever a //line comment says
		imports = append(imports, Import{Line: line, Target: g.resolve(home, name), Weak: weak})
	}
	return imports, nil
}

// home returns the folder of a file's module, or "".
func (g *golang) home(file string) string {
	for dir := range above(file) {
		if g.modules[dir] != "" {
			return dir
		}
	}
	return ""
}

// resolve looks in the module with the longest path.
func (g *golang) resolve(home, name string) Unit {
	for module := range above(name + "/_") {
		dir := g.folder(home, module)
		if unit := Unit(path.Join(dir, strings.TrimPrefix(name, module))); dir != "" && len(g.units[unit]) > 0 {
			return unit
		}
	}
	return ""
}

// folder returns where a module is for the code in home, or "". Several may have one path.
func (g *golang) folder(home, module string) string {
	if module == g.modules[home] {
		return home
	}
	goMod := path.Join(home, "go.mod")
	for dir := range above(goMod) {
		if folder := g.chosen[path.Join(dir, "go.work")][module]; folder != "" {
			return folder
		}
	}
	return cmp.Or(g.chosen[goMod][module], g.folders[module])
}
