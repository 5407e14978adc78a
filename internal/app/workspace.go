package app

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/mergelens/mergelens/internal/catalog"
	"github.com/mergelens/mergelens/internal/spec"
	"github.com/mergelens/mergelens/internal/sys/home"
)

const workspaceVariable = "MERGELENS_WORKSPACE"

func (a *App) loadWorkspace(ctx context.Context) (*spec.Workspace, error) {
	path, err := a.findWorkspace(ctx)
	if err != nil {
		return nil, err
	}
	w, err := spec.Load(path, catalog.Types(), a.values())
	if err != nil {
		return nil, err
	}
	a.User.Diagnose(w.Warnings)
	return w, nil
}

// namedWorkspace returns the one that a flag or the environment names, if any.
func (a *App) namedWorkspace() string {
	switch {
	case a.WorkspacePath != "":
		return a.WorkspacePath
	case a.Folder != "":
		return "."
	}
	return os.Getenv(workspaceVariable)
}

func (a *App) findWorkspace(ctx context.Context) (string, error) {
	if named := a.namedWorkspace(); named != "" {
		return named, nil
	}
	dirs, err := home.Find()
	if err != nil {
		return "", err
	}
	if _, err := os.Stat(spec.MainFile); err == nil {
		return ".", a.trustCurrentFolder(ctx, dirs)
	}
	if _, err := os.Stat(dirs.Config); err != nil {
		return "", fmt.Errorf("found no workspace in %s; run `mergelens init`, or name one with -workspace=PATH", dirs.Config)
	}
	return dirs.Config, nil
}

func (a *App) absWorkspace(ctx context.Context) (string, error) {
	path, err := a.findWorkspace(ctx)
	if err != nil {
		return "", err
	}
	return filepath.Abs(path)
}

// trustCurrentFolder guards against a stranger's checkout, whose workspace could
// name any command.
func (a *App) trustCurrentFolder(ctx context.Context, dirs home.Dirs) error {
	dir, err := os.Getwd()
	if err != nil || dirs.Trusted(dir) {
		return err
	}
	if a.User.CanAnswer() {
		trusted, err := a.User.TrustFolder(ctx, dir)
		if err != nil {
			return err
		}
		if trusted {
			return dirs.Trust(dir)
		}
	}
	return fmt.Errorf("the workspace in %s is not trusted, and a workspace can run commands; if it is yours, use -chdir=. to trust it", dir)
}

func (a *App) values() spec.Variables { return spec.Variables{Env: os.Environ(), Flags: a.Variables} }

// ownWorkspace returns the user's workspace, or nothing. It is never one that
// happens to be in the current folder, and -chdir names none where it names a checkout.
func (a *App) ownWorkspace(inCheckout bool) (string, error) {
	if a.WorkspacePath != "" {
		return a.WorkspacePath, nil
	}
	if _, err := os.Stat(spec.MainFile); err == nil && a.Folder != "" && !inCheckout {
		return ".", nil
	}
	if named := os.Getenv(workspaceVariable); named != "" {
		return named, nil
	}
	dirs, err := home.Find()
	if err != nil {
		return "", err
	}
	if _, err := spec.Files(dirs.Config); err == nil || errors.Is(err, fs.ErrPermission) {
		return dirs.Config, err
	}
	return "", nil
}

// stateWorkspace returns the workspace that says where the state is, or nothing.
func (a *App) stateWorkspace(ctx context.Context) (string, error) {
	dirs, err := home.Find()
	if err != nil {
		return "", err
	}
	if a.namedWorkspace() != "" || declaresHere(dirs) {
		return a.findWorkspace(ctx)
	}
	return a.ownWorkspace(false)
}

// declaresHere reports whether the current folder has a say in where the state is.
// A stranger's checkout, in which `review` may have run, has none unless it names one.
func declaresHere(dirs home.Dirs) bool {
	if _, err := os.Stat(spec.MainFile); err != nil {
		return false
	}
	dir, err := os.Getwd()
	return err != nil || dirs.Trusted(dir) || spec.MentionsState(dir)
}

func (a *App) hasWorkspace(dirs home.Dirs) bool {
	_, hereErr := os.Stat(spec.MainFile)
	_, configErr := spec.Files(dirs.Config)
	return a.namedWorkspace() != "" || hereErr == nil || configErr == nil
}
