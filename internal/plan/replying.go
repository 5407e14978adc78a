package plan

import "time"

// Replied is the result of a change that posted a reply, which is no review.
const Replied Result = "replied"

// ReplyObstacle returns what forbids a reply at this moment. A closed pull request takes one.
func (c *Case) ReplyObstacle() (Condition, bool) {
	return firstFailure([]Condition{c.nothingUnsent()})
}

// RequestedAt returns when the oldest open request was made. It is zero if the forge does not say.
func (c *Case) RequestedAt() (oldest time.Time) {
	for _, r := range c.requests() {
		if !r.At.IsZero() && (oldest.IsZero() || r.At.Before(oldest)) {
			oldest = r.At
		}
	}
	return oldest
}
