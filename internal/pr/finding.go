package pr

import "slices"

// Severity says how much a finding matters.
type Severity string

// The severities.
const (
	Critical Severity = "critical"
	Major    Severity = "major"
	Minor    Severity = "minor"
	Nit      Severity = "nit"
)

// Severities returns every severity, the gravest first.
func Severities() []Severity {
	return []Severity{Critical, Major, Minor, Nit}
}

// Compare orders the graver severity first, and none at all last.
func (s Severity) Compare(other Severity) int {
	order := append(Severities(), "")
	return slices.Index(order, s) - slices.Index(order, other)
}

// Slight reports whether s is known to be one that need not hold a merge.
func (s Severity) Slight() bool { return s == Minor || s == Nit }

// Side picks one of the two versions that a diff compares.
type Side string

// The sides of a diff.
const (
	HeadSide Side = "head"
	BaseSide Side = "base"
)

// A Claim is a fault as a reviewer states it. Nothing in it has been checked.
type Claim struct {
	Path       string   `json:"path"`
	Line       int      `json:"line"`
	EndLine    int      `json:"end_line,omitempty"`
	Side       Side     `json:"side,omitempty"` // empty means the head
	Quote      string   `json:"quote,omitempty"`
	Severity   Severity `json:"severity"`
	Title      string   `json:"title,omitempty"`
	Category   string   `json:"category,omitempty"`
	Comment    string   `json:"comment"`
	Suggestion *string  `json:"suggestion,omitempty"` // replaces the lines; empty deletes them
}

// Words returns all that a claim says: its title, its comment and its suggestion.
func (c Claim) Words() string {
	if c.Suggestion == nil {
		return c.Title + "\n" + c.Comment
	}
	return c.Title + "\n" + c.Comment + "\n" + *c.Suggestion
}

// A Finding is a claim that has been looked up in the diff and given its place
// in a review.
type Finding struct {
	Claim

	// ID follows the code and not the wording, so it survives moved lines.
	ID   Digest `json:"id"`
	Rule string `json:"rule,omitempty"` // set when no model found it
	// FoundBy names the reviewers whose finders reported it, each as type.name.
	FoundBy []string `json:"found_by,omitempty"`
	// Evidence and Proof are set together, by mergelens and never by a model.
	Evidence Evidence `json:"evidence,omitempty"`
	Proof    *Proof   `json:"proof,omitempty"`

	Anchor *Anchor `json:"anchor,omitempty"` // nil when it has no place in the diff
	// Applies says that Suggestion replaces exactly the anchored lines.
	Applies bool   `json:"suggestion_applies,omitempty"`
	Excerpt []Line `json:"excerpt,omitempty"` // the code around it, without secrets
	// SpansRemoved says that the diff has a removed line between the anchored ones.
	SpansRemoved bool `json:"spans_removed,omitempty"`
	// Unshown says that its file's diff is too large for the forge to show.
	Unshown bool `json:"diff_too_large,omitempty"`

	Placement Placement `json:"placement"`
	Why       string    `json:"why,omitempty"`      // why it is not inline
	Dropped   bool      `json:"dropped,omitempty"`  // by the user, so it is never raised again
	Rejected  bool      `json:"rejected,omitempty"` // by the verifier, or merged into another
	Repeat    bool      `json:"repeat,omitempty"`   // of one that was posted before
	Muted     bool      `json:"muted,omitempty"`    // by the mute setting, and for no other reason
	// WhyUnmuted is what Why was before the finding was muted.
	WhyUnmuted string `json:"why_unmuted,omitempty"`

	Own      bool `json:"own,omitempty"`      // the user wrote it; it may have no severity
	Reworded bool `json:"reworded,omitempty"` // the user changed the words of a model or a rule
	Restored bool `json:"restored,omitempty"` // the user brought it back after it was withheld
	// Outdated says that the user wrote or changed it, and that its code has changed
	// since. It is withheld.
	Outdated bool `json:"outdated,omitempty"`
	// Original is its Words as they were before the user reworded them.
	Original string `json:"original,omitempty"`
}

// Touched reports whether the user wrote the finding, reworded it or restored it.
func (f Finding) Touched() bool { return f.Own || f.Reworded || f.Restored }

// IsMutedMajor reports whether only the mute setting keeps a major finding from the author.
func (f Finding) IsMutedMajor() bool { return f.Muted && f.Severity == Major }

// Evidence says what a finding rests on, beyond the word of a model.
type Evidence string

// Reproduced is the evidence of a finding that has a Proof.
const Reproduced Evidence = "reproduced"

// A Proof is a test that mergelens saw fail twice at the head, and pass on another
// version of the code. Its text is untrusted.
type Proof struct {
	Path     string  `json:"path"`
	Content  string  `json:"content"`
	Command  string  `json:"command"`
	Output   string  `json:"output"` // of the failure at the head
	PassedOn Control `json:"passed_on"`
}

// A Control is the version of the code on which a Proof's test passed.
type Control string

// The controls.
const (
	OnBase       Control = "base"
	OnSuggestion Control = "suggestion" // the head, with the finding's suggestion applied
)

// SetProof gives f a proof, or with nil takes it away.
func (f *Finding) SetProof(p *Proof) {
	if f.Proof, f.Evidence = p, ""; p != nil {
		f.Evidence = Reproduced
	}
}

// Placement says where in a review a finding goes.
type Placement string

// The placements.
const (
	Inline    Placement = "inline"
	InSummary Placement = "summary"
	Withheld  Placement = "withheld"
)

// An Anchor is a run of lines within one hunk of the diff.
type Anchor struct {
	Path    string   `json:"path"`
	OldPath string   `json:"old_path,omitempty"` // set for a renamed file
	Side    Side     `json:"side"`
	Start   Position `json:"start"`
	End     Position `json:"end"`
}

// A Position is a line's number in each version, or 0 where it is absent.
type Position struct {
	Base int `json:"base,omitempty"`
	Head int `json:"head,omitempty"`
}

// On returns the line's number on one side.
func (p Position) On(side Side) int {
	if side == BaseSide {
		return p.Base
	}
	return p.Head
}

// A Line is one line of a diff, without its line ending.
type Line struct {
	Position

	Text string `json:"text"`
}
