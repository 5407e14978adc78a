package plan

import (
	"fmt"
	"time"

	"github.com/mergelens/mergelens/internal/pr"
)

// Anybody can write a reply, so these bound what a run spends on answers without being asked.
const (
	maxUnheeded   = 2 // answers in one thread, until the user replies there
	sharesOfADay  = 4 // one pull request's answers get one share of each daily limit
	smallestShare = 3 // answers
)

// AnswerBudget returns the dollars that an answer may still cost, if usd_per_review is
// set, and otherwise 0. It also reports whether failed attempts have left any.
func (c *Case) AnswerBudget(q pr.Question) (usd float64, left bool) {
	if usd = c.Limits.USDPerReview; usd == 0 {
		return 0, true
	}
	for _, a := range c.Record.AnswerFailures(c.PullRequest.Head, q) {
		usd -= a.Origin.Usage.USD
	}
	return usd, usd > 0
}

// WithinAnswerShare checks that the answers on this pull request leave most of the day's
// limits to reviews.
func (c *Case) WithinAnswerShare() Condition {
	const name = "the answers have not used up their share of the day"
	runs, usd := c.answerShareLeft()
	return unless(runs <= 0 || c.Limits.USDPerDay > 0 && usd <= 0, name, Deferred,
		"this pull request's answers have used up their share of today's limits; "+c.draftCommand()+" drafts another")
}

func (c *Case) answerShareLeft() (runs int, usd float64) {
	runs, usd = max(smallestShare, c.Limits.ReviewsPerDay/sharesOfADay), c.Limits.USDPerDay/sharesOfADay
	day := StartOfDay(c.Now)
	for _, a := range c.Record.Attempts {
		if a.Question != (pr.Question{}) && a.Outcome != pr.Excused && !a.StartedAt.Before(day) {
			runs, usd = runs-1, usd-a.Origin.Usage.USD
		}
	}
	return runs, usd
}

// tooBusy reports whether a thread keeps changing while the user sends none of its answers.
func (c *Case) tooBusy(t pr.FindingThread) bool {
	var repliedAt time.Time
	for _, r := range t.Replies {
		if r.Own {
			repliedAt = r.At
		}
	}
	now, earlier := t.Question(), map[pr.Question]bool{}
	for _, a := range c.Record.Attempts {
		if q := a.Question; q.Finding == t.Finding && q != now && a.Outcome != pr.Excused && a.StartedAt.After(repliedAt) {
			earlier[q] = true
		}
	}
	return len(earlier) >= maxUnheeded
}

func (c *Case) draftCommand() string {
	return fmt.Sprintf("`mergelens reply %s NUMBER -draft`", c.PullRequest.Address.Short())
}
