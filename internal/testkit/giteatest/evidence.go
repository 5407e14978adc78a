package giteatest

import (
	"net/http"
	"strconv"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/sys/secret"
	"github.com/mergelens/mergelens/internal/testkit/providertest"
)

// Report implements [providertest.Built] with a commit status.
func (p *pullRequest) Report(b providertest.Build) {
	state := map[pr.CIState]string{pr.CIPassed: "success", pr.CIRunning: "pending", pr.CIFailed: "failure"}[b.State]
	p.forge.AsAuthor(http.MethodPost, "repos/"+p.name+"/statuses/"+string(p.Head()), Object{"context": b.Name, "state": state, "target_url": b.Link}, nil)
}

// Describe implements [providertest.Described].
func (p *pullRequest) Describe(body string) {
	p.forge.AsAuthor(http.MethodPatch, p.path(), Object{"body": body}, nil)
}

// OpenIssue implements [providertest.Tracker].
func (r *Repository) OpenIssue(title, body string) pr.Number {
	var created struct{ Number int }
	r.forge.AsAuthor(http.MethodPost, "repos/"+r.name+"/issues", Object{"title": title, "body": body}, &created)
	return pr.Number(strconv.Itoa(created.Number))
}

// OwnerToken returns the author's token.
func (f *Forge) OwnerToken() secret.Value { return secret.New(f.author.token) }

// Fail ends a job as a runner does, with these lines in its log.
func (r *Repository) Fail(job Job, lines ...string) {
	f := r.forge
	f.tb.Helper()
	const at = "2026-01-02T03:04:05Z"
	var rows []Object
	for _, line := range lines {
		rows = append(rows, Object{"time": at, "content": line})
	}
	log := Object{"taskId": job.task, "index": 0, "rows": rows, "noMore": true}
	f.must(f.server.send(f.tb.Context(), job.runner, http.MethodPost, runnerService+"UpdateLog", log, nil))
	state := Object{"state": Object{"id": job.task, "result": "RESULT_FAILURE", "stoppedAt": at}}
	f.must(f.server.send(f.tb.Context(), job.runner, http.MethodPost, runnerService+"UpdateTask", state, nil))
}
