package bitbucket

import (
	"context"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/providers/forgehttp"
)

// The Output of a job is one of these, and then a build number or a report's id.
const (
	buildOutput  = "build "
	reportOutput = "report "
)

func headPath(pull pr.PullRequest) string {
	return repoPath(pull.Address.Repo) + "/commit/" + url.PathEscape(string(pull.Head))
}

// Jobs implements [providers.Evidence]. It gives the head's build statuses, and those of
// its Code Insights reports that failed.
func (p *Provider) Jobs(ctx context.Context, pull pr.PullRequest) (jobs []pr.Job, err error) {
	type status struct {
		Key, Name, State, Description, URL string
		CreatedOn                          time.Time `json:"created_on"`
	}
	statuses, err := list[status](ctx, p, headPath(pull)+"/statuses?pagelen=100")
	if err != nil || len(statuses) == 0 {
		return nil, err
	}
	for _, s := range statuses {
		job := pr.Job{Name: s.Name, State: ciState(s.State), Summary: s.Description, QueuedAt: s.CreatedOn}
		if job.Name == "" {
			job.Name = s.Key
		}
		if _, build, ok := strings.Cut(s.URL, "/results/"); ok && strings.Contains(s.URL, "/pipelines/") {
			job.Output = buildOutput + build
		}
		jobs = append(jobs, job)
	}
	type report struct{ UUID, Title, Details, Result string }
	reports, _ := list[report](ctx, p, headPath(pull)+"/reports?pagelen=100") // the statuses stand without them
	for _, r := range reports {
		if r.Result == "FAILED" {
			jobs = append(jobs, pr.Job{Name: r.Title, State: pr.CIFailed, Summary: r.Details, Output: reportOutput + r.UUID})
		}
	}
	return jobs, nil
}

func ciState(state string) pr.CIState {
	switch state {
	case "SUCCESSFUL":
		return pr.CIPassed
	case "FAILED":
		return pr.CIFailed
	case "INPROGRESS":
		return pr.CIRunning
	default:
		return pr.CISkipped
	}
}

// JobOutput implements [providers.Evidence].
func (p *Provider) JobOutput(ctx context.Context, pull pr.PullRequest, job pr.Job) (pr.JobOutput, error) {
	if report, ok := strings.CutPrefix(job.Output, reportOutput); ok {
		return p.annotations(ctx, pull, report)
	}
	if build, ok := strings.CutPrefix(job.Output, buildOutput); ok {
		return p.buildLog(ctx, pull, build)
	}
	return pr.JobOutput{}, nil
}

func (p *Provider) annotations(ctx context.Context, pull pr.PullRequest, report string) (out pr.JobOutput, err error) {
	type annotation struct {
		Path, Severity, Summary, Details string
		Line                             int
	}
	got, err := forgehttp.Get[page[annotation]](ctx, p.client, headPath(pull)+"/reports/"+url.PathEscape(report)+"/annotations?pagelen=100")
	for _, a := range got.Values {
		out.Annotations = append(out.Annotations, pr.Annotation{
			Path: a.Path, Line: a.Line, Level: a.Severity, Message: strings.TrimSpace(a.Summary + "\n" + a.Details),
		})
	}
	return out, err
}

// buildLog reads the log of the first step that failed, if the build ran on the head. It
// takes the scope read:pipeline:bitbucket, which a token need not have.
func (p *Provider) buildLog(ctx context.Context, pull pr.PullRequest, build string) (out pr.JobOutput, err error) {
	type pipeline struct {
		UUID  string
		Build id `json:"build_number"`
	}
	type step struct {
		UUID  string
		State struct{ Result struct{ Name string } }
	}
	path := repoPath(pull.Address.Repo) + "/pipelines"
	pipelines, err := list[pipeline](ctx, p, withQuery(path, url.Values{"target.commit.hash": {string(pull.Head)}, "pagelen": {"100"}}))
	i := slices.IndexFunc(pipelines, func(l pipeline) bool { return l.Build.String() == build })
	if err != nil || i < 0 {
		return out, err
	}
	path += "/" + url.PathEscape(pipelines[i].UUID) + "/steps"
	steps, err := list[step](ctx, p, path+"?pagelen=100")
	i = slices.IndexFunc(steps, func(s step) bool { return s.State.Result.Name == "FAILED" })
	if err != nil || i < 0 {
		return out, err
	}
	out.Log, out.Cut, err = p.client.Log(ctx, path+"/"+url.PathEscape(steps[i].UUID)+"/log")
	return out, err
}
