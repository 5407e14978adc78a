package githubtest

import (
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/testkit/forgetest"
	"github.com/mergelens/mergelens/internal/testkit/providertest"
)

// A build with a log is a check run of GitHub Actions. Any other is a commit status.
type build struct {
	providertest.Build

	id     int64
	commit pr.Commit
	at     time.Time
	logURL string
}

// Annotation is the message that each check run has, on line 20 of a.txt.
const Annotation = "twenty is not a number"

// Report implements [providertest.Built].
func (p *PullRequest) Report(report providertest.Build) {
	s := p.repo.s
	defer s.lock()()
	b := forgetest.Find(p.repo.builds, func(b *build) bool { return b.commit == p.head && b.Name == report.Name })
	if b == nil {
		b = &build{id: s.newID(), commit: p.head, at: time.Now()}
		p.repo.builds = append(p.repo.builds, b)
	}
	b.Build, b.logURL = report, forgetest.Store(s.tb, report.Log)
}

// AgeCI moves the start of the repository's jobs into the past.
func (p *PullRequest) AgeCI(by time.Duration) {
	defer p.repo.s.lock()()
	for _, b := range p.repo.builds {
		b.at = b.at.Add(-by)
	}
}

// Describe implements [providertest.Described].
func (p *PullRequest) Describe(body string) {
	defer p.lock()()
	p.body = body
}

// HideChecks takes from the token the permission to read check runs.
func (u *User) HideChecks() {
	defer u.s.lock()()
	u.noChecks = true
}

func (c *call) headNode(p *PullRequest) any {
	commit := object{"oid": p.head, "statusCheckRollup": nil}
	builds := filter(p.repo.builds, func(b *build) bool { return b.commit == p.head })
	for _, state := range []pr.CIState{pr.CIPassed, pr.CIRunning, pr.CIFailed} {
		if slices.ContainsFunc(builds, func(b *build) bool { return b.State == state }) {
			commit["statusCheckRollup"] = object{"state": statusState(state), "contexts": list(builds, c.buildNode)}
		}
	}
	return object{"commit": commit}
}

func statusState(state pr.CIState) string {
	return map[pr.CIState]string{pr.CIPassed: "SUCCESS", pr.CIRunning: "PENDING", pr.CIFailed: "FAILURE"}[state]
}

func (c *call) buildNode(b *build) any {
	if b.Log == "" {
		return object{"__typename": "StatusContext", "context": b.Name, "state": statusState(b.State), "description": nil, "createdAt": timestamp(b.at)}
	}
	if c.user.noChecks {
		return problem{Type: "FORBIDDEN", Message: c.user.inaccessible()}
	}
	node := object{
		"__typename": "CheckRun", "databaseId": b.id, "name": b.Name, "title": nil, "status": "COMPLETED", "conclusion": statusState(b.State),
		"checkSuite": object{"createdAt": timestamp(b.at), "workflowRun": nil},
	}
	if b.State == pr.CIRunning {
		node["status"], node["conclusion"] = "IN_PROGRESS", nil
	}
	return node
}

func (r *Repository) checkRun(id string) *build {
	return forgetest.Find(r.builds, func(b *build) bool { return b.Log != "" && fmt.Sprint(b.id) == id })
}

func listAnnotations(c *call, r *Repository) (int, any) {
	if r.checkRun(c.PathValue("check_run_id")) == nil {
		return notFound()
	}
	return http.StatusOK, []any{object{"path": "a.txt", "start_line": 20, "annotation_level": "failure", "title": nil, "message": Annotation}}
}

func getLog(c *call, r *Repository) (int, any) {
	b := r.checkRun(c.PathValue("job_id"))
	if b == nil {
		return notFound()
	}
	c.reply.Set("Location", b.logURL)
	return http.StatusFound, nil
}

// firstIssue keeps the numbers of issues apart from those of pull requests.
const firstIssue = 500

// OpenIssue implements [providertest.Tracker].
func (r *Repository) OpenIssue(title, body string) pr.Number {
	defer r.s.lock()()
	r.issues = append(r.issues, providertest.Issue{Title: title, Body: body})
	return pr.Number(strconv.Itoa(firstIssue + len(r.issues) - 1))
}

func (r *Repository) issueNode(args object) any {
	i := number(args["number"]) - firstIssue
	if i < 0 || i >= len(r.issues) {
		return unresolved(fmt.Sprint("an Issue with the number of ", args["number"]))
	}
	return object{"__typename": "Issue", "title": r.issues[i].Title, "body": r.issues[i].Body, "repository": object{"nameWithOwner": r.name}}
}
