package jsondoc

import (
	"time"

	"github.com/mergelens/mergelens/internal/plan"
)

// A Pause is a time in which scheduled runs do nothing.
type Pause struct {
	Since time.Time `json:"since"`
	Until time.Time `json:"until,omitzero"`
}

// OfPause is the document of pause and resume. The pause is nil if none is in force.
func OfPause(workspace string, pause *plan.SchedulePause) Document {
	return struct {
		Versioned

		Workspace string `json:"workspace"`
		Paused    *Pause `json:"paused,omitempty"`
	}{Workspace: workspace, Paused: Public[*Pause](pause)}
}
