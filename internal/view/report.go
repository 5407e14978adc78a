package view

import "github.com/mergelens/mergelens/internal/report"

// Reports lists reports, for `report ID`.
func (t Text) Reports(runs []report.Run) {
	if len(runs) == 0 {
		t.Say("There is no report. A run adds one when it does something, or something newly needs you.")
		return
	}
	table(t, []string{"ID", "WHEN", "OUTCOME"}, runs, func(run report.Run) []string {
		return []string{string(run.ID), when(run.EndedAt), run.Summary()}
	})
}

// ReportLabel names a report in one line, which holds none of its untrusted text.
func ReportLabel(run report.Run) string {
	return when(run.EndedAt) + "  " + run.Summary()
}
