package pr

import (
	"cmp"
	"time"
)

// A Listing is what a forge last showed of a pull request that needs the user, so that the
// inbox opens without asking again. For a blocked repository or account it has only the
// address and the reason. Its text is untrusted.
type Listing struct {
	Ref

	Account string `json:"account"`
	Due     Due    `json:"due,omitempty"`
	Reason  string `json:"reason,omitempty"` // why it is blocked or put off
	// Workspace is the path of the one whose run first listed it.
	Workspace string `json:"workspace,omitempty"`

	Title       string    `json:"title,omitempty"`
	Description string    `json:"description,omitempty"`
	URL         string    `json:"url,omitempty"`
	Author      string    `json:"author,omitempty"`
	Head        Commit    `json:"head,omitempty"`
	Additions   int       `json:"additions,omitempty"`
	Deletions   int       `json:"deletions,omitempty"`
	CI          CIState   `json:"ci,omitempty"`
	Closed      bool      `json:"closed,omitempty"`
	Requested   bool      `json:"requested,omitempty"`
	Since       time.Time `json:"since,omitzero"`    // when it began to wait for the user
	Replies     int       `json:"replies,omitempty"` // how many wait for the user's answer

	// These are of the account's last review, whoever wrote it.
	ReviewedHead Commit    `json:"reviewed_head,omitempty"`
	ReviewedAt   time.Time `json:"reviewed_at,omitzero"`
}

// Due says what a plan found that a listing needs. It is empty if the record alone tells.
type Due string

// What can be due.
const (
	ReviewDue Due = "review"
	RepairDue Due = "repair" // it is blocked
)

// ID names a listing by its account and its address.
func (l Listing) ID() string { return l.Account + " " + l.Address.Fold().String() }

// Showing returns l with what the forge shows of p. It keeps what the forge has left out.
func (l Listing) Showing(p PullRequest) Listing {
	if l.Head != p.Head {
		l.CI, l.Additions, l.Deletions, l.Since = CIUnknown, 0, 0, time.Time{}
	}
	l.Ref, l.Head, l.Closed, l.Requested = p.Ref, p.Head, p.State != Open, len(p.Requests) > 0
	l.Title, l.Description, l.URL, l.Author = p.Title, p.Body, p.URL, p.Author
	l.CI = cmp.Or(StateOf(p.Jobs), p.CI, l.CI)
	if p.Additions+p.Deletions > 0 {
		l.Additions, l.Deletions = p.Additions, p.Deletions
	}
	if l.Requested && !p.Requests[0].At.IsZero() {
		l.Since = p.Requests[0].At.UTC()
	} else if l.Since.IsZero() {
		l.Since = p.UpdatedAt.UTC()
	}
	if r, ok := last(p.Reviews, func(r Review) bool { return !r.Unsent && !r.Loose && r.Commit != "" }); ok {
		l.ReviewedHead, l.ReviewedAt = r.Commit, r.At.UTC()
	}
	return l
}
