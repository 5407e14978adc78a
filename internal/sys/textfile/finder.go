package textfile

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

// A Finder finds files under Dir, whatever the letter case of their names. It lists
// each folder once, so a missing file costs nothing.
type Finder struct {
	Dir string

	folders map[string]map[string]string // the names in each, by their lower-case form
}

// Find returns where the file with a slash-separated name is, or else where it would go.
func (f *Finder) Find(name string) (path string, exists bool, err error) {
	path = f.Dir
	for segment := range strings.SplitSeq(name, "/") {
		names, listErr := f.list(path)
		found := names[strings.ToLower(segment)]
		path, exists, err = filepath.Join(path, cmp.Or(found, segment)), found != "", cmp.Or(err, listErr)
	}
	return path, exists, err
}

func (f *Finder) list(folder string) (map[string]string, error) {
	if names, ok := f.folders[folder]; ok {
		return names, nil
	}
	entries, err := os.ReadDir(folder)
	// A link that leads nowhere is a fault, unlike a folder that is not there.
	if _, absent := os.Lstat(folder); err != nil && absent == nil && !errors.Is(err, syscall.ENOTDIR) {
		return nil, err
	}
	if f.folders == nil {
		f.folders = map[string]map[string]string{}
	}
	f.folders[folder] = make(map[string]string, len(entries))
	for _, entry := range entries {
		f.folders[folder][strings.ToLower(strings.TrimSpace(entry.Name()))] = entry.Name()
	}
	return f.folders[folder], nil
}
