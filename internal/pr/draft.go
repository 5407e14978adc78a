package pr

import (
	"encoding/json"
	"iter"
	"slices"
	"time"
)

// A Draft is a finished review that has been paid for. It belongs to a head, a
// merge base and the settings that it was made under.
type Draft struct {
	ID        ID        `json:"id"`
	CreatedAt time.Time `json:"created_at"`
	Head      Commit    `json:"head"`
	MergeBase Commit    `json:"merge_base"`
	Base      Commit    `json:"base"` // the base branch's tip at the time
	Settings  Digest    `json:"settings"`

	Status    DraftStatus `json:"status"`
	Previewed bool        `json:"previewed,omitempty"` // a person asked to read it first
	Seen      bool        `json:"seen,omitempty"`      // it has been shown to the user
	// Override is set when the user asked for this review by name.
	Override *Override `json:"override,omitempty"`

	Content

	Origin Origin `json:"origin"`
	Text   Text   `json:"text"`

	// Undo takes back the user's changes, starting with its last entry.
	Undo []Revision `json:"undo,omitempty"`
}

// Version changes whenever what the draft says does. Showing or holding a draft
// does not change it.
func (d Draft) Version() Digest {
	data, _ := json.Marshal([]any{d.Content, d.Text}) // these are plain data
	return DigestOf(string(d.ID), string(data))
}

// A Revision is what the user can change in a draft, as it was before one change.
type Revision struct {
	Count           int             `json:"count"`             // of the findings
	Changed         map[int]Finding `json:"changed,omitempty"` // by index
	Earlier         []FollowUp      `json:"earlier,omitempty"`
	Summary         string          `json:"summary,omitempty"`
	OriginalSummary *string         `json:"original_summary,omitempty"`
	Note            string          `json:"note,omitempty"`
	Verdict         Verdict         `json:"verdict,omitempty"`
	OwnVerdict      bool            `json:"own_verdict,omitempty"`
	Refused         *Refusal        `json:"verdict_refused,omitempty"`
}

// DraftStatus says what may happen to a draft next.
type DraftStatus string

// The statuses of a draft. Manual, Declined and Edited ones wait for the user.
const (
	Ready     DraftStatus = "ready"
	Manual    DraftStatus = "manual"
	Declined  DraftStatus = "declined"
	Edited    DraftStatus = "edited"
	Discarded DraftStatus = "discarded"
	Sent      DraftStatus = "sent"
)

// Gist counts a draft's findings for the user, and names its verdict if it has one.
func (d Draft) Gist() string {
	if d.Verdict == NoVerdict {
		return d.FullTally()
	}
	return d.FullTally() + "; verdict: " + string(d.Verdict)
}

// An Override lets a review go out without a trigger, and in spite of the
// earlier posts that it names.
type Override struct {
	Replaces []ID `json:"replaces,omitempty"`
}

// Content is what a review found.
type Content struct {
	Summary  string    `json:"summary"`
	Findings []Finding `json:"findings"` // the gravest first, and then those that the user added
	Read     int       `json:"files_read"`
	Unread   []Unread  `json:"unread,omitempty"`
	Unusable int       `json:"unusable,omitempty"` // how many findings only the Summary names

	Checks       []Check       `json:"checks,omitempty"`
	Architecture *Architecture `json:"architecture,omitempty"`
	Verdict      Verdict       `json:"verdict,omitempty"`
	Refused      *Refusal      `json:"verdict_refused,omitempty"`
	// Unfixed has the earlier findings that hold back an approval, because they were resolved and
	// not fixed. It is empty if there is another objection that the content does not show.
	Unfixed []Digest `json:"unfixed,omitempty"`
	// VerdictByFlag says that the command line allowed the verdict, and not the workspace.
	VerdictByFlag bool `json:"verdict_by_flag,omitempty"`
	// OwnVerdict says that Verdict is the user's choice, even if it is NoVerdict.
	OwnVerdict bool `json:"own_verdict,omitempty"`
	// Note is the user's own words, which open the summary.
	Note string `json:"note,omitempty"`
	// OriginalSummary is the reviewer's Summary, once the user has changed that.
	OriginalSummary *string `json:"original_summary,omitempty"`
	// Unreviewed says that the user started the draft, and that neither a model nor
	// the rules have read its diff.
	Unreviewed bool `json:"unreviewed,omitempty"`

	// Since is the earlier head from which a re-review took the author's changes.
	Since Commit `json:"since,omitempty"`
	// Earlier says what became of the findings that earlier reviews posted.
	Earlier []FollowUp `json:"earlier,omitempty"`
	// Complete says that a model has read all of the diff that is for one to read,
	// in this review or in those that it builds on.
	Complete bool `json:"complete,omitempty"`
}

