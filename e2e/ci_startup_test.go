package e2e

import (
	"testing"
	"time"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/testkit/providertest"
)

func TestAScheduledRunGivesTheCIOfAFreshHeadTimeToStart(t *testing.T) {
	onForges(t, []string{"github", "gitlab"}, func(t *testing.T, d *desk) {
		d.clock.after(20*time.Second, func() { d.reportCI(providertest.Build{Name: "test", State: pr.CIRunning, Log: "\n"}) })
		wantText(t, d.apply("-scheduled"), "CI is still running (1 of 1 jobs)")
		d.wantRuns(0)
	})
}
