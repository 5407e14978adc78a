package app

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/mergelens/mergelens/internal/catalog"
	"github.com/mergelens/mergelens/internal/schedule"
	"github.com/mergelens/mergelens/internal/setup/doctor"
	"github.com/mergelens/mergelens/internal/spec"
	"github.com/mergelens/mergelens/internal/sys/home"
	"github.com/mergelens/mergelens/internal/sys/proc"
	"github.com/mergelens/mergelens/internal/sys/secret"
	"github.com/mergelens/mergelens/internal/view"
)

// DoctorOptions say what Doctor checks.
type DoctorOptions struct {
	Notify bool // also send a test notice to the desktop
	Here   bool // check in this process's environment, and leave the schedule out
}

// Doctor checks all that a review needs. It calls no model and fetches no code.
func (a *App) Doctor(ctx context.Context, opts DoctorOptions) (view.Checkup, error) {
	results, scheduled := a.examine(ctx, opts)
	if ctx.Err() != nil {
		return view.Checkup{}, context.Cause(ctx)
	}
	checkup := view.Checkup{Scheduled: scheduled}
	for _, r := range results {
		row := view.CheckupRow{Check: string(r.Check), Subject: r.Subject, Outcome: view.Health(r.Outcome), Message: r.Message}
		checkup.Results = append(checkup.Results, row)
	}
	checkup.Healthy = checkup.Count(view.Fault) == 0
	return checkup, nil
}

func (a *App) examine(ctx context.Context, opts DoctorOptions) (_ []doctor.Result, asScheduled bool) {
	if opts.Here {
		w, err := a.loadWorkspace(ctx)
		return doctor.Examine(ctx, a.doctorSetup(w, err, opts)), false
	}
	s, entry, err := a.loadAsScheduled(ctx)
	setup := a.doctorSetup(s.workspace, err, opts)
	if err != nil {
		return doctor.Examine(ctx, setup), false
	}
	pause, pauseErr := readPause(s.workspace.Path)
	ofSchedule := doctor.ExamineSchedule(ctx, setup, s.Observe(ctx), doctor.Job{
		Program: entry.Job.Program, Workspace: entry.Job.Workspace, InstalledAt: entry.InstalledAt(), Advice: sameInputs(entry), Pause: pause,
	})
	if pauseErr != nil {
		ofSchedule = append(ofSchedule, doctor.Schedule.Result(doctor.Fault, "%v", pauseErr))
	}

	// A job that cannot be made is among the schedule's faults already.
	if job, err := s.invocation(entry.Job); err == nil && runsHere(s.workspace.Schedule) {
		results, err := examineAsJob(ctx, job, opts.Notify)
		if err == nil {
			return append(results, ofSchedule...), true
		}
		ofSchedule = append(ofSchedule, doctor.Schedule.Result(doctor.Fault, "could not check in the job's environment: %v", err))
	}
	return append(doctor.Examine(ctx, setup), ofSchedule...), false
}

// doctorSetup wires up as much as can be.
func (a *App) doctorSetup(w *spec.Workspace, loadErr error, opts DoctorOptions) doctor.Setup {
	keyring := &secret.Keyring{}
	s := doctor.Setup{Workspace: w, WorkspaceErr: loadErr, Secrets: keyring.Values, Now: a.Clock.Now(), Notify: opts.Notify}
	s.Dirs, s.DirsErr = home.Find()
	if loadErr == nil {
		s.Reviewers = catalog.ResolveReviewers(w)
		s.Forges, s.ForgesErr = catalog.Connect(w, keyring)
	}
	return s
}

// examineAsJob runs `doctor -here` as the scheduler would run it: with the job's
// variables alone, and no terminal.
func examineAsJob(ctx context.Context, job schedule.Job, notify bool) ([]doctor.Result, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	argv := append([]string{self, "doctor", "-here", "-json", "-workspace=" + job.Workspace, "-notify=" + strconv.FormatBool(notify)}, job.Flags()...)
	var stdout bytes.Buffer
	stderr := proc.Tail{Limit: 1 << 10}
	exit := proc.Run(ctx, proc.Command{Argv: argv, Env: job.Env, Stdout: &stdout, Stderr: &stderr})
	var checkup struct{ Results []doctor.Result }
	if err := json.Unmarshal(stdout.Bytes(), &checkup); err != nil || len(checkup.Results) == 0 {
		return nil, fmt.Errorf("mergelens gave no results there (%w): %s", cmp.Or(exit, err), strings.TrimSpace(stderr.String()))
	}
	return checkup.Results, nil
}
