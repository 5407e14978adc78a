package checks

import (
	"archive/zip"
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/mergelens/mergelens/internal/sys/lazy"
)

// A packageTable has, for each package, a version or a table that says more.
type packageTable map[string]any

// entryPoints map the name of a program or a plugin to its code, as "app.cli:main".
type entryPoints map[string]string

// A pyproject is a pyproject.toml.
type pyproject struct {
	Project struct {
		Name, Version         string
		Dependencies, Dynamic []string
		Extras                map[string][]any `toml:"optional-dependencies"`
		Scripts               entryPoints
		EntryPoints           map[string]entryPoints `toml:"entry-points"`
	}
	Groups map[string][]any `toml:"dependency-groups"` // names, or tables that include other groups
	Tool   struct {
		Poetry struct {
			Name, Version string
			Dependencies  packageTable
			Dev           packageTable `toml:"dev-dependencies"`
			Group         map[string]struct{ Dependencies packageTable }
			Packages      []struct{ From string }
		}
		PDM struct {
			Dev map[string][]any `toml:"dev-dependencies"`
		}
		UV struct {
			Sources   packageTable
			Dev       []string `toml:"dev-dependencies"`
			Workspace struct{ Members, Exclude []string }
		}
		Hatch struct {
			Build struct {
				Targets struct{ Wheel struct{ Packages []string } }
			}
		}
	}
}

// A localPackage is a Python package whose source is in the export.
type localPackage struct {
	dir           string
	name, version string   // the name is empty if it is not known
	roots         []string // the folders from which it is imported
	extras        map[string][]any
	entryPoints   map[string]entryPoints // by group
}

var (
	packageName = lazy.Compile(`^[A-Za-z0-9]([\w.-]*[A-Za-z0-9])?$`)
	separators  = lazy.Compile(`[-_.]+`)
	release     = lazy.Compile(`^\d+(\.\d+)*((a|b|rc)\d+)?(\.post\d+)?(\.dev\d+)?$`)
	entryPoint  = lazy.Compile(`^\w[\w.-]* = [\w.]+(:[\w.]+)?$`)

	setupName    = lazy.Compile(`(?ms)(?:\bsetup\(.*?\b|^\[metadata\].*?^)name *= *["']?([\w.-]+)(?:["']|\s*$)`)
	setupVersion = lazy.Compile(`\bversion *= *["']?(\d[\w.]*)`)
	// rootSetting matches how setuptools, PDM, uv and maturin name the folder that holds the packages.
	rootSetting = lazy.Compile(`(?m)(?:^ *(?:where|package-dir|module-root|python-source) *= *\[? *["']?` +
		`|package[-_]dir(?: *=|\])\s*\{?\s*(?:""|'')? *[:=] *["']?)([\w./-]+)`)
)

// canonical spells the name of a package as the file of a wheel does.
func canonical(name string) string {
	return separators.Get().ReplaceAllString(strings.ToLower(name), "_")
}

// readPackage reads what the package in a folder says of itself.
func readPackage(s source, dir string) (*localPackage, pyproject) {
	text, setup := s.read(path.Join(dir, "pyproject.toml")), s.read(path.Join(dir, "setup.cfg"), path.Join(dir, "setup.py"))
	var file pyproject
	_ = toml.Unmarshal([]byte(text), &file) // the tools will say what is wrong with it
	project, poetry := file.Project, file.Tool.Poetry
	p := &localPackage{dir: dir, version: "0", extras: maps.Clone(project.Extras), entryPoints: map[string]entryPoints{"console_scripts": project.Scripts}}
	maps.Copy(p.entryPoints, project.EntryPoints)
	if name := cmp.Or(project.Name, poetry.Name, firstGroup(setupName.Get(), setup)); packageName.Get().MatchString(name) {
		p.name = canonical(name)
	}
	if version := cmp.Or(project.Version, poetry.Version, firstGroup(setupVersion.Get(), setup)); release.Get().MatchString(version) {
		p.version = version
	}

	roots := []string{firstGroup(rootSetting.Get(), text+"\n"+setup), "src"}
	for _, included := range poetry.Packages {
		roots = append(roots, included.From)
	}
	for _, included := range file.Tool.Hatch.Build.Targets.Wheel.Packages {
		roots = append(roots, path.Dir(path.Clean(included)))
	}
	for _, root := range roots {
		if root = path.Join(dir, root); root != dir && s.isFolder(root) {
			p.roots = append(p.roots, root)
		}
	}
	p.roots = append(p.roots, dir)
	return p, file
}

func firstGroup(re *regexp.Regexp, text string) string {
	if m := re.FindStringSubmatch(text); m != nil {
		return m[1]
	}
	return ""
}

func (s source) isFolder(name string) bool {
	info, err := fs.Stat(s.files, name)
	return err == nil && info.IsDir()
}

// wheel returns a wheel with the package's name, version and entry points, and no
// code. Installing it takes the place of the index's copy without running a build.
func (p *localPackage) wheel() (name, content string) {
	var points strings.Builder
	for _, group := range slices.Sorted(maps.Keys(p.entryPoints)) {
		if !packageName.Get().MatchString(group) {
			continue
		}
		fmt.Fprintf(&points, "[%s]\n", group)
		for _, name := range slices.Sorted(maps.Keys(p.entryPoints[group])) {
			if line := name + " = " + p.entryPoints[group][name]; entryPoint.Get().MatchString(line) {
				fmt.Fprintln(&points, line)
			}
		}
	}
	stem := p.name + "-" + p.version
	var out, record strings.Builder
	archive := zip.NewWriter(&out)
	add := func(name, text string) {
		w, _ := archive.Create(stem + ".dist-info/" + name) // writing to memory does not fail
		fmt.Fprint(w, text)
		fmt.Fprintf(&record, "%s.dist-info/%s,,\n", stem, name)
	}
	add("METADATA", fmt.Sprintf("Metadata-Version: 2.1\nName: %s\nVersion: %s\n", p.name, p.version))
	add("WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
	add("entry_points.txt", points.String())
	add("RECORD", record.String()+stem+".dist-info/RECORD,,\n")
	archive.Close()
	return stem + "-py3-none-any.whl", out.String()
}
