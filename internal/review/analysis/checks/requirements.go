package checks

import (
	"io/fs"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/mergelens/mergelens/internal/sys/lazy"
)

// maxRequirementFiles bounds a chain of -r lines, which links can make endless.
const maxRequirementFiles = 50

var (
	namedRequirement = lazy.Compile(`^[A-Za-z0-9][\w.-]*(\[[\w., -]*\])? *([<>=!~(][\w.*+<>=!~,() ]*)?(;[\w.<>=!~'"() ]*)?$`)
	includedFile     = lazy.Compile(`^(?:-r|--requirement)[ =]*(\S+)$`)
	versionBound     = lazy.Compile(`^\^((?:0\.)*\d+)[\d.]*$|^~(\d+(?:\.\d+)?)[\d.]*$`)
)

// requirements are those of a Python project that name a package in an index. An
// option, a path or a URL could make pip build something, which runs its code.
type requirements struct {
	lines   []string
	local   []*localPackage // the project itself, and the packages of the export that it uses
	partial bool            // the project declares more than these

	source       source
	followed     map[string]bool // by file
	byFolder     map[string]*localPackage
	notFromIndex map[string]bool // by canonical name
}

func readRequirements(s source) *requirements {
	r := &requirements{source: s, followed: map[string]bool{}, byFolder: map[string]*localPackage{}, notFromIndex: map[string]bool{}}
	r.readProject(".", true)
	r.readPipfile()
	for _, pattern := range []string{"*requirements*.txt", "requirements/*.txt"} {
		names := s.glob(pattern)
		for _, name := range names {
			group := strings.Trim(strings.Replace(strings.TrimSuffix(name, ".txt"), "requirements", "", 1), "-_/")
			if isForChecks(group) {
				r.follow(name)
			}
		}
		r.partial = r.partial || slices.ContainsFunc(names, func(name string) bool { return !r.followed[name] })
	}
	r.dropLocal()
	return r
}

// isForChecks reports whether tests or lint are likely to need a group of requirements.
func isForChecks(group string) bool {
	return slices.Contains([]string{"", "base", "main", "dev", "test", "tests", "lint"}, group)
}

// add takes the requirements of the project in dir, to which their paths are relative.
func (r *requirements) add(dir string, lines ...string) {
	for _, line := range lines {
		if line = strings.TrimSpace(line); namedRequirement.Get().MatchString(line) {
			r.lines = append(r.lines, line)
		} else if line != "" {
			r.addPath(dir, line)
		}
	}
}

// follow reads a requirements file, and those of the export that it includes.
func (r *requirements) follow(name string) {
	if r.followed[name] {
		return
	}
	if _, err := fs.Stat(r.source.files, name); err != nil || len(r.followed) == maxRequirementFiles {
		r.partial = true
		return
	}
	r.followed[name] = true
	for line := range strings.Lines(r.source.read(name)) {
		line, _, _ = strings.Cut(line, "#")
		line, _, _ = strings.Cut(line, "--hash")
		line = strings.Trim(line, " \t\r\n\\")
		if m := includedFile.Get().FindStringSubmatch(line); m != nil {
			r.follow(path.Join(path.Dir(name), m[1]))
		} else {
			r.add(".", line)
		}
	}
}

func (r *requirements) readPyproject(dir string, file pyproject, tested bool) {
	poetry := file.Tool.Poetry
	delete(poetry.Dependencies, "python")
	r.partial = r.partial || slices.Contains(file.Project.Dynamic, "dependencies")
	r.add(dir, file.Project.Dependencies...)
	r.addTable(dir, poetry.Dependencies)
	if !tested {
		return
	}
	r.addGroups(dir, file.Project.Extras)
	r.addGroups(dir, file.Groups)
	r.addGroups(dir, file.Tool.PDM.Dev)
	r.add(dir, file.Tool.UV.Dev...)
	r.addTable(dir, poetry.Dev)
	for _, group := range slices.Sorted(maps.Keys(poetry.Group)) {
		if isForChecks(group) {
			r.addTable(dir, poetry.Group[group].Dependencies)
		} else {
			r.partial = true
		}
	}
}

func (r *requirements) addGroups(dir string, groups map[string][]any) {
	for _, group := range slices.Sorted(maps.Keys(groups)) {
		for _, member := range groups[group] {
			if line, ok := member.(string); ok && isForChecks(group) {
				r.add(dir, line)
			} else {
				r.partial = true
			}
		}
	}
}

func (r *requirements) readPipfile() {
	var file struct {
		Packages packageTable
		Dev      packageTable `toml:"dev-packages"`
	}
	_ = toml.Unmarshal([]byte(r.source.read("Pipfile")), &file) // the tools will say what is wrong with it
	r.addTable(".", file.Packages)
	r.addTable(".", file.Dev)
}

// addTable spells the versions of Poetry and Pipenv as pip does.
func (r *requirements) addTable(dir string, table packageTable) {
	for _, name := range slices.Sorted(maps.Keys(table)) {
		if r.addSource(dir, name, table[name]) {
			continue
		}
		version, _ := table[name].(string)
		switch m := versionBound.Get().FindStringSubmatch(version); {
		case version == "":
			r.partial = true
		case version == "*":
			r.add(dir, name)
		case m != nil:
			r.add(dir, name+">="+version[1:]+",=="+m[1]+m[2]+".*")
		case '0' <= version[0] && version[0] <= '9':
			r.add(dir, name+"=="+version)
		default:
			r.add(dir, name+" "+version)
		}
	}
}

// readSetup takes install_requires where it is a plain list. Since setuptools has
// many more ways to declare a requirement, that is never known to be all.
func (r *requirements) readSetup(dir string) {
	script, settings := r.source.read(path.Join(dir, "setup.py")), r.source.read(path.Join(dir, "setup.cfg"))
	r.partial = r.partial || strings.Contains(script+settings, "_require")

	const quoted = `"([^"\n]*)"|'([^'\n]*)'`
	list := regexp.MustCompile(`install_requires\s*=\s*\[(?:` + quoted + `|[\s,])*\]`).FindString(script)
	for _, m := range regexp.MustCompile(quoted).FindAllStringSubmatch(list, -1) {
		r.add(dir, m[1]+m[2])
	}
	if m := regexp.MustCompile(`(?m)^install_requires *=(.*(?:\n[ \t].*)*)`).FindStringSubmatch(settings); m != nil {
		r.add(dir, strings.Split(m[1], "\n")...)
	}
}
