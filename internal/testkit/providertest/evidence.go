package providertest

import (
	"net/http"
	"net/http/httptest"
	"time"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/testkit/gittest"
)

// A Build is what CI reports of one job.
type Build struct {
	Name  string
	State pr.CIState // running, passed or failed
	// Log makes it a job of the forge's own CI. Real Gitea has no runner, and ignores it.
	Log string
	// Link is the page of a job that ran elsewhere.
	Link string
}

// Built is a PullRequest on a forge where a test can play CI.
type Built interface {
	// Report sets the state of a job on the present head.
	Report(Build)
}

// Described is a PullRequest whose description a test can set.
type Described interface {
	Describe(body string)
}

// A Tracker is a Repository with issues.
type Tracker interface {
	OpenIssue(title, body string) pr.Number
}

// An Issue is one that a stand-in keeps.
type Issue struct{ Title, Body string }

func (s *scene) jobs() []pr.Job {
	s.Helper()
	jobs, err := s.provider().Jobs(s.Context(), s.read())
	s.must(err)
	return jobs
}

func readsCI(s *scene) {
	ci, ok := s.pull.(Built)
	if !ok {
		s.Skip("no CI can be played on this forge")
	}
	equal(s, "the state without CI", pr.StateOf(s.jobs()), pr.CIUnknown)

	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { s.Error("a status's link was fetched") }))
	defer elsewhere.Close()
	const log = "one\n--- FAIL: TestSum\n"
	ci.Report(Build{Name: "test", State: pr.CIRunning, Log: log})
	running := s.jobs()
	equal(s, "the state while a job runs", pr.StateOf(running), pr.CIRunning)
	if age := time.Since(running[0].QueuedAt); age.Abs() > time.Hour {
		s.Errorf("the job was queued %s ago", age)
	}

	ci.Report(Build{Name: "test", State: pr.CIFailed, Log: log})
	ci.Report(Build{Name: "lint", State: pr.CIPassed})
	ci.Report(Build{Name: "outside", State: pr.CIFailed, Link: elsewhere.URL + "/actions/runs/1/jobs/0"})
	states := map[string]pr.CIState{}
	jobs := s.jobs()
	for _, job := range jobs {
		states[job.Name] = job.State
		out, err := s.provider().JobOutput(s.Context(), s.read(), job)
		s.must(err)
		if job.Name != "test" {
			equal(s, "the log of "+job.Name, out.Log, "")
			continue
		}
		equal(s, "when a job that reported twice was queued", job.QueuedAt, running[0].QueuedAt)
		if !s.subject.NoRunner {
			equal(s, "the log", out.Log, log)
		}
	}
	equal(s, "the number of jobs", len(jobs), 3)
	equal(s, "the jobs", states, map[string]pr.CIState{"test": pr.CIFailed, "lint": pr.CIPassed, "outside": pr.CIFailed})

	s.pull.Push(gittest.Files{"c.txt": "new\n"})
	equal(s, "the jobs of a new head", s.jobs(), nil)
}

func readsIssues(s *scene) {
	tracker, ok := s.repo.(Tracker)
	if !ok {
		s.Skip("no issue can be opened on this forge")
	}
	issue, missing := s.ref(s.pull).Address, s.ref(s.pull).Address
	issue.Number, missing.Number = tracker.OpenIssue("Count in words", "Up to twenty."), "999"
	got := s.provider().Issues(s.Context(), s.ref(s.pull).Address, []pr.Address{missing, s.ref(s.pull).Address, issue})
	equal(s, "the issues", got, []pr.Issue{{Address: issue, Title: "Count in words", Body: "Up to twenty."}})
}
