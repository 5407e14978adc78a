package gitlab

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/providers/forgehttp"
)

// maxChildPipelines is how many child pipelines have their jobs listed.
const maxChildPipelines = 5

type pipeline struct {
	ID        id        `json:"id"`
	Project   id        `json:"project_id"`
	SHA       pr.Commit `json:"sha"`
	Ref       string    `json:"ref"`
	Status    string    `json:"status"`
	CreatedAt time.Time `json:"created_at"`
}

// tests reports whether the pipeline ran on a head, or on a merge that GitLab made for it.
func (l pipeline) tests(head pr.Commit) bool {
	return l.SHA == head || strings.HasPrefix(l.Ref, "refs/merge-requests/") && !strings.HasSuffix(l.Ref, "/head")
}

func (l pipeline) path() string {
	return projectPath(l.Project.String()) + "/pipelines/" + l.ID.String()
}

type job struct {
	ID           id       `json:"id"`
	Name         string   `json:"name"`
	Status       string   `json:"status"`
	Reason       string   `json:"failure_reason"`
	AllowFailure bool     `json:"allow_failure"`
	Downstream   pipeline `json:"downstream_pipeline"` // of a trigger job
}

func (j job) job() pr.Job {
	return pr.Job{Name: j.Name, State: ciState(j.Status), Optional: j.AllowFailure, Summary: j.Reason}
}

func ciState(status string) pr.CIState {
	switch status {
	case "":
		return pr.CIUnknown
	case "success":
		return pr.CIPassed
	case "failed":
		return pr.CIFailed
	case "created", "waiting_for_resource", "waiting_for_callback", "preparing", "pending", "running":
		return pr.CIRunning
	default:
		return pr.CISkipped
	}
}

// Jobs implements [providers.Evidence]. It gives the jobs of the newest pipeline.
func (p *Provider) Jobs(ctx context.Context, pull pr.PullRequest) ([]pr.Job, error) {
	if pull.CI == pr.CIUnknown {
		return nil, nil
	}
	pipelines, err := forgehttp.Get[[]pipeline](ctx, p.client, mergeRequestPath(pull.Ref)+"/pipelines?per_page=100")
	i := slices.IndexFunc(pipelines, func(l pipeline) bool { return l.tests(pull.Head) })
	if err != nil || i < 0 {
		return nil, err
	}
	newest := pipelines[i]
	jobs, err := p.jobsWithChildren(ctx, newest)
	if err != nil {
		return nil, err
	}
	state := ciState(newest.Status)
	if state != pr.CIRunning { // jobs behind a manual one stay "created" for ever
		jobs = slices.DeleteFunc(jobs, func(j pr.Job) bool { return j.State == pr.CIRunning })
	}
	// The statuses of an outside CI count for the pipeline, but are not among its jobs.
	if !slices.ContainsFunc(jobs, func(j pr.Job) bool { return j.State == state && !j.Optional }) {
		jobs = append(jobs, pr.Job{Name: "pipeline " + newest.ID.String(), State: state})
	}
	queuedAt := newest.CreatedAt
	for _, l := range pipelines {
		if l.SHA == newest.SHA && l.CreatedAt.Before(queuedAt) {
			queuedAt = l.CreatedAt
		}
	}
	for i := range jobs {
		jobs[i].QueuedAt = queuedAt
	}
	return jobs, nil
}

// jobsWithChildren gives only the trigger job for a pipeline in another project, which
// consent may not cover.
func (p *Provider) jobsWithChildren(ctx context.Context, parent pipeline) ([]pr.Job, error) {
	jobs, err := p.jobs(ctx, parent, "")
	if err != nil {
		return nil, err
	}
	triggers, err := list[job](ctx, p, parent.path()+"/bridges")
	if err != nil {
		return nil, err
	}
	children := 0
	for _, trigger := range triggers {
		jobs = append(jobs, trigger.job())
		if child := trigger.Downstream; child.Project == parent.Project && ciState(child.Status) == pr.CIFailed && children < maxChildPipelines {
			children++
			more, _ := p.jobs(ctx, child, trigger.Name+" / ") // the trigger job stands for them
			jobs = append(jobs, more...)
		}
	}
	return jobs, nil
}

func (p *Provider) jobs(ctx context.Context, l pipeline, prefix string) (jobs []pr.Job, err error) {
	rows, err := list[job](ctx, p, l.path()+"/jobs")
	for _, row := range rows {
		j := row.job()
		j.Name, j.Output = prefix+j.Name, projectPath(l.Project.String())+"/jobs/"+row.ID.String()+"/trace"
		jobs = append(jobs, j)
	}
	return jobs, err
}

// JobOutput implements [providers.Evidence]. GitLab has no annotations.
func (p *Provider) JobOutput(ctx context.Context, _ pr.PullRequest, job pr.Job) (out pr.JobOutput, err error) {
	if job.Output != "" {
		out.Log, out.Cut, err = p.client.Log(ctx, job.Output)
	}
	return out, err
}
