package view

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize/english"
)

// A BacktestPlan is what a backtest is about to pay for.
type BacktestPlan struct {
	Repository     string
	Cases, Defects int
	Rejected       int // defects that an earlier confirmation has ruled out
	Contenders     []PlannedReviews

	Judge, JudgeRecipient    string
	Confirmations, Confirmed int // those that are due, and those that are paid for
	Judgings                 int // the most that can be due

	JudgeMayOnlyReview bool // it is the user's own program, and they did not choose it as the judge
	RunsChecks         bool

	USDPerReview, USDPerDay float64 // 0 for no limit
}

// PlannedReviews are those of one contender.
type PlannedReviews struct {
	Name       string
	Recipients []string
	Due, Kept  int
	Shared     int // put together from the model runs of an earlier contender
}

// HasRuns reports whether any review or model run is due.
func (p BacktestPlan) HasRuns() bool {
	return p.Confirmations+p.Judgings > 0 || slices.ContainsFunc(p.Contenders, func(c PlannedReviews) bool { return c.Due > 0 })
}

// BacktestPlan writes the planned runs, and who receives the code for each.
func (t Text) BacktestPlan(p BacktestPlan) {
	t.Say("Backtest of %s: %s with %s.", p.Repository, english.Plural(p.Cases, "case", ""), english.Plural(p.Defects, "defect", ""))
	if p.Rejected > 0 {
		t.Say("That leaves out %s that a model has rejected.", english.Plural(p.Rejected, "defect", ""))
	}
	var rows [][]string
	if p.Confirmations+p.Confirmed > 0 {
		rows = append(rows, []string{"confirm", p.Judge, strconv.Itoa(p.Confirmations), strconv.Itoa(p.Confirmed), p.JudgeRecipient})
	}
	for _, c := range p.Contenders {
		due := strconv.Itoa(c.Due)
		if p.Confirmations > 0 && c.Due > 0 {
			due = "up to " + due
		}
		rows = append(rows, []string{"review", c.Name, due, strconv.Itoa(c.Kept), cmp.Or(strings.Join(c.Recipients, ", "), "nobody")})
	}
	rows = append(rows, []string{"judge", p.Judge, fmt.Sprintf("up to %d", p.Judgings), "", p.JudgeRecipient})
	t.line()
	table(t, []string{"STEP", "BY", "TO RUN", "PAID FOR", "CODE GOES TO"}, rows, func(row []string) []string { return row })
	t.line()
	for _, c := range p.Contenders {
		if c.Shared > 0 {
			t.Say("%s shares the model runs of %s with another reviewer, and only selects other findings from them.", c.Name, english.Plural(c.Shared, "review", ""))
		}
	}
	if caution := tooFewToCompare(p.Cases, len(p.Contenders)); caution != "" {
		t.Say("%s", caution)
	}
	var limits []string
	if p.USDPerReview > 0 {
		limits = append(limits, fmt.Sprintf("usd_per_review = %g", p.USDPerReview))
	}
	if p.USDPerDay > 0 {
		limits = append(limits, fmt.Sprintf("usd_per_day = %g, which your real reviews share", p.USDPerDay))
	}
	t.Say("Each review costs as much as that of a real pull request. Dollar limits: %s.", cmp.Or(strings.Join(limits, " and "), "none"))
	if p.RunsChecks {
		t.Say("Each review also runs the project's checks in a sandbox, which can take minutes. To run none, add -skip-tests and -skip-lint.")
	}
	if p.JudgeMayOnlyReview {
		t.Say("%s must also confirm and judge, with other tools than those of a review. If it can only review, name another model with -judge=NAME.", p.Judge)
	}
	t.Say("Nothing is posted. You can interrupt it, and the same command continues without paying for finished work.")
	t.line()
}
