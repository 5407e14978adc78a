package review_test

import (
	"fmt"
	"testing"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/testkit/slow"
)

func TestNitsDoNotBuryTheDefect(t *testing.T) {
	slow.Test(t)
	t.Parallel()
	f := newFixture(t, nil, files{"a.go": numbered(40)})
	var claims []pr.Claim
	for line := range 30 {
		claims = append(claims, claim(line+1, pr.Nit, "Rename this."))
	}
	claims = append(claims, claim(40, pr.Critical, "Loses data."))

	for _, c := range []struct {
		floor              pr.Severity
		setting, forge     int
		inline             int
		lastPlacement, why string
	}{
		{pr.Minor, 15, 50, 1, "withheld", "min_severity"},
		{pr.Nit, 15, 50, 15, "summary", "15 set by max_comments"},
		{pr.Nit, 15, 3, 3, "summary", "forge's limit of 3"},
		{pr.Nit, 0, 50, 0, "summary", "max_comments"},
	} {
		f.Repository.MinSeverity, f.Repository.MaxComments, f.forge.can.MaxComments = c.floor, c.setting, c.forge
		findings := f.findings(claims...)
		equal(t, len(findings), 31)
		equal(t, findings[0].Comment, "Loses data.")
		for i, finding := range findings {
			equal(t, finding.Placement == pr.Inline, i < c.inline)
		}
		equal(t, string(findings[30].Placement), c.lastPlacement)
		contains(t, findings[30].Why, c.why)
	}
}

func TestFindingsMergeByCauseAndNotByLine(t *testing.T) {
	t.Parallel()
	findings := newFixture(t, nil, files{"a.go": "write(m)\n<<<<<<< HEAD\n" + `send("` + token() + "\")\n"}).findings(
		claim(1, pr.Minor, "Writes to a nil map."),
		claim(1, pr.Major, "writes to a  nil map.\n"),
		claim(1, pr.Minor, "Races with the reader."),
		claim(2, pr.Critical, "A conflict marker is left here."),
		claim(3, pr.Major, "This token is hard-coded."),
		claim(3, pr.Major, "The token is sent over plain HTTP."),
	)
	var got []string
	ids := map[pr.Digest]bool{}
	for _, f := range findings {
		got = append(got, fmt.Sprintf("%d %s %.16s", f.Line, f.Severity, f.Title+f.Comment))
		ids[f.ID] = true
	}
	equal(t, got, []string{
		"2 critical Unresolved merge", "3 critical Leaked credentia",
		"1 major Writes to a nil ", "3 major The token is sen", "1 minor Races with the r",
	})
	equal(t, len(ids), len(findings))
}

func TestRangesAndSuggestions(t *testing.T) {
	slow.Test(t)
	t.Parallel()
	f := newFixture(t, files{"a.go": numbered(60)}, files{"a.go": edit(numbered(60), 5, 40)})
	for _, c := range []struct {
		name        string
		ranges      bool
		end         int
		suggestion  *string
		wantEnd     int
		wantApplies bool
	}{
		{"a range", true, 6, new("fix()"), 6, true},
		{"no suggestion", true, 6, nil, 6, false},
		{"over two hunks", true, 40, new("fix()"), 8, false},
		{"a forge without ranges", false, 6, new("fix()"), 5, false},
		{"one line on that forge", false, 0, new("fix()"), 5, true},
		{"altered by masking", true, 0, new("fix(" + token() + ")"), 5, false},
	} {
		t.Run(c.name, func(t *testing.T) {
			f.forge.can.Ranges = c.ranges
			claimed := claim(5, pr.Major, "Bad.")
			claimed.EndLine, claimed.Suggestion = c.end, c.suggestion
			got := f.findings(claimed)[0]
			equal(t, []int{got.Anchor.Start.Head, got.Anchor.End.Head}, []int{5, c.wantEnd})
			equal(t, got.Applies, c.wantApplies)
		})
	}
}
