package pr

import "time"

// A PullRequest is what a forge says of one pull request to one account. All of
// its text is untrusted.
type PullRequest struct {
	Ref

	URL       string
	Title     string
	Body      string
	Author    string
	State     State
	Draft     bool
	Fork      bool // its head is in another repository, or that is not known
	Labels    []string
	UpdatedAt time.Time

	// Past is set for a change that is reviewed as it was, some time after it was made.
	// The review must not see anything that came later.
	Past bool `json:"-"`

	// CI sums up the head's jobs. Some forges show it only with the Jobs.
	CI CIState
	// Jobs take a call of their own, so they are nil unless a run has had to ask for them.
	Jobs []Job

	Head       Commit
	HeadBranch string
	Base       Commit // the tip of the base branch, which is not the merge base
	BaseBranch string

	Additions, Deletions int

	// Requests are the open review requests for the account and its teams.
	Requests []Request
	// EndedRequests are the IDs of requests for teams that were withdrawn, made again or
	// answered by a review of the account's. A request that only a reply cleared is not among them.
	EndedRequests []string
	// Reviews are all that the account itself wrote here, oldest first. A reply is
	// none, even where the forge stores it as one.
	Reviews []Review
}

// A Ref is enough to find a pull request on its forge again.
type Ref struct {
	Address Address `json:"address"`
	Key     Key     `json:"key"`
	NodeID  string  `json:"node_id,omitempty"` // where the forge has a global id
}

// State says whether a pull request is still open.
type State string

// The states of a pull request.
const (
	Open   State = "open"
	Closed State = "closed"
	Merged State = "merged"
)

// A Request asks the account, or one of its teams, for a review.
type Request struct {
	// ID stays the same while the request is open, and differs for a new one. It
	// is empty where the forge gives no way to tell.
	ID   string
	Team string    // owner/name; empty for a direct request
	At   time.Time // zero if unknown
}

// A Review is one review by the account, written by mergelens or by hand.
type Review struct {
	ID      string
	URL     string
	Body    string
	Commit  Commit
	At      time.Time
	Verdict Verdict
	Inline  int // how many inline comments it holds

	// Loose marks a single comment, on a forge that has no reviews as such. Unlike
	// a verdict, one that the user wrote answers no request.
	Loose bool

	// Unsent marks a review that only the account can see so far. Only such a
	// review has its InlineBodies read.
	Unsent       bool
	InlineBodies []string
}

// A Verdict is what a review concludes.
type Verdict string

// The verdicts. A plain comment has none.
const (
	NoVerdict      Verdict = ""
	Approve        Verdict = "approve"
	RequestChanges Verdict = "request_changes"
)

// A Thread is one conversation on a pull request. Remarks on the whole of it,
// review summaries among them, are threads without a Path.
type Thread struct {
	ID       string
	Path     string
	Line     int
	Resolved bool
	Outdated bool
	Remarks  []Remark // oldest first
	// Reactions are set by a forge that sends them with the thread, so that it need not be asked again.
	Reactions Reactions
}

// A Remark is one comment in a Thread.
type Remark struct {
	ID     string    `json:"id"`
	URL    string    `json:"url,omitempty"`
	Author string    `json:"author"`
	Own    bool      `json:"own,omitempty"` // the forge says that the account wrote it
	Bot    bool      `json:"bot,omitempty"` // the forge says that its author is no person
	Body   string    `json:"body"`
	At     time.Time `json:"at"`
}
