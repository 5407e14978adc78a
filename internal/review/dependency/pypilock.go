package dependency

import (
	"cmp"
	"encoding/json"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/mergelens/mergelens/internal/sys/lazy"
)

type hashedFile struct{ Hash string }

func hashesOf(files []hashedFile) (hashes []string) {
	for _, f := range files {
		if f.Hash != "" {
			hashes = append(hashes, f.Hash)
		}
	}
	return hashes
}

func parseUVLock(all files, file string) ([]Pin, error) {
	var lock struct {
		Package []struct {
			Name, Version string
			Source        struct{ Registry string }
			Sdist         hashedFile
			Wheels        []hashedFile
		}
	}
	err := toml.Unmarshal([]byte(all[file]), &lock)
	var pins []Pin
	for _, p := range lock.Package {
		pins = append(pins, Pin{
			Ecosystem: PyPI, Name: p.Name, Version: p.Version,
			hashes: hashesOf(append(p.Wheels, p.Sdist)), origin: p.Source.Registry, unregistered: p.Source.Registry == "",
		})
	}
	return pins, err
}

func parsePoetryLock(all files, file string) ([]Pin, error) {
	var lock struct {
		Package []struct {
			Name, Version string
			Source        struct{ Type, URL string }
			Files         []hashedFile
		}
		Metadata struct{ Files map[string][]hashedFile } // in the first format
	}
	err := toml.Unmarshal([]byte(all[file]), &lock)
	var pins []Pin
	for _, p := range lock.Package {
		pins = append(pins, Pin{
			Ecosystem: PyPI, Name: p.Name, Version: p.Version, hashes: hashesOf(append(p.Files, lock.Metadata.Files[p.Name]...)),
			origin: cmp.Or(p.Source.URL, pypi), unregistered: p.Source.Type != "" && p.Source.Type != "legacy",
		})
	}
	return pins, err
}

func parsePipfileLock(all files, file string) ([]Pin, error) {
	type packages map[string]struct {
		Version, Index  string
		Git, File, Path string
		Hashes          []string
	}
	var lock struct {
		Meta             struct{ Sources []struct{ Name, URL string } } `json:"_meta"`
		Default, Develop packages
	}
	err := json.Unmarshal([]byte(all[file]), &lock)
	indexes := map[string]string{} // a package that names no index may be from any private one
	for _, source := range lock.Meta.Sources {
		if indexes[source.Name] = source.URL; !isPublic(source.URL) {
			indexes[""] = source.URL
		}
	}
	var pins []Pin
	for _, group := range []packages{lock.Default, lock.Develop} {
		for name, p := range group {
			pins = append(pins, Pin{
				Ecosystem: PyPI, Name: name, Version: strings.TrimLeft(p.Version, "="), hashes: p.Hashes,
				origin: cmp.Or(indexes[p.Index], indexes[""]), unregistered: p.Git+p.File+p.Path != "",
			})
		}
	}
	return pins, err
}

func isRequirements(file string) bool {
	base := path.Base(file)
	return path.Ext(base) == ".txt" &&
		(strings.Contains(base, "requirements") || strings.HasPrefix(base, "constraints") || path.Base(path.Dir(file)) == "requirements")
}

var (
	pinnedRequirement = lazy.Compile(`^\s*([A-Za-z0-9][\w.-]*)\s*(?:\[[^\]]*\])?\s*===?\s*([\w.!+-]+)(?:[\s;]|$)`)
	hashOption        = lazy.Compile(`--hash[=\s]+(\S+)`)
	indexOption       = lazy.Compile(`(?m)^\s*(?:-i|-f|--index-url|--extra-index-url|--find-links)[=\s]*(\S+)`)
	includeOption     = lazy.Compile(`(?m)^\s*(?:-r|-c|--requirement|--constraint)[=\s]*(\S+)`)
)

func parseRequirements(all files, file string) ([]Pin, error) {
	origin := privateIndex(all, file)
	var pins []Pin
	for line := range strings.Lines(strings.ReplaceAll(all[file], "\\\n", " ")) {
		line, _, _ = strings.Cut(line, "#")
		m := pinnedRequirement.Get().FindStringSubmatch(line)
		if m == nil {
			continue
		}
		p := Pin{Ecosystem: PyPI, Name: m[1], Version: m[2], origin: origin}
		for _, option := range hashOption.Get().FindAllStringSubmatch(line, -1) {
			p.hashes = append(p.hashes, option[1])
		}
		pins = append(pins, p)
	}
	return pins, nil
}

// privateIndex returns an index other than PyPI that may serve the packages of a requirements
// file. An option counts for all files that pip reads together, whichever includes the other.
func privateIndex(all files, file string) string {
	for _, other := range slices.Sorted(maps.Keys(all)) {
		if !isRequirements(other) || path.Dir(other) != path.Dir(file) && !includes(all, file, other) && !includes(all, other, file) {
			continue
		}
		for _, option := range indexOption.Get().FindAllStringSubmatch(all[other], -1) {
			if !isPublic(option[1]) {
				return option[1]
			}
		}
	}
	return ""
}

func includes(all files, file, other string) bool {
	return strings.Contains(all[file], path.Base(other)) &&
		slices.ContainsFunc(includeOption.Get().FindAllStringSubmatch(all[file], -1), func(option []string) bool {
			return path.Join(path.Dir(file), option[1]) == other
		})
}
