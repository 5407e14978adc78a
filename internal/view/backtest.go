package view

import (
	"slices"
	"strconv"

	"github.com/mattn/go-runewidth"

	"github.com/mergelens/mergelens/internal/report/score"
	"github.com/mergelens/mergelens/internal/spec/cases"
	"github.com/mergelens/mergelens/internal/view/jsondoc"
)

// The widths of columns, which keep a row of up to three contenders within MaxWidth.
const (
	defectColumns  = 78 // the case, the place and the outcomes together
	outcomeColumn  = len("skipped  ")
	placeColumn    = 26
	minCaseColumn  = 20
	measureColumns = 59 // of all contenders together
	minNameColumn  = 17
)

// BacktestJSON returns the document of a backtest.
func BacktestJSON(r score.Result) Document { return jsondoc.OfBacktest(r, backtestCautions(r)) }

// Backtest writes what became of each defect, and then the figures.
func (t Text) Backtest(r score.Result) {
	s := SummarizeBacktest(r)
	t.line(bold.of(s.Scope))
	t.defectOutcomes(r)
	t.foundByOne(r)
	t.unscored(s.Unscored, len(r.Contenders) > 1)
	if len(s.Measures) > 0 {
		header := []string{"REVIEWER"}
		for i, name := range r.Contenders {
			name = keepEnd(name, max(minNameColumn, measureColumns/len(r.Contenders)-2)-len("#1 "))
			header = append(header, join(" ", contenderMark(r, i), name))
		}
		t.line()
		table(t, header, s.Measures, func(m Measure) []string { return append([]string{m.Name}, m.Values...) })
	}
	t.line()
	for _, verdict := range s.Verdicts {
		t.line(bold.of(verdict))
	}
	if s.Spent != "" {
		t.line(plain.of(s.Spent))
	}
	t.line()
	for _, caution := range s.Cautions {
		t.line(faint.of("- " + caution))
	}
}

// contenderMark stands for a contender's name where a comparison has no room for it.
func contenderMark(r score.Result, contender int) string {
	if len(r.Contenders) < 2 {
		return ""
	}
	return "#" + strconv.Itoa(contender+1)
}

func (t Text) defectOutcomes(r score.Result) {
	header := []string{"CASE", "DEFECT", "RESULT"}
	if len(r.Contenders) > 1 {
		header = header[:2]
		for i, name := range r.Contenders {
			header = append(header, contenderMark(r, i))
			t.Item(contenderMark(r, i), 0, name)
		}
	}
	nameWidth := max(minCaseColumn, defectColumns-placeColumn-outcomeColumn*len(r.Contenders))
	var rows [][]string
	for _, c := range r.Cases {
		for d, defect := range c.Defects {
			row := []string{keepStart(c.Name, nameWidth), keepEnd(DefectPlace(defect.Path, defect.Line, defect.EndLine), placeColumn)}
			for i := range r.Contenders {
				row = append(row, DefectOutcome(c.Review(i), d))
			}
			rows = append(rows, row)
		}
	}
	if len(rows) > 0 {
		t.line()
		table(t, header, rows, slices.Clone)
	}
}

func (t Text) foundByOne(r score.Result) {
	comparison, _ := r.Compare()
	for i, refs := range comparison.Only {
		if len(refs) > 0 {
			t.line()
			t.line(bold.f("Only %s found:", r.Contenders[i]))
		}
		for _, ref := range refs {
			d := r.Cases[ref.Case].Defects[ref.Defect]
			t.line(plain.of("  - " + join(": ", DefectPlace(d.Path, d.Line, d.EndLine), clip(oneLine(d.Description), 200))))
		}
	}
}

func (t Text) unscored(all []Unscored, comparing bool) {
	if len(all) > 0 {
		t.line()
		t.line(bold.of("Not scored, and not counted as missed:"))
	}
	for _, u := range all {
		status := string(u.Status)
		if comparing {
			status += " for " + u.Contenders
		}
		t.line(plain.of("  - " + join(": ", keepStart(u.Case, 60)+" ("+status+")", oneLine(u.Why))))
	}
}

// Cases writes a row for each defect of some cases.
func (t Text) Cases(all []cases.Case) {
	var rows [][]string
	for _, c := range all {
		name := keepStart(c.Name, 42)
		for _, d := range c.Defects {
			rows = append(rows, []string{name, keepEnd(DefectPlace(d.Path, d.Line, d.EndLine), placeColumn), d.FixedBy.Short()})
			name = "" // so that one case does not look like several
		}
	}
	if len(rows) > 0 {
		table(t, []string{"CASE", "DEFECT", "FIXED BY"}, rows, slices.Clone)
	}
}

// keepStart shortens a title to a number of columns.
func keepStart(text string, width int) string {
	return runewidth.Truncate(inert(oneLine(text)), width, "…")
}

// keepEnd shortens a path to a number of columns.
func keepEnd(text string, width int) string {
	text = inert(oneLine(text))
	if extra := runewidth.StringWidth(text) - width; extra > 0 {
		return runewidth.TruncateLeft(text, extra+1, "…")
	}
	return text
}
