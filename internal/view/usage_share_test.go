package view_test

import (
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
