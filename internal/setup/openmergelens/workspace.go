package openmergelens

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/mergelens/mergelens/internal/spec"
	"github.com/mergelens/mergelens/internal/sys/home"
	"github.com/mergelens/mergelens/internal/sys/textfile"
)

// A Destination is the workspace to import into, which need not exist.
type Destination struct {
	Path      string // a folder, or an .hcl file
	Catalog   spec.Catalog
	Variables spec.Variables
	Every     time.Duration // for a new workspace's schedule; zero for none
}

// Written says what Write did.
type Written struct {
	Workspace *spec.Workspace `json:"-"`
	Created   bool            `json:"created"` // otherwise its settings are as they were
	Files     []string        `json:"files"`
	Kept      []string        `json:"kept"` // they exist, and say something else
}

// Write adds to a workspace the files that it lacks, and replaces none. It writes
// nothing unless the workspace will load.
func (h *Home) Write(to Destination) (Written, error) {
	path, err := filepath.Abs(to.Path)
	if err != nil {
		return Written{}, err
	}
	dir, name := path, spec.MainFile
	if info, err := os.Stat(path); err == nil && !info.IsDir() || err != nil && strings.EqualFold(filepath.Ext(path), ".hcl") {
		dir, name = filepath.Split(path)
	}
	if inside(dir, h.Dir) {
		return Written{}, fmt.Errorf("%s is OpenMergeLens's own, and stays as it is; name another folder with -workspace=PATH", h.Dir)
	}
	_, absent := spec.Files(path)
	out := Written{Created: absent != nil, Files: []string{}, Kept: []string{}}
	files := h.notes
	if out.Created {
		// It goes last, so that it stands for a finished import.
		files = append(slices.Clip(files), note{name, h.hcl(to.Every)})
		if err = spec.Check(filepath.Join(dir, name), h.hcl(to.Every), to.Catalog, to.Variables); err != nil {
			err = fmt.Errorf("config.json makes no valid workspace, so nothing was written: %w", err)
		}
	} else {
		_, err = spec.Load(path, to.Catalog, to.Variables)
	}
	if err != nil {
		return Written{}, err
	}
	existing := &textfile.Finder{Dir: dir}
	for _, file := range files {
		if err := out.add(existing, file); err != nil {
			return Written{}, err
		}
	}
	if out.Workspace, err = spec.Load(path, to.Catalog, to.Variables); err != nil {
		return Written{}, err
	}
	h.skipUndeclared(out.Workspace)
	return out, nil
}

func (out *Written) add(existing *textfile.Finder, file note) error {
	path, exists, err := existing.Find(file.name)
	if err != nil {
		return err
	}
	if exists {
		if text, err := textfile.Read(path); err != nil || text != file.text {
			out.Kept = append(out.Kept, path)
		}
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	out.Files = append(out.Files, path)
	return textfile.Replace(path, []byte(file.text), 0o600)
}

// skipUndeclared names the repositories that an existing workspace lacks.
func (h *Home) skipUndeclared(w *spec.Workspace) {
	declared := map[target]bool{}
	for _, repo := range w.Repositories {
		declared[target{repo.Account.String(), repo.Address().Fold()}] = true
	}
	for _, a := range h.config.accounts {
		missing := slices.DeleteFunc(slices.Clone(a.Repositories), func(repo string) bool { return declared[target{a.String(), a.address(repo)}] })
		if len(missing) > 0 {
			h.skip("%s for %s, which the workspace does not declare; use `mergelens config`, or import into a new folder with -workspace=PATH",
				strings.Join(missing, ", "), a)
		}
	}
}

// inside reports whether path, which need not exist, is a folder or lies in it.
func inside(path, folder string) bool {
	for path = filepath.Clean(path); !home.SameFile(path, folder); path = filepath.Dir(path) {
		if path = home.RealPath(path); filepath.Dir(path) == path {
			return false
		}
	}
	return true
}
