package github

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/providers"
	"github.com/mergelens/mergelens/internal/providers/forgehttp"
)

// maxJobPages is how many pages of 100 jobs are read.
const maxJobPages = 10

// jobsQuery reads check runs and commit statuses together. The parts of it that a token
// may not read stay empty.
var jobsQuery = query{
	name: "Jobs", params: `$id#: ID!, $after#: String`, batch: 1,
	field: `node(id: $id#) { ... on PullRequest { commits(last: 1) { nodes { commit { oid statusCheckRollup {
		contexts(first: 100, after: $after#) { pageInfo { hasNextPage endCursor } nodes {
			... on CheckRun { databaseId name status conclusion title checkSuite { createdAt workflowRun { workflow { name } } } }
			... on StatusContext { context state description createdAt }
		} }
	} } } } } }`,
}

// A jobNode is a check run if it has a Name, and a commit status if it has a Context.
type jobNode struct {
	DatabaseID                      forgehttp.ID
	Name, Status, Conclusion, Title string
	CheckSuite                      struct {
		CreatedAt   time.Time
		WorkflowRun struct{ Workflow struct{ Name string } }
	}

	Context, State, Description string
	CreatedAt                   time.Time
}

// Jobs implements [providers.Evidence]. It sends nothing if the pull request shows no CI.
func (p *Provider) Jobs(ctx context.Context, pull pr.PullRequest) ([]pr.Job, error) {
	if pull.CI == pr.CIUnknown {
		return nil, nil
	}
	type commit struct {
		Oid               pr.Commit
		StatusCheckRollup struct{ Contexts connection[jobNode] }
	}
	var nodes []jobNode
	set := variables{"id": pull.NodeID, "after": nil}
	for range maxJobPages {
		got, err := askOne[struct {
			Commits connection[struct{ Commit commit }]
		}](ctx, p, jobsQuery, set)
		last := got.Commits.Nodes
		if err != nil || len(last) == 0 || last[0].Commit.Oid != pull.Head {
			return nil, err
		}
		page := last[0].Commit.StatusCheckRollup.Contexts
		if nodes = append(nodes, page.Nodes...); !page.PageInfo.HasNextPage {
			break
		}
		set["after"] = page.PageInfo.EndCursor
	}
	if slices.Contains(nodes, jobNode{}) && !slices.ContainsFunc(nodes, jobNode.failed) {
		// The jobs that can be seen would pass for the whole of CI.
		return nil, providers.Errorf(providers.Refused, "the token of %s may not read all checks", p.account)
	}
	slices.SortStableFunc(nodes, func(a, b jobNode) int { return cmp.Compare(a.DatabaseID, b.DatabaseID) })
	var jobs []pr.Job
	for _, node := range nodes {
		if node != (jobNode{}) {
			jobs = append(jobs, node.job())
		}
	}
	return providers.LatestJobs(jobs), nil
}

func (n jobNode) failed() bool { return n.job().State == pr.CIFailed }

func (n jobNode) job() pr.Job {
	if n.Name == "" {
		return pr.Job{Name: n.Context, State: ciState(n.State), Summary: n.Description, QueuedAt: n.CreatedAt}
	}
	job := pr.Job{
		Name: n.Name, State: ciState(cmp.Or(n.Conclusion, n.Status)), Summary: n.Title,
		QueuedAt: n.CheckSuite.CreatedAt, Output: n.DatabaseID.String(),
	}
	if workflow := n.CheckSuite.WorkflowRun.Workflow.Name; workflow != "" {
		job.Name = workflow + " / " + n.Name
	}
	return job
}

// ciState reads the state of a status, or the status or conclusion of a check run.
func ciState(word string) pr.CIState {
	switch word {
	case "":
		return pr.CIUnknown
	case "SUCCESS":
		return pr.CIPassed
	case "FAILURE", "ERROR", "TIMED_OUT", "STARTUP_FAILURE":
		return pr.CIFailed
	case "PENDING", "QUEUED", "REQUESTED", "IN_PROGRESS":
		return pr.CIRunning
	default:
		return pr.CISkipped
	}
}

// JobOutput implements [providers.Evidence]. A job of GitHub Actions has the id of its
// check run, and other check runs have no log.
func (p *Provider) JobOutput(ctx context.Context, pull pr.PullRequest, job pr.Job) (out pr.JobOutput, err error) {
	if job.Output == "" {
		return out, nil
	}
	repo := "repos/" + forgehttp.EscapeName(pull.Address.Repo)
	var annotations []struct {
		Path, Title, Message string
		Line                 int    `json:"start_line"`
		Level                string `json:"annotation_level"`
	}
	_, annotationsErr := p.call(ctx, http.MethodGet, repo+"/check-runs/"+job.Output+"/annotations?per_page=100", nil, &annotations)
	for _, a := range annotations {
		out.Annotations = append(out.Annotations, pr.Annotation{
			Path: a.Path, Line: a.Line, Level: a.Level, Message: strings.TrimSpace(a.Title + "\n" + a.Message),
		})
	}
	out.Log, out.Cut, err = p.client.Log(ctx, repo+"/actions/jobs/"+job.Output+"/logs")
	if providers.KindOf(err) == providers.NotFound {
		err = nil
	}
	return out, errors.Join(annotationsErr, err)
}
