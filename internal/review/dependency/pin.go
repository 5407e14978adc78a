// Package dependency gives the source of the packages that a commit pins.
//
// A lock file is untrusted. It chooses a name, a version and a hash, and it can keep a
// name from a registry. Only the user's own settings say where a request goes.
// An archive is never unpacked to disk, and nothing in it is run.
package dependency

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/mergelens/mergelens/internal/sys/suggest"
)

// An Ecosystem is a family of packages with one kind of registry.
type Ecosystem string

// These are the ecosystems whose lock files are read.
const (
	Go    Ecosystem = "go"
	NPM   Ecosystem = "npm"
	PyPI  Ecosystem = "pypi"
	Cargo Ecosystem = "cargo"
)

// A Pin is one version of a package in a lock file.
type Pin struct {
	Ecosystem     Ecosystem
	Name, Version string
	Alias         string // the name that the code imports, if that is another
	File          string // the lock file

	hashes       []string // the archive must have one of them
	origin       string   // the URL that the lock file names; it is compared, and never requested
	indirect     bool     // the lock file shows that only other packages need it
	sameOwner    bool     // its name has the owner or scope of the project, so it may be private
	unregistered bool     // it comes from git, a URL or a folder
}

// String names the package, as in npm:left-pad@1.3.0.
func (p Pin) String() string {
	return strings.TrimSuffix(fmt.Sprintf("%s:%s@%s", p.Ecosystem, p.Name, p.Version), "@")
}

// Hashed reports whether the lock file has a hash of the archive.
func (p Pin) Hashed() bool { return len(p.hashes) > 0 }

// Pins are what the lock files of a commit hold.
type Pins struct {
	All      []Pin   // those of the projects that the change touches come first
	Problems []error // one for each lock file that cannot be read
}

// Find returns the pins of a package, with the best one first. The name may be an import
// path inside the package, and may be written as [Pin.String] does. The version may be empty.
func (ps Pins) Find(name, version string) ([]Pin, error) {
	name = strings.TrimSpace(name)
	candidates := ps.All
	if ecosystem, rest, ok := strings.Cut(name, ":"); ok {
		name = rest
		candidates = slices.DeleteFunc(slices.Clone(candidates), func(p Pin) bool { return !strings.EqualFold(string(p.Ecosystem), ecosystem) })
	}
	if at := strings.LastIndex(name, "@"); at > 0 {
		name, version = name[:at], cmp.Or(version, name[at+1:])
	}
	var found []Pin
	for prefix := name; len(found) == 0 && prefix != "." && prefix != "/"; prefix = path.Dir(prefix) {
		found = named(candidates, prefix)
	}
	if len(found) == 0 {
		return nil, ps.notPinned(name)
	}
	best := slices.IndexFunc(found, func(p Pin) bool {
		return version == "" || strings.TrimPrefix(p.Version, "v") == strings.TrimPrefix(version, "v")
	})
	if best < 0 {
		return nil, fmt.Errorf("version %q is not pinned, but %q is; leave `version` out, or try the other `side`", version, found[0])
	}
	found[0], found[best] = found[best], found[0]
	// A lock file that names no registry does not make public what another shows to be private.
	for _, other := range found[1:] {
		if first := &found[0]; first.origin == "" && other.Ecosystem == first.Ecosystem && !isPublic(other.origin) {
			first.origin = other.origin
		}
	}
	return found, nil
}

// named prefers the exact spelling, since npm tells a-b from a.b.
func named(pins []Pin, name string) []Pin {
	var exact, alike []Pin
	normal := normalize(name)
	for _, p := range pins {
		switch {
		case p.Name == name || p.Alias == name:
			exact = append(exact, p)
		case normalize(p.Name) == normal:
			alike = append(alike, p)
		}
	}
	if len(exact) == 0 {
		return alike
	}
	return append(exact, slices.DeleteFunc(alike, func(p Pin) bool { return p.Ecosystem != PyPI })...)
}

// normalize spells a name as PyPI compares it.
func normalize(name string) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return r == '-' || r == '_' || r == '.' }), "-")
}

func (ps Pins) notPinned(name string) error {
	names := make([]string, len(ps.All))
	for i, p := range ps.All {
		names[i] = p.Name
	}
	meant := suggest.Closest(name, names)
	if i := slices.IndexFunc(names, func(n string) bool { return strings.Contains(strings.ToLower(n), strings.ToLower(name)) }); i >= 0 {
		meant = names[i]
	}
	advice := "leave `name` out to list what is pinned. A standard library and the repository's own code are not served here"
	if meant != "" {
		advice = fmt.Sprintf("did you mean %q? Or %s", meant, advice)
	}
	return errors.Join(append([]error{fmt.Errorf("no lock file pins %q; %s", name, advice)}, ps.Problems[:min(3, len(ps.Problems))]...)...)
}
