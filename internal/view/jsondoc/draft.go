package jsondoc

import (
	"time"

	"github.com/mergelens/mergelens/internal/pr"
)

// A Draft is a review that is ready to post.
type Draft struct {
	ID        pr.ID          `json:"id"`
	CreatedAt time.Time      `json:"created_at"`
	Head      pr.Commit      `json:"head"`
	MergeBase pr.Commit      `json:"merge_base"`
	Base      pr.Commit      `json:"base"`
	Settings  pr.Digest      `json:"settings"`
	Status    pr.DraftStatus `json:"status"`
	Previewed bool           `json:"previewed,omitempty"`
	Seen      bool           `json:"seen,omitempty"`
	Override  *Override      `json:"override,omitempty"`

	Content

	Origin Origin `json:"origin"`
	Text   Text   `json:"text"`
}

// An Override is what the user allowed a post to replace.
type Override struct {
	Replaces []pr.ID `json:"replaces,omitempty"`
}

// Content is what a review found.
type Content struct {
	Summary       string        `json:"summary"`
	Findings      []Finding     `json:"findings"`
	Read          int           `json:"files_read"`
	Unread        []Unread      `json:"unread,omitempty"`
	Unusable      int           `json:"unusable,omitempty"`
	Checks        []Check       `json:"checks,omitempty"`
	Architecture  *Architecture `json:"architecture,omitempty"`
	Verdict       pr.Verdict    `json:"verdict,omitempty"`
	Refused       *Refusal      `json:"verdict_refused,omitempty"`
	VerdictByFlag bool          `json:"verdict_by_flag,omitempty"`
	OwnVerdict    bool          `json:"own_verdict,omitempty"`
	Note          string        `json:"note,omitempty"`
	Unreviewed    bool          `json:"unreviewed,omitempty"`
	Since         pr.Commit     `json:"since,omitempty"`
	Earlier       []FollowUp    `json:"earlier,omitempty"`
	Complete      bool          `json:"complete,omitempty"`
}

// A Refusal is a verdict that was proposed and not given.
type Refusal struct {
	Verdict pr.Verdict `json:"verdict"`
	Why     string     `json:"why"`
}

// A FollowUp is what became of an earlier finding.
type FollowUp struct {
	Finding  pr.Digest   `json:"finding"`
	Thread   string      `json:"thread,omitempty"`
	Path     string      `json:"path,omitempty"`
	Title    string      `json:"title"`
	Severity pr.Severity `json:"severity,omitempty"`
	Category string      `json:"category,omitempty"`
	Fixed    bool        `json:"fixed"`
	Dropped  bool        `json:"dropped,omitempty"`
}

// An Unread is a file that the reviewer did not read.
type Unread struct {
	Path string `json:"path"`
	Why  string `json:"why"`
}

// An Origin is who made a review, and at what cost.
type Origin struct {
	Reviewer  string    `json:"reviewer"`
	Recipient string    `json:"recipient,omitempty"`
	Model     string    `json:"model,omitempty"`
	Consent   pr.Digest `json:"consent,omitempty"`
	Workspace pr.Digest `json:"workspace"`
	Usage     Usage     `json:"usage,omitzero"`

	Second SecondOrigin `json:"second,omitzero"`
}

// A SecondOrigin is the second reviewer that took part in a review.
type SecondOrigin struct {
	Reviewer  string    `json:"reviewer"`
	Recipient string    `json:"recipient"`
	Model     string    `json:"model,omitempty"`
	Consent   pr.Digest `json:"consent"`
}

// Usage is what model runs used.
type Usage struct {
	InputTokens  int64   `json:"input_tokens,omitempty"`
	CachedTokens int64   `json:"cached_tokens,omitempty"`
	OutputTokens int64   `json:"output_tokens,omitempty"`
	USD          float64 `json:"usd,omitempty"`
	Estimated    bool    `json:"usd_estimated,omitempty"`
}

// Text is a review as it is posted.
type Text struct {
	Summary  string      `json:"summary"`
	Listed   []pr.Digest `json:"listed,omitempty"`
	Spans    []Span      `json:"spans,omitempty"`
	Fixed    []pr.Digest `json:"fixed,omitempty"`
	Comments []Comment   `json:"comments,omitempty"`
	Verdict  pr.Verdict  `json:"verdict,omitempty"`
}

// A Span is a part of a summary.
type Span struct {
	Start int `json:"start"`
	End   int `json:"end"`
}

// A Comment is an inline comment.
type Comment struct {
	Finding pr.Digest `json:"finding"`
	Anchor  Anchor    `json:"anchor"`
	Body    string    `json:"body"`
}
