package schedule

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/spec"
	"github.com/mergelens/mergelens/internal/sys/home"
)

const (
	namePattern = `mergelens-[a-z0-9]{0,20}-[0-9a-f]{16}`
	maxLabel    = 20
)

// nameOf is the same for every path that leads to a workspace.
func nameOf(workspace string) string {
	dir, file := workspace, ""
	if info, err := os.Stat(workspace); err != nil || !info.IsDir() {
		// A link to a file is a workspace of its own: paths start from the link's folder.
		dir, file = filepath.Split(workspace)
	}
	path := filepath.Join(home.RealPath(dir), file)
	label := regexp.MustCompile(`\.hcl$|[^a-z0-9]`).ReplaceAllString(strings.ToLower(filepath.Base(path)), "")
	return "mergelens-" + label[:min(len(label), maxLabel)] + "-" + string(pr.DigestOf(path))
}

func isName(s string) bool {
	return regexp.MustCompile(`^` + namePattern + `$`).MatchString(s)
}

// SameWorkspace reports whether two paths lead to the same files.
func SameWorkspace(a, b string) bool {
	same, _ := compare(a, b)
	return same
}

// compare reports whether two workspaces have the same files, and whether they
// share any, as a folder does with a file in it.
func compare(a, b string) (same, overlap bool) {
	filesA, errA := spec.Files(a)
	filesB, errB := spec.Files(b)
	if errA != nil || errB != nil || !home.SameFile(filepath.Dir(filesA[0]), filepath.Dir(filesB[0])) {
		return false, false
	}
	return slices.EqualFunc(filesA, filesB, home.SameFile), slices.ContainsFunc(filesA, func(file string) bool {
		return slices.ContainsFunc(filesB, func(other string) bool { return home.SameFile(file, other) })
	})
}