// HasOwnWork reports whether the user has put words or a verdict of their own in the
// review, or restored a finding.
func (c Content) HasOwnWork() bool {
	return c.OwnVerdict || c.Note != "" || c.OriginalSummary != nil ||
		slices.ContainsFunc(c.Findings, func(f Finding) bool { return f.Touched() && !f.Dropped })
}

// FindingIDs returns the IDs of this review's findings, and of the earlier ones that it names.
func (c Content) FindingIDs() map[Digest]bool {
	ids := map[Digest]bool{}
	for _, f := range c.Findings {
		ids[f.ID] = true
	}
	for _, f := range c.Earlier {
		ids[f.Finding] = true
	}
	return ids
}

// A Refusal says why a verdict that was proposed is not given.
type Refusal struct {
	Verdict Verdict `json:"verdict"`
	Why     string  `json:"why"`
}

// Raised returns the findings that the author has been told of and that stand:
// those of this review, and those of earlier ones.
func (c Content) Raised() []Finding {
	var raised []Finding
	seen := map[Digest]bool{}
	for _, f := range c.Findings {
		// No verifier has seen a model's repeat, so only a rule's counts.
		if f.Placement != Withheld || f.Repeat && f.Rule != "" && !f.Dropped {
			raised, seen[f.ID] = append(raised, f), true
		}
	}
	for _, e := range c.Earlier {
		if !e.Fixed && !e.Dropped && !seen[e.Finding] {
			raised = append(raised, e.asFinding())
		}
	}
	return raised
}

// A FollowUp is a re-review's word on an earlier finding.
type FollowUp struct {
	Finding  Digest   `json:"finding"`
	Thread   string   `json:"thread,omitempty"` // ours and still open, if it was inline
	Path     string   `json:"path,omitempty"`
	Title    string   `json:"title"`
	Severity Severity `json:"severity,omitempty"` // empty if an edit on the forge removed it
	Category string   `json:"category,omitempty"` // set for a violation
	Fixed    bool     `json:"fixed"`              // otherwise it stands
	Dropped  bool     `json:"dropped,omitempty"`  // by the user, so it is never listed again
}

func (f FollowUp) asFinding() Finding {
	return Finding{ID: f.Finding, Claim: Claim{Path: f.Path, Severity: f.Severity, Title: f.Title, Category: f.Category}, Dropped: f.Dropped}
}

// StillOpen yields the earlier findings that are not fixed, each with its number in
// the draft. Their numbers follow those of the draft's own findings.
func (c Content) StillOpen() iter.Seq2[int, FollowUp] {
	return func(yield func(int, FollowUp) bool) {
		number := len(c.Findings)
		for _, f := range c.Earlier {
			if f.Fixed {
				continue
			}
			if number++; !yield(number, f) {
				return
			}
		}
	}
}

// DroppedEarlier returns the earlier findings that the user took out of this review.
func (c Content) DroppedEarlier() []Finding {
	var dropped []Finding
	for _, f := range c.Earlier {
		if f.Dropped {
			dropped = append(dropped, f.asFinding())
		}
	}
	return dropped
}

// A Baseline is the diff that a review is of. A later review under the same settings
// can build on it.
type Baseline struct {
	Head      Commit `json:"head"`
	MergeBase Commit `json:"merge_base"`
	Settings  Digest `json:"settings"` // empty unless the review is complete
}

