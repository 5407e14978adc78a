package arch

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

const (
	maxGlobSize    = 500
	maxGlobChoices = 4 // pairs of braces, each of which multiplies the work
)

type rules struct {
	layers      []*layer
	conventions []convention
	patterns    []string
}

type layer struct {
	name    string
	paths   []glob
	allowed []*layer
}

type convention struct {
	pattern glob
	rule    string
}

// layerOf returns the first layer that holds a file, or nil.
func (r *rules) layerOf(file string) *layer {
	for _, l := range r.layers {
		if slices.ContainsFunc(l.paths, func(g glob) bool { return g.matches(file) }) {
			return l
		}
	}
	return nil
}

// forbids reports whether l may not import other. What is in no layer is free.
func (l *layer) forbids(other *layer) bool {
	return l != nil && other != nil && l != other && !slices.Contains(l.allowed, other)
}

// rule says what l may import.
func (l *layer) rule() string {
	if len(l.allowed) == 0 {
		return "layer " + code(l.name) + " may import no other layer"
	}
	var names []string
	for _, other := range l.allowed {
		names = append(names, code(other.name))
	}
	return "layer " + code(l.name) + " may import only " + strings.Join(names, ", ")
}

// A glob picks files, and all that is in the folders it picks, in any letter case.
type glob struct{ written, pattern string }

func newGlob(written string) (g glob, ok bool) {
	pattern := strings.ToLower(strings.ReplaceAll(written, `\`, "/"))
	if strings.Contains(pattern, "*") && !strings.Contains(pattern, "/") {
		pattern = "**/" + pattern
	}
	pattern = strings.TrimPrefix(path.Clean(pattern), "/")
	if pattern == "" || pattern == "." {
		pattern = "**"
	}
	ok = len(pattern) <= maxGlobSize && strings.Count(pattern, "{") <= maxGlobChoices &&
		!strings.HasPrefix(pattern, "!") && !strings.HasPrefix(pattern, "../") && doublestar.ValidatePattern(pattern)
	return glob{written, pattern}, ok
}

func (g glob) matches(file string) bool {
	file = strings.ToLower(file)
	// A name is tried first, since one such as app/[id] is also a glob.
	return strings.HasPrefix(file+"/", strings.TrimSuffix(g.pattern, "/**")+"/") ||
		doublestar.MatchUnvalidated(g.pattern, file) || doublestar.MatchUnvalidated(g.pattern+"/**/*", file)
}

// code returns a name as a Markdown code span that nothing in it can end.
func code(name string) string {
	return "`" + strings.NewReplacer("`", "'", "\n", " ", "\r", " ").Replace(name) + "`"
}
