package app

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/mergelens/mergelens/internal/catalog/ci"
	"github.com/mergelens/mergelens/internal/plan"
	"github.com/mergelens/mergelens/internal/reconcile"
	"github.com/mergelens/mergelens/internal/view"
)

// Plan decides what to do. It fails if the request names a pull request that is not there.
func (s *Session) Plan(ctx context.Context, request reconcile.Request) (plan.Plan, error) {
	pass, err := s.planOpen(ctx, request)
	if err != nil {
		return plan.Plan{}, err
	}
	s.notePause(&pass.Plan)
	return pass.Plan, nil
}

func (s *Session) planOpen(ctx context.Context, request reconcile.Request) (*reconcile.Run, error) {
	request.InJob = ci.MayBeOnAHead()
	pass, err := reconcile.Plan(ctx, s.world, s.spellOutRequest(ctx, request))
	if err != nil {
		return nil, err
	}
	return pass, pass.CheckNamed()
}

// Preview drafts what is due, and posts nothing. The plan that it returns says what
// is left to do, and has every draft that waits, old or new.
func (s *Session) Preview(ctx context.Context, request reconcile.Request, watch Watch) (view.Run, error) {
	request.Intent = plan.Preview
	pass, err := s.planOpen(ctx, request)
	if err != nil {
		return view.Run{}, err
	}
	applier, done := s.newApplier(s.world, watch)
	defer done()
	outcomes, err := pass.Preview(ctx, applier)
	s.notePause(&pass.Plan)
	return view.Run{Plan: pass.Plan, Results: outcomes}, err
}

// SavePlan writes a plan to a file, from which Apply can carry it out.
func (s *Session) SavePlan(path string, request reconcile.Request, p plan.Plan) (err error) {
	file := reconcile.PlanFile{Workspace: s.world.Workspace.Path, Request: request, Plan: p}
	for _, v := range s.app.Variables {
		if v.File {
			if v.Value, err = filepath.Abs(v.Value); err != nil {
				return err
			}
		}
		file.Variables = append(file.Variables, v)
	}
	return file.Write(path)
}

// NoteSavedSeen records that the user has been shown the drafts of a saved plan.
func (a *App) NoteSavedSeen(ctx context.Context, changes []plan.Entry) {
	drafted := slices.DeleteFunc(slices.Clone(changes), func(e plan.Entry) bool { return e.Review == nil })
	if len(drafted) == 0 {
		return
	}
	records, err := a.OpenRecords(ctx, "")
	if err != nil {
		a.User.Warn(fmt.Sprintf("the state could not record that you have seen these drafts: %v", err))
		return
	}
	defer records.Close()
	for _, e := range drafted {
		subjects, _ := records.of(e.Account).subjects(ctx, e.Address) // the plan may be another machine's
		for _, s := range subjects {
			records.NoteSeen(ctx, s.Key, *e.Review)
		}
	}
}
