package jsondoc

import (
	"time"

	"github.com/mergelens/mergelens/internal/pr"
)

// A Finding is one problem that a review found.
type Finding struct {
	Path         string       `json:"path"`
	Line         int          `json:"line"`
	EndLine      int          `json:"end_line,omitempty"`
	Side         pr.Side      `json:"side,omitempty"`
	Quote        string       `json:"quote,omitempty"`
	Severity     pr.Severity  `json:"severity"`
	Title        string       `json:"title,omitempty"`
	Category     string       `json:"category,omitempty"`
	Comment      string       `json:"comment"`
	Suggestion   *string      `json:"suggestion,omitempty"`
	ID           pr.Digest    `json:"id"`
	Rule         string       `json:"rule,omitempty"`
	FoundBy      []string     `json:"found_by,omitempty"`
	Evidence     pr.Evidence  `json:"evidence,omitempty"`
	Proof        *Proof       `json:"proof,omitempty"`
	Anchor       *Anchor      `json:"anchor,omitempty"`
	Applies      bool         `json:"suggestion_applies,omitempty"`
	Excerpt      []Line       `json:"excerpt,omitempty"`
	SpansRemoved bool         `json:"spans_removed,omitempty"`
	Unshown      bool         `json:"diff_too_large,omitempty"`
	Placement    pr.Placement `json:"placement"`
	Why          string       `json:"why,omitempty"`
	Dropped      bool         `json:"dropped,omitempty"`
	Rejected     bool         `json:"rejected,omitempty"`
	Repeat       bool         `json:"repeat,omitempty"`
	Muted        bool         `json:"muted,omitempty"`
	Own          bool         `json:"own,omitempty"`
	Reworded     bool         `json:"reworded,omitempty"`
	Restored     bool         `json:"restored,omitempty"`
	Outdated     bool         `json:"outdated,omitempty"`
	Original     string       `json:"original,omitempty"`

	// Outcome is set in a history, once the finding was posted or dropped.
	Outcome pr.FindingOutcome `json:"outcome,omitempty" stored:"no"`
}

// A Proof is a test that failed twice at the head, and passed on the base or with the suggestion.
type Proof struct {
	Path     string     `json:"path"`
	Content  string     `json:"content"`
	Command  string     `json:"command"`
	Output   string     `json:"output"`
	PassedOn pr.Control `json:"passed_on"`
}

// An Anchor is the lines that a comment is on.
type Anchor struct {
	Path    string   `json:"path"`
	OldPath string   `json:"old_path,omitempty"`
	Side    pr.Side  `json:"side"`
	Start   Position `json:"start"`
	End     Position `json:"end"`
}

// A Position is a line's number on each side of a diff.
type Position struct {
	Base int `json:"base,omitempty"`
	Head int `json:"head,omitempty"`
}

// A Line is a line of a diff.
type Line struct {
	Position

	Text string `json:"text"`
}

// A Check is one step of the project's own checks.
type Check struct {
	Step     pr.Step        `json:"step"`
	Command  string         `json:"command,omitempty"`
	Status   pr.CheckStatus `json:"status"`
	Why      string         `json:"why,omitempty"`
	Duration time.Duration  `json:"duration_ns,omitempty"`
	Output   string         `json:"output,omitempty"`
	Failures []Failure      `json:"failures,omitempty"`
	Omitted  int            `json:"failures_omitted,omitempty"`
	Partial  bool           `json:"partial,omitempty"`
}

// A Failure is a test that failed.
type Failure struct {
	Name  string   `json:"name"`
	Cause pr.Cause `json:"cause"`
}

// Architecture is the result of the architecture rules.
type Architecture struct {
	Rules     string   `json:"rules,omitempty"`
	Score     int      `json:"score"`
	Unchecked []string `json:"unchecked,omitempty"`
	Error     string   `json:"error,omitempty"`
}
