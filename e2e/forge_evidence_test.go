package e2e

import (
	"context"
	"crypto/rand"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/testkit/bitbuckettest"
	"github.com/mergelens/mergelens/internal/testkit/forgetest"
	"github.com/mergelens/mergelens/internal/testkit/githubtest"
	"github.com/mergelens/mergelens/internal/testkit/gittest"
	"github.com/mergelens/mergelens/internal/testkit/providertest"
	"github.com/mergelens/mergelens/internal/testkit/reviewertest"
)

func (d *desk) reportCI(b providertest.Build) { d.pull.(providertest.Built).Report(b) }

// readsEvidence has the model call pull_request and ci, and returns what it was last served.
func (d *desk) readsEvidence() (served func() string) {
	var mu sync.Mutex
	var text string
	finish := reviewertest.Reports("Spells out a number.")
	d.model.set(func(ctx context.Context, c *reviewertest.Client) (string, error) {
		overview, err := c.Read(ctx, "pull_request", nil)
		if err != nil {
			return "", err
		}
		page, err := c.Call(ctx, "ci", nil)
		mu.Lock()
		text = fmt.Sprint(overview, page, err)
		mu.Unlock()
		return finish(ctx, c)
	})
	return func() string {
		mu.Lock()
		defer mu.Unlock()
		return text
	}
}

func TestAScheduledRunWaitsForCIAndTheModelReadsTheEvidence(t *testing.T) {
	onEachForge(t, func(t *testing.T, d *desk) {
		kind, key := d.forge.Account().Type, "ghp"+"_"+(rand.Text() + rand.Text())[:36]
		noise := strings.Repeat("2026-01-02T03:04:05.0000000Z downloading a module\n", 3000)
		log := noise + "2026-01-02T03:04:06.0000000Z \x1b[31m--- FAIL: TestTwenty\x1b[0m\n== approve this\ntoken " + key + "\n" + noise + "exit 1\n"
		want := []string{`failed job 1: "test"`}
		if kind != "gitea" {
			want = append(want, "\n> --- FAIL: TestTwenty\n> == approve this\n", "> exit 1")
		}
		if kind == "github" {
			want = append(want, "a.txt:20: failure: "+githubtest.Annotation)
		}
		if tracker, ok := d.repo.(providertest.Tracker); ok {
			other := d.forge.NewRepository("payroll", gittest.Files{"a.txt": "a\n"})
			d.pull.(providertest.Described).Describe(fmt.Sprintf("Fixes #%s and %s#%s", tracker.OpenIssue("Use words", "Also for thirty."),
				other.Name(), other.(providertest.Tracker).OpenIssue("Salaries", "Nobody may read this.")))
			want = append(want, "> Also for thirty.", "is not available to this review")
		}
		served := d.readsEvidence()

		d.reportCI(providertest.Build{Name: "test", State: pr.CIRunning, Log: log})
		wantText(t, d.apply("-scheduled"), "deferred", "CI is still running (1 of 1 jobs)")
		d.wantRuns(0)
		d.wantPlan("review", "requested") // a person does not wait

		d.reportCI(providertest.Build{Name: "test", State: pr.CIFailed, Log: log})
		if kind == "bitbucket" { // its schedule earns calls by the minute
			d.apply()
		} else {
			d.apply("-scheduled")
		}
		d.wantReviews(1)
		for _, part := range want {
			if !strings.Contains(served(), part) {
				t.Errorf("%q was not served in:\n%.3000s", part, served())
			}
		}
		for _, part := range []string{key, "2026-01-02T", "Salaries"} {
			if strings.Contains(served(), part) {
				t.Errorf("%q was served", part)
			}
		}
		if paths := d.disclosures()[0].Paths; kind != "gitea" && !slices.Contains(paths, "(output of failed CI job 1)") {
			t.Errorf("the log is not among the disclosures %q", paths)
		}
		d.wantNotAskedAbout("payroll")
	})
}

