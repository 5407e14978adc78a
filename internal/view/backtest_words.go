package view

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"

	"github.com/mergelens/mergelens/internal/report/score"
)

// A BacktestSummary is the result of a backtest in words, for the terminal and the page.
type BacktestSummary struct {
	Scope    string   // the repository, and how many cases it had
	Verdicts []string // what was found, or how the contenders compare; never empty
	Tallies  []score.Tally
	Measures []Measure // none if nothing was scored
	Unscored []Unscored
	Spent    string
	Cautions []string
}

// A Measure is a row of figures, with a value for each contender.
type Measure struct {
	Name   string
	Values []string
}

// Unscored names the reviews of a case that failed or were skipped.
type Unscored struct {
	Case, Contenders string
	Status           score.Status
	Why              string
}

// SummarizeBacktest puts a result into words. The figures of a comparison are those of
// the cases that every contender finished.
func SummarizeBacktest(r score.Result) BacktestSummary {
	defects, _ := r.Defects()
	s := BacktestSummary{
		Scope:   join(": ", r.Repository, largeCount(len(r.Cases), "case")+" with "+largeCount(defects, "known defect")),
		Tallies: r.Tallies(), Unscored: unscored(r), Spent: backtestSpending(r), Cautions: backtestCautions(r),
	}
	comparison, comparing := r.Compare()
	if comparing {
		s.Tallies = comparison.Tallies
	}
	switch scored := len(s.Tallies) > 0 && s.Tallies[0].Recall.Defects > 0; {
	case !scored && comparing:
		s.Verdicts = []string{"No case was scored for every reviewer, so there is nothing to compare."}
	case !scored:
		s.Verdicts = []string{"No case was scored, so there is no result."}
	case comparing:
		s.Measures = backtestMeasures(s.Tallies)
		for _, p := range comparison.Pairs {
			s.Verdicts = append(s.Verdicts, pairVerdict(r.Contenders[0], p))
		}
		if caution := tooFewToCompare(comparison.Cases, len(r.Contenders)); caution != "" {
			s.Verdicts = append(s.Verdicts, caution)
		}
		if comparison.Cases < len(r.Cases) {
			s.Verdicts = append(s.Verdicts, fmt.Sprintf("The figures cover only the %s that every reviewer finished.", largeCount(comparison.Cases, "case")))
		}
	default:
		s.Measures, s.Verdicts = backtestMeasures(s.Tallies), []string{recallVerdict(s.Tallies[0])}
	}
	return s
}

// tooFewToCompare is empty if one contender can lead by more than noise.
func tooFewToCompare(cases, contenders int) string {
	fewest := score.FewestCases(contenders)
	if cases >= fewest {
		return ""
	}
	return fmt.Sprintf("With %s, every difference is within noise. A comparison needs at least %d.", largeCount(cases, "case"), fewest)
}

func recallVerdict(t score.Tally) string {
	return fmt.Sprintf("%s found %s of %s, and missed %s.",
		t.Name, Number(t.Recall.Found), largeCount(t.Recall.Defects, "defect"), Number(t.Recall.Defects-t.Recall.Found))
}

func pairVerdict(first string, p score.Pair) string {
	if p.Better+p.Worse == 0 {
		return fmt.Sprintf("%s and %s found the same number of defects in every case. Any difference is within noise.", first, p.Name)
	}
	chance := fmt.Sprintf("p = %.3f", p.P)
	if p.P < 0.001 {
		chance = "p < 0.001"
	}
	ahead, behind := first, p.Name
	if p.Better > p.Worse {
		ahead, behind = behind, ahead
	}
	split := fmt.Sprintf("%s found more in %s, and %s in %s (%s).",
		ahead, largeCount(max(p.Better, p.Worse), "case"), behind, Number(min(p.Better, p.Worse)), chance)
	if p.WithinNoise() {
		return "The difference is within noise. " + split + " These cases do not show that either is better."
	}
	return "The difference is larger than noise. " + split
}

