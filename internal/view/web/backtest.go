package web

import (
	"slices"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/report/score"
	"github.com/mergelens/mergelens/internal/view"
)

type backtestPage struct {
	view.BacktestSummary

	Comparing bool
	Intervals []interval // of each contender, if there are figures
	Cases     []pastChange
}

// An interval draws a recall as a mark within its 95% interval, on a scale from 0 to 100%.
type interval struct {
	Share, Low, Width percent
}

type pastChange struct {
	Name       string
	Base, Head pr.Commit
	Defects    []knownDefect
	Others     []statement // each contender's findings that name no known defect
	OtherCount int
}

type knownDefect struct {
	score.Defect

	Place      string
	Fix        fixDiff
	OnlyBy     string // the one contender that found it, in a comparison
	Statements []statement
}

// A statement is what one contender said.
type statement struct {
	Contender, Outcome, Why string
	Findings                []pr.Finding
}

// Backtest draws each known defect, the fix that it needed, and what the reviews said.
func Backtest(r score.Result) ([]byte, error) {
	page := backtestPage{BacktestSummary: view.SummarizeBacktest(r), Comparing: len(r.Contenders) > 1}
	for _, t := range page.Tallies {
		if e, ok := t.Recall.Estimate(); ok {
			page.Intervals = append(page.Intervals, interval{Share: percent(100 * e.Share), Low: percent(100 * e.Low), Width: percent(100 * (e.High - e.Low))})
		}
	}
	for _, c := range r.Cases {
		page.Cases = append(page.Cases, newPastChange(c, r.Contenders))
	}
	comparison, _ := r.Compare()
	for i, refs := range comparison.Only {
		for _, ref := range refs {
			page.Cases[ref.Case].Defects[ref.Defect].OnlyBy = r.Contenders[i]
		}
	}
	return render("backtest", page)
}

func newPastChange(c score.Case, contenders []string) pastChange {
	change := pastChange{Name: c.Name, Base: c.Base, Head: c.Head}
	for d, defect := range c.Defects {
		known := knownDefect{
			Defect: defect, Place: view.DefectPlace(defect.Path, defect.Line, defect.EndLine), Fix: newFixDiff(startAt(defect.FixDiff, defect.Path)),
		}
		for i, name := range contenders {
			known.Statements = append(known.Statements, newStatement(name, c.Review(i), d))
		}
		change.Defects = append(change.Defects, known)
	}
	for i, name := range contenders {
		others := unmatched(c.Review(i))
		change.Others = append(change.Others, statement{Contender: name, Findings: others})
		change.OtherCount += len(others)
	}
	return change
}

func newStatement(contender string, r score.Review, defect int) statement {
	match := r.Match(defect)
	s := statement{Contender: contender, Outcome: view.DefectOutcome(r, defect), Why: match.Why}
	if r.Status != score.Scored {
		s.Why = r.Why
	}
	for i, f := range r.Findings {
		if slices.Contains(match.Findings, i) {
			s.Findings = append(s.Findings, f)
		}
	}
	return s
}

func unmatched(r score.Review) (findings []pr.Finding) {
	for i, f := range r.Findings {
		names := func(m score.Match) bool { return slices.Contains(m.Findings, i) }
		if r.Status != score.Scored || !slices.ContainsFunc(r.Matches, names) {
			findings = append(findings, f)
		}
	}
	return findings
}
