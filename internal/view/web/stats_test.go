package web_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/mergelens/mergelens/internal/draft/outcome"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/report/stats"
	"github.com/mergelens/mergelens/internal/view"
	"github.com/mergelens/mergelens/internal/view/web"
)

func TestStatsKeepNamesAsTextAndLoseNoFinding(t *testing.T) {
	const markup = `</svg><script>alert(1)</script>`
	c := stats.NewCounter(time.UTC)
	for i := range 30 {
		c.AddReview(pr.Address{Host: "h", Repo: markup}, outcome.Review{
			At: time.Date(2020, time.Month(i+1), 1, 0, 0, 0, 0, time.UTC), Posted: true,
			Findings: []outcome.Class{{Outcome: pr.FindingFixed, Severity: markup, Category: fmt.Sprint(markup, i), Reviewer: markup}},
		})
	}
	drawn, err := web.Stats(view.Stats{Stats: c.Stats(), Targets: []string{markup}})
	if err != nil {
		t.Fatal(err)
	}
	for text, want := range map[string]bool{
		"<script": false, "ZgotmplZ": false, "NaN": false, " style=": false, "1 of 1 (": false,
		"&lt;script&gt;": true, `fill="url(#fixed)"`: true, "30 of 30 (100%)": true, "(6 others)": true, "before 2020-07": true,
	} {
		if strings.Contains(string(drawn), text) != want {
			t.Errorf("the page has %q: %t", text, !want)
		}
	}
}
