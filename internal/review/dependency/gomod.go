package dependency

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"
	"golang.org/x/mod/semver"
)

// parseGoMod leaves a module of a workspace to its go.work, which decides its versions.
func parseGoMod(all files, file string) ([]Pin, error) {
	for dir := path.Dir(file); ; dir = path.Dir(dir) {
		if name := path.Join(dir, "go.work"); all[name] != "" {
			if members, _, _ := readGoWork(all, name); slices.Contains(members, file) { // parseGoWork reports the error
				return nil, nil
			}
			break
		}
		if dir == "." {
			break
		}
	}
	return goPins(all, []string{file}, nil, "")
}

func parseGoWork(all files, file string) ([]Pin, error) {
	members, replacements, err := readGoWork(all, file)
	if err != nil {
		return nil, err
	}
	return goPins(all, members, replacements, all[file+".sum"])
}

// readGoWork returns the go.mod files of a workspace, and its own replacements.
func readGoWork(all files, file string) (members []string, replacements []*modfile.Replace, err error) {
	work, err := modfile.ParseWork(file, []byte(all[file]), nil)
	if err != nil {
		return nil, nil, err
	}
	for _, use := range work.Use {
		members = append(members, path.Join(path.Dir(file), use.Path, "go.mod"))
	}
	slices.Sort(members)
	return slices.Compact(members), work.Replace, nil
}

// goModules are the modules that are built together: one, or those of a workspace.
type goModules struct {
	own      map[string]bool // their paths
	owners   map[string]bool
	required map[string]modfile.Require // the highest version of each, as the go command selects it
	replaced map[module.Version]module.Version
	sums     map[module.Version][]string
}

func goPins(all files, members []string, workReplacements []*modfile.Replace, workSums string) ([]Pin, error) {
	g := goModules{map[string]bool{}, map[string]bool{}, map[string]modfile.Require{}, map[module.Version]module.Version{}, map[module.Version][]string{}}
	g.addSums(workSums)
	for _, file := range members {
		mod, err := modfile.Parse(file, []byte(all[file]), nil)
		if err != nil {
			return nil, err
		}
		g.add(mod)
		g.addSums(all[path.Join(path.Dir(file), "go.sum")])
	}
	overridden := replacementsOf(workReplacements)
	var pins []Pin
	for name, r := range g.required {
		anyVersion := module.Version{Path: name}
		m := cmp.Or(overridden[r.Mod], overridden[anyVersion], g.replaced[r.Mod], g.replaced[anyVersion], r.Mod)
		p := Pin{Ecosystem: Go, Name: m.Path, Version: m.Version, indirect: r.Indirect, hashes: g.sums[m], sameOwner: g.owners[moduleOwner(m.Path)]}
		if m.Version == "" || g.own[name] {
			p = Pin{Ecosystem: Go, Name: name, unregistered: true}
		} else if m.Path != name {
			p.Alias = name
		}
		pins = append(pins, p)
	}
	slices.SortFunc(pins, func(a, b Pin) int { return cmp.Compare(a.Alias, b.Alias) }) // two may have one name
	return pins, nil
}

func (g goModules) add(mod *modfile.File) {
	if mod.Module != nil {
		g.own[mod.Module.Mod.Path], g.owners[moduleOwner(mod.Module.Mod.Path)] = true, true
	}
	maps.Copy(g.replaced, replacementsOf(mod.Replace))
	for _, r := range mod.Require {
		if semver.Compare(r.Mod.Version, g.required[r.Mod.Path].Mod.Version) > 0 {
			g.required[r.Mod.Path] = *r
		}
	}
}

func (g goModules) addSums(text string) {
	for line := range strings.Lines(text) {
		if f := strings.Fields(line); len(f) == 3 {
			g.sums[module.Version{Path: f[0], Version: f[1]}] = []string{f[2]}
		}
	}
}

func replacementsOf(directives []*modfile.Replace) map[module.Version]module.Version {
	replaced := map[module.Version]module.Version{}
	for _, r := range directives {
		replaced[r.Old] = r.New
	}
	return replaced
}
