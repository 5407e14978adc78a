package pr

import (
	"slices"
	"time"
)

// A CIState says how one job went, or all of a commit's jobs.
type CIState string

// The states of CI.
const (
	CIUnknown CIState = "" // there is no result, which does not mean success
	CIRunning CIState = "running"
	CIPassed  CIState = "passed"
	CIFailed  CIState = "failed"
	CISkipped CIState = "skipped" // also cancelled, or waiting for a person to start it
)

// A Job is one result that CI reports for a commit. Its text is untrusted.
type Job struct {
	Name     string
	State    CIState
	Optional bool   // it is allowed to fail
	Summary  string // what the job says of itself
	// QueuedAt is when the forge first heard of the job, by the forge's own clock.
	QueuedAt time.Time
	// Output tells the provider where the job's output is. It is never fetched as a URL.
	Output string
}

// StateOf sums up the jobs of a commit.
func StateOf(jobs []Job) CIState {
	for _, state := range []CIState{CIFailed, CIRunning, CIPassed, CISkipped} {
		if slices.ContainsFunc(jobs, func(j Job) bool { return j.State == state && (state != CIFailed || !j.Optional) }) {
			return state
		}
	}
	return CIUnknown
}

// JobOutput is what a job left on the forge. All of it is untrusted.
type JobOutput struct {
	Annotations []Annotation
	Log         string // as the job printed it
	Cut         bool   // Log is only a part of the log
}

// An Annotation is a job's remark, often about one line.
type Annotation struct {
	Path    string
	Line    int
	Level   string // in the forge's words
	Message string
}
