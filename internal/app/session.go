package app

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime/debug"

	"github.com/hashicorp/go-hclog"
	"golang.org/x/sync/semaphore"

	"github.com/mergelens/mergelens/internal/apply"
	"github.com/mergelens/mergelens/internal/catalog"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/providers"
	"github.com/mergelens/mergelens/internal/report/runlog"
	"github.com/mergelens/mergelens/internal/review"
	"github.com/mergelens/mergelens/internal/reviewers"
	"github.com/mergelens/mergelens/internal/snapshot"
	"github.com/mergelens/mergelens/internal/spec"
	"github.com/mergelens/mergelens/internal/state"
	"github.com/mergelens/mergelens/internal/sys/home"
	"github.com/mergelens/mergelens/internal/sys/secret"
)

// A run is the log and the open state of one piece of work.
type run struct {
	lookup

	keyring *secret.Keyring
	cache   snapshot.Cache
	log     hclog.Logger
	logFile io.Closer
}

// start opens the log, calls load, and opens the state of the workspace that it
// returns. The log comes first, so that it also has a run that gets no further.
func (a *App) start(ctx context.Context, load func(*run) (*spec.Workspace, error)) (*run, error) {
	dirs, err := home.Find()
	if err != nil {
		return nil, err
	}
	r := &run{lookup: lookup{app: a, dirs: dirs}, keyring: &secret.Keyring{}, cache: gitCache(dirs)}
	r.log, r.logFile, err = runlog.Open(runlog.Options{
		Dir: logsDir(dirs), Run: a.RunID, Secrets: r.keyring.Values,
		Echo: a.LogEcho, Level: os.Getenv(LogVariable), Clock: a.Clock,
	})
	if err != nil {
		return nil, err
	}
	r.log.Info("start", "command", a.Command, "version", Version())
	w, err := load(r)
	if err == nil {
		r.store, err = a.openStore(ctx, dirs, w.State, r.keyring)
	}
	if err != nil {
		return nil, r.Close(err)
	}
	if r.store.Lost() {
		r.log.Warn("state lost", "error", lostState(r.store))
	}
	return r, nil
}

// startWithFinder starts work on one pull request or checkout. The path that workspace
// returns is empty if the user has none.
func (a *App) startWithFinder(ctx context.Context, choices catalog.Choices, workspace func() (string, error)) (r *run, finder *catalog.Finder, err error) {
	var live *liveWorkspace
	r, err = a.start(ctx, func(r *run) (*spec.Workspace, error) {
		path, err := workspace()
		if err != nil {
			return nil, err
		}
		live = a.liveWorkspace(path) // before the files are read, so that no change is missed
		if finder, err = catalog.NewFinder(path, a.values(), choices, r.keyring); err != nil {
			return nil, err
		}
		a.User.Diagnose(finder.Workspace.Warnings)
		return finder.Workspace.Workspace, nil
	})
	if err == nil {
		live.loaded, r.store.Adjust = finder.Workspace.Workspace, live.mute
	}
	return r, finder, err
}

// Close ends the work, and logs how it ended. It returns the error that it is given.
func (r *run) Close(err error) error {
	defer r.logFile.Close()
	if r.store != nil {
		defer r.store.Close()
	}
	if code, said := errors.AsType[ExitError](err); said || err == nil {
		r.log.Info("end", "exit_code", int(code))
	} else {
		r.log.Error("fatal", "error", err.Error())
	}
	return err
}

type (
	forgeSet    = map[*spec.Account]providers.Provider
	reviewerSet = map[*spec.Reviewer]reviewers.Resolved
)

// newWorld is the one place that builds a world.
func (r *run) newWorld(w *spec.Workspace, forges forgeSet, resolved reviewerSet) *apply.World {
	clock, baseResults := r.app.Clock, filepath.Join(r.dirs.Cache, "checks")
	slots := semaphore.NewWeighted(int64(w.Limits.Concurrency))
	return &apply.World{
		Workspace: w, Forges: forges, Reviewers: resolved, Scheduler: scheduler{w, r.app.values()},
		Drafter: &review.Runner{
			Cache: r.cache, Audit: r.store, Clock: clock, Slots: slots,
			BaseResults: baseResults, Dependencies: filepath.Join(r.dirs.Cache, "dependencies"),
		},
		Locator: review.GitLocator{Cache: r.cache},
		Secrets: r.keyring.Values, Store: r.store, Cache: r.cache, Clock: clock, Log: r.log, Machine: machineName(),
	}
}

// A Session is the whole workspace, ready to be planned and applied. It must be closed.
type Session struct {
	*run

	world *apply.World
}

// Open loads the workspace, and builds all that it names. No forge is contacted yet.
func (a *App) Open(ctx context.Context) (*Session, error) {
	var w *spec.Workspace
	var forges forgeSet
	r, err := a.start(ctx, func(r *run) (_ *spec.Workspace, err error) {
		if w, err = a.loadWorkspace(ctx); err != nil {
			return nil, err
		}
		debug.FreeOSMemory() // parsing leaves more garbage than all the rest of an idle run
		forges, err = catalog.Connect(w, r.keyring)
		return w, err
	})
	if err != nil {
		return nil, err
	}
	r.store.Adjust = func(waiting []*state.Pending) {
		mute(waiting, func(s pr.Subject) (*spec.Repository, error) { return w.Repository(s.Account, s.Address) })
	}
	return &Session{r, r.newWorld(w, forges, catalog.ResolveReviewers(w))}, nil
}

func logsDir(dirs home.Dirs) string { return filepath.Join(dirs.State, "logs") }

func gitCache(dirs home.Dirs) snapshot.Cache {
	return snapshot.Cache{Dir: filepath.Join(dirs.Cache, "git")}
}
