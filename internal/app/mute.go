package app

import (
	"fmt"
	"os"
	"sync"

	"github.com/mergelens/mergelens/internal/catalog"
	"github.com/mergelens/mergelens/internal/comment"
	"github.com/mergelens/mergelens/internal/draft/edit"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/spec"
	"github.com/mergelens/mergelens/internal/sys/secret"
)

// muting returns what the state applies to each waiting draft that it reads. Whatever shows,
// changes or posts a draft therefore sees the same one, under today's mute setting.
func muting(repositoryOf func(pr.Subject) (*spec.Repository, error)) func(pr.Subject, pr.Draft) pr.Draft {
	return func(s pr.Subject, d pr.Draft) pr.Draft {
		if len(d.Findings) == 0 {
			return d
		}
		repo, err := repositoryOf(s)
		if err != nil {
			return d // it can still be read, and whatever would post it reports this error
		}
		var style comment.Style
		for _, forge := range catalog.Forges() {
			if forge.Name == repo.Account.Type {
				style.Capabilities = forge.Can
			}
		}
		if repo.Attribution {
			style.Attribution = repo.Account.PublicName()
		}
		var changed bool
		if d.Content, changed = edit.Mute(d.Content, repo.Settings, style.Capabilities); changed {
			d.Text = comment.Render(d, style)
		}
		return d
	}
}

// A liveWorkspace finds repositories in the workspace as its files are now, since the inbox
// can stay open while the user changes them. It reads them only when it must.
type liveWorkspace struct {
	path      string // empty if the user has none
	variables spec.Variables

	mu     sync.Mutex
	stamp  string // of the files, when they were last read
	finder *catalog.Finder
	err    error
}

func (a *App) liveWorkspace(path string) *liveWorkspace {
	return &liveWorkspace{path: path, variables: a.values()}
}

func (w *liveWorkspace) repositoryOf(s pr.Subject) (*spec.Repository, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if stamp := stampOf(w.path); stamp != w.stamp {
		w.stamp = stamp
		w.finder, w.err = catalog.NewFinder(w.path, w.variables, catalog.Choices{}, &secret.Keyring{})
	}
	if w.err != nil {
		return nil, w.err
	}
	return w.finder.Recorded(s)
}

// stampOf changes when a file of a workspace does. It is never empty.
func stampOf(path string) string {
	files, _ := spec.Files(path) // loading reports the error
	stamp := fmt.Sprintln(files)
	for _, file := range files {
		if info, err := os.Stat(file); err == nil {
			stamp += fmt.Sprintln(info.Size(), info.ModTime().UnixNano())
		}
	}
	return stamp
}
