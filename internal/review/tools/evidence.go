package tools

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/mergelens/mergelens/internal/agent"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/sys/textfile"
)

// These suit a page of the largest size.
const (
	maxJobsListed = 50
	maxIssueBytes = 8_000
	maxRemark     = 500 // bytes of a job's name or summary, or of an annotation
)

// Evidence is what the forge knows about a change beside its code.
type Evidence struct {
	Jobs []pr.Job
	// Output returns what it could read beside an error.
	Output func(context.Context, pr.Job) (pr.JobOutput, error)

	Closes []pr.Address // the issues that the change says it closes
	Issues []pr.Issue   // those of them that could be read
}

func (e Evidence) jobs(state pr.CIState) []pr.Job {
	return slices.DeleteFunc(slices.Clone(e.Jobs), func(j pr.Job) bool { return j.State != state })
}

// writeCI numbers the failed jobs, as the ci tool knows them.
func (e Evidence) writeCI(d *agent.Document, shown pr.CIState) {
	if len(e.Jobs) == 0 {
		if shown == pr.CIUnknown {
			d.Section(agent.Source{}, "CI: no result is known, which does not mean that the change builds or passes its tests")
		} else {
			d.Section(agent.Source{}, "CI: %s; its jobs could not be read", shown)
		}
		return
	}
	failed, most := e.jobs(pr.CIFailed), max(1, d.Scale(maxJobsListed))
	d.Section(agent.Source{}, "CI: %s; jobs failed: %d, running: %d, passed: %d, skipped or cancelled: %d", cmp.Or(pr.StateOf(e.Jobs), "unknown"),
		len(failed), len(e.jobs(pr.CIRunning)), len(e.jobs(pr.CIPassed)), len(e.jobs(pr.CISkipped)))
	for _, state := range []pr.CIState{pr.CIRunning, pr.CIPassed} {
		jobs := e.jobs(state)
		for _, job := range jobs[:min(len(jobs), most)] {
			d.Line("- ", fmt.Sprintf("%s: %q", state, clip(d, job.Name, maxRemark)))
		}
	}
	for i, job := range failed[:min(len(failed), most)] {
		writeJob(d, i+1, job)
	}
	if len(failed) > 0 {
		d.Say("the ci tool gives the annotations and the log of a failed job, by its number from 1 to %d", len(failed))
	}
}

func writeJob(d *agent.Document, number int, job pr.Job) {
	name, note := clip(d, job.Name, maxRemark), ""
	if job.Optional {
		note = ", which is allowed to fail"
	}
	var from agent.Source
	if job.Summary != "" {
		from = jobSource(number)
	}
	d.Section(from, "failed job %d: %q%s", number, name, note)
	d.Quote(clip(d, job.Summary, maxRemark))
}

// jobSource puts a job's output on record, since it can hold any of the code.
func jobSource(number int) agent.Source {
	return agent.Source{Path: fmt.Sprintf("(output of failed CI job %d)", number)}
}

func (e Evidence) writeIssues(d *agent.Document) {
	if len(e.Closes) == 0 {
		return
	}
	d.Section(agent.Source{}, "issues that the change says it closes: %d; check that it does what they ask for", len(e.Closes))
	for _, a := range e.Closes {
		i := slices.IndexFunc(e.Issues, func(issue pr.Issue) bool { return issue.Address == a })
		if i < 0 {
			d.Section(agent.Source{}, "issue %q is not available to this review", a.Short())
			continue
		}
		d.Section(agent.Source{Path: "(issue " + a.Short() + ")"}, "issue %q, in its author's words", a.Short())
		d.Quote(clip(d, e.Issues[i].Title+"\n\n"+e.Issues[i].Body, d.Scale(maxIssueBytes)))
	}
}

// clip masks a text before it shortens it, so that no part of a credential is left.
func clip(d *agent.Document, text string, size int) string {
	text, rest := textfile.Cut(d.Mask.Text("", text), size)
	if rest != "" {
		text += " [the rest is left out]"
	}
	return text
}
