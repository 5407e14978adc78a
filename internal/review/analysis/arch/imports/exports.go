package imports

import (
	"cmp"
	"encoding/json"
	"maps"
	"path"
	"slices"
	"strings"
)

const (
	maxConditionDepth = 8
	maxTargets        = 16 // for one name
)

// entries returns the places that a subpath of a package, such as "." or "./button",
// may stand for. The last is the package.json, so that the import keeps to the
// package's layer even if only a build makes its file.
func (m *manifest) entries(subpath string) []string {
	targets := m.Exports.of(subpath)
	if subpath == "." {
		targets = append(targets, m.Source, m.Module, m.Main, m.Types, "index", "src/index")
	} else {
		targets = append(targets, subpath, path.Join("src", subpath))
	}
	var places []string
	for _, target := range targets {
		if target != "" {
			places = append(places, m.sourcesOf(target)...)
		}
	}
	return append(places, path.Join(m.dir, "package.json"))
}

// buildFolders are the usual names of the folders that a build writes.
var buildFolders = []string{"dist", "build", "out", "lib", "es", "esm", "cjs", "mjs", "umd", "types"}

// sourcesOf returns a package's file, and then those from which it may be built, since
// a repository seldom holds its builds: src/a for dist/esm/a.js.
func (m *manifest) sourcesOf(target string) []string {
	places := []string{path.Join(m.dir, target)}
	stem := path.Clean(target)
	for ending := range strings.FieldsSeq(".js .mjs .cjs .jsx .ts .mts .cts .d .min .esm .cjs") {
		stem = strings.TrimSuffix(stem, ending)
	}
	for {
		folder, rest, ok := strings.Cut(stem, "/")
		if !ok || !slices.Contains(buildFolders, folder) {
			return places
		}
		stem = rest
		for _, root := range []string{"src", "source", "lib", "."} {
			places = append(places, path.Join(m.dir, root, stem))
		}
	}
}

// A targetMap is the exports or imports of a package.json: the targets of each name or pattern.
type targetMap map[string][]string

// UnmarshalJSON implements json.Unmarshaler.
func (m *targetMap) UnmarshalJSON(field []byte) error {
	var table map[string]json.RawMessage
	_ = json.Unmarshal(field, &table)
	maps.DeleteFunc(table, func(key string, _ json.RawMessage) bool { return strings.IndexAny(key, ".#") != 0 })
	if len(table) == 0 { // the short form, which has only the main entry
		table = map[string]json.RawMessage{".": field}
	}
	*m = targetMap{}
	for name, value := range table {
		targets := targetsOf(value, maxConditionDepth)
		(*m)[name] = targets[:min(len(targets), maxTargets)]
	}
	return nil
}

func (m targetMap) of(name string) []string {
	const maxStars = 4
	patterns, star := bestMatch(m, name)
	var targets []string
	for _, pattern := range patterns {
		targets = append(targets, strings.Replace(pattern, "*", star, maxStars))
	}
	return targets
}

// targetsOf returns the targets under all conditions, as it is not known which hold.
// Those for types come last, since a declaration loads nothing.
func targetsOf(value json.RawMessage, depth int) []string {
	var (
		target     string
		choices    []json.RawMessage
		conditions map[string]json.RawMessage
	)
	switch {
	case depth == 0:
	case json.Unmarshal(value, &target) == nil && target != "":
		return []string{target}
	case json.Unmarshal(value, &choices) != nil && json.Unmarshal(value, &conditions) == nil:
		rank := map[string]int{"source": -3, "import": -2, "default": -1, "types": 1}
		for _, name := range slices.SortedFunc(maps.Keys(conditions), func(a, b string) int { return cmp.Or(rank[a]-rank[b], cmp.Compare(a, b)) }) {
			choices = append(choices, conditions[name])
		}
	}
	var targets []string
	for _, choice := range choices {
		targets = append(targets, targetsOf(choice, depth-1)...)
	}
	return targets
}

// bestMatch returns the value of a name in a table whose keys may hold one *, and the
// text for which that stands. An exact key wins, and then the longest start.
func bestMatch[V any](table map[string]V, name string) (value V, star string) {
	if exact, ok := table[name]; ok {
		return exact, ""
	}
	best := ""
	for pattern, candidate := range table {
		prefix, suffix, wild := strings.Cut(pattern, "*")
		middle, starts := strings.CutPrefix(name, prefix)
		middle, ends := strings.CutSuffix(middle, suffix)
		closer := cmp.Or(cmp.Compare(len(prefix), strings.Index(best, "*")), cmp.Compare(pattern, best)) > 0
		if wild && starts && ends && closer {
			value, star, best = candidate, middle, pattern
		}
	}
	return value, star
}