// Baseline returns the draft's diff. No review builds on one with a muted major finding,
// because only posted findings are remembered, and it could then approve over that fault.
func (d Draft) Baseline() Baseline {
	b := Baseline{Head: d.Head, MergeBase: d.MergeBase}
	if d.Complete && !slices.ContainsFunc(d.Findings, Finding.IsMutedMajor) {
		b.Settings = d.Settings
	}
	return b
}

// Unread names a changed file that the review did not read in full.
type Unread struct {
	Path string `json:"path"`
	Why  string `json:"why"`
}

// Origin says who wrote a review, and on what authority.
type Origin struct {
	Reviewer  string `json:"reviewer"`            // type.name, as the workspace has it
	Recipient string `json:"recipient,omitempty"` // empty when no model took part
	Model     string `json:"model,omitempty"`
	Consent   Digest `json:"consent,omitempty"`
	Workspace Digest `json:"workspace"`
	Usage     Usage  `json:"usage,omitzero"` // of both reviewers

	Second SecondOrigin `json:"second,omitzero"` // zero unless a second reviewer took part
}

// SecondOrigin is the second reviewer's part of an Origin.
type SecondOrigin struct {
	Reviewer  string `json:"reviewer"`
	Recipient string `json:"recipient"`
	Model     string `json:"model,omitempty"`
	Consent   Digest `json:"consent"`
}

// Usage is what a reviewer reports having spent.
type Usage struct {
	InputTokens  int64   `json:"input_tokens,omitempty"`  // cached ones included
	CachedTokens int64   `json:"cached_tokens,omitempty"` // input read from a cache
	OutputTokens int64   `json:"output_tokens,omitempty"`
	USD          float64 `json:"usd,omitempty"`
	Estimated    bool    `json:"usd_estimated,omitempty"` // some of USD was not reported
}

// Plus returns the sum of two usages.
func (u Usage) Plus(v Usage) Usage {
	return Usage{
		InputTokens:  u.InputTokens + v.InputTokens,
		CachedTokens: u.CachedTokens + v.CachedTokens,
		OutputTokens: u.OutputTokens + v.OutputTokens,
		USD:          u.USD + v.USD,
		Estimated:    u.Estimated || v.Estimated,
	}
}

// CachedShare returns the part of the input that was read from a cache, from 0 to 1.
func (u Usage) CachedShare() float64 {
	if u.InputTokens <= 0 {
		return 0
	}
	return float64(u.CachedTokens) / float64(u.InputTokens)
}

// Text is a review in the Markdown that goes to the forge.
type Text struct {
	Summary  string    `json:"summary"`
	Listed   []Digest  `json:"listed,omitempty"` // the findings that are in the summary
	Spans    []Span    `json:"spans,omitempty"`  // where each of them is, until the text is marked
	Fixed    []Digest  `json:"fixed,omitempty"`  // the earlier findings that the summary calls fixed
	Comments []Comment `json:"comments,omitempty"`
	Verdict  Verdict   `json:"verdict,omitempty"`
}

// A Span is the bytes of a text from Start up to End.
type Span struct {
	Start int `json:"start"`
	End   int `json:"end"`
}

// A Comment is one inline comment of a Text.
type Comment struct {
	Finding Digest `json:"finding"`
	Anchor  Anchor `json:"anchor"`
	Body    string `json:"body"`
}

// A Price is what a model's tokens cost, in dollars for a million.
type Price struct {
	Input, CachedInput, Output float64
}

// Apply returns u with the cost of its tokens. Without a price, u stays as it is.
func (p *Price) Apply(u Usage) Usage {
	if p != nil {
		fresh := max(0, u.InputTokens-u.CachedTokens)
		u.USD = (p.Input*float64(fresh) + p.CachedInput*float64(u.CachedTokens) + p.Output*float64(u.OutputTokens)) / 1e6
	}
	return u
}
