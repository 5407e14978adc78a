package view

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/view/jsondoc"
)

type (
	// Usage is what models were used for, added up in three ways.
	Usage = jsondoc.Totals
	// A Total is the usage of some model runs.
	Total = jsondoc.Total
)

func plus(t Total, d pr.Disclosure) Total {
	sum := pr.Usage(t.Usage).Plus(d.Usage)
	return Total{Name: t.Name, Runs: t.Runs + 1, CachedShare: sum.CachedShare(), Usage: jsondoc.Usage(sum)}
}

// NewUsage adds up disclosures, of which there is one for each model run.
func NewUsage(disclosures []pr.Disclosure, since time.Time) Usage {
	by := func(name func(pr.Disclosure) string) []Total {
		totals := map[string]Total{}
		for _, d := range disclosures {
			key := name(d)
			totals[key] = plus(cmp.Or(totals[key], Total{Name: key}), d)
		}
		sorted := []Total{}
		for _, key := range slices.Sorted(maps.Keys(totals)) {
			sorted = append(sorted, totals[key])
		}
		return sorted
	}
	u := Usage{
		Since:        since,
		Days:         by(func(d pr.Disclosure) string { return d.At.Local().Format(time.DateOnly) }),
		Repositories: by(func(d pr.Disclosure) string { return d.Address.Repository().String() }),
		Models:       by(func(d pr.Disclosure) string { return cmp.Or(d.Model, d.Recipient) }),
	}
	for _, d := range disclosures {
		u.Total = plus(u.Total, d)
	}
	return u
}

// Usage writes the totals.
func (t Text) Usage(u Usage) {
	heading := count(u.Total.Runs, "model run")
	if !u.Since.IsZero() {
		heading += " since " + when(u.Since)
	}
	t.line(bold.of(join(": ", heading, spent(pr.Usage(u.Total.Usage)))))
	if u.Total.InputTokens > 0 {
		t.Say("%s of the input was read from a cache.", percent(u.Total.CachedShare))
	}
	t.totals("DAY", u.Days)
	t.totals("REPOSITORY", u.Repositories)
	t.totals("MODEL", u.Models)
}

func (t Text) totals(name string, totals []Total) {
	if len(totals) > 0 {
		t.line()
		table(t, []string{name, "RUNS", "TOKENS IN", "CACHED", "TOKENS OUT", "COST"}, totals, totalRow)
	}
}

// totalRow has a dash for what no reviewer reported, which is not the same as nothing.
func totalRow(t Total) []string {
	row := []string{t.Name, strconv.Itoa(t.Runs), "-", "-", "-", cmp.Or(Cost(t.USD), "-")}
	if t.InputTokens > 0 {
		cached := fmt.Sprintf("%s (%s)", humanize.Comma(t.CachedTokens), percent(t.CachedShare))
		copy(row[2:], []string{humanize.Comma(t.InputTokens), cached, humanize.Comma(t.OutputTokens)})
	}
	return row
}

func percent(share float64) string { return fmt.Sprintf("%.0f%%", 100*share) }

// Cost writes an amount of dollars, or nothing if none was reported.
func Cost(usd float64) string {
	if usd <= 0 {
		return ""
	}
	return dollars(usd)
}
