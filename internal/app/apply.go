package app

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"

	"github.com/mergelens/mergelens/internal/catalog/ci"
	"github.com/mergelens/mergelens/internal/plan"
	"github.com/mergelens/mergelens/internal/reconcile"
	"github.com/mergelens/mergelens/internal/state"
	"github.com/mergelens/mergelens/internal/sys/home"
	"github.com/mergelens/mergelens/internal/view"
)

// ApplyOptions say what Apply does, and how it reaches the user.
type ApplyOptions struct {
	reconcile.Request

	Saved   *reconcile.PlanFile // if set, only those of its changes are made that still match
	Watched bool                // someone answers the questions, and so needs no desktop notice

	Approve func(plan.Plan) error // an error stops the run before it changes anything
	Watch   Watch
	Applied func([]plan.Outcome) // is called before the report and the notice, which can take a while
}

// Apply plans, reviews and posts, and then reports the run. It opens a session of
// its own, since a workspace that does not load must be reported too.
func (a *App) Apply(ctx context.Context, opts ApplyOptions) (view.Run, error) {
	reporter := a.newRunReporter(opts)
	if opts.Scheduled {
		if run, paused, err := a.skipIfPaused(ctx, opts); paused || err != nil {
			reporter.abort(ctx, err)
			return run, err
		}
	}
	s, err := a.Open(ctx)
	if err != nil {
		reporter.abort(ctx, err)
		return view.Run{}, err
	}
	reporter.run.Workspace, reporter.desktop = s.world.Workspace.Path, s.world.Workspace.Notify.Desktop
	result, err := s.applyInTurn(ctx, opts, reporter)
	ending := err
	if err == nil && (ctx.Err() != nil || result.Failed()) {
		ending = ErrFailed
	}
	reporter.abort(ctx, s.Close(ending))
	return result, err
}

// skipIfPaused comes before the workspace is loaded, so that a paused run sends no notice
// even if the workspace or the state is broken.
func (a *App) skipIfPaused(ctx context.Context, opts ApplyOptions) (_ view.Run, paused bool, err error) {
	workspace, notFound := a.absWorkspace(ctx)
	p := plan.Empty()
	if notFound == nil { // otherwise Open reports it
		p.Paused, err = a.pauseInForce(workspace)
	}
	if p.Paused == nil {
		return view.Run{}, false, err
	}
	return view.Run{Plan: p}, true, opts.Approve(p)
}

// applyInTurn does nothing while the last scheduled run is still going.
func (s *Session) applyInTurn(ctx context.Context, opts ApplyOptions, reporter *runReporter) (view.Run, error) {
	if opts.Scheduled {
		done, err := s.store.ScheduledTurn(ctx, s.world.Workspace.Path)
		if errors.Is(err, state.ErrLeased) {
			s.log.Info("overlap")
			s.app.User.Tell("The last scheduled run is still going.")
			return view.Run{Plan: plan.Empty()}, nil
		}
		if err != nil {
			return view.Run{}, err
		}
		defer done()
	}
	pass, err := s.planToApply(ctx, opts)
	if err != nil {
		return view.Run{}, err
	}
	debug.FreeOSMemory() // planning leaves garbage for every repository, and the rest of the run loads more code
	s.notePause(&pass.Plan)
	if err := opts.Approve(pass.Plan); err != nil {
		return view.Run{}, err
	}
	result, err := s.carryOut(ctx, pass, opts.Watch)
	if err != nil {
		return view.Run{}, err
	}
	if len(result.Results) > 0 {
		opts.Applied(result.Results)
	}
	reporter.complete(ctx, s.world, result)
	return result, nil
}

func (s *Session) carryOut(ctx context.Context, pass *reconcile.Run, watch Watch) (view.Run, error) {
	applier, done := s.newApplier(s.world, watch)
	defer done()
	outcomes, err := pass.Apply(ctx, applier)
	return view.Run{Plan: pass.Plan, Results: outcomes}, err
}

func (s *Session) planToApply(ctx context.Context, o ApplyOptions) (*reconcile.Run, error) {
	if o.Saved == nil {
		return s.planOpen(ctx, o.Request)
	}
	// A workspace can run commands, so a file does not get to choose one.
	if !home.SameFile(o.Saved.Workspace, s.world.Workspace.Path) {
		return nil, fmt.Errorf("the plan was made for another workspace; use -workspace=%s", o.Saved.Workspace)
	}
	o.InJob = ci.MayBeOnAHead()
	pass, err := reconcile.Plan(ctx, s.world, s.spellOutRequest(ctx, o.Request))
	if err == nil {
		pass.Plan = pass.Plan.Restrict(o.Saved.Plan)
	}
	return pass, err
}
