// Package score turns the reviews of a backtest into figures: how many known defects
// each contender found, at what cost, and whether two contenders really differ. It is pure.
package score

import (
	"time"

	"github.com/mergelens/mergelens/internal/pr"
)

// A Result is all that a backtest learned. Its text is untrusted.
type Result struct {
	Repository string
	Contenders []string // the names of the reviewers or workspaces; the others are compared with the first
	Cases      []Case
	Rejected   int // defects that were left out, because a model did not confirm them
	Confirming Spend
}

// A Case is one past change, with what each contender made of it.
type Case struct {
	Name       string
	Base, Head pr.Commit
	Defects    []Defect
	Reviews    []Review // in the order of the contenders; a missing one counts as skipped
}

// A Defect is a fault that the change is known to have.
type Defect struct {
	Path          string
	Line, EndLine int
	Description   string
	Confirmed     bool // a model saw the fix, and agreed that the change shows the defect
	FixedBy       pr.Commit
	FixMessage    string
	FixDiff       string // a unified diff, which only the page shows
}

// Status says whether a review counts.
type Status string

// The statuses. Only a review that was scored can find or miss a defect.
const (
	Scored  Status = "scored"
	Failed  Status = "failed"  // the review or its judging failed
	Skipped Status = "skipped" // it did not run, as after a limit or an interrupt
)

// A Review is one contender's review of one case.
type Review struct {
	Status   Status
	Why      string       // why it was not scored
	Findings []pr.Finding // those that the author would have seen, so none that is withheld
	Matches  []Match      // in the order of the case's defects; a missing one is a miss
	Unread   int          // changed files that were not read in full
	Duration time.Duration

	Reviewing, Judging Spend
	Shared             bool // a later review of the case has the same passes, so its Reviewing includes this one's
}

// A Match is what the judge said of one defect.
type Match struct {
	Findings []int  // indexes of the review's findings that name the defect; none if it was missed
	Why      string // the judge's reason, if it was asked
}

// Found reports whether a finding names the defect.
func (m Match) Found() bool { return len(m.Findings) > 0 }

// Match returns what the judge said of the case's defect with that index.
func (r Review) Match(defect int) Match {
	if r.Status != Scored || defect >= len(r.Matches) {
		return Match{}
	}
	return r.Matches[defect]
}

// Review returns the review by the contender with that index.
func (c Case) Review(contender int) Review {
	if contender >= len(c.Reviews) || c.Reviews[contender].Status == "" {
		return Review{Status: Skipped, Why: "it was not started"}
	}
	return c.Reviews[contender]
}

// Found counts the defects that a contender found.
func (c Case) Found(contender int) (n int) {
	for d := range c.Defects {
		if c.Review(contender).Match(d).Found() {
			n++
		}
	}
	return n
}

// A Spend is what some model runs used.
type Spend struct {
	Runs     int
	Unpriced int // runs that reported no cost, which does not make them free
	Usage    pr.Usage
}

// SpendOf adds up model runs, given the usage of each.
func SpendOf(runs ...pr.Usage) Spend {
	s := Spend{Runs: len(runs)}
	for _, u := range runs {
		s.Usage = s.Usage.Plus(u)
		if u.USD <= 0 {
			s.Unpriced++
		}
	}
	return s
}

// Plus returns the sum of two spends.
func (s Spend) Plus(t Spend) Spend {
	return Spend{Runs: s.Runs + t.Runs, Unpriced: s.Unpriced + t.Unpriced, Usage: s.Usage.Plus(t.Usage)}
}

// Unknown reports whether models ran and none of them reported a cost.
func (s Spend) Unknown() bool { return s.Runs > 0 && s.Unpriced == s.Runs }

// A Tally is one contender's figures over some cases.
type Tally struct {
	Name                    string
	Scored, Failed, Skipped int // cases

	// These count only the cases that were scored.
	Recall   Recall
	Findings int
	Duration time.Duration
	Partial  int // reviews that left a file unread

	// These count every case, because a run that fails is paid for too.
	Reviewing, Judging Spend
}

// FindingsPerChange returns the mean number of findings, if any case was scored.
func (t Tally) FindingsPerChange() (mean float64, ok bool) {
	if t.Scored == 0 {
		return 0, false
	}
	return float64(t.Findings) / float64(t.Scored), true
}

// Tallies returns each contender's figures over all the cases.
func (r Result) Tallies() []Tally { return r.tallies(r.Cases) }

func (r Result) tallies(cases []Case) []Tally {
	all := make([]Tally, len(r.Contenders))
	for i, name := range r.Contenders {
		all[i].Name = name
		for _, c := range cases {
			all[i].add(c, i)
		}
	}
	return all
}

func (t *Tally) add(c Case, contender int) {
	review := c.Review(contender)
	t.Reviewing, t.Judging = t.Reviewing.Plus(review.Reviewing), t.Judging.Plus(review.Judging)
	switch review.Status {
	case Failed:
		t.Failed++
	case Skipped:
		t.Skipped++
	case Scored:
		t.Scored++
		t.Recall.Found += c.Found(contender)
		t.Recall.Defects += len(c.Defects)
		t.Findings += len(review.Findings)
		t.Duration += review.Duration
		if review.Unread > 0 {
			t.Partial++
		}
	}
}

// Spent returns what the reviews and the judging of all contenders used. Shared passes count once.
func (r Result) Spent() (reviewing, judging Spend) {
	for _, c := range r.Cases {
		for _, review := range c.Reviews {
			judging = judging.Plus(review.Judging)
			if !review.Shared {
				reviewing = reviewing.Plus(review.Reviewing)
			}
		}
	}
	return reviewing, judging
}

// Defects counts the defects of all cases, and those that no model confirmed.
func (r Result) Defects() (all, unconfirmed int) {
	for _, c := range r.Cases {
		for _, d := range c.Defects {
			all++
			if !d.Confirmed {
				unconfirmed++
			}
		}
	}
	return all, unconfirmed
}

// Failed reports whether any review, or its judging, failed.
func (r Result) Failed() bool {
	for _, t := range r.Tallies() {
		if t.Failed > 0 {
			return true
		}
	}
	return false
}
