package view

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/mergelens/mergelens/internal/draft/outcome"
	"github.com/mergelens/mergelens/internal/pr"
)

// An OutcomeRow says in words what became of one finding.
type OutcomeRow struct {
	Number, Outcome, Severity, Place, Title string
}

// OutcomeRows has one for each finding of a record that was posted or dropped.
func OutcomeRows(r pr.Record) []OutcomeRow {
	var rows []OutcomeRow
	for _, f := range outcome.Of(r) {
		opening, _, _ := strings.Cut(f.Comment, "\n")
		row := OutcomeRow{"-", string(f.Outcome), cmp.Or(string(f.Severity), "-"), Location(f.Finding), clip(cmp.Or(f.Title, opening), 60)}
		if f.Number > 0 {
			row.Number = strconv.Itoa(f.Number)
		}
		if f.Own {
			row.Title += " (yours)"
		} else if f.Reworded {
			row.Title += " (reworded)"
		}
		rows = append(rows, row)
	}
	return rows
}

// Outcomes writes what became of a record's findings, if any was posted or dropped.
func (t Text) Outcomes(r pr.Record) {
	if rows := OutcomeRows(r); len(rows) > 0 {
		t.line()
		table(t, []string{"FINDING", "OUTCOME", "SEVERITY", "PLACE", "TITLE"}, rows, func(r OutcomeRow) []string {
			return []string{r.Number, r.Outcome, r.Severity, r.Place, r.Title}
		})
	}
}

// Meaning explains an outcome in a few words.
func Meaning(o pr.FindingOutcome) string {
	return map[pr.FindingOutcome]string{
		pr.FindingFixed:     "a later review confirmed the fix",
		pr.FindingChanged:   "its code changed, and no review has confirmed a fix",
		pr.FindingOpen:      "nothing is known to have happened to it",
		pr.FindingIgnored:   "merged with its code unchanged",
		pr.FindingDismissed: "resolved or given a thumbs down, with its code unchanged",
		pr.FindingWithdrawn: "you conceded it",
		pr.FindingDropped:   "you did not post it",
	}[o]
}
