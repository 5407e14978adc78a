package bitbuckettest

import (
	"fmt"
	"net/http"
	"time"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/testkit/forgetest"
	"github.com/mergelens/mergelens/internal/testkit/providertest"
)

// ReadPipeline is the scope for logs, which a review does not need.
const ReadPipeline = "read:pipeline:bitbucket"

// A build with a log is a pipeline of one step. Any other is only a status.
type build struct {
	providertest.Build

	number int
	uuid   string
	commit string
	at     time.Time
	logURL string
}

// Report implements [providertest.Built].
func (p *PullRequest) Report(report providertest.Build) {
	defer p.s.lock()()
	b := forgetest.Find(p.repo.builds, func(b *build) bool { return b.commit == string(p.head) && b.Name == report.Name })
	if b == nil {
		b = &build{number: len(p.repo.builds) + 1, uuid: p.s.newUUID(), commit: string(p.head), at: p.s.stamp()}
		p.repo.builds = append(p.repo.builds, b)
	}
	b.Build, b.logURL = report, forgetest.Store(p.s.tb, report.Log)
}

func (b *build) state() string {
	return map[pr.CIState]string{pr.CIPassed: "SUCCESSFUL", pr.CIRunning: "INPROGRESS", pr.CIFailed: "FAILED"}[b.State]
}

func listStatuses(c call) reply {
	var statuses []object
	for _, b := range c.repo.builds {
		link := b.Link
		if b.Log != "" {
			link = fmt.Sprintf("%s/%s/addon/pipelines/home#!/results/%d", c.s.URL, c.repo.name, b.number)
		}
		if b.commit == c.PathValue("hash") {
			statuses = append(statuses, object{"type": "build", "key": b.uuid, "name": b.Name, "state": b.state(), "url": link, "created_on": b.at})
		}
	}
	return c.page(statuses, 100)
}

func listReports(c call) reply { return c.page(nil, 100) }

func listPipelines(c call) reply {
	var pipelines []object
	for _, b := range c.repo.builds {
		if b.Log != "" && b.commit == c.FormValue("target.commit.hash") {
			pipelines = append(pipelines, object{"type": "pipeline", "uuid": b.uuid, "build_number": b.number})
		}
	}
	return c.page(pipelines, 100)
}

// inPipeline serves a route whose path names a pipeline.
func inPipeline(serve func(call, *build) reply) func(call) reply {
	return func(c call) reply {
		if b := forgetest.Find(c.repo.builds, func(b *build) bool { return b.uuid == c.PathValue("pipeline") }); b != nil {
			return serve(c, b)
		}
		return failure(http.StatusNotFound, "Not Found")
	}
}

func listSteps(c call, b *build) reply {
	state := object{"type": "pipeline_step_state_completed", "result": object{"name": b.state()}}
	return c.page([]object{{"type": "pipeline_step", "uuid": b.uuid, "state": state}}, 100)
}

func getLog(_ call, b *build) reply {
	return reply{status: http.StatusTemporaryRedirect, body: []byte{}, location: b.logURL}
}
