package app

import (
	"fmt"
	"os"
	"sync"

	"github.com/mergelens/mergelens/internal/catalog"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/spec"
	"github.com/mergelens/mergelens/internal/state"
	"github.com/mergelens/mergelens/internal/sys/secret"
)

// A liveWorkspace finds repositories in the workspace as its files are now, since the inbox
// can stay open while the user changes them. It reads them only when it must.
type liveWorkspace struct {
	path      string // empty if the user has none
	variables spec.Variables

	mu     sync.Mutex
	stamp  string          // of the files, when they were last read
	loaded *spec.Workspace // the command's own, for as long as the files are unchanged
	finder *catalog.Finder // nil until it is needed
	err    error
}

func (a *App) liveWorkspace(path string) *liveWorkspace {
	return &liveWorkspace{path: path, variables: a.values(), stamp: stampOf(path)}
}

// mute looks at the files once for all the drafts.
func (w *liveWorkspace) mute(waiting []*state.Pending) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if stamp := stampOf(w.path); stamp != w.stamp {
		w.stamp, w.loaded, w.finder, w.err = stamp, nil, nil, nil
	}
	mute(waiting, w.repositoryOf)
}

func (w *liveWorkspace) repositoryOf(s pr.Subject) (*spec.Repository, error) {
	if w.loaded != nil {
		if repo, err := w.loaded.Repository(s.Account, s.Address); err == nil {
			return repo, nil
		}
	}
	// The command's own finder cannot be shared, as it is not safe for concurrent use.
	if w.finder == nil && w.err == nil {
		w.finder, w.err = catalog.NewFinder(w.path, w.variables, catalog.Choices{}, &secret.Keyring{})
	}
	if w.err != nil {
		return nil, w.err
	}
	return w.finder.Recorded(s)
}

// stampOf changes when a file of a workspace does.
func stampOf(path string) string {
	files, _ := spec.Files(path) // loading reports the error
	stamp := fmt.Appendln(nil, files)
	for _, file := range files {
		if info, err := os.Stat(file); err == nil {
			stamp = fmt.Appendln(stamp, info.Size(), info.ModTime().UnixNano())
		}
	}
	return string(stamp)
}
