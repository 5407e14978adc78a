package plan

import (
	"fmt"

	"github.com/mergelens/mergelens/internal/pr"
)

// Doubts lists the reasons to ask the user before d is posted, even though they have
// given the command to post it. Each is a sentence without its full stop.
func (c *Case) Doubts(d pr.Draft) []string {
	var doubts []string
	if earlier, ok := c.Record.Mistakable(d); ok && !c.Replace {
		doubts = append(doubts, ReplacedReason(earlier))
	} else if seen, ok := c.Record.SawOther(d.Head); ok && d.OwnVerdict && d.Verdict != pr.NoVerdict && !d.WasSeen() {
		doubts = append(doubts, fmt.Sprintf("the head has moved from %s to %s since you saw it, and %s would be about the new commit",
			seen.Short(), d.Head.Short(), d.Verdict.Phrase()))
	}
	if own, ok := c.Contradicted(d); ok {
		doubts = append(doubts, ContradictedReason(own))
	}
	return doubts
}

// HoldsReplacement reports whether a new draft must wait for the user because it
// would replace one that they opened or edited.
func (c *Case) HoldsReplacement() bool {
	return !c.Replace && !c.DraftOnly && c.Record.HasUnsentEdit()
}

// Contradicted returns the verdict that the user gave on the forge by hand, if d
// says otherwise.
func (c *Case) Contradicted(d pr.Draft) (pr.Review, bool) {
	own := c.ownVerdict()
	if d.OwnVerdict { // the user may change their mind
		return own, false
	}
	objects := len(d.Raised()) > 0 && d.Verdict != pr.Approve
	// A verdict on older code is expected to be followed by a new review.
	current := own.Commit == d.Head || own.At.After(d.CreatedAt)
	switch own.Verdict {
	case pr.Approve:
		return own, current && objects
	case pr.RequestChanges:
		return own, current && !objects || d.Verdict == pr.Approve
	default:
		return own, false
	}
}

// ownVerdict returns the account's last verdict, unless a model proposed it.
func (c *Case) ownVerdict() pr.Review {
	if r := c.lastVerdict(); !c.proposed(r) {
		return r
	}
	return pr.Review{}
}

// ReplacedReason says that an unread draft has taken the place of an earlier one.
func ReplacedReason(earlier pr.Draft) string {
	if earlier.Status == pr.Edited {
		return fmt.Sprintf("a new draft has replaced the one that you edited (commit %s)", earlier.Head.Short())
	}
	return fmt.Sprintf("a new draft has replaced the one that you saw (commit %s)", earlier.Head.Short())
}

// ContradictedReason says that a draft goes against the user's own verdict.
func ContradictedReason(own pr.Review) string {
	if own.Verdict == pr.Approve {
		return "you have approved this pull request yourself, but the draft reports problems in it"
	}
	return "you have requested changes on this pull request yourself, but the draft requests no changes"
}
