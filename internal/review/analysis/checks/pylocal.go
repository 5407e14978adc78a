package checks

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/mergelens/mergelens/internal/sys/lazy"
)

// maxLocalPackages bounds a chain of path requirements, which links can make endless.
const maxLocalPackages = 500

var (
	// pathRequirement matches "-e ./lib[extra]", and "name @ file:lib" in the spellings of pip, PDM and Hatch.
	pathRequirement = lazy.Compile(`^(?:(?:-e|--editable)[ =]*)?(?:[\w.-]+(\[[\w., -]*\])? *@ *)?` +
		`(?:file:///\$\{PROJECT_ROOT\}/?|\{root:uri\}/?|file:)?([\w./-]*)(\[[\w., -]*\])?(?:#egg=\S+)? *(?:;.*)?$`)
	nameAndExtras = lazy.Compile(`^([\w.-]+)(\[[\w., -]*\])?`)
)

// readProject adds the package in a folder, with its requirements. Those of its
// tests are added too if tested is set. It returns nil if there is no such folder.
func (r *requirements) readProject(dir string, tested bool) *localPackage {
	if p := r.byFolder[dir]; p != nil {
		return p
	}
	if !r.source.isFolder(dir) || strings.ContainsAny(dir, ":\n") || len(r.local) == maxLocalPackages {
		r.partial = true
		return nil
	}
	p, file := readPackage(r.source, dir)
	r.byFolder[dir], r.local = p, append(r.local, p)

	workspace := file.Tool.UV.Workspace
	for _, pattern := range workspace.Members {
		for _, manifest := range r.source.glob(path.Join(dir, pattern, "pyproject.toml")) {
			member := path.Dir(manifest)
			if !slices.ContainsFunc(workspace.Exclude, func(pattern string) bool {
				excluded, _ := path.Match(path.Join(dir, pattern), member)
				return excluded
			}) {
				r.readProject(member, tested)
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(file.Tool.UV.Sources)) {
		r.addSource(dir, name, file.Tool.UV.Sources[name])
	}
	r.readPyproject(dir, file, tested)
	r.readSetup(dir)
	return p
}

// addSource reads a table of uv, Poetry or Pipenv that says where a package comes
// from, or a list of such tables. It reports whether that is not an index.
func (r *requirements) addSource(dir, name string, source any) bool {
	if list, ok := source.([]any); ok {
		return slices.ContainsFunc(list, func(source any) bool { return r.addSource(dir, name, source) })
	}
	table, _ := source.(map[string]any)
	switch folder, isPath := table["path"].(string); {
	case isPath:
		r.addFolder(dir, folder, strings.Join(texts(table["extras"]), ","))
	case table["workspace"] != nil:
	case table["git"] != nil, table["url"] != nil, table["file"] != nil:
		r.partial = true
	default:
		return false
	}
	r.notFromIndex[canonical(name)] = true
	return true
}

// addPath takes a requirement that is not a plain name.
func (r *requirements) addPath(dir, line string) {
	if name, _, direct := strings.Cut(line, "@"); direct {
		r.notFromIndex[canonical(firstGroup(nameAndExtras.Get(), name))] = true
	}
	if m := pathRequirement.Get().FindStringSubmatch(line); m != nil {
		r.addFolder(dir, m[2], m[1]+m[3])
	} else {
		r.partial = true
	}
}

func (r *requirements) addFolder(dir, folder, extras string) {
	if path.IsAbs(folder) {
		r.partial = true
	} else if p := r.readProject(path.Join(dir, folder), false); p != nil {
		r.addExtras(p, extras)
	}
}

// addExtras adds the requirements of a local package's extras, as in "[a, b]", once each.
func (r *requirements) addExtras(p *localPackage, extras string) {
	for extra := range strings.FieldsFuncSeq(extras, func(c rune) bool { return strings.ContainsRune("[], ", c) }) {
		lines := texts(p.extras[extra])
		delete(p.extras, extra)
		r.add(p.dir, lines...)
	}
}

// dropLocal keeps the index from standing in for a package that has another source.
func (r *requirements) dropLocal() {
	var kept []string
	for len(r.lines) > 0 { // an extra adds lines
		line := r.lines[0]
		r.lines = r.lines[1:]
		m := nameAndExtras.Get().FindStringSubmatch(line)
		name := canonical(m[1])
		if i := slices.IndexFunc(r.local, func(p *localPackage) bool { return p.name == name }); i >= 0 {
			r.addExtras(r.local[i], m[2])
		} else if r.notFromIndex[name] {
			r.partial = true
		} else {
			kept = append(kept, line)
		}
	}
	r.lines = kept
}

func texts(array any) []string {
	values, _ := array.([]any)
	var found []string
	for _, value := range values {
		if text, ok := value.(string); ok {
			found = append(found, text)
		}
	}
	return found
}