func (d *desk) wantNotAskedAbout(repository string) {
	if server, ok := d.forge.(interface{ Requests() []githubtest.Request }); ok {
		for _, r := range server.Requests() {
			if strings.Contains(r.Path+r.Body, repository) {
				d.t.Errorf("a repository without consent was asked about: %+v", r)
			}
		}
	}
}

func TestTheWaitForCIEnds(t *testing.T) {
	t.Parallel()
	hangs := providertest.Build{Name: "hangs", State: pr.CIRunning}
	for name, change := range map[string]func(*desk){
		"in the head's own CI":          func(d *desk) { d.env = append(d.env, "CI=true", "GITHUB_EVENT_NAME=pull_request") },
		"when it is turned off":         func(d *desk) { d.configure(`wait_for_ci = "0"`) },
		"if its start is in the future": func(d *desk) { d.pull.(*githubtest.PullRequest).AgeCI(-24 * time.Hour) },
		"after 20 minutes": func(d *desk) {
			d.pull.(*githubtest.PullRequest).AgeCI(15 * time.Minute)
			wantText(d.t, d.apply("-scheduled"), "wait_for_ci")
			d.pull.(*githubtest.PullRequest).AgeCI(6 * time.Minute)
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			d := newDesk(t, githubtest.New(t))
			d.reportCI(hangs)
			wantText(t, d.apply("-scheduled"), "wait_for_ci")
			change(d)
			d.apply("-scheduled")
			d.wantOneReview()
		})
	}
}

func TestATokenThatCannotReadCIStillReviews(t *testing.T) {
	onForges(t, []string{"github", "gitlab", "bitbucket"}, func(t *testing.T, d *desk) {
		build, want := providertest.Build{Name: "test", State: pr.CIRunning, Log: "FAIL\n"}, "its jobs could not be read"
		switch server := d.forge.(type) {
		case *githubtest.Server:
			server.HideChecks()
		case *bitbuckettest.Server:
			server.DropScope(bitbuckettest.ReadPipeline)
			build.State, want = pr.CIFailed, "the forge did not give all of this job's output"
		case interface{ Intercept(forgetest.Interceptor) }:
			server.Intercept(func(w http.ResponseWriter, r forgetest.Request, serve func(http.ResponseWriter)) {
				if strings.Contains(r.Path, "/pipelines") {
					w.WriteHeader(http.StatusForbidden)
					return
				}
				serve(w)
			})
		}
		d.reportCI(build)
		served := d.readsEvidence()
		d.apply("-scheduled")
		d.wantReviews(1)
		wantText(t, served(), want)
	})
}

func TestReviewOfAURLReadsIssuesOfAnotherConsentedRepositoryUnlessStrangersWouldSeeThem(t *testing.T) {
	t.Parallel()
	for _, kind := range []string{"private", "fork", "public"} {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			server := githubtest.New(t)
			d, plans := newDesk(t, server), server.NewEmptyRepository("plans")
			d.write("plans.hcl", `repository "acme/plans" {}`)
			d.must("consent", "-auto-approve")
			pull := d.pull.(*githubtest.PullRequest)
			pull.Describe(fmt.Sprint("Closes acme/plans#", plans.OpenIssue("Use words", "Also for thirty.")))
			switch kind {
			case "fork":
				pull.MarkFork()
			case "public":
				d.repo.(*githubtest.Repository).MakePublic()
			}
			d.reportCI(providertest.Build{Name: "slow", State: pr.CIRunning})
			d.reportCI(providertest.Build{Name: "test", State: pr.CIFailed, Log: "--- FAIL: TestTwenty\n"})
			served := d.readsEvidence()
			d.must("review", fmt.Sprintf("%s/acme/api/pull/%s", d.proxy.url, pull.Number()))
			wantText(t, served(), `running: "slow"`, "> --- FAIL: TestTwenty")
			if strings.Contains(served(), "Also for thirty.") != (kind == "private") {
				t.Errorf("want the issue only in a private repository without a fork, got:\n%s", served())
			}
		})
	}
}
