package imports

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"go.yaml.in/yaml/v3"
)

const (
	maxManifestSize = 256 << 10
	maxMemberGlobs  = 500
	maxGlobChoices  = 4 // pairs of braces, each of which multiplies the work
)

// A manifest is a package.json.
type manifest struct {
	dir string

	Name, Version               string
	Source, Module, Main, Types string
	Exports, Imports            targetMap
	Workspaces                  json.RawMessage

	Dependencies, DevDependencies, OptionalDependencies map[string]string
}

type packages struct {
	byDir map[string]*manifest
	// members has the packages of each workspace, by its root folder and their name.
	members map[[2]string]*manifest
	globs   map[string][]string // by which each root lists them
}

func readPackages(ctx context.Context, t *tree) (*packages, error) {
	p := &packages{byDir: map[string]*manifest{}, members: map[[2]string]*manifest{}, globs: map[string][]string{}}
	files := slices.DeleteFunc(t.named("package.json", "pnpm-workspace.yaml", "lerna.json"), func(file string) bool {
		return strings.Contains("/"+file, "/node_modules/")
	})
	err := t.read(ctx, files, p.add)
	for _, dir := range slices.Sorted(maps.Keys(p.byDir)) {
		for root := range above(dir) {
			if m := p.byDir[dir]; p.isMember(root, m) {
				p.members[[2]string{root, m.Name}] = m
			}
		}
	}
	return p, err
}

// add takes what it can from a malformed file: relative imports need none of it.
func (p *packages) add(file, text string) {
	if len(text) > maxManifestSize {
		return
	}
	dir := path.Dir(file)
	var listed struct{ Packages []string }
	switch path.Base(file) {
	case "pnpm-workspace.yaml":
		_ = yaml.Unmarshal([]byte(text), &listed)
	case "lerna.json":
		_ = json.Unmarshal([]byte(text), &listed)
	default:
		m := &manifest{dir: dir}
		_ = json.Unmarshal([]byte(text), m)
		p.byDir[dir] = m
		if json.Unmarshal(m.Workspaces, &listed.Packages) != nil {
			_ = json.Unmarshal(m.Workspaces, &listed) // Yarn's longer form
		}
	}
	p.globs[dir] = append(p.globs[dir], listed.Packages[:min(len(listed.Packages), maxMemberGlobs)]...)
}

// expand returns the places that a name may stand for in a file, the likeliest first.
// It returns none for a package from outside the repository.
func (p *packages) expand(file, name string) []string {
	home := &manifest{}
	for dir := range above(file) {
		if m := p.byDir[dir]; m != nil {
			home = m
			break
		}
	}
	if !strings.HasPrefix(name, "#") {
		return p.expandPackage(home, name)
	}
	var places []string
	for _, target := range home.Imports.of(name) {
		if isRelative(target) {
			places = append(places, home.sourcesOf(target)...)
		} else {
			places = append(places, p.expandPackage(home, target)...)
		}
	}
	return places
}

func (p *packages) expandPackage(home *manifest, name string) []string {
	parts, size := strings.Split(name, "/"), 1
	if strings.HasPrefix(name, "@") {
		size = min(2, len(parts))
	}
	m := p.find(home, strings.Join(parts[:size], "/"))
	if m == nil {
		return nil
	}
	return m.entries(strings.Join(append([]string{"."}, parts[size:]...), "/"))
}

// find returns the package that a name means within home, or nil.
func (p *packages) find(home *manifest, name string) *manifest {
	wanted := cmp.Or(home.Dependencies[name], home.DevDependencies[name], home.OptionalDependencies[name])
	protocol, rest, hasProtocol := strings.Cut(wanted, ":")
	switch {
	case name == "":
		return nil
	case name == home.Name && home.Exports != nil:
		return home
	case protocol == "file", protocol == "link", protocol == "portal", protocol == "workspace" && isRelative(rest):
		return p.byDir[path.Join(home.dir, rest)]
	case protocol == "workspace":
		if i := strings.LastIndex(rest, "@"); i > 0 { // an alias, as in workspace:@shop/ui@*
			name = rest[:i]
		}
	case hasProtocol: // a registry's package, or a URL
		return nil
	}
	for root := range above(path.Join(home.dir, "package.json")) {
		if m := p.members[[2]string{root, name}]; m != nil && (hasProtocol || mayFit(wanted, m.Version)) {
			return m
		}
	}
	return nil
}

// isMember reports whether the workspace at root lists a package, and does not exclude it.
func (p *packages) isMember(root string, m *manifest) bool {
	member := false
	for _, glob := range p.globs[root] {
		glob, excludes := strings.CutPrefix(glob, "!")
		if strings.Count(glob, "{") <= maxGlobChoices && doublestar.MatchUnvalidated(path.Join(root, glob), m.dir) {
			if excludes {
				return false
			}
			member = true
		}
	}
	return member
}

// mayFit is false if a range such as ^1.2.0 asks for another major version, which
// then comes from the registry.
func mayFit(wanted, version string) bool {
	major, _, _ := strings.Cut(strings.TrimLeft(wanted, "^~="), ".")
	plain := major != "" && strings.Trim(major, "0123456789") == "" && !strings.Contains(wanted, " ")
	return !plain || version == "" || strings.HasPrefix(version, major+".")
}
