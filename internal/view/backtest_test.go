package view_test

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/mattn/go-runewidth"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/report/score"
	"github.com/mergelens/mergelens/internal/spec/cases"
	"github.com/mergelens/mergelens/internal/view"
)

// backtestOf has three cases. The first contender finds one defect and misses one, with
// costs. The others find both, with no cost reported. The third case fails for the first.
func backtestOf(text string, contenders ...string) score.Result {
	r := score.Result{Repository: "acme/shop", Contenders: contenders, Confirming: score.SpendOf(pr.Usage{USD: 0.25})}
	for n, name := range []string{"Retry", "Refund", "Export"} {
		c := score.Case{Name: name + text, Defects: []score.Defect{{Path: text + "a.go", Line: n + 1, Description: "It breaks." + text, Confirmed: n > 0}}}
		for range contenders {
			c.Reviews = append(c.Reviews, score.Review{
				Status: score.Scored, Findings: make([]pr.Finding, 2), Matches: []score.Match{{Findings: []int{1}}},
				Duration: 90 * time.Second, Reviewing: score.SpendOf(pr.Usage{InputTokens: 10}),
			})
		}
		c.Reviews[0].Reviewing = score.SpendOf(pr.Usage{USD: 0.5})
		r.Cases = append(r.Cases, c)
	}
	r.Cases[1].Reviews[0].Matches = nil
	r.Cases[2].Reviews[0].Status, r.Cases[2].Reviews[0].Why = score.Failed, "it timed out"
	return r
}

// sampleBacktest is a comparison for the golden file.
func sampleBacktest(f filling) score.Result {
	if f == nothing {
		return score.Result{}
	}
	r := sample[score.Result](f)
	if f == everything {
		review := &r.Cases[0].Reviews[0]
		review.Status, review.Matches[0].Findings, review.Shared = score.Scored, []int{0}, false
		r.Contenders = append(r.Contenders, "other")
		r.Cases[0].Reviews = append(r.Cases[0].Reviews, score.Review{Status: score.Scored})
	}
	return r
}

func TestABacktestSaysWhatItsFiguresRestOn(t *testing.T) {
	nothingScored := backtestOf("", "one")
	nothingScored.Cases = nothingScored.Cases[2:]
	bothFailed := backtestOf("", "one", "two")
	bothFailed.Cases[2].Reviews[1] = bothFailed.Cases[2].Reviews[0]
	clearLead := backtestOf("", "one", "two")
	for range 6 {
		clearLead.Cases = append(clearLead.Cases, clearLead.Cases[1])
	}
	for name, tt := range map[string]struct {
		result    score.Result
		want, not []string
	}{
		"one": {backtestOf("", "one"), []string{
			"one found 1 of 2 defects, and missed 1.", "1 of 2 (50%)", "9% to 91%", "Export (failed): it timed out", "1 of 3 defects was not confirmed",
			"Total cost: $1.75 (reviews $1.50, confirming $0.25, judging nothing).", "Learnings", "trained", "3 minutes",
		}, []string{"noise", "wrong", "#1"}},
		"two": {backtestOf("", "one", "two"), []string{
			"within noise. two found more in 1 case, and one in 0", "Only two found:\n  - a.go:2: It breaks.", "2 of 2 (100%)",
			"only the 2 cases", "With 2 cases, every difference is within noise", "unknown", "Total cost: at least $1.75", "(failed for one)",
		}, []string{"3 of 3", "$0.00", "Only one"}},
		"one reason":   {bothFailed, []string{"Export (failed for one, two): it timed out"}, []string{"(failed for two)"}},
		"a clear lead": {clearLead, []string{"larger than noise. two found more in 7 cases, and one in 0 (p = 0.016)"}, []string{"within noise"}},
		"none":         {nothingScored, []string{"No case was scored"}, []string{"%", "NaN", "not confirmed"}},
	} {
		var out strings.Builder
		view.Text{W: &out}.Backtest(tt.result)
		for _, text := range tt.want {
			if !strings.Contains(out.String(), text) {
				t.Errorf("%s lacks %q:\n%s", name, text, &out)
			}
		}
		for _, text := range tt.not {
			if strings.Contains(out.String(), text) {
				t.Errorf("%s has %q:\n%s", name, text, &out)
			}
		}
	}
}

func TestABacktestFitsTheTerminalAndStaysText(t *testing.T) {
	long := strings.Repeat(" 長い\x1b[2J\n\u202e name", 12)
	for n := 1; n <= 3; n++ {
		var out strings.Builder
		text := view.Text{W: &out, Width: view.MaxWidth}
		text.Backtest(backtestOf(long, []string{"one" + long, "two" + long, "three" + long}[:n]...))
		text.Cases([]cases.Case{{Name: long, Head: "0123456789", Defects: []cases.Defect{{Path: long, Line: 7, FixedBy: "abcdef0123"}}}})
		for line := range strings.Lines(out.String()) {
			if runewidth.StringWidth(line) > view.MaxWidth || strings.ContainsAny(line, "\x1b\u202e") {
				t.Errorf("with %d contenders: %q", n, line)
			}
			if strings.HasPrefix(line, "Refund") && strings.Count(line, "found")+strings.Count(line, "missed") != n {
				t.Errorf("with %d contenders, a row is folded: %q", n, line)
			}
		}
	}
}

func TestAComparisonChangesNoFigureOfTheFirstContender(t *testing.T) {
	decoded := func(r score.Result) (doc map[string]any) {
		var out strings.Builder
		if err := view.JSON(&out, view.BacktestJSON(r)); err != nil {
			t.Fatal(err)
		}
		if err := json.Unmarshal([]byte(out.String()), &doc); err != nil {
			t.Fatal(err)
		}
		return doc
	}
	alone, compared := backtestOf("", "one"), backtestOf("", "one", "two")
	compared.Cases[1].Reviews[1].Status = score.Failed
	one, two := decoded(alone), decoded(compared)
	if one["recall"] != 0.5 || one["comparison"] != nil || two["comparison"] == nil {
		t.Errorf("recall %v, comparisons %v and %v", one["recall"], one["comparison"], two["comparison"])
	}
	for _, grows := range []string{"cases", "usage", "comparison"} {
		delete(one, grows)
		delete(two, grows)
	}
	if diff := cmp.Diff(one, two); diff != "" {
		t.Error(diff)
	}
}
