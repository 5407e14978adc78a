package plan

import (
	"cmp"
	"fmt"
	"time"

	"github.com/mergelens/mergelens/internal/pr"
)

// StartOfDay returns the local midnight from which daily limits count.
func StartOfDay(now time.Time) time.Time {
	year, month, day := now.Date()
	return time.Date(year, month, day, 0, 0, 0, 0, now.Location())
}

// WithinDailyLimits checks that one more review may start.
func (c *Case) WithinDailyLimits(today pr.Spend) Condition {
	const name = "the daily limits are not used up"
	if limit := c.Limits.USDPerDay; limit > 0 && today.USD >= limit && c.Repository.Recipient != "" {
		return fails(name, Deferred, fmt.Sprintf("$%.2f is spent today, and usd_per_day = %g; the limit resets at midnight", today.USD, limit))
	}
	return unless(today.Reviews >= c.Limits.ReviewsPerDay && !c.SkipCountLimits, name, Deferred,
		fmt.Sprintf("reviews_per_day = %d is used up; the limit resets at midnight", c.Limits.ReviewsPerDay))
}

// Budget returns the dollars that this head's review may still cost, if
// usd_per_review is set, and otherwise 0.
func (c *Case) Budget() float64 {
	if c.Limits.USDPerReview == 0 {
		return 0
	}
	return c.Limits.USDPerReview - c.spentOnHead()
}

func (c *Case) spentOnHead() (usd float64) {
	if c.Replace {
		return 0
	}
	for _, a := range c.Record.Tries(c.PullRequest.Head) {
		usd += a.Origin.Usage.USD
	}
	return usd
}

func (c *Case) budgetLeft() Condition {
	limit := c.Limits.USDPerReview
	return unless(limit > 0 && c.Budget() <= 0, "usd_per_review is not used up", Blocked,
		fmt.Sprintf("$%.2f is spent on this commit, and usd_per_review = %g; raise it to continue the review", c.spentOnHead(), limit))
}

// smallEnough goes by what an attempt has counted. The forge's own count includes
// files that no model reads.
func (c *Case) smallEnough() Condition {
	for _, a := range c.Record.Tries(c.PullRequest.Head) {
		if size := a.TooLarge; size != nil && *size == c.Size(size.Lines) && !c.Replace {
			return c.WithinSize(size.Lines)
		}
	}
	return c.WithinSize(0)
}

// Size ties a count of lines to the present diff and settings.
func (c *Case) Size(lines int) pr.Size {
	p := c.PullRequest
	return pr.Size{Lines: lines, Counted: pr.DigestOf(string(c.Repository.Digest()), p.BaseBranch, fmt.Sprint(p.Additions, p.Deletions))}
}

// WithinSize checks the number of changed lines that a model would read.
func (c *Case) WithinSize(lines int) Condition {
	limit := c.Repository.MaxChangedLines
	return unless(lines > limit, "it is within max_changed_lines", Blocked,
		fmt.Sprintf("%d changed lines, and max_changed_lines = %d; raise it to review this one", lines, limit))
}

func (c *Case) changedLines() int {
	return c.PullRequest.Additions + c.PullRequest.Deletions
}

func (c *Case) attemptsLeft() Condition {
	const name = "attempts are left"
	failures := c.Record.Failures(c.PullRequest.Head)
	if c.Replace || c.SkipCountLimits || len(failures) < c.Limits.Attempts {
		return holds(name, "")
	}
	cause := cmp.Or(failures[len(failures)-1].Error, "its run was killed, or has not ended yet")
	return fails(name, Blocked, fmt.Sprintf("gave up after attempt %d (%s); a push or %s", len(failures), cause, c.replaceHint()))
}

func (c *Case) reviewerAvailable() Condition {
	const name = "the reviewer is not paused"
	for _, a := range c.Repository.Accesses() {
		if a.Pause.Lasts(c.Now) && !c.Replace {
			return fails(name, Deferred, a.Recipient+" is "+PausedReason(a.Pause, c.Now)+"; -replace ends the pause")
		}
	}
	return holds(name, "")
}

// modelRuns estimates a review's finding passes from the forge's line count.
func (c *Case) modelRuns() int {
	if c.Repository.Recipient == "" {
		return 0
	}
	return c.Repository.FindingRuns(min(c.changedLines(), c.Repository.MaxChangedLines))
}

// maxFailedWrites is how often a draft is sent in vain before it waits for the user.
const maxFailedWrites = 4

// writesLeft keeps a draft that the forge does not take from being sent on every run.
func (c *Case) writesLeft(d pr.Draft) Condition {
	if c.ReleaseHeld || c.Replace || c.SkipCountLimits {
		return c.WorthSending(nil)
	}
	return c.WorthSending(c.Record.FailedWrites(d.ID))
}

// WorthSending checks that a review has not failed to be written too often.
func (c *Case) WorthSending(failures []string) Condition {
	const name = "posting its draft has not failed too often"
	if len(failures) < maxFailedWrites {
		return holds(name, "")
	}
	return fails(name, Blocked, fmt.Sprintf("gave up posting after %d failed writes (%s); `mergelens draft post %s` tries again",
		len(failures), failures[len(failures)-1], c.PullRequest.Address.Short()))
}
