package giteatest

import (
	"encoding/json"
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"strings"

	"github.com/mergelens/mergelens/internal/sys/secret"
	"github.com/mergelens/mergelens/internal/testkit/gittest"
	"github.com/mergelens/mergelens/internal/testkit/providertest"
)

const runnerService = "/api/actions/runner.v1.RunnerService/"

const workflow = `on: pull_request
jobs:
  review:
    runs-on: test
    steps:
      - run: mergelens review
`

// A Job is a running job of Gitea Actions. The test takes the runner's place.
type Job struct {
	Token secret.Value // as the server issued it
	Env   []string     // what a runner makes of the server's context; it has no token

	task   string
	runner http.Header
}

// AddWorkflow commits a workflow to main. Each pull request that is opened
// afterwards, and each push to it, queues a job.
func (r *Repository) AddWorkflow() {
	r.Checkout.Git("checkout", "-q", "main")
	r.Checkout.Commit("Add a workflow", gittest.Files{".gitea/workflows/review.yml": workflow})
	r.publish("main")
}

// StartJob takes the job that is queued for the pull request's head. It passes
// over any that were queued before it.
func (r *Repository) StartJob(pull providertest.PullRequest) Job {
	f := r.forge
	f.tb.Helper()
	runner, head := r.registerRunner(), string(pull.Head())
	var task string
	var context map[string]json.RawMessage
	text := func(name string) (value string) {
		_ = json.Unmarshal(context[name], &value) // a runner leaves what is missing empty
		return value
	}
	f.must(eventually(f.tb.Context(), func() error {
		var reply struct {
			Task struct {
				ID      string
				Context map[string]json.RawMessage
			}
		}
		if err := f.server.send(f.tb.Context(), runner, http.MethodPost, runnerService+"FetchTask", Object{}, &reply); err != nil {
			return err
		}
		if task, context = reply.Task.ID, reply.Task.Context; text("sha") != head {
			return errors.New("no job is queued for the head; call AddWorkflow before Open")
		}
		return nil
	}))

	event := filepath.Join(f.tb.TempDir(), "event.json")
	f.must(os.WriteFile(event, context["event"], 0o600))
	job := Job{Token: secret.New(text("token")), Env: []string{"CI=true", "GITEA_ACTIONS=true", "GITHUB_ACTIONS=true", "GITHUB_EVENT_PATH=" + event}}
	job.task, job.runner = task, runner
	for name := range strings.FieldsSeq("actor api_url base_ref event_name head_ref job ref ref_name repository repository_owner run_id server_url sha") {
		job.Env = append(job.Env, "GITHUB_"+strings.ToUpper(name)+"="+text(name))
	}
	return job
}

// registerRunner returns the credentials of a new runner for this repository alone.
func (r *Repository) registerRunner() http.Header {
	f := r.forge
	f.tb.Helper()
	var registration struct{ Token string }
	f.AsAuthor(http.MethodPost, "repos/"+r.name+"/actions/runners/registration-token", nil, &registration)
	var reply struct{ Runner struct{ UUID, Token string } }
	in := Object{"name": "test", "token": registration.Token, "labels": []string{"test"}}
	f.must(f.server.send(f.tb.Context(), nil, http.MethodPost, runnerService+"Register", in, &reply))
	return http.Header{"X-Runner-Uuid": {reply.Runner.UUID}, "X-Runner-Token": {reply.Runner.Token}}
}