func backtestMeasures(tallies []score.Tally) []Measure {
	all := []Measure{{Name: "Recall"}, {Name: "95% interval"}, {Name: "Findings per change"}, {Name: "Cost of the reviews"}, {Name: "Time of the reviews"}}
	for _, t := range tallies {
		e, _ := t.Recall.Estimate()
		findings, _ := t.FindingsPerChange()
		for i, value := range []string{
			fmt.Sprintf("%s of %s (%s)", Number(t.Recall.Found), Number(t.Recall.Defects), percent(e.Share)),
			percent(e.Low) + " to " + percent(e.High),
			fmt.Sprintf("%.1f", findings),
			spendCost(t.Reviewing),
			reviewTime(t.Duration),
		} {
			all[i].Values = append(all[i].Values, value)
		}
	}
	return all
}

func reviewTime(d time.Duration) string {
	if d < time.Second {
		return "under a second"
	}
	return roughly(d)
}

// spendCost never shows a cost that nobody reported as zero.
func spendCost(s score.Spend) string {
	switch {
	case s.Runs == 0:
		return "nothing"
	case s.Unknown():
		return "unknown"
	case s.Unpriced > 0:
		return "at least " + money(s.Usage.USD)
	case s.Usage.Estimated:
		return "about " + money(s.Usage.USD)
	}
	return money(s.Usage.USD)
}

func backtestSpending(r score.Result) string {
	reviewing, judging := r.Spent()
	all := reviewing.Plus(judging).Plus(r.Confirming)
	switch {
	case all.Runs == 0:
		return ""
	case all.Unknown():
		return "The total cost is unknown, because no model run reported one."
	}
	return fmt.Sprintf("Total cost: %s (reviews %s, confirming %s, judging %s).",
		spendCost(all), spendCost(reviewing), spendCost(r.Confirming), spendCost(judging))
}

// unscored has one entry for the contenders that missed a case for the same reason.
func unscored(r score.Result) (all []Unscored) {
	for _, c := range r.Cases {
		var reasons []Unscored
		for i, name := range r.Contenders {
			review := c.Review(i)
			same := slices.IndexFunc(reasons, func(u Unscored) bool { return u.Status == review.Status && u.Why == review.Why })
			if same >= 0 {
				reasons[same].Contenders += ", " + name
			} else if review.Status != score.Scored {
				reasons = append(reasons, Unscored{Case: c.Name, Contenders: name, Status: review.Status, Why: review.Why})
			}
		}
		all = append(all, reasons...)
	}
	return all
}

// backtestCautions says what a reader must know before trusting the figures.
func backtestCautions(r score.Result) []string {
	all := []string{}
	hasFigures := slices.ContainsFunc(r.Tallies(), func(t score.Tally) bool { return t.Scored > 0 })
	if defects, unconfirmed := r.Defects(); unconfirmed > 0 && hasFigures {
		all = append(all, fmt.Sprintf("%s of %s %s not confirmed by a model. A defect that is not real, or not visible in its change, still counts as missed.",
			Number(unconfirmed), largeCount(defects, "defect"), english.PluralWord(unconfirmed, "was", "were")))
	}
	if r.Rejected > 0 {
		all = append(all, fmt.Sprintf("The result leaves out %s that a model rejected as not real, or not visible in the change.", largeCount(r.Rejected, "defect")))
	}
	if !hasFigures {
		return all
	}
	for _, t := range r.Tallies() {
		if t.Partial > 0 {
			all = append(all, fmt.Sprintf("%s did not read every changed file in %s.", t.Name, largeCount(t.Partial, "scored case")))
		}
	}
	return append(all,
		"A finding that names no known defect may still be right. It is not counted for or against the reviewer.",
		"The result can look better than it is. Learnings and prompts written since these changes may describe the defects, and the model may have been trained on the fixes.",
	)
}

// DefectOutcome says in a word what a review made of the defect with that index.
func DefectOutcome(r score.Review, defect int) string {
	switch {
	case r.Status != score.Scored:
		return string(r.Status)
	case r.Match(defect).Found():
		return "found"
	}
	return "missed"
}

// DefectPlace writes a file and its lines, as in a.go:12-14.
func DefectPlace(path string, line, endLine int) string {
	if endLine > line {
		return fmt.Sprintf("%s:%d-%d", path, line, endLine)
	}
	return fmt.Sprintf("%s:%d", path, line)
}

// oneLine joins the lines of a text, and collapses its spaces.
func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }
