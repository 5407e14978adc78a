package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/mergelens/mergelens/internal/schedule"
	"github.com/mergelens/mergelens/internal/state"
	"github.com/mergelens/mergelens/internal/sys/home"
	"github.com/mergelens/mergelens/internal/view"
)

// Destroy removes the workspace's schedule and the cache, and with purge this machine's
// state too. If there is anything to remove, it calls approve first.
func (a *App) Destroy(ctx context.Context, purge bool, approve func(view.Removal) error) (removal view.Removal, err error) {
	dirs, err := home.Find()
	if err != nil {
		return removal, err
	}
	going, staying, err := a.schedulesToRemove(ctx, dirs)
	if err != nil {
		return removal, err
	}
	removal = view.Removal{Schedules: describeSchedules(going), Remaining: describeSchedules(staying)}
	if purge && len(staying) > 0 {
		other := cmp.Or(staying[0].Job.Workspace, staying[0].Name)
		return removal, fmt.Errorf("the schedule of %s would keep running without its drafts and history, so nothing was removed; "+
			"destroy that workspace first, or leave out -purge", other)
	}
	if removal.Cache, err = occupied(dirs.CacheContents()); err != nil {
		return removal, err
	}
	if purge {
		if removal.State, err = occupied(dirs.StateContents()); err != nil {
			return removal, err
		}
	}
	if removal.IsEmpty() {
		return removal, nil
	}
	if err := approve(removal); err != nil {
		return removal, err
	}

	if purge && state.Busy(dirs.State) {
		return removal, errors.New("another run is using the state, so nothing was removed; wait for it to end, and try again")
	}
	for _, entry := range going {
		err = errors.Join(err, entry.Remove(ctx))
	}
	err = errors.Join(err, dirs.CacheContents().Remove())
	if purge && err == nil { // a schedule that is left would go on without its history
		err = dirs.StateContents().Remove()
	}
	return removal, err
}

// schedulesToRemove picks the workspace's entry, or without a workspace all of
// the user's. It loads no workspace, so a broken or deleted one will do.
func (a *App) schedulesToRemove(ctx context.Context, dirs home.Dirs) (going, staying []*schedule.Entry, err error) {
	all, err := schedule.All(ctx)
	if err != nil { // Remove fails later, if an entry is known to be there
		a.User.Warn("not every scheduler could be searched: " + err.Error())
	}
	if !a.hasWorkspace(dirs) {
		return all, nil, nil
	}
	path, err := a.absWorkspace(ctx)
	if err != nil {
		return nil, nil, err
	}
	for _, entry := range all {
		if entry.IsFor(path) {
			going = append(going, entry)
		} else {
			staying = append(staying, entry)
		}
	}
	if _, err := os.Lstat(path); err != nil && len(going) == 0 {
		return nil, nil, fmt.Errorf("there is no workspace at %s, and no schedule for one; check the path. Nothing was removed", path)
	}
	return going, staying, nil
}

func describeSchedules(entries []*schedule.Entry) []view.Schedule {
	described := []view.Schedule{}
	for _, e := range entries {
		described = append(described, view.Schedule{Name: e.Name, Scheduler: e.Job.Scheduler, Workspace: e.Job.Workspace})
	}
	return described
}

// occupied returns the folder, if anything of ours is in it.
func occupied(contents home.Contents) (string, error) {
	paths, err := contents.Paths()
	if len(paths) == 0 {
		return "", err
	}
	return contents.Dir, nil
}
