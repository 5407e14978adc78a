package dependency

import (
	"context"
	"encoding/json"
	"path"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/snapshot"
	"github.com/mergelens/mergelens/internal/sys/lazy"
)

// nameSetting matches a package's name in TOML, in setup.cfg and in a call of setup().
var nameSetting = lazy.Compile(`\bname\s*=\s*["']?([\w.-]+)`)

// MayBeLater reports whether a pin could lead to code that the repository got after the
// snapshot's head. That is so for a package that the repository itself publishes, because a
// version is often pinned before it is released. A hash shows that the archive already existed.
func MayBeLater(ctx context.Context, snap *snapshot.Snapshot, repository string, p Pin) (bool, error) {
	if p.Hashed() {
		return false, nil
	}
	names := []string{path.Base(repository)} // a setup.py may compute its name
	for _, side := range []pr.Side{pr.HeadSide, pr.BaseSide} {
		paths, err := snap.List(ctx, side, "")
		if err != nil {
			return false, err
		}
		paths = slices.DeleteFunc(paths, func(file string) bool { return !isManifest(p.Ecosystem, file) })
		err = snap.ReadEach(ctx, side, paths, func(_ string, data []byte) {
			names = append(names, declaredNames(p.Ecosystem, strings.TrimPrefix(string(data), "\ufeff"))...)
		})
		if err != nil {
			return false, err
		}
	}
	return slices.ContainsFunc(names, func(name string) bool { return normalize(name) == normalize(p.Name) }), nil
}

func isManifest(e Ecosystem, file string) bool {
	manifests := map[Ecosystem][]string{
		Go: {"go.mod"}, NPM: {"package.json"}, PyPI: {"pyproject.toml", "setup.cfg", "setup.py"}, Cargo: {"Cargo.toml"},
	}
	return !isVendored(file) && slices.Contains(manifests[e], path.Base(file))
}

// declaredNames returns the name of a manifest's package, and perhaps some other names.
func declaredNames(e Ecosystem, manifest string) (names []string) {
	switch e {
	case Go:
		return []string{modfile.ModulePath([]byte(manifest))}
	case NPM:
		var project struct{ Name string }
		_ = json.Unmarshal([]byte(manifest), &project) // an invalid one publishes nothing
		return []string{project.Name}
	default:
		for _, match := range nameSetting.Get().FindAllStringSubmatch(manifest, -1) {
			names = append(names, match[1])
		}
		return names
	}
}
