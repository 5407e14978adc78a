package web

import (
	"time"

	"github.com/mergelens/mergelens/internal/report"
)

type reportPage struct {
	run

	Earlier *run // the newest report, when the last run added none
}

// A run is a report.Run with its items sorted under headings.
type run struct {
	report.Run

	Kind    report.Kind // of the most urgent item
	Summary string
	Took    time.Duration
	Groups  []group
	Quiet   group
}

type group struct {
	Kind    report.Kind
	Heading string
	Items   []report.Item
}

func newRun(r report.Run) run {
	sorted := run{
		Run: r, Kind: report.Quiet, Summary: r.Summary(), Took: r.EndedAt.Sub(r.StartedAt).Round(time.Second),
		Quiet: group{report.Quiet, "Left alone", r.Of(report.Quiet)},
	}
	for _, g := range []group{
		{Kind: report.Failure, Heading: "Failed or blocked"},
		{Kind: report.Attention, Heading: "Drafts waiting for you"},
		{Kind: report.Reply, Heading: "Replies waiting for you"},
		{Kind: report.Reviewed, Heading: "Reviewed"},
		{Kind: report.Offline, Heading: "Could not be reached"},
		{Kind: report.Upkeep, Heading: "Other changes"},
	} {
		if g.Items = r.Of(g.Kind); len(g.Items) > 0 {
			sorted.Groups = append(sorted.Groups, g)
		}
	}
	if r.Error != "" {
		sorted.Kind = report.Failure
	} else if len(sorted.Groups) > 0 {
		sorted.Kind = sorted.Groups[0].Kind
	}
	return sorted
}

// Report draws one run.
func Report(r report.Run) ([]byte, error) { return Latest(r, nil) }

// Latest draws the last run, and under it an earlier report if there is one.
func Latest(last report.Run, earlier *report.Run) ([]byte, error) {
	page := reportPage{run: newRun(last)}
	if earlier != nil {
		page.Earlier = new(newRun(*earlier))
	}
	return render("report", page)
}

// Pruned draws the notice that takes a report's place. It tells only the date.
func Pruned(r report.Run) ([]byte, error) {
	return render("pruned", struct {
		At            time.Time
		Days, Reports int
	}{r.EndedAt, report.MaxDays, report.MaxReports})
}
