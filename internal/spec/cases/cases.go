// Package cases is the file that a backtest runs: past changes, each with the defects
// that were mended later. People edit it, and write it by hand.
package cases

import (
	"cmp"
	"fmt"

	"github.com/mergelens/mergelens/internal/pr"
)

// FormatVersion is the version of the files that this program writes.
const FormatVersion = "1.0"

// The limits of one file, which may also have at most textfile.MaxSize bytes.
const (
	MaxCases   = 1000
	MaxDefects = 100 // of one case
)

// A File is a list of cases.
type File struct {
	FormatVersion string `json:"format_version"`
	Cases         []Case `json:"cases"`
}

// A Case is one past change. Its text is untrusted. In a file, its commits and those
// of its defects may be abbreviated.
type Case struct {
	Name    string    `json:"name"`
	Base    pr.Commit `json:"base"`
	Head    pr.Commit `json:"head"`
	Defects []Defect  `json:"defects"`
}

// A Defect is a fault that a change brought in. Its lines are those of the case's head.
type Defect struct {
	Path        string    `json:"path"`
	Line        int       `json:"line"`
	EndLine     int       `json:"end_line,omitempty"`
	Description string    `json:"description"`
	FixedBy     pr.Commit `json:"fixed_by,omitempty"`

	// FixSubject is the first line of the fix's message. A defect that was found in the
	// history starts with it as its Description, so any other Description is a person's.
	FixSubject string `json:"fix_subject,omitempty"`
	// Why says what in the history points to this defect.
	Why          string        `json:"why,omitempty"`
	Confirmation *Confirmation `json:"confirmation,omitempty"`
}

// A Confirmation is what a model that saw the fix says of a defect. It stands beside
// the defect's own members, and replaces none of them.
type Confirmation struct {
	Verdict     Verdict `json:"verdict"`
	Description string  `json:"description,omitempty"` // of a confirmed defect
	Reason      string  `json:"reason,omitempty"`      // for the verdict
	// Path, Line and EndLine are set together, if the model corrected the place.
	Path    string `json:"path,omitempty"`
	Line    int    `json:"line,omitempty"`
	EndLine int    `json:"end_line,omitempty"`
	// InsteadOf is the Place that the model corrected. Once a person has given the
	// defect another one, the correction does not apply.
	InsteadOf string `json:"instead_of,omitempty"`
	Model     string `json:"model,omitempty"`
}

// A Verdict says whether a defect is a fair test of a reviewer, or why not.
type Verdict string

// The verdicts.
const (
	Confirmed     Verdict = "confirmed"
	NotADefect    Verdict = "not_a_defect"
	NotIntroduced Verdict = "not_introduced" // by this change
	NotVisible    Verdict = "not_visible"    // to a reviewer of this change
)

// Verdicts returns the name of every verdict.
func Verdicts() []string {
	return []string{string(Confirmed), string(NotADefect), string(NotIntroduced), string(NotVisible)}
}

// NeedsConfirming reports whether d has a fix to look at, and no verdict yet.
func (d Defect) NeedsConfirming() bool { return d.Confirmation == nil && d.FixedBy != "" }

// Rejected reports whether d is to be left out of a backtest.
func (d Defect) Rejected() bool { return d.Confirmation != nil && d.Confirmation.Verdict != Confirmed }

// Place returns the path and the lines, as in "a.go:12-14".
func (d Defect) Place() string {
	return fmt.Sprintf("%s:%d-%d", d.Path, d.Line, max(d.Line, d.EndLine))
}

// Shown returns d with the best that is known of it: the model's place and description,
// except where a person has changed them.
func (d Defect) Shown() Defect {
	if c := d.Confirmation; c != nil {
		if c.Line > 0 && (c.InsteadOf == "" || c.InsteadOf == d.Place()) {
			d.Path, d.Line, d.EndLine = c.Path, c.Line, c.EndLine
		}
		if d.Description == "" || d.Description == d.FixSubject {
			d.Description = cmp.Or(c.Description, d.Description)
		}
	}
	d.Description, d.EndLine = cmp.Or(d.Description, d.FixSubject), max(d.Line, d.EndLine)
	return d
}
