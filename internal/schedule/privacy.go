package schedule

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mergelens/mergelens/internal/sys/home"
)

// PrivacyWarnings names the folders that a job needs for these paths, and that the
// system may refuse it. macOS gives access to them program by program, so what works
// in a terminal says nothing of the job.
func PrivacyWarnings(system, homeDir string, paths []string) []string {
	if system != "darwin" {
		return nil
	}
	var warnings []string
	for _, guarded := range []struct{ dir, name string }{
		{filepath.Join(homeDir, "Documents"), "your Documents folder"},
		{filepath.Join(homeDir, "Desktop"), "your Desktop folder"},
		{filepath.Join(homeDir, "Downloads"), "your Downloads folder"},
		{filepath.Join(homeDir, "Library", "Mobile Documents"), "iCloud Drive"},
		{filepath.Join(homeDir, "Library", "CloudStorage"), "cloud storage"},
		{"/Volumes", "a network or removable volume"},
	} {
		if i := slices.IndexFunc(paths, func(path string) bool { return isUnder(path, guarded.dir) }); i >= 0 {
			warnings = append(warnings, fmt.Sprintf("the schedule needs %s, and macOS may refuse a scheduled job access to %s; "+
				"move it elsewhere, or allow the access in System Settings > Privacy & Security", paths[i], guarded.name))
		}
	}
	return warnings
}

// isUnder follows links, and ignores letter case as a Mac's disk does.
func isUnder(path, dir string) bool {
	canonical := func(path string) string { return strings.ToLower(filepath.ToSlash(home.RealPath(path))) + "/" }
	return strings.HasPrefix(canonical(path), canonical(dir))
}
