package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mergelens/mergelens/internal/catalog"
	"github.com/mergelens/mergelens/internal/plan"
	"github.com/mergelens/mergelens/internal/setup"
	"github.com/mergelens/mergelens/internal/spec"
	"github.com/mergelens/mergelens/internal/sys/home"
	"github.com/mergelens/mergelens/internal/view"
)

// SetupOptions say where Init and Configure get their answers.
type SetupOptions struct {
	Answers     *setup.Answers // nil to ask for them in forms
	OnlyConsent bool           // the answers change nothing, and give all consent that is missing

	In  *os.File // of the forms; nil if none can be shown
	Out view.Text
}

// ErrNoForms means that there are no answers, and no way to ask for them.
var ErrNoForms = errors.New("there is no terminal for the questions")

// Saved says what Init or Configure wrote, and what the user may want to run next.
type Saved struct {
	Workspace string
	Files     []string
	Next      []NextStep
}

// A NextStep is a command to suggest.
type NextStep struct{ Command, Effect string }

func (o SetupOptions) session(editor *spec.Editor) (*setup.Session, error) {
	if o.Answers == nil && o.In == nil {
		return nil, ErrNoForms
	}
	return setup.New(setup.Kit{MissingConsent: missingConsent, Attestation: Attestation}, editor, o.In, o.Out)
}

// Init writes a first workspace, and trusts it.
func (a *App) Init(ctx context.Context, opts SetupOptions) (Saved, error) {
	dirs, path, file, err := a.newWorkspace()
	if err != nil {
		return Saved{}, err
	}
	if _, err := spec.Files(path); err == nil {
		return Saved{}, fmt.Errorf("there is a workspace at %s already; change it with `%s`", path, CommandFor("config", path))
	}
	session, err := opts.session(setup.Begin(file, catalog.Types()))
	switch {
	case err != nil:
	case opts.Answers != nil:
		err = session.Start(ctx, *opts.Answers)
	default:
		err = session.Interview(ctx)
	}
	if errors.Is(err, setup.ErrCancelled) {
		err = fmt.Errorf("%w; nothing was written", err)
	}
	if err != nil {
		return Saved{}, err
	}
	files, err := session.Save()
	if err != nil {
		return Saved{}, err
	}
	next := []NextStep{{"plan", "shows what would be reviewed"}, {"apply", "reviews it"}, {"config", "changes these answers"}}
	if w := session.Workspace(); runsHere(w.Schedule) {
		next[1].Effect = "reviews it, and installs the schedule"
		if _, err := (scheduler{workspace: w}).env(nil); err != nil {
			a.User.Warn("the schedule cannot be installed yet: " + err.Error())
		}
	}
	return Saved{path, files, consentFirst(session, next)}, trustNew(dirs, path, file)
}

// Configure changes the workspace. Its menu saves each change at once.
func (a *App) Configure(ctx context.Context, opts SetupOptions) (Saved, error) {
	w, err := a.loadWorkspace(ctx)
	if err != nil {
		return Saved{}, err
	}
	editor, err := spec.Edit(w.Path, catalog.Types(), a.values())
	if err != nil {
		return Saved{}, err
	}
	session, err := opts.session(editor)
	if err != nil {
		return Saved{}, err
	}
	files, err := opts.change(ctx, session)
	if errors.Is(err, setup.ErrCancelled) {
		err = fmt.Errorf("%w; only the changes shown as saved were made", err)
	}
	if err != nil {
		return Saved{}, err
	}
	return Saved{w.Path, files, consentFirst(session, a.scheduleSteps(ctx))}, nil
}

func (o SetupOptions) change(ctx context.Context, session *setup.Session) (files []string, err error) {
	switch {
	case o.Answers == nil:
		return session.Menu(ctx)
	case o.OnlyConsent:
		err = session.ConsentToAll(ctx, o.Answers.Account)
	default:
		err = session.Apply(ctx, *o.Answers)
	}
	if err != nil {
		return nil, fmt.Errorf("%w\nNothing was changed", err)
	}
	return session.Save()
}

func consentFirst(session *setup.Session, next []NextStep) []NextStep {
	if session.LacksConsent() {
		return slices.Insert(next, 0, NextStep{"consent", "unblocks the repositories that have no consent"})
	}
	return next
}

func (a *App) newWorkspace() (dirs home.Dirs, path, file string, err error) {
	if dirs, err = home.Find(); err != nil {
		return dirs, "", "", err
	}
	if path = cmp.Or(a.namedWorkspace(), dirs.Config); path == "" {
		return dirs, "", "", errors.New("there is no home folder to write to; name a folder with -workspace=PATH")
	}
	if path, err = filepath.Abs(path); err != nil || strings.EqualFold(filepath.Ext(path), ".hcl") {
		return dirs, path, path, err
	}
	return dirs, path, filepath.Join(path, spec.MainFile), nil
}

// scheduleSteps says what Apply would do to the schedule.
func (a *App) scheduleSteps(ctx context.Context) (next []NextStep) {
	s, entry, err := a.loadAsScheduled(ctx)
	observed := plan.Schedule{Err: err}
	if err == nil {
		observed = s.Observe(ctx)
	}
	if observed.Err != nil {
		a.User.Warn("the schedule cannot work like this: " + observed.Err.Error())
	}
	for _, change := range plan.Make(plan.Input{Schedule: observed}).Changes {
		step := fmt.Sprintf("%ss the schedule: %s", change.Action, change.Reason)
		if change.Action == plan.Update {
			step += sameInputs(entry)
		}
		next = append(next, NextStep{"apply", step})
	}
	return next
}

// trustNew trusts what newWorkspace returned, once it is written.
func trustNew(dirs home.Dirs, path, file string) error {
	if path == file { // to trust the folder around a lone file would vouch for its neighbours
		return nil
	}
	return dirs.Trust(path)
}

// FoundUnnamed reports whether commands find the workspace at path with no flag.
func FoundUnnamed(path string) bool {
	dirs, err := home.Find()
	if err != nil {
		return false
	}
	found := dirs.Config
	if named := os.Getenv(workspaceVariable); named != "" {
		found = named
	} else if _, err := os.Stat(spec.MainFile); err == nil {
		found = "."
	}
	return home.SameFile(found, path)
}

// CommandFor spells a command so that it finds the workspace at path.
func CommandFor(name, path string) string {
	if FoundUnnamed(path) {
		return "mergelens " + name
	}
	if strings.ContainsAny(path, " \"'$&();<>|*?`") {
		path = CommandLine(path)
	}
	return "mergelens " + name + " -workspace=" + path
}
