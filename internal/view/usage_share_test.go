package view_test

import (
	"strings"
	"testing"
	"time"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/view"
)

func TestCachedShareIsWeightedByTokens(t *testing.T) {
	t.Parallel()
	u := view.NewUsage([]pr.Disclosure{
		{Model: "a", Usage: pr.Usage{InputTokens: 100}},
		{Model: "a", Usage: pr.Usage{InputTokens: 300, CachedTokens: 300}},
		{Model: "b"}, // it reports no tokens
	}, time.Time{})
	if got := [3]float64{u.Total.CachedShare, u.Models[0].CachedShare, u.Models[1].CachedShare}; got != [3]float64{0.75, 0.75, 0} {
		t.Errorf("got %v", got)
	}
}

func TestTheCachedShareIsPrinted(t *testing.T) {
	t.Parallel()
	printed := func(usage pr.Usage) string {
		var out strings.Builder
		view.Text{W: &out}.Usage(view.NewUsage([]pr.Disclosure{{Model: "a", Usage: usage}}, time.Time{}))
		return out.String()
	}
	got := printed(pr.Usage{InputTokens: 4000, CachedTokens: 3000})
	if !strings.Contains(got, "75% of the input was read from a cache.") || strings.Count(got, "3,000 (75%)") != 3 {
		t.Errorf("want the share in the total and in each table, got:\n%s", got)
	}
	if got := printed(pr.Usage{}); strings.Contains(got, "%") {
		t.Errorf("want no share where no tokens were reported, got:\n%s", got)
	}
}
