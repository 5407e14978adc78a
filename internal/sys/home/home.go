// Package home says where a user's files are, and makes temporary folders.
package home

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

// Dirs are the folders of one user. They may not exist yet.
type Dirs struct {
	Config string // the workspace, unless another is named
	State  string
	Cache  string // can be deleted at any time
}

// Find reads the folders from the environment.
func Find() (Dirs, error) {
	config, configErr := xdg("XDG_CONFIG_HOME", ".config")
	if root := os.Getenv("MERGELENS_HOME"); root != "" {
		root, err := filepath.Abs(root)
		return Dirs{Config: config, State: filepath.Join(root, "state"), Cache: filepath.Join(root, "cache")}, err
	}
	state, stateErr := xdg("XDG_STATE_HOME", ".local/state")
	cache, cacheErr := xdg("XDG_CACHE_HOME", ".cache")
	if errors.Join(configErr, stateErr, cacheErr) != nil {
		return Dirs{}, errors.New("there is no home folder to keep the state in; set HOME or MERGELENS_HOME")
	}
	return Dirs{Config: config, State: state, Cache: cache}, nil
}

func xdg(variable, fallback string) (string, error) {
	if dir := os.Getenv(variable); filepath.IsAbs(dir) {
		return filepath.Join(dir, "mergelens"), nil
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return "", err
	}
	return filepath.Join(home, filepath.FromSlash(fallback), "mergelens"), nil
}

// Trusted reports whether the workspace in dir may be used without being named.
func (d Dirs) Trusted(dir string) bool {
	_, err := os.Stat(d.trustFile(dir))
	return err == nil || RealPath(dir) == RealPath(d.Config)
}

// Trust makes Trusted true of dir from now on.
func (d Dirs) Trust(dir string) error {
	file := d.trustFile(dir)
	if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
		return fmt.Errorf("remember that %s is trusted: %w", dir, err)
	}
	return os.WriteFile(file, []byte(RealPath(dir)+"\n"), 0o600)
}

func (d Dirs) trustFile(dir string) string {
	dir = RealPath(dir)
	sum := sha256.Sum256(fmt.Appendf(nil, "%d:%s", len(dir), dir)) // another name would lose the user's trust in it
	return filepath.Join(d.State, "trusted", hex.EncodeToString(sum[:8]))
}

// RealPath resolves the links in a path. A path that does not exist stays as it is.
func RealPath(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil && path != "" {
		return target
	}
	return path
}

// SameFile reports whether two paths lead to one file or folder.
func SameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}
