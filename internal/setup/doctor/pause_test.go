package doctor_test

import (
	"strings"
	"testing"
	"time"

	"github.com/mergelens/mergelens/internal/plan"
	"github.com/mergelens/mergelens/internal/setup/doctor"
	"github.com/mergelens/mergelens/internal/sys/home"
)

func TestAPauseIsNotTakenForMissedRuns(t *testing.T) {
	job := plan.Job{Scheduler: "cron", Every: 15 * time.Minute, Digest: "job"}
	setup := doctor.Setup{Dirs: home.Dirs{State: t.TempDir()}, Now: time.Unix(2e9, 0)}
	longAgo := setup.Now.AddDate(0, -1, 0)
	for _, tc := range []struct {
		until   time.Time
		faults  int
		message string
	}{
		{time.Time{}, 0, "paused until you run"},
		{setup.Now.Add(time.Hour), 0, "paused until"},
		{setup.Now.Add(-time.Hour), 0, "the pause ended"},
		{setup.Now.Add(-24 * time.Hour), 1, "check that the scheduler is running"},
	} {
		results := doctor.ExamineSchedule(t.Context(), setup, plan.Schedule{Wanted: &job, Installed: []plan.Job{job}},
			doctor.Job{InstalledAt: longAgo, Pause: plan.SchedulePause{Since: longAgo, Until: tc.until}})
		if doctor.Count(results, doctor.Fault) != tc.faults || !strings.Contains(results[len(results)-1].Message, tc.message) {
			t.Errorf("got %+v, want %d faults and %q", results, tc.faults, tc.message)
		}
	}
}
