package schedule_test

import (
	"strings"
	"testing"
	"time"

	"github.com/mergelens/mergelens/internal/schedule"
)

func TestParseUntil(t *testing.T) {
	zone := time.FixedZone("", -5*60*60)
	now := time.Date(2026, time.December, 18, 13, 30, 0, 0, zone) // a Friday
	for text, want := range map[string]string{
		"2027-01-15":           "2027-01-15 00:00",
		" 2027/1/5 ":           "2027-01-05 00:00",
		"2027-01-15 09:30":     "2027-01-15 09:30",
		"2027-01-15T09:30":     "2027-01-15 09:30",
		"2027-01-15T09:30:00Z": "2027-01-15 04:30",
		"January 15th, 2027":   "2027-01-15 00:00",
		"5 jan":                "2027-01-05 00:00",
		"1 August":             "",
		"Dec 24 at 5:30 PM":    "2026-12-24 17:30",
		"Tomorrow":             "2026-12-19 00:00",
		"friday":               "2026-12-25 00:00",
		"sat 9am":              "2026-12-19 09:00",
		"next Tues":            "2026-12-22 00:00",
		"18:00":                "2026-12-18 18:00",
		"2w":                   "2027-01-01 13:30",
		"in 3 days":            "2026-12-21 13:30",
		"2 hours":              "2026-12-18 15:30",
		"1h30m":                "2026-12-18 15:00",
		"today":                "",
		"9am":                  "",
		"17 Dec":               "",
		"2026-12-18":           "",
	} {
		got, err := schedule.ParseUntil(text, now)
		if want == "" && (err == nil || !strings.Contains(err.Error(), "in the past")) ||
			want != "" && got.In(zone).Format("2006-01-02 15:04") != want {
			t.Errorf("%q: got %v, %v; want %q", text, got, err, want)
		}
	}
	for _, text := range []string{"", "soon", "1/2/2027", "2027-02-30", "29 Feb", "25:00", "15", "-3d"} {
		if got, err := schedule.ParseUntil(text, now); err == nil || !strings.Contains(err.Error(), "not a date") {
			t.Errorf("%q: got %v, %v", text, got, err)
		}
	}
}
