package doctor

import (
	"context"
	"os/exec"
	"slices"
	"time"

	"github.com/mergelens/mergelens/internal/plan"
	"github.com/mergelens/mergelens/internal/state"
)

// grace is how much longer than two intervals a good run may take to come, since
// a run with reviews to write holds up the next.
const grace = time.Hour

// A Job is what is installed for a workspace. It is zero if nothing is.
type Job struct {
	Program     string
	Workspace   string // the path that its runs know it by
	InstalledAt time.Time
	Advice      string // to add where `mergelens apply` alone would change its values

	Pause plan.SchedulePause // the workspace's last one, which may be over
}

// ExamineSchedule checks that the job is installed as declared, and that it runs.
func ExamineSchedule(ctx context.Context, setup Setup, s plan.Schedule, job Job) []Result {
	results := examineJob(ctx, setup, s, job)
	if job.Pause.Lasts(setup.Now) {
		return append(results, Schedule.Result(Warning, "scheduled runs are paused %s", job.Pause.End()))
	}
	if Count(results, OK) == len(results) { // a recent good run shows that the warnings do not apply
		return results
	}
	for _, warning := range s.Warnings {
		results = append(results, Schedule.Result(Warning, "%s", warning))
	}
	return results
}

func examineJob(ctx context.Context, setup Setup, s plan.Schedule, job Job) []Result {
	p := plan.Make(plan.Input{Schedule: s})
	entries := slices.Concat(p.Changes, p.Unchanged)
	if len(entries) == 0 {
		return []Result{Schedule.Result(Skipped, "none is declared, so reviews run only when you apply")}
	}
	switch e := entries[0]; {
	case e.Failed:
		return []Result{Schedule.Result(Fault, "%s", e.Reason)}
	case e.Status == plan.Skipped:
		return []Result{Schedule.Result(Skipped, "%s", e.Reason)}
	case e.Action == plan.Create:
		return []Result{Schedule.Result(Fault, "%s is not installed; run `mergelens apply`", e.Reason)}
	case e.Action == plan.Delete:
		return []Result{Schedule.Result(Fault, "%s is installed, but not declared for this machine; `mergelens apply` removes it", e.Reason)}
	case job.Program != "" && !isProgram(job.Program):
		return []Result{Schedule.Result(Fault, "the job starts %s, which is gone or cannot be run; run `mergelens apply`%s", job.Program, job.Advice)}
	case e.Action == plan.Update:
		return []Result{Schedule.Result(Fault, "the installed job is out of date: %s; run `mergelens apply`%s", e.Reason, job.Advice)}
	case job.Pause.Lasts(setup.Now):
		return []Result{Schedule.Result(OK, "%s is installed", e.Reason)}
	default:
		return []Result{Schedule.Result(OK, "%s is installed", e.Reason), lastGoodRun(ctx, setup, job, s.Wanted.Every)}
	}
}

func isProgram(path string) bool {
	_, err := exec.LookPath(path)
	return err == nil
}

// lastGoodRun counts scheduled runs alone: one by hand says nothing of the scheduler.
func lastGoodRun(ctx context.Context, setup Setup, job Job, every time.Duration) Result {
	const advice = "unless the machine was off or asleep, read `mergelens logs`, and if they are silent, check that the scheduler is running"
	at, err := readLastGoodRun(ctx, setup, job.Workspace)
	due := setup.Now.Add(-2*every - grace)
	switch {
	case err != nil:
		return Schedule.Result(Skipped, "without the state, the last good scheduled run is not known")
	case !at.Before(due):
		return Schedule.Result(OK, "the last good scheduled run was %s", plan.Ago(at, setup.Now))
	case !job.Pause.Until.Before(due):
		return Schedule.Result(OK, "the pause ended %s, and no run has been missed since", plan.Ago(job.Pause.Until, setup.Now))
	case !job.InstalledAt.Before(due):
		return Schedule.Result(Warning, "no scheduled run has gone well since it was installed %s; if that lasts, read `mergelens logs`",
			plan.Ago(job.InstalledAt, setup.Now))
	case at.IsZero():
		return Schedule.Result(Fault, "no scheduled run has gone well since it was installed %s; %s", plan.Ago(job.InstalledAt, setup.Now), advice)
	}
	return Schedule.Result(Fault, "the last good scheduled run was %s; %s", plan.Ago(at, setup.Now), advice)
}

func readLastGoodRun(ctx context.Context, setup Setup, workspace string) (time.Time, error) {
	if setup.DirsErr != nil || state.Missing(setup.Dirs.State) {
		return time.Time{}, setup.DirsErr
	}
	store, err := state.Open(ctx, setup.Dirs.State)
	if err != nil {
		return time.Time{}, err
	}
	defer store.Close()
	return store.LastGoodScheduledRun(ctx, workspace)
}
