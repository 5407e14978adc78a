package app

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/mergelens/mergelens/internal/apply"
	"github.com/mergelens/mergelens/internal/report"
	"github.com/mergelens/mergelens/internal/report/notify"
	"github.com/mergelens/mergelens/internal/state"
	"github.com/mergelens/mergelens/internal/sys/home"
	"github.com/mergelens/mergelens/internal/view"
	"github.com/mergelens/mergelens/internal/view/web"
)

// mostUnanswered is how many pull requests a report lists as waiting for a verdict.
const mostUnanswered = 50

// A runReporter gives an account of one apply afterwards, in a report and a desktop
// notice. Neither can fail the run.
type runReporter struct {
	app     *App
	run     report.Run
	watched bool // someone answers its questions, and so needs no notice
	whole   bool // it covers the whole workspace
	desktop bool
}

func (a *App) newRunReporter(opts ApplyOptions) *runReporter {
	return &runReporter{
		app: a, run: report.Run{ID: a.RunID, Scheduled: opts.Scheduled, StartedAt: a.Clock.Now()},
		watched: opts.Watched, whole: opts.Account == "" && len(opts.Targets) == 0 && opts.Saved == nil, desktop: true,
	}
}

// complete reports a run that carried out its plan.
func (r *runReporter) complete(ctx context.Context, world *apply.World, run view.Run) {
	if ctx.Err() != nil {
		r.watched, r.whole = true, false // whoever interrupted it knows
		ctx = context.WithoutCancel(ctx)
	}
	r.run.Add(run.Plan, run.Results)
	var noted, read, listed error
	if r.whole && !run.Failed() {
		noted = world.Store.NoteGoodRun(ctx, r.run.Workspace, r.run.Scheduled, world.Clock.Now())
	}
	r.run.LastGoodRun, read = world.Store.LastGoodRun(ctx, r.run.Workspace)
	r.run.Unanswered, listed = world.Store.Unanswered(ctx, "", mostUnanswered)
	if err := errors.Join(noted, read, listed, r.publish(ctx, world.Store)); err != nil {
		world.Log.Warn("not told", "error", err)
	}
}

// abort reports a run that ended in an error which nobody was there to read.
func (r *runReporter) abort(ctx context.Context, err error) {
	if _, told := errors.AsType[ExitError](err); told || err == nil || ctx.Err() != nil || r.watched || r.app.User.CanAnswer() {
		return
	}
	r.run.Error = err.Error()
	if r.run.Workspace == "" { // it did not load; its next good run must clear this failure
		r.run.Workspace, _ = r.app.absWorkspace(ctx)
	}
	if err := r.publish(ctx, nil); err != nil {
		r.app.User.Warn(err.Error())
	}
}

// publish saves the report and sends the notice. The store is nil if the run did not get to its end.
func (r *runReporter) publish(ctx context.Context, store *state.Store) error {
	dirs, err := home.Find()
	if err != nil {
		return err
	}
	r.run.EndedAt, r.run.Partial = r.app.Clock.Now(), !r.whole
	r.app.sweepCache(dirs)
	reports := reportStore(dirs)
	if store != nil { // only a run with news is drawn, so an idle one does not pay for this
		reports.Page = func(run report.Run) ([]byte, error) {
			return web.Report(lookup{app: r.app, dirs: dirs, store: store}.linkDrafts(ctx, run))
		}
	}
	page, err := reports.Save(r.run, r.run.EndedAt) // an earlier run's page, or "", if this one had no news
	if err != nil {
		page, err = "", fmt.Errorf("save the report: %w", err)
	}
	if r.watched || !r.desktop {
		return err
	}
	return errors.Join(err, notify.Announce(ctx, filepath.Join(dirs.State, "notices"), r.run, page))
}
