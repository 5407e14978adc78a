package score_test

import (
	"math"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/report/score"
)

// result has a case for each row, and a contender for each word of a row. A word has a
// letter for each defect, y for found and n for missed, or else it is a status.
func result(rows ...string) score.Result {
	r := score.Result{Contenders: []string{"a", "b", "c"}[:len(strings.Fields(rows[0]))]}
	for _, row := range rows {
		c := score.Case{Defects: make([]score.Defect, 1)}
		for word := range strings.FieldsSeq(row) {
			review := score.Review{
				Status: score.Status(word), Findings: make([]pr.Finding, 3), Duration: time.Minute,
				Reviewing: score.SpendOf(pr.Usage{USD: 1}), Judging: score.SpendOf(pr.Usage{InputTokens: 5}),
			}
			if strings.Trim(word, "yn") == "" {
				review.Status, c.Defects = score.Scored, make([]score.Defect, len(word))
				for _, letter := range word {
					review.Matches = append(review.Matches, score.Match{Findings: make([]int, strings.Count(string(letter), "y"))})
				}
			}
			c.Reviews = append(c.Reviews, review)
		}
		r.Cases = append(r.Cases, c)
	}
	return r
}

func TestTheIntervalIsWilsons(t *testing.T) {
	for _, tt := range []struct {
		found, of int
		low, high float64
	}{
		{81, 263, 0.2553, 0.3662},
		{15, 148, 0.0624, 0.1605},
		{0, 20, 0, 0.1611},
		{1, 29, 0.0061, 0.1718},
		{10, 20, 0.2993, 0.7007},
		{1, 1, 0.2065, 1},
	} {
		e, ok := score.Recall{Found: tt.found, Defects: tt.of}.Estimate()
		if !ok || math.Abs(e.Low-tt.low) > 1e-4 || math.Abs(e.High-tt.high) > 1e-4 || e.Low < 0 || e.Low > e.Share || e.Share > e.High || e.High > 1 {
			t.Errorf("%d of %d: got %+v, want %v to %v", tt.found, tt.of, e, tt.low, tt.high)
		}
	}
}

func TestWhatWasNotScoredIsNoMissButIsPaidFor(t *testing.T) {
	r := result("yn", "y", "failed", "skipped")
	r.Cases = append(r.Cases, score.Case{Defects: make([]score.Defect, 1)}) // never started
	want := []score.Tally{{
		Name: "a", Scored: 2, Failed: 1, Skipped: 2, Recall: score.Recall{Found: 2, Defects: 3}, Findings: 6, Duration: 2 * time.Minute,
		Reviewing: score.Spend{Runs: 4, Usage: pr.Usage{USD: 4}}, Judging: score.Spend{Runs: 4, Unpriced: 4, Usage: pr.Usage{InputTokens: 20}},
	}}
	if diff := cmp.Diff(want, r.Tallies()); diff != "" {
		t.Error(diff)
	}
	if reviewing, judging := r.Spent(); reviewing.Unknown() || !judging.Unknown() || !r.Failed() {
		t.Errorf("reviewing %+v, judging %+v, failed %t", reviewing, judging, r.Failed())
	}
}

func TestNoScoredCaseGivesNoFigure(t *testing.T) {
	tally := result("failed").Tallies()[0]
	if e, ok := tally.Recall.Estimate(); ok {
		t.Errorf("the recall is %+v", e)
	}
	if mean, ok := tally.FindingsPerChange(); ok {
		t.Errorf("there are %v findings for each change", mean)
	}
}

func TestAComparisonUsesTheCasesThatAllFinished(t *testing.T) {
	c, _ := result("y failed y", "yn ny nn", "y y n", "n n y").Compare()
	if want := [][]score.Ref{{{Case: 1}}, {{Case: 1, Defect: 1}}, {{Case: 3}}}; !cmp.Equal(want, c.Only) {
		t.Errorf("only one found %v, want %v", c.Only, want)
	}
	if want := (score.Recall{Found: 2, Defects: 4}); c.Cases != 3 || c.Tallies[0].Recall != want {
		t.Errorf("%d cases, and the first has %+v", c.Cases, c.Tallies[0].Recall)
	}
	if want := []score.Pair{{Name: "b", P: 1}, {Name: "c", Better: 1, Worse: 2, P: 1}}; !cmp.Equal(want, c.Pairs) {
		t.Errorf("got %+v, want %+v", c.Pairs, want)
	}
}

func TestTheSignTestIsExact(t *testing.T) {
	for _, tt := range []struct {
		name  string
		rows  map[string]int
		p     float64
		noise bool
	}{
		{"five to none", map[string]int{"n y": 5, "y y": 40}, 2.0 / 32, true},
		{"six to none", map[string]int{"y n": 6}, 2.0 / 64, false},
		{"eight to two", map[string]int{"n y": 8, "y n": 2}, 112.0 / 1024, true},
		{"ten to two", map[string]int{"n y": 10, "y n": 2}, 158.0 / 4096, false},
		{"a tie", map[string]int{"n y": 3, "y n": 3}, 1, true},
		{"one lucky change", map[string]int{"nnnnnnnn yyyyyyyy": 1}, 1, true},
		{"two chances", map[string]int{"n y n": 6}, 4.0 / 64, true},
		{"thousands", map[string]int{"n y": 1000, "y n": 999}, 1, true},
	} {
		var rows []string
		for row, n := range tt.rows {
			for range n {
				rows = append(rows, row)
			}
		}
		c, _ := result(rows...).Compare()
		if p := c.Pairs[0]; math.Abs(p.P-tt.p) > 1e-9 || p.WithinNoise() != tt.noise {
			t.Errorf("%s: got %+v, want p = %v", tt.name, p, tt.p)
		}
	}
}
