package providers_test

import (
	"testing"
	"time"

	"github.com/mergelens/mergelens/internal/providers"
)

func TestUnreadWatchChangesAfterTheReview(t *testing.T) {
	review := time.Date(2026, 5, 1, 0, 0, 0, 0, time.UTC)
	before, after := review.Add(-time.Second), review.Add(time.Second)
	for name, tt := range map[string]struct {
		watch providers.Watch
		shown time.Time
		want  bool
	}{
		"untouched since the review":        {providers.Watch{ReviewedAt: review}, before, false},
		"touched since the review":          {providers.Watch{ReviewedAt: review}, after, true},
		"in no list":                        {providers.Watch{ReviewedAt: review}, time.Time{}, true},
		"nothing is known":                  {providers.Watch{}, before, true},
		"a finer time than the state keeps": {providers.Watch{UpdatedAt: after}, after.Add(time.Microsecond), false},
		"a known time decides":              {providers.Watch{UpdatedAt: after, ReviewedAt: review}, after, false},
	} {
		if got := tt.watch.Changed(tt.shown); got != tt.want {
			t.Errorf("%s: Changed = %t, want %t", name, got, tt.want)
		}
	}
}
