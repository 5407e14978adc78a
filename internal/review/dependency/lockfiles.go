package dependency

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/snapshot"
)

const (
	maxLockFiles = 300
	maxLockBytes = 128 << 20 // of all together
)

// files are the texts of lock files and of the settings beside them, by path.
type files map[string]string

// A parser reads the lock file at a path.
type parser func(all files, file string) ([]Pin, error)

func parserFor(file string) parser {
	switch base := path.Base(file); {
	case base == "go.mod":
		return parseGoMod
	case base == "go.work":
		return parseGoWork
	case base == "package-lock.json", base == "npm-shrinkwrap.json":
		return parsePackageLock
	case base == "yarn.lock":
		return parseYarnLock
	case base == "pnpm-lock.yaml":
		return parsePnpmLock
	case base == "uv.lock":
		return parseUVLock
	case base == "poetry.lock":
		return parsePoetryLock
	case base == "Pipfile.lock":
		return parsePipfileLock
	case isRequirements(file):
		return parseRequirements
	case base == "Cargo.lock":
		return parseCargoLock
	}
	return nil
}

func isVendored(file string) bool {
	return strings.Contains("/"+file, "/node_modules/") || strings.Contains("/"+file, "/vendor/")
}

func isIrrelevant(file string) bool {
	return isVendored(file) ||
		parserFor(file) == nil && !slices.Contains([]string{"go.sum", "go.work.sum", "package.json", ".npmrc", ".yarnrc.yml"}, path.Base(file))
}

// Read finds the lock files of every project on one side of a pull request.
func Read(ctx context.Context, snap *snapshot.Snapshot, side pr.Side) (Pins, error) {
	paths, err := snap.List(ctx, side, "")
	if err != nil {
		return Pins{}, err
	}
	paths = slices.DeleteFunc(paths, isIrrelevant)
	var pins Pins
	all, size := files{}, 0
	err = snap.ReadEach(ctx, side, paths, func(file string, data []byte) {
		if size += len(data); data == nil || size > maxLockBytes {
			pins.Problems = append(pins.Problems, fmt.Errorf("%q is too large to read", file))
			return
		}
		all[file] = strings.ReplaceAll(strings.TrimPrefix(string(data), "\ufeff"), "\r\n", "\n")
	})
	if err != nil {
		return Pins{}, err
	}
	if size > maxLockBytes { // what is missing may be what marks a package as private
		return Pins{}, fmt.Errorf("the repository's lock files have more than %d MiB, so dependencies are not available", maxLockBytes>>20)
	}
	locks := slices.DeleteFunc(paths, func(file string) bool { return parserFor(file) == nil || all[file] == "" })
	sortByNearness(locks, touchedFolders(snap))
	if len(locks) > maxLockFiles {
		locks = locks[:maxLockFiles]
		pins.Problems = append(pins.Problems, fmt.Errorf("only the %d lock files nearest to the change were read", maxLockFiles))
	}
	for _, file := range locks {
		if ctx.Err() != nil {
			return Pins{}, context.Cause(ctx)
		}
		pins.add(all, file)
	}
	return pins, nil
}

// sortByNearness puts the files in touched folders first, starting with the deepest.
func sortByNearness(paths []string, touched map[string]bool) {
	nearness := func(file string) int {
		if touched[path.Dir(file)] {
			return 1 + strings.Count(file, "/")
		}
		return 0
	}
	slices.SortStableFunc(paths, func(a, b string) int { return nearness(b) - nearness(a) })
}

func touchedFolders(snap *snapshot.Snapshot) map[string]bool {
	touched := map[string]bool{}
	for _, f := range snap.Files {
		for dir := path.Dir(f.Path); !touched[dir]; dir = path.Dir(dir) {
			touched[dir] = true
		}
	}
	return touched
}

func (ps *Pins) add(all files, file string) {
	pins, err := parserFor(file)(all, file)
	if err != nil {
		// The parser's message is left out, since it may quote a part of a credential.
		ps.Problems = append(ps.Problems, fmt.Errorf("%q is not a valid lock file", file))
		return
	}
	for i := range pins {
		pins[i].File = file
	}
	slices.SortStableFunc(pins, func(a, b Pin) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), compareBools(a.indirect, b.indirect), cmp.Compare(b.Version, a.Version))
	})
	ps.All = append(ps.All, slices.CompactFunc(pins, func(a, b Pin) bool { return a.String() == b.String() && a.Alias == b.Alias })...)
}

func compareBools(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return 1
	}
	return -1
}
