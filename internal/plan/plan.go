// Package plan decides what to do. It is pure: from the workspace, what the
// forges showed, the records and the time, it makes a Plan, which is plain data.
package plan

import (
	"slices"

	"github.com/mergelens/mergelens/internal/pr"
)

// A Plan lists each change, and each thing left alone with the reason.
type Plan struct {
	Changes   []Entry  `json:"changes"` // in the order in which they start
	Unchanged []Entry  `json:"unchanged"`
	Warnings  []string `json:"warnings"`
	// Paused is set while scheduled runs do nothing. It does not change what is planned.
	Paused *SchedulePause `json:"-"`
}

// An Entry is what a plan says of a pull request, a repository, an account or
// the schedule.
// It has an Action or a Status, never both.
type Entry struct {
	Address string `json:"address"`
	Account string `json:"account,omitempty"`
	Action  Action `json:"action,omitempty"`
	Status  Status `json:"status,omitempty"`
	Reason  string `json:"reason"` // for people; nothing branches on it
	Title   string `json:"title,omitempty"`
	URL     string `json:"url,omitempty"`
	// Posts marks a review that is posted once it is drafted.
	Posts bool `json:"posts,omitempty"`
	// ModelRuns is how many finding passes a review is expected to take. One more
	// run verifies, if they find anything. Each answer takes one run.
	ModelRuns int `json:"model_runs,omitempty"`
	// Replies counts the replies to our comments that wait for the user's answer.
	Replies int `json:"replies,omitempty"`
	// Waiting has those replies. A plan read from a file has none.
	Waiting []pr.Remark `json:"-"`
	// Unseen marks a pull request that is listed for its replies, and that this run did not see.
	Unseen bool `json:"-"`
	// Failed marks what could not be planned at all, which fails the run.
	Failed bool `json:"failed,omitempty"`
	// NeedsConsent names the reviewer that may not read this repository.
	NeedsConsent string `json:"-"`

	Terms

	// Review is the draft that waits, if there is one. It is only for reading: what
	// is posted comes from the state.
	Review *pr.Draft `json:"review,omitempty"`

	// Case is what the entry was decided from. A plan read from a file has none.
	Case *Case `json:"-"`
}

// Terms are what a change is approved on. A saved plan is carried out only
// where they still hold.
type Terms struct {
	Head      pr.Commit `json:"head,omitempty"`
	Settings  pr.Digest `json:"settings,omitempty"`
	Draft     pr.ID     `json:"draft,omitempty"`
	Words     pr.Digest `json:"words,omitempty"`     // of the draft's text
	Replaces  pr.Digest `json:"replaces,omitempty"`  // of the earlier posts on this head
	Questions pr.Digest `json:"questions,omitempty"` // of the replies that answers are drafted for
}

// An Action is a change to make.
type Action string

// The actions.
const (
	Review Action = "review" // draft it, then do what the post setting says
	Post   Action = "post"   // a draft is ready
	Resume Action = "resume" // a post was interrupted
	Adopt  Action = "adopt"  // the forge shows our review, and the state does not
	Answer Action = "answer" // draft answers to replies, and hold them
	Retire Action = "retire" // it was closed or merged

	Create Action = "create" // the schedule
	Update Action = "update"
	Delete Action = "delete"
)

// A Status says why something is left alone.
type Status string

// The statuses.
const (
	UpToDate Status = "up_to_date"
	Held     Status = "held"     // a draft waits for the user
	Skipped  Status = "skipped"  // by policy
	Deferred Status = "deferred" // it will be tried again
	Blocked  Status = "blocked"  // it needs the user
)

// Empty returns a plan with no entries, whose lists are there all the same.
func Empty() Plan {
	return Plan{Changes: []Entry{}, Unchanged: []Entry{}, Warnings: []string{}}
}

// Add puts an entry last in the list that it belongs to.
func (p *Plan) Add(e Entry) {
	if e.Action != "" {
		p.Changes = append(p.Changes, e)
	} else {
		p.Unchanged = append(p.Unchanged, e)
	}
}

// Failed reports whether any part of the workspace could not be planned.
func (p Plan) Failed() bool {
	return slices.ContainsFunc(p.Unchanged, func(e Entry) bool { return e.Failed })
}

// LeftAlone returns e as an entry without a change.
func (e Entry) LeftAlone(status Status, reason string) Entry {
	e.Status, e.Reason = status, reason
	e.Action, e.Posts, e.ModelRuns = "", false, 0
	return e
}

// Same reports whether two entries are the same change on the same terms.
func (e Entry) Same(other Entry) bool {
	return e.id() == other.id() && e.Action == other.Action && e.Terms == other.Terms
}

func (e Entry) id() string {
	return e.Account + " " + e.Address
}

// An Outcome is what came of one change.
type Outcome struct {
	Address string    `json:"address"`
	Account string    `json:"account,omitempty"`
	Title   string    `json:"title,omitempty"`
	Action  Action    `json:"action"`
	Result  Result    `json:"result"`
	Reason  string    `json:"reason,omitempty"`
	URL     string    `json:"url,omitempty"`  // of the review
	Usage   pr.Usage  `json:"usage,omitzero"` // in this run
	Draft   *pr.Draft `json:"review,omitempty"`
	Kept    string    `json:"kept,omitempty"` // the folder in which the checks ran
	// Warning says what went wrong without stopping the change.
	Warning string `json:"warning,omitempty"`
	// Passing marks a forge or a model that could not be reached, which may pass.
	Passing bool `json:"passing,omitempty"`
	// ReadOnly marks a review that was not posted because the account may not write.
	ReadOnly bool `json:"-"`
}

// A Result is one of the values below, or the Status that the pull request
// was left in.
type Result string

// The results of a change that ran to its end.
const (
	Posted    Result = "posted"
	Pending   Result = "pending" // left unsent on the forge
	Drafted   Result = "drafted"
	Adopted   Result = "adopted"
	Retired   Result = "retired"
	Scheduled Result = "scheduled"
	Removed   Result = "removed" // the schedule
	Failed    Result = "failed"
)
