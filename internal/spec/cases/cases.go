// Package cases is the file that a backtest runs: past changes, each with the defects
// that were mended later. People edit it, and write it by hand.
package cases

import "github.com/mergelens/mergelens/internal/pr"

// A File is a list of cases.
type File struct {
	FormatVersion string `json:"format_version"`
	Cases         []Case `json:"cases"`
}

// A Case is one past change. Its text is untrusted.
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
}
