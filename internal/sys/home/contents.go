package home

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
)

const digest = `[0-9a-f]{16}`

// Contents are what mergelens has put in a folder. They are told by name, since
// MERGELENS_HOME may be a place that other programs use too.
type Contents struct {
	Dir string

	patterns map[string]string // of names, by subfolder
}

// CacheContents returns what is ours in the cache folder.
func (d Dirs) CacheContents() Contents {
	return Contents{d.Cache, map[string]string{
		"checks":       digest + `\.(json|lock)`,
		"dependencies": `[0-9a-f]{64}\.zip(\.\d+)?`,
		"drafts":       digest + `\.html`,
		"reviews":      digest + `\.json`,
		"git":          digest + `\.git(\.\w+)*`,
		"pages":        `[a-z-]+-` + digest + `\.html`,
	}}
}

// StateContents returns what is ours in the state folder.
func (d Dirs) StateContents() Contents {
	return Contents{d.State, map[string]string{
		".":         `state\.db(\.new)?(-wal|-shm|-journal)?`,
		"backtests": digest + `\.json`,
		"edits":     digest + `(\.md)?`,
		"locks":     digest,
		"trusted":   digest,
		"notices":   digest + `\.(json|lock)`,
		"pauses":    digest + `\.json`,
		"proposals": digest + "-" + digest + `\.json`,
		"reports":   `[a-z2-7]{16}\.(json|html)|last-runs|lock`,
		"logs":      `\d{4}-\d\d-\d\d\.\d{4}\.jsonl`,
	}}
}

// Paths lists the contents.
func (c Contents) Paths() ([]string, error) {
	var paths []string
	for _, sub := range slices.Sorted(maps.Keys(c.patterns)) {
		dir, ours := filepath.Join(c.Dir, sub), regexp.MustCompile(`^(`+c.patterns[sub]+`)$`)
		entries, err := os.ReadDir(dir)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		for _, entry := range entries {
			if ours.MatchString(entry.Name()) {
				paths = append(paths, filepath.Join(dir, entry.Name()))
			}
		}
	}
	return paths, nil
}

// Remove deletes the contents, and the folders that are empty without them.
func (c Contents) Remove() error {
	paths, err := c.Paths()
	for _, path := range paths {
		err = errors.Join(err, os.RemoveAll(path))
	}
	for sub := range c.patterns {
		removeIfEmpty(filepath.Join(c.Dir, sub))
	}
	removeIfEmpty(c.Dir)
	return err
}

func removeIfEmpty(dir string) {
	if info, err := os.Lstat(dir); err == nil && info.IsDir() { // a link is the user's
		_ = os.Remove(dir)
	}
}
