package plan

import "time"

// A SchedulePause is a time in which the user wants scheduled runs to do nothing.
// The zero value is no pause.
type SchedulePause struct {
	Since time.Time `json:"since"`
	Until time.Time `json:"until,omitzero"` // zero while it lasts until the user resumes
}

// Lasts reports whether the pause is in force.
func (p SchedulePause) Lasts(now time.Time) bool {
	return !p.Since.IsZero() && (p.Until.IsZero() || now.Before(p.Until))
}

// End says when the pause ends, in words that follow "paused".
func (p SchedulePause) End() string {
	if p.Until.IsZero() {
		return "until you run `mergelens resume`"
	}
	return "until " + p.Until.Local().Format("Mon 2 Jan 2006, 15:04")
}
