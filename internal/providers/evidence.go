package providers

import (
	"context"
	"errors"
	"slices"

	"github.com/mergelens/mergelens/internal/pr"
)

// Evidence is what a forge knows about a change beside its code. A review goes on
// without it, so no caller fails on these errors.
type Evidence interface {
	// Jobs returns the latest result of each CI job on p.Head.
	Jobs(ctx context.Context, p pr.PullRequest) ([]pr.Job, error)

	// JobOutput returns the annotations and the log of one of those jobs, as far as the
	// forge itself has them. What could be read is returned beside an error.
	JobOutput(ctx context.Context, p pr.PullRequest, job pr.Job) (pr.JobOutput, error)

	// Issues returns those of some issues that can be read, in order. It leaves out a pull
	// request, a confidential issue, and an issue that is now in another repository.
	// It also leaves out those that are not [Quotable] in a review of the pull request at from.
	Issues(ctx context.Context, from pr.Address, addresses []pr.Address) []pr.Issue
}

// NoEvidence is the Evidence of a forge that has neither CI nor issues.
type NoEvidence struct{}

// Jobs returns none.
func (NoEvidence) Jobs(context.Context, pr.PullRequest) ([]pr.Job, error) { return nil, nil }

// JobOutput is unsupported.
func (NoEvidence) JobOutput(context.Context, pr.PullRequest, pr.Job) (pr.JobOutput, error) {
	return pr.JobOutput{}, errors.ErrUnsupported
}

// Issues returns none.
func (NoEvidence) Issues(context.Context, pr.Address, []pr.Address) []pr.Issue { return nil }

// LatestJobs keeps the last result for each name, of results that come oldest first.
// A job that ran again keeps the time of its first run.
func LatestJobs(results []pr.Job) []pr.Job {
	var jobs []pr.Job
	for _, job := range results {
		i := slices.IndexFunc(jobs, func(j pr.Job) bool { return j.Name == job.Name })
		if i < 0 {
			jobs = append(jobs, job)
			continue
		}
		job.QueuedAt = jobs[i].QueuedAt
		jobs[i] = job
	}
	return jobs
}
