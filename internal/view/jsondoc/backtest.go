package jsondoc

import (
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/report/score"
)

// Backtest is the document of backtest. Its figures are those of the first contender, over
// all the cases that were scored for it, whether or not there is a comparison.
type Backtest struct {
	Versioned

	Repository string `json:"repository"`
	Figures
	Unconfirmed int            `json:"defects_unconfirmed"`
	Rejected    int            `json:"defects_rejected"`
	Usage       BacktestUsage  `json:"usage"`
	Cautions    []string       `json:"cautions"`
	Comparison  *Comparison    `json:"comparison,omitempty"`
	Cases       []BacktestCase `json:"cases"`
}

// Figures are one contender's results. What is not known is null.
type Figures struct {
	Reviewer          string    `json:"reviewer"`
	Recall            *float64  `json:"recall"`
	Interval          *Interval `json:"recall_interval"`
	Found             int       `json:"defects_found"`
	Defects           int       `json:"defects_scored"`
	Scored            int       `json:"cases_scored"`
	Failed            int       `json:"cases_failed"`
	Skipped           int       `json:"cases_skipped"`
	FindingsPerChange *float64  `json:"findings_per_change"`
	ReviewUSD         *float64  `json:"review_usd"`
	ReviewSeconds     float64   `json:"review_seconds"`
}

// An Interval is the 95% interval of a share.
type Interval struct {
	Low  float64 `json:"low"`
	High float64 `json:"high"`
}

// BacktestUsage is what all model runs used, in all and by their purpose.
type BacktestUsage struct {
	RunsUsage

	Reviews    RunsUsage `json:"reviews"`
	Confirming RunsUsage `json:"confirming"`
	Judging    RunsUsage `json:"judging"`
}

// RunsUsage is what some model runs used. USD is null if none of them reported a cost.
type RunsUsage struct {
	Runs         int      `json:"runs"`
	Unpriced     int      `json:"unpriced_runs"`
	InputTokens  int64    `json:"input_tokens"`
	CachedTokens int64    `json:"cached_tokens"`
	OutputTokens int64    `json:"output_tokens"`
	USD          *float64 `json:"usd"`
	Estimated    bool     `json:"usd_estimated,omitempty"`
}

// A Comparison has each contender's figures over the cases that all of them finished.
type Comparison struct {
	Cases      int         `json:"cases"`
	Contenders []Contender `json:"reviewers"`
}

// A Contender is one side of a comparison.
type Contender struct {
	Figures

	Only         []DefectRef `json:"only"`
	AgainstFirst *SignTest   `json:"against_first,omitempty"`
}

// A DefectRef holds indexes into the cases, and into that case's defects.
type DefectRef struct {
	Case   int `json:"case"`
	Defect int `json:"defect"`
}

// A SignTest says whether a contender differs from the first by more than chance.
type SignTest struct {
	Better      int     `json:"cases_better"`
	Worse       int     `json:"cases_worse"`
	P           float64 `json:"p"`
	WithinNoise bool    `json:"within_noise"`
}

// A BacktestCase is a past change, with a review for each contender.
type BacktestCase struct {
	Name    string       `json:"name"`
	Base    pr.Commit    `json:"base"`
	Head    pr.Commit    `json:"head"`
	Defects []Defect     `json:"defects"`
	Reviews []CaseReview `json:"reviews"`
}

// A Defect is a known fault of a change.
type Defect struct {
	Path        string    `json:"path"`
	Line        int       `json:"line"`
	EndLine     int       `json:"end_line,omitempty"`
	Description string    `json:"description"`
	FixedBy     pr.Commit `json:"fixed_by,omitempty"`
	Confirmed   bool      `json:"confirmed"`

	// Found is the result of the first contender, and null if its review was not scored.
	Found *bool `json:"found" stored:"no"`
}

// A CaseReview is one contender's review of a case.
type CaseReview struct {
	Reviewer string       `json:"reviewer"`
	Status   score.Status `json:"status"`
	Why      string       `json:"why,omitempty"`
	Matches  []Match      `json:"matches"` // one for each defect, if the review was scored
	Findings []Finding    `json:"findings"`
	Unread   int          `json:"unread_files"`
	Seconds  float64      `json:"seconds"`
	Usage    RunsUsage    `json:"usage"`
}

