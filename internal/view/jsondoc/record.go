package jsondoc

import (
	"time"

	"github.com/mergelens/mergelens/internal/pr"
)

// A Record is the history of one pull request.
type Record struct {
	Subject

	Attempts []Attempt       `json:"attempts"`
	Drafts   []Draft         `json:"drafts"`
	Posts    []Post          `json:"posts"`
	Answers  []DraftedAnswer `json:"answers,omitempty"`

	Findings []TrackedFinding `json:"findings,omitzero" stored:"no"`
}

// A DraftedAnswer is a reply that the reviewer drafted.
type DraftedAnswer struct {
	ID        pr.ID          `json:"id"`
	CreatedAt time.Time      `json:"created_at"`
	Finding   pr.Digest      `json:"finding"`
	Answers   string         `json:"answers"`
	Head      pr.Commit      `json:"head"`
	Status    pr.DraftStatus `json:"status"`
	Stance    pr.Stance      `json:"stance"`
	Text      string         `json:"text"`
	Original  string         `json:"original,omitempty"`
	Origin    Origin         `json:"origin"`
}

// A Subject is the pull request that a record is about.
type Subject struct {
	Address           pr.Address `json:"address"`
	Key               Key        `json:"key"`
	NodeID            string     `json:"node_id,omitempty"`
	Account           string     `json:"account"`
	Head              pr.Commit  `json:"head"`
	BaseBranch        string     `json:"base_branch,omitempty"`
	Title             string     `json:"title"`
	URL               string     `json:"url,omitempty"`
	UpdatedAt         time.Time  `json:"updated_at"`
	RetiredAt         time.Time  `json:"retired_at,omitzero"`
	PostsAtWithdrawal int        `json:"posts_at_withdrawal,omitempty"`
}

// A Key is the forge's own IDs for a pull request.
type Key struct {
	Host   string    `json:"host"`
	UserID string    `json:"user_id"`
	RepoID string    `json:"repository_id"`
	Number pr.Number `json:"number"`
}

// An Attempt is one try at a review.
type Attempt struct {
	ID        pr.ID      `json:"id"`
	Head      pr.Commit  `json:"head"`
	StartedAt time.Time  `json:"started_at"`
	EndedAt   time.Time  `json:"ended_at,omitzero"`
	Outcome   pr.Outcome `json:"outcome"`
	Error     string     `json:"error,omitempty"`
	Replace   bool       `json:"replace,omitempty"`
	Origin    Origin     `json:"origin"`
	TooLarge  *Size      `json:"too_large,omitempty"`
	Question  Question   `json:"question,omitzero"`
}

// A Question is the remark that an answer is drafted for.
type Question struct {
	Finding pr.Digest `json:"finding"`
	Remark  string    `json:"remark"`
}

// A Size is the size of a change that was too large.
type Size struct {
	Lines   int       `json:"lines"`
	Counted pr.Digest `json:"counted"`
}

// A Post is one review that was sent to a forge.
type Post struct {
	ID       pr.ID         `json:"id"`
	Draft    pr.ID         `json:"draft,omitempty"`
	Head     pr.Commit     `json:"head"`
	Requests []pr.Digest   `json:"requests,omitempty"`
	Baseline Baseline      `json:"baseline,omitzero"`
	Override *Override     `json:"override,omitempty"`
	Unsent   bool          `json:"unsent,omitempty"`
	Text     Text          `json:"text"`
	Status   pr.PostStatus `json:"status"`
	Note     string        `json:"note,omitempty"`
	URL      string        `json:"url,omitempty"`
	Placed   []pr.Digest   `json:"placed,omitempty"`
	Folded   []pr.Digest   `json:"folded,omitempty"`
	Writing  pr.Digest     `json:"writing,omitempty"`
	Failures []string      `json:"failures,omitempty"`
	SentAt   time.Time     `json:"sent_at"`
	FailedAt time.Time     `json:"failed_at,omitzero"`

	RequestedAt time.Time    `json:"requested_at,omitzero"`
	Reply       *PostedReply `json:"reply,omitempty"`
}

// A PostedReply is set on a post that answers in a finding's thread.
type PostedReply struct {
	Finding  pr.Digest `json:"finding"`
	Thread   string    `json:"thread,omitempty"`
	Answers  string    `json:"answers,omitempty"`
	Resolve  bool      `json:"resolve,omitempty"`
	Withdraw bool      `json:"withdraw,omitempty"`
}

// A Baseline is the diff that a review covered.
type Baseline struct {
	Head      pr.Commit `json:"head"`
	MergeBase pr.Commit `json:"merge_base"`
	Settings  pr.Digest `json:"settings"`
}

// A Disclosure is the code that one model run was given.
type Disclosure struct {
	ID        pr.ID      `json:"id"`
	At        time.Time  `json:"at"`
	Machine   string     `json:"machine"`
	Account   string     `json:"account"`
	Address   pr.Address `json:"address"`
	Commit    pr.Commit  `json:"commit"`
	Recipient string     `json:"recipient"`
	Model     string     `json:"model,omitempty"`
	Consent   pr.Digest  `json:"consent"`
	Paths     []string   `json:"paths"`
	Usage     Usage      `json:"usage,omitzero"`
}

// Spend is what reviews have cost.
type Spend struct {
	Reviews int     `json:"reviews"`
	USD     float64 `json:"usd"`
}
