package checks

import (
	"cmp"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/snapshot"
	"github.com/mergelens/mergelens/internal/sys/lazy"
)

// maxProjects bounds the projects below the top folder that one review checks.
const maxProjects = 4

// A folder is where a project is. The zero value is the top of the repository.
type folder struct {
	dir string
	// A member of a Node workspace is installed from the workspace's folder.
	member    bool
	workspace string
}

// installer returns the folder whose install step serves f.
func (f folder) installer() folder {
	if f.member {
		return folder{dir: f.workspace}
	}
	return f
}

// home returns the project's own folder in the sandbox's home, so that no two
// projects share a virtual environment.
func (f folder) home() string {
	if f.dir == "" {
		return ""
	}
	return "project-" + string(pr.DigestOf(f.dir))
}

// where returns words such as " in web", or none for the top folder.
func (f folder) where() string {
	if f.dir == "" {
		return ""
	}
	return " in " + plain(f.dir)
}

var plainWord = lazy.Compile(`^[\w./@-]+$`)

// shellPath returns a relative path as one word that cannot be taken for code or an option.
func shellPath(dir string) string {
	if dir = "./" + dir; plainWord.Get().MatchString(dir) {
		return dir
	}
	return "'" + strings.ReplaceAll(dir, "'", `'\''`) + "'"
}

// in returns the files below a folder.
func (s source) in(dir string) source {
	if files, err := fs.Sub(s.files, path.Clean(dir)); err == nil {
		s.files = files
	}
	return s
}

// detect returns the project in f, with commands that start from the top folder.
func (f folder) detect(s source) project {
	if f.dir == "" {
		return detect(s)
	}
	p := detect(s.in(f.dir))
	if f.member {
		p = memberProject(s.in(f.dir), detect(s.in(f.workspace)))
	}
	enter := "cd " + shellPath(f.dir)
	for _, command := range []*string{&p.install, &p.build, &p.test, &p.lint} {
		if *command != "" {
			*command = enter + " && " + *command
		}
	}
	if f.member {
		p.settings += `export PATH="$PWD/node_modules/.bin:$top"/` + shellPath(f.workspace) + `/node_modules/.bin:"$PATH"` + "\n"
	}
	// The caches of Go and corepack stay in the shared home.
	p.settings = `export GOCACHE="$HOME/.cache/go-build" COREPACK_HOME="$HOME/.cache/node/corepack" HOME="$HOME/` + f.home() + "\"\n" +
		"top=$PWD; " + enter + " 2>/dev/null\n" + p.settings + "cd \"$top\"\n"
	return p
}

// memberProject has the steps that the member's workspace lacks. Its programs may be
// installed in either folder, so they are found on the PATH.
func memberProject(s source, workspace project) project {
	s.installed = func(string) bool { return true }
	p := nodeProject(s)
	own := func(command, ofWorkspace string) string {
		if ofWorkspace != "" {
			return ""
		}
		return strings.TrimPrefix(command, "node_modules/.bin/")
	}
	p.install, p.build, p.test, p.lint = "", own(p.build, workspace.build), own(p.test, workspace.test), own(p.lint, workspace.lint)
	return p
}

// touchedProjects returns the top folder, and then the projects below it that have changed
// files, those with most changed lines first. It also counts those past maxProjects.
func touchedProjects(s source, files []*snapshot.File) (folders []folder, omitted int) {
	finder := projectFinder{source: s, owners: map[string]folder{".": {}}}
	changed := map[folder]int{}
	for _, file := range files {
		for _, side := range []pr.Side{pr.BaseSide, pr.HeadSide} {
			if name := file.PathOn(side); !notAProject.Get().MatchString(name) {
				changed[finder.owner(path.Dir(name))] += file.Additions + file.Deletions
			}
		}
	}
	delete(changed, folder{})
	touched := slices.SortedFunc(maps.Keys(changed), func(a, b folder) int { return cmp.Or(changed[b]-changed[a], cmp.Compare(a.dir, b.dir)) })
	folders = []folder{{}}
	for _, f := range touched[:min(len(touched), maxProjects)] {
		for _, needed := range []folder{f.installer(), f} {
			if !slices.Contains(folders, needed) {
				folders = append(folders, needed)
			}
		}
	}
	return folders, max(0, len(touched)-maxProjects)
}

// notAProject matches the folders whose manifests are test data or other people's code.
var notAProject = lazy.Compile(`(?:^|/)(?:testdata|_*fixtures?_*|node_modules|vendor|third_party)/`)

type projectFinder struct {
	source

	owners map[string]folder // by folder
}

// owner returns the nearest project at or above a folder that has something to check.
func (p projectFinder) owner(dir string) folder {
	f, known := p.owners[dir]
	if !known {
		var ok bool
		if f, ok = p.project(dir); !ok {
			f = p.owner(path.Dir(dir))
		}
		p.owners[dir] = f
	}
	return f
}

// project reports whether a folder has a project that no outer one's commands cover.
func (p projectFinder) project(dir string) (folder, bool) {
	f, here := folder{dir: dir}, p.in(dir)
	if !here.has("go.mod", "go.work", "Cargo.toml", "pom.xml", "*.gradle", "*.gradle.kts", "package.json", "pyproject.toml", "setup.py", "setup.cfg", "Pipfile", "requirements.txt") {
		return f, false
	}
	for outer := dir; outer != "." && !f.member; {
		outer = path.Dir(outer)
		if p.in(outer).covers(here) {
			return f, false
		}
		if here.has("package.json") && p.in(outer).isNodeWorkspace() {
			if f.member = true; outer != "." {
				f.workspace = outer
			}
		}
	}
	found := f.detect(p.source)
	return f, found.build+found.test+found.lint != ""
}

// covers reports whether s is a workspace whose commands also check an inner project.
func (s source) covers(inner source) bool {
	mentions := func(file string, words ...string) bool {
		text := s.read(file)
		return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(text, word) })
	}
	switch {
	case inner.has("go.mod", "go.work"):
		return s.has("go.work")
	case inner.has("Cargo.toml"):
		return mentions("Cargo.toml", "[workspace")
	case inner.has("pom.xml"):
		return mentions("pom.xml", "<modules>")
	case inner.has("*.gradle", "*.gradle.kts"):
		return s.has("settings.gradle", "settings.gradle.kts")
	case inner.has("package.json"):
		return false
	default:
		return s.has("setup.py") || mentions("pyproject.toml", "[project]", "[tool.poetry]", "[tool.uv.workspace]")
	}
}
