package schedule

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/mergelens/mergelens/internal/spec"
)

// ParseUntil reads a moment in the future as people type it, such as "2027-01-15", "15 Jan",
// "monday 9am" or "2 weeks". It is in the time zone of now. A day without a time means its start.
func ParseUntil(text string, now time.Time) (time.Time, error) {
	until, ok := parseMoment(strings.TrimSpace(text), now)
	switch {
	case !ok:
		return time.Time{}, fmt.Errorf(`%q is not a date; use a form such as %s, "15 Jan", tomorrow, "monday 9:00" or 2w`,
			text, now.AddDate(0, 0, 7).Format(time.DateOnly))
	case !until.After(now):
		return time.Time{}, fmt.Errorf("%q means %s, which is in the past; give a later date or time", text, until.In(now.Location()).Format("Mon 2 Jan 2006, 15:04"))
	}
	return until, nil
}

func parseMoment(text string, now time.Time) (time.Time, bool) {
	if exact, err := time.Parse(time.RFC3339, strings.ToUpper(text)); err == nil {
		return exact, true
	}
	text = strings.Join(strings.Fields(strings.ToLower(strings.ReplaceAll(text, ",", " "))), " ")
	if later, ok := parseSpan(text, now); ok {
		return later, true
	}
	var clock time.Time
	if m := regexp.MustCompile(`^(|.*? |.*\dt)(?:at )?(\d\d?(?::\d\d){1,2}(?: ?[ap]m)?|\d\d? ?[ap]m)$`).FindStringSubmatch(text); m != nil {
		var ok bool
		if clock, ok = parseAny(strings.ReplaceAll(m[2], " ", ""), "15:04", "15:04:05", "3:04pm", "3pm"); !ok {
			return time.Time{}, false
		}
		if text = strings.TrimSpace(strings.TrimSuffix(m[1], "t")); text == "" {
			text = "today"
		}
	}
	day, ok := parseDay(text, now)
	return time.Date(day.Year(), day.Month(), day.Day(), clock.Hour(), clock.Minute(), clock.Second(), 0, now.Location()), ok
}

// parseSpan reads a time from now, such as "90m", "2w" or "in 3 days".
func parseSpan(text string, now time.Time) (time.Time, bool) {
	text = strings.TrimPrefix(text, "in ")
	if m := regexp.MustCompile(`^(\d{1,4}) ?(w|weeks?|d|days?|hours?|minutes?)$`).FindStringSubmatch(text); m != nil {
		n, _ := strconv.Atoi(m[1]) // it is at most four digits
		switch unit := m[2][:1]; unit {
		case "w":
			return now.AddDate(0, 0, 7*n), true
		case "d":
			return now.AddDate(0, 0, n), true
		default:
			text = m[1] + unit
		}
	}
	span, err := spec.ParseDuration(text)
	return now.Add(span), err == nil
}

// parseDay does not read a form such as 1/2/2027, which means different days in different countries.
func parseDay(text string, now time.Time) (time.Time, bool) {
	if days, ok := map[string]int{"yesterday": -1, "today": 0, "tomorrow": 1}[text]; ok {
		return now.AddDate(0, 0, days), true
	}
	name := strings.TrimPrefix(text, "next ")
	for days := 1; days <= 7; days++ {
		if day := now.AddDate(0, 0, days); len(name) >= 3 && strings.HasPrefix(strings.ToLower(day.Weekday().String()), name) {
			return day, true
		}
	}
	text = regexp.MustCompile(`(\d)(?:st|nd|rd|th)\b`).ReplaceAllString(text, "$1")
	if day, ok := parseAny(text, "2006-1-2", "2006/1/2", "2 Jan 2006", "2 January 2006", "Jan 2 2006", "January 2 2006", "Mon 2 Jan 2006"); ok {
		return day, true
	}
	day, ok := parseAny(text, "2 Jan", "2 January", "Jan 2", "January 2")
	// In December, "5 Jan" is next year. A day that passed in the last half year is more likely a slip.
	year := now.Year()
	if day.AddDate(year, 6, 0).Before(now) {
		year++
	}
	dated := day.AddDate(year, 0, 0)
	return dated, ok && dated.Day() == day.Day() // not every year has 29 February
}

func parseAny(text string, layouts ...string) (time.Time, bool) {
	for _, layout := range layouts {
		if t, err := time.Parse(layout, text); err == nil {
			return t, true
		}
	}
	return time.Time{}, false
}
