package plan

import (
	"fmt"
	"time"

	"github.com/mergelens/mergelens/internal/pr"
)

// clockSkew is how far the forge's clock may be ahead of ours.
const clockSkew = 2 * time.Minute

// MayWaitForCI reports whether the head's jobs could put its review off. Only a model
// has a use for their results, and only a scheduled run has another run to follow it.
func (c *Case) MayWaitForCI() bool {
	return c.Unattended && !c.Replace && c.Repository.WaitForCI > 0 && c.Repository.Recipient != "" && c.PullRequest.CI != pr.CIPassed
}

// ciFinished counts the wait from when the forge first heard of any job on the head. The
// author can forge a commit's date, and a job that starts again must not prolong the wait.
func (c *Case) ciFinished() Condition {
	const name = "CI is not running, or wait_for_ci is over"
	var began time.Time
	running := 0
	for _, job := range c.PullRequest.Jobs {
		if !job.QueuedAt.IsZero() && (began.IsZero() || job.QueuedAt.Before(began)) {
			began = job.QueuedAt
		}
		if job.State == pr.CIRunning {
			running++
		}
	}
	until := began.Add(c.Repository.WaitForCI)
	waits := c.MayWaitForCI() && running > 0 && c.Now.Before(until) && began.Before(c.Now.Add(clockSkew))
	return unless(waits, name, Deferred, fmt.Sprintf("CI is still running (%d of %d jobs); wait_for_ci waits for it until %s",
		running, len(c.PullRequest.Jobs), until.In(c.Now.Location()).Format("Jan 2 15:04")))
}
