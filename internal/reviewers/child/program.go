package child

import (
	"context"
	"fmt"
	"maps"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/mergelens/mergelens/internal/reviewers"
	"github.com/mergelens/mergelens/internal/sys/home"
	"github.com/mergelens/mergelens/internal/sys/secret"
)

// A Program is the part that all reviewers which run a program have in common.
type Program struct {
	Name        string // a path, or a name to look for in the PATH of Env
	Advice      string // what to do if it is missing
	Env         Env
	Credentials []secret.Value // all that it can see, also in files
}

// Secrets are the credentials that the program can see.
func (p Program) Secrets() []secret.Value { return slices.Clone(p.Credentials) }

// Variables names those that decide how the program runs.
func (p Program) Variables() []string { return slices.Sorted(maps.Keys(p.Env)) }

// Find returns the absolute path of the program.
func (p Program) Find() (string, error) {
	candidates := []string{p.Name}
	if filepath.Base(p.Name) == p.Name {
		candidates = nil
		for _, dir := range filepath.SplitList(p.Env["PATH"]) {
			if filepath.IsAbs(dir) { // the current folder may be a stranger's checkout
				candidates = append(candidates, filepath.Join(dir, p.Name))
			}
		}
	}
	for _, candidate := range candidates {
		if path, err := exec.LookPath(candidate); err == nil {
			return filepath.Abs(path)
		}
	}
	return "", NeedsUser("the program %q was not found, or is not executable; %s", p.Name, p.Advice)
}

// InFolder finds the program, and calls use with a folder that is removed afterwards.
// It words the error as Report does.
func (p Program) InFolder(ctx context.Context, use func(*Folder) error) (err error) {
	folder := &Folder{secrets: p.Secrets()}
	defer func() { err = Report(ctx, filepath.Base(p.Name), err, folder.secrets...) }()
	if folder.Program, err = p.Find(); err != nil {
		return err
	}
	temp, err := home.NewTemp("pass")
	if err != nil {
		return fmt.Errorf("make a folder for the reviewer: %w", err)
	}
	defer func() { _ = temp.Remove() }()
	folder.dir = temp.Dir
	return use(folder)
}

// RunPass does the work of Reviewer.Run around run.
func (p Program) RunPass(ctx context.Context, pass reviewers.Request,
	run func(context.Context, *Folder, reviewers.Request) (reviewers.Result, error),
) (result reviewers.Result, err error) {
	err = p.InFolder(ctx, func(folder *Folder) error {
		folder.Mask(pass.Tools.Token)
		result, err = run(ctx, folder, pass)
		return err
	})
	return result, err
}

// CheckLogin does the work of Reviewer.Check around ask, which asks the program for
// its version and its login. The version tried is the one that mergelens is tested with.
func (p Program) CheckLogin(ctx context.Context, tried string,
	ask func(context.Context, *Folder) (version, login string, err error),
) (status reviewers.Status, err error) {
	status.Tried = tried
	err = p.InFolder(ctx, func(folder *Folder) error {
		status.Path = folder.Program
		status.Version, status.Login, err = ask(ctx, folder)
		return err
	})
	if ctx.Err() == nil {
		err = Unavailable(err)
	}
	return status, err
}
