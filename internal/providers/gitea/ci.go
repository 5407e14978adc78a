package gitea

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/providers"
	"github.com/mergelens/mergelens/internal/providers/forgehttp"
)

type status struct {
	ID          id        `json:"id"`
	Context     string    `json:"context"`
	State       string    `json:"status"`
	Description string    `json:"description"`
	TargetURL   string    `json:"target_url"`
	CreatedAt   time.Time `json:"created_at"`
}

// Jobs implements [providers.Evidence]. Gitea Actions reports through commit statuses too.
// The combined status will not do, as it does not show when a job first reported.
func (p *Provider) Jobs(ctx context.Context, pull pr.PullRequest) ([]pr.Job, error) {
	statuses, err := list[status](ctx, p, repoPath(pull.Address.Repo)+"/statuses/"+url.PathEscape(string(pull.Head)), url.Values{"sort": {"highestindex"}})
	slices.SortFunc(statuses, func(a, b status) int { return cmp.Compare(a.ID, b.ID) })
	var jobs []pr.Job
	for _, s := range statuses {
		job := pr.Job{Name: s.Context, State: ciState(s.State), Optional: s.State == "warning", Summary: s.Description, QueuedAt: s.CreatedAt}
		if strings.Contains(s.TargetURL, "/"+pull.Address.Repo+"/actions/runs/") {
			job.Output = s.TargetURL
		}
		jobs = append(jobs, job)
	}
	return providers.LatestJobs(jobs), err
}

func ciState(state string) pr.CIState {
	switch state {
	case "success":
		return pr.CIPassed
	case "failure", "error", "warning":
		return pr.CIFailed
	case "pending":
		return pr.CIRunning
	default:
		return pr.CISkipped
	}
}

// JobOutput implements [providers.Evidence]. Only jobs of Gitea Actions have a log. The
// status's link is only compared with the links of the jobs that ran on the head.
// Gitea 1.25 lists those only to an owner of the repository.
func (p *Provider) JobOutput(ctx context.Context, pull pr.PullRequest, job pr.Job) (out pr.JobOutput, err error) {
	if job.Output == "" {
		return out, nil
	}
	type page struct {
		ID  id     `json:"id"`
		URL string `json:"html_url"`
	}
	type listing struct {
		Runs []page `json:"workflow_runs"`
		Jobs []page `json:"jobs"`
	}
	actions := repoPath(pull.Address.Repo) + "/actions/"
	runURL, _, _ := strings.Cut(job.Output, "/jobs/")
	runs, err := forgehttp.Get[listing](ctx, p.client, actions+"runs?limit=50&head_sha="+url.QueryEscape(string(pull.Head)))
	i := slices.IndexFunc(runs.Runs, func(run page) bool { return strings.HasSuffix(run.URL, runURL) })
	if err != nil || i < 0 {
		return out, err
	}
	jobs, err := forgehttp.Get[listing](ctx, p.client, actions+"runs/"+runs.Runs[i].ID.String()+"/jobs?limit=50&status=failure")
	i = slices.IndexFunc(jobs.Jobs, func(j page) bool { return strings.HasSuffix(j.URL, job.Output) })
	if err != nil || i < 0 {
		return out, err
	}
	out.Log, out.Cut, err = p.client.Log(ctx, actions+"jobs/"+jobs.Jobs[i].ID.String()+"/logs")
	return out, err
}
