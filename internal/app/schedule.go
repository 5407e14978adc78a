package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/mergelens/mergelens/internal/plan"
	"github.com/mergelens/mergelens/internal/reconcile"
	"github.com/mergelens/mergelens/internal/reviewers/child"
	"github.com/mergelens/mergelens/internal/schedule"
	"github.com/mergelens/mergelens/internal/spec"
)

// A scheduler is a workspace's schedule on this machine.
type scheduler struct {
	workspace *spec.Workspace
	variables spec.Variables // that it was loaded with
}

func runsHere(s *spec.Schedule) bool {
	if s == nil {
		return false
	}
	name := strings.ToLower(strings.TrimSpace(machineName()))
	short, _, _ := strings.Cut(name, ".")
	return len(s.Machines) == 0 || slices.Contains(s.Machines, name) || slices.Contains(s.Machines, short)
}

func (s scheduler) Observe(ctx context.Context) plan.Schedule {
	var observed plan.Schedule
	declared, here := s.workspace.Schedule, runsHere(s.workspace.Schedule)
	if declared != nil && !here {
		observed.Elsewhere = fmt.Sprintf("it runs on %s, and this is %s", strings.Join(declared.Machines, ", "), machineName())
	}
	entry, err := schedule.Open(s.workspace.Path)
	if !here && (err != nil || entry.Job.Scheduler == "") {
		return observed // nothing runs without a job file, so no scheduler is asked
	}
	if err != nil {
		return plan.Schedule{Err: err}
	}

	var wanted schedule.Job
	if here {
		if wanted, err = s.job(ctx, entry); err != nil {
			return plan.Schedule{Err: err}
		}
		observed.Wanted = &plan.Job{Scheduler: wanted.Scheduler, Every: wanted.Every(), Digest: wanted.Digest()}
		observed.Warnings = schedule.PrivacyWarnings(runtime.GOOS, child.ParseEnv(wanted.Env).Home(), s.paths(wanted))
		if entry.Job.Scheduler != "" {
			observed.Differences = wanted.Differences(entry.Job)
		}
	}
	copies, err := entry.Observe(ctx, wanted.Scheduler)
	for _, c := range copies {
		observed.Installed = append(observed.Installed, plan.Job{
			Scheduler: c.Scheduler, Every: cmp.Or(entry.Job.Every(), wanted.Every()), Digest: entry.Job.Digest(), Drift: c.Drift,
		})
	}
	observed.Err = err
	return observed
}

// paths returns the files and folders that a run of the job opens. Some are empty.
func (s scheduler) paths(job schedule.Job) []string {
	paths := []string{job.Workspace, job.Program, child.ParseEnv(job.Env)["MERGELENS_HOME"], s.workspace.State.URL.File}
	for _, v := range job.Variables {
		if v.File {
			paths = append(paths, v.Value)
		}
	}
	for _, r := range s.workspace.Repositories {
		paths = append(paths, r.Path, r.Account.Token.File, r.Account.CAFile)
		for _, reviewer := range r.Reviewers() {
			paths = append(paths, reviewer.Key.File, reviewer.CAFile)
		}
	}
	return paths
}

func (s scheduler) Reconcile(ctx context.Context) error {
	entry, err := schedule.Open(s.workspace.Path)
	if err != nil {
		return err
	}
	if !runsHere(s.workspace.Schedule) {
		return entry.Remove(ctx)
	}
	job, err := s.job(ctx, entry)
	if err != nil {
		return err
	}
	return entry.Install(ctx, job)
}

// job returns the wanted job, checked. Where several would do, it is the one
// that is installed.
func (s scheduler) job(ctx context.Context, entry *schedule.Entry) (schedule.Job, error) {
	job, err := s.invocation(entry.Job)
	if err != nil {
		return job, err
	}
	declared := s.workspace.Schedule
	if job.Scheduler, job.Minutes = declared.Scheduler, int(declared.Every/time.Minute); job.Scheduler == "" {
		job.Scheduler = entry.Scheduler(ctx)
	}
	if job.Program, err = schedule.Program(entry.Job.Program); err != nil {
		return job, err
	}
	return job, entry.Check(ctx, job)
}

// invocation returns a job with only its workspace, variables and environment.
func (s scheduler) invocation(installed schedule.Job) (job schedule.Job, err error) {
	if job.Workspace = s.workspace.Path; schedule.SameWorkspace(installed.Workspace, job.Workspace) {
		job.Workspace = installed.Workspace
	}
	if job.Env, err = s.env(installed.Env); err != nil {
		return job, err
	}
	job.Variables, err = lastingFlags(s.variables.Flags)
	return job, err
}

// EnterJob gives this process the environment of the scheduled job in a file, and returns
// the job's flags. If the file cannot be read, that is reported with the fallback variables.
func (a *App) EnterJob(ctx context.Context, file string, fallback []string) (flags []string, err error) {
	job, err := schedule.ReadJob(file)
	if err != nil {
		return nil, a.reportLostJob(ctx, child.ParseEnv(fallback), err)
	}
	// A scheduler that knows the desktop knows today's.
	env := child.ParseEnv(job.Env).With(child.ParseEnv(os.Environ()).Pick(desktopVariables...))
	os.Clearenv()
	return append([]string{"-workspace=" + job.Workspace}, job.Flags()...), setEnv(env)
}

// reportLostJob logs, reports and announces a scheduled run that could not start.
func (a *App) reportLostJob(ctx context.Context, env child.Env, cause error) error {
	if err := setEnv(env); err != nil {
		return errors.Join(cause, err)
	}
	a.newRunReporter(ApplyOptions{Request: reconcile.Request{Scheduled: true}}).abort(ctx, cause)
	if _, err := a.start(ctx, func(*run) (*spec.Workspace, error) { return nil, cause }); !errors.Is(err, cause) {
		return errors.Join(cause, err) // the log could not be opened
	}
	return cause
}

func setEnv(env child.Env) error {
	for name, value := range env {
		if err := os.Setenv(name, value); err != nil {
			return err
		}
	}
	return nil
}
