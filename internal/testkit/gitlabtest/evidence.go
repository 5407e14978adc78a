package gitlabtest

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

// A pipeline holds all the jobs of one commit.
type pipeline struct {
	id, project int64
	commit      pr.Commit
	at          time.Time
	jobs        []*job
}

type job struct {
	providertest.Build

	id     int64
	logURL string
}

// Report implements [providertest.Built].
func (m *MergeRequest) Report(report providertest.Build) {
	p, s := m.project, m.project.s
	defer s.lock()()
	l := m.pipeline()
	if l == nil {
		l = &pipeline{id: s.newID(), project: p.id, commit: m.head, at: s.now()}
		p.pipelines = append(p.pipelines, l)
	}
	j := forgetest.Find(l.jobs, func(j *job) bool { return j.Name == report.Name })
	if j == nil {
		j = &job{id: s.newID()}
		l.jobs = append(l.jobs, j)
	}
	j.Build, j.logURL = report, forgetest.Store(s.tb, report.Log)
}

// Describe implements [providertest.Described].
func (m *MergeRequest) Describe(body string) {
	defer m.lock()()
	m.description = &body
}

func (m *MergeRequest) pipeline() *pipeline {
	return forgetest.Find(m.project.pipelines, func(l *pipeline) bool { return l.commit == m.head })
}

func statusOf(state pr.CIState) string {
	return map[pr.CIState]string{pr.CIPassed: "success", pr.CIRunning: "running", pr.CIFailed: "failed"}[state]
}

func (l *pipeline) json() object {
	reply := object{"id": l.id, "project_id": l.project, "sha": l.commit, "ref": "change", "created_at": l.at}
	for _, state := range []pr.CIState{pr.CIPassed, pr.CIFailed, pr.CIRunning} {
		if slices.ContainsFunc(l.jobs, func(j *job) bool { return j.State == state }) {
			reply["status"] = statusOf(state)
		}
	}
	return reply
}

func listPipelines(c *call) (int, any) {
	newestFirst := slices.Clone(c.project.pipelines)
	slices.Reverse(newestFirst)
	return page(c, newestFirst, (*pipeline).json)
}

func listJobs(c *call) (int, any) {
	l := forgetest.Find(c.project.pipelines, func(l *pipeline) bool { return fmt.Sprint(l.id) == c.PathValue("id") })
	if l == nil {
		return refuse(http.StatusNotFound, "Not found")
	}
	return page(c, l.jobs, func(j *job) object {
		return object{"id": j.id, "name": j.Name, "status": statusOf(j.State), "allow_failure": false}
	})
}

func listBridges(c *call) (int, any) { return page(c, nil, func(o object) object { return o }) }

func getTrace(c *call) (int, any) {
	for _, l := range c.project.pipelines {
		if j := forgetest.Find(l.jobs, func(j *job) bool { return fmt.Sprint(j.id) == c.PathValue("id") }); j != nil {
			c.reply.Set("Location", j.logURL)
			return http.StatusFound, nil
		}
	}
	return refuse(http.StatusNotFound, "Not found")
}

// firstIssue keeps a test from taking a merge request's number for an issue's.
const firstIssue = 500

// OpenIssue implements [providertest.Tracker].
func (p *Project) OpenIssue(title, body string) pr.Number {
	defer p.s.lock()()
	p.issues = append(p.issues, providertest.Issue{Title: title, Body: body})
	return pr.Number(strconv.Itoa(firstIssue + len(p.issues) - 1))
}

func getIssue(c *call) (int, any) {
	number, _ := strconv.Atoi(c.PathValue("id"))
	i := number - firstIssue
	if i < 0 || i >= len(c.project.issues) {
		return refuse(http.StatusNotFound, "Not found")
	}
	return http.StatusOK, object{
		"title": c.project.issues[i].Title, "description": c.project.issues[i].Body, "confidential": false,
		"references": object{"full": fmt.Sprintf("%s#%d", c.project.name, number)},
	}
}
