package plan

import "github.com/mergelens/mergelens/internal/pr"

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
