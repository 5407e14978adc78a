package pr

import "time"

// Capabilities are what a kind of forge can do. Code branches on these, never
// on a forge's name.
type Capabilities struct {
	Teams       bool // a review can be requested from a team
	Ranges      bool // a comment can cover several lines
	Unsent      bool // a review can be left unsent, for the user to finish
	Resolve     bool // a thread can be resolved, unless the server is too old
	Reactions   bool // the reactions to a comment can be read
	Suggestions bool // a suggestion block can be applied with one click
	Verdicts    bool // a review can approve or request changes, unless it is of one's own work
	CI          bool // the results of CI can be read
	Issues      bool // issues can be read

	// EscapesHTML says that HTML in a comment is shown as text, so nothing can be folded.
	EscapesHTML bool

	// SuggestionReach is set where a suggestion replaces only the last line of its
	// comment, unless it says how many lines above go too. It is the most that can.
	SuggestionReach int
	// RemovalsBlockSuggestions says that a suggestion cannot be applied if the diff has
	// a removed line within its range.
	RemovalsBlockSuggestions bool

	// Piecewise says that each comment takes a write of its own. PullRequest then
	// lists each of the account's comments among its Reviews, as Loose, and none
	// that is unsent. A request stays open after a review.
	Piecewise bool
	// BlindRequests says that nothing tells a new request from one that stayed open,
	// so a Request has no ID. Observe lists all requests of a repository that it checks.
	BlindRequests bool

	// CostlyReads says that each pull request takes calls of its own to read.
	CostlyReads bool
	// Rationed says that an account has only so many calls in an hour, and that
	// Observe keeps within them if its Query says how many are Spent.
	Rationed bool

	MaxBody       int           // bytes in one summary or comment
	MaxComments   int           // inline comments in one review
	WriteInterval time.Duration // least time between two writes to one host

	// UpdateDelay is how long after a pull request's UpdatedAt a further change may
	// leave that time as it is.
	UpdateDelay time.Duration

	// MaxFileDiff is the largest diff of one file that takes comments. Zero is no limit.
	MaxFileDiff DiffSize
}

// A DiffSize measures the hunks of one file.
type DiffSize struct{ Lines, Bytes int }

// Shows reports whether the forge shows a file's diff, and so takes comments on it.
func (c Capabilities) Shows(diff DiffSize) bool {
	most := c.MaxFileDiff
	return most == DiffSize{} || diff.Lines <= most.Lines && diff.Bytes <= most.Bytes
}