// A Match lists the findings that name a defect, by their index in the review.
type Match struct {
	Found    bool   `json:"found"`
	Findings []int  `json:"findings"`
	Why      string `json:"why,omitempty"`
}

// OfBacktest returns the document of a result, and of what must be said about it.
func OfBacktest(r score.Result, cautions []string) Backtest {
	reviewing, judging := r.Spent()
	doc := Backtest{
		Repository: r.Repository, Rejected: r.Rejected, Cautions: cautions, Comparison: comparisonOf(r), Cases: []BacktestCase{},
		Usage: BacktestUsage{
			RunsUsage: usageOf(reviewing.Plus(r.Confirming).Plus(judging)),
			Reviews:   usageOf(reviewing), Confirming: usageOf(r.Confirming), Judging: usageOf(judging),
		},
	}
	_, doc.Unconfirmed = r.Defects()
	if tallies := r.Tallies(); len(tallies) > 0 {
		doc.Figures = figuresOf(tallies[0])
	}
	for _, c := range r.Cases {
		doc.Cases = append(doc.Cases, caseOf(c, r.Contenders))
	}
	return doc
}

func figuresOf(t score.Tally) Figures {
	f := Figures{
		Reviewer: t.Name, Found: t.Recall.Found, Defects: t.Recall.Defects, Scored: t.Scored, Failed: t.Failed, Skipped: t.Skipped,
		ReviewUSD: usageOf(t.Reviewing).USD, ReviewSeconds: t.Duration.Seconds(),
	}
	if e, ok := t.Recall.Estimate(); ok {
		f.Recall, f.Interval = &e.Share, &Interval{Low: e.Low, High: e.High}
	}
	if mean, ok := t.FindingsPerChange(); ok {
		f.FindingsPerChange = &mean
	}
	return f
}

func usageOf(s score.Spend) RunsUsage {
	u := RunsUsage{
		Runs: s.Runs, Unpriced: s.Unpriced, Estimated: s.Usage.Estimated,
		InputTokens: s.Usage.InputTokens, CachedTokens: s.Usage.CachedTokens, OutputTokens: s.Usage.OutputTokens,
	}
	if !s.Unknown() {
		u.USD = &s.Usage.USD
	}
	return u
}

func comparisonOf(r score.Result) *Comparison {
	c, ok := r.Compare()
	if !ok {
		return nil
	}
	doc := &Comparison{Cases: c.Cases}
	for i, t := range c.Tallies {
		contender := Contender{Figures: figuresOf(t), Only: publicList[DefectRef](c.Only[i])}
		if i > 0 {
			p := c.Pairs[i-1]
			contender.AgainstFirst = &SignTest{Better: p.Better, Worse: p.Worse, P: p.P, WithinNoise: p.WithinNoise()}
		}
		doc.Contenders = append(doc.Contenders, contender)
	}
	return doc
}

func caseOf(c score.Case, contenders []string) BacktestCase {
	doc := BacktestCase{Name: c.Name, Base: c.Base, Head: c.Head, Defects: publicList[Defect](c.Defects), Reviews: []CaseReview{}}
	if first := c.Review(0); first.Status == score.Scored {
		for d := range doc.Defects {
			doc.Defects[d].Found = new(first.Match(d).Found())
		}
	}
	for i, name := range contenders {
		doc.Reviews = append(doc.Reviews, caseReviewOf(name, c.Review(i), len(c.Defects)))
	}
	return doc
}

func caseReviewOf(reviewer string, r score.Review, defects int) CaseReview {
	doc := CaseReview{
		Reviewer: reviewer, Status: r.Status, Why: r.Why, Matches: []Match{}, Findings: publicList[Finding](r.Findings),
		Unread: r.Unread, Seconds: r.Duration.Seconds(), Usage: usageOf(r.Reviewing),
	}
	if r.Status == score.Scored {
		for d := range defects {
			m := r.Match(d)
			doc.Matches = append(doc.Matches, Match{Found: m.Found(), Findings: append([]int{}, m.Findings...), Why: m.Why})
		}
	}
	return doc
}

// publicList is Public for a list that is never null.
func publicList[To, From any](stored []From) []To {
	return append([]To{}, Public[[]To](stored)...)
}
