package dependency

import (
	"cmp"
	"encoding/json"
	"maps"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// npmPin makes a pin from what a lock file says. resolved and integrity may be empty.
func npmPin(name, version, resolved, integrity string) Pin {
	p := Pin{Ecosystem: NPM, Name: name, Version: version, origin: resolved, hashes: strings.Fields(integrity)}
	if target, ok := strings.CutPrefix(version, "npm:"); ok {
		p.Version = target
		if actual, version := cutVersion(target); version != "" {
			p.Alias, p.Name, p.Version = name, actual, version
		}
	}
	// Of several hashes the strongest counts, as it does for npm.
	if i := slices.IndexFunc(p.hashes, func(h string) bool { return strings.HasPrefix(h, "sha512-") }); i >= 0 {
		p.hashes = p.hashes[i : i+1]
	}
	// Registries keep archives under /-/, or under /download/ as GitHub's does.
	fromRegistry := strings.HasPrefix(resolved, "http") && (strings.Contains(resolved, "/-/") || strings.Contains(resolved, "/download/"))
	if p.unregistered = !plainVersion.Get().MatchString(p.Version) || resolved != "" && !fromRegistry; p.unregistered {
		p.Version = ""
	}
	return p
}

// cutVersion splits name@version, where the name may start with a scope.
func cutVersion(spec string) (name, version string) {
	if at := strings.Index(spec[min(1, len(spec)):], "@"); at >= 0 {
		return spec[:at+1], spec[at+2:]
	}
	return spec, ""
}

func scopeOf(name string) string {
	if scope, _, ok := strings.Cut(name, "/"); ok {
		return scope
	}
	return ""
}

// withOrigins takes the registry of a pin that names none from the project's own settings.
func withOrigins(pins []Pin, all files, file string) []Pin {
	var project struct{ Name string }
	_ = json.Unmarshal([]byte(all[path.Join(path.Dir(file), "package.json")]), &project) // it then has no scope
	for i, p := range pins {
		pins[i].sameOwner = p.origin == "" && scopeOf(p.Name) != "" && scopeOf(p.Name) == scopeOf(project.Name)
	}
	for dir := path.Dir(file); ; dir = path.Dir(dir) {
		npmrc := readNpmrc(all[path.Join(dir, ".npmrc")], all[path.Join(dir, ".yarnrc.yml")])
		for i, p := range pins {
			pins[i].origin = cmp.Or(p.origin, npmrc[scopeOf(p.Name)+":registry"], npmrc["registry"])
		}
		if dir == "." {
			return pins
		}
	}
}

type lockedPackage struct {
	Name, Version, Resolved, Integrity string
}

// A lockedTree is the first format of package-lock.json.
type lockedTree map[string]struct {
	lockedPackage

	Dependencies lockedTree
}

func (t lockedTree) appendPins(pins []Pin, nested bool) []Pin {
	for _, name := range slices.Sorted(maps.Keys(t)) {
		p := npmPin(name, t[name].Version, t[name].Resolved, t[name].Integrity)
		p.indirect = nested
		pins = t[name].Dependencies.appendPins(append(pins, p), true)
	}
	return pins
}

func parsePackageLock(all files, file string) ([]Pin, error) {
	var lock struct {
		Packages     map[string]lockedPackage
		Dependencies lockedTree
	}
	if err := json.Unmarshal([]byte(all[file]), &lock); err != nil {
		return nil, err
	}
	if len(lock.Packages) == 0 {
		return withOrigins(lock.Dependencies.appendPins(nil, false), all, file), nil
	}
	var pins []Pin
	for _, folder := range slices.Sorted(maps.Keys(lock.Packages)) {
		parts := strings.Split(folder, "node_modules/")
		if len(parts) == 1 {
			continue // a project of the repository
		}
		locked, name := lock.Packages[folder], parts[len(parts)-1]
		p := npmPin(cmp.Or(locked.Name, name), locked.Version, locked.Resolved, locked.Integrity)
		if p.indirect = len(parts) > 2; p.Name != name {
			p.Alias = name
		}
		pins = append(pins, p)
	}
	return withOrigins(pins, all, file), nil
}

// parseYarnLock reads both of Yarn's formats. The checksum of the newer is not that of the
// registry's archive, so its pins have no hash.
func parseYarnLock(all files, file string) ([]Pin, error) {
	var entries []map[string]string
	for line := range strings.Lines(all[file]) {
		switch key, value, _ := strings.Cut(strings.TrimSpace(line), " "); {
		case key == "" || key[0] == '#' || strings.HasPrefix(line, "   "):
		case line[0] != ' ':
			entries = append(entries, map[string]string{"": strings.Trim(key, `",:`)})
		case len(entries) > 0:
			entries[len(entries)-1][strings.TrimSuffix(key, ":")] = strings.Trim(value, `"`)
		}
	}
	var pins []Pin
	for _, entry := range entries {
		name, wanted := cutVersion(entry[""])
		if wanted == "" || strings.HasPrefix(wanted, "patch:") { // the package that is patched has its own entry
			continue
		}
		actual, version := name, entry["version"]
		resolved, sha1, _ := strings.Cut(entry["resolved"], "#")
		if resolution := entry["resolution"]; resolution != "" {
			actual, version = cutVersion(resolution)
			version, resolved, _ = strings.Cut(version, "::__archiveUrl=")
			resolved = strings.NewReplacer("%3A", ":", "%2F", "/").Replace(resolved)
		} else if target, ok := strings.CutPrefix(wanted, "npm:"); ok {
			actual, _ = cutVersion(target)
		}
		if sha1 != "" {
			sha1 = "sha1:" + sha1
		}
		p := npmPin(actual, version, resolved, cmp.Or(entry["integrity"], sha1))
		if actual != name {
			p.Alias = name
		}
		pins = append(pins, p)
	}
	return withOrigins(pins, all, file), nil
}

func parsePnpmLock(all files, file string) ([]Pin, error) {
	var lock struct {
		Version string `yaml:"lockfileVersion"`
		// A node is decoded without the library's check for repeated keys, which takes quadratic time.
		Packages yaml.Node
	}
	text := all[file]
	if _, last, ok := strings.Cut(strings.TrimPrefix(text, "---\n"), "\n---\n"); ok {
		text = last // the first of two documents locks pnpm itself
	}
	if err := yaml.Unmarshal([]byte(text), &lock); err != nil {
		return nil, err
	}
	var pins []Pin
	for pair := range slices.Chunk(lock.Packages.Content, 2) {
		var locked struct {
			Resolution struct{ Integrity, Tarball string }
		}
		if err := pair[len(pair)-1].Decode(&locked); err != nil {
			return nil, err
		}
		key, _, _ := strings.Cut(strings.TrimPrefix(pair[0].Value, "/"), "(")
		name, version := cutVersion(key)
		if strings.HasPrefix(lock.Version, "5") { // name/version_peers
			name = path.Dir(key)
			version, _, _ = strings.Cut(path.Base(key), "_")
		}
		pins = append(pins, npmPin(name, version, locked.Resolution.Tarball, locked.Resolution.Integrity))
	}
	return withOrigins(pins, all, file), nil
}
