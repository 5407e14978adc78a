package ci

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"strings"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/providers"
	"github.com/mergelens/mergelens/internal/sys/secret"
)

const gitLabAdvice = "GitLab lets no job token write comments. To post, put a project access token " +
	"with the api scope in the masked CI/CD variable GITLAB_TOKEN. A fork's pipeline does not get it."

func gitLabJob(tokenVariable string) (*Job, error) {
	j := &Job{
		Forge: "gitlab", Server: value("CI_SERVER_URL"), TokenVariable: tokenVariable, HowToPost: gitLabAdvice,
		// In a fork's pipeline, CI_PROJECT_PATH is the fork.
		Repo: cmp.Or(value("CI_MERGE_REQUEST_PROJECT_PATH"), value("CI_PROJECT_PATH")), Number: pr.Number(value("CI_MERGE_REQUEST_IID")),
	}
	if j.Number == "" {
		return nil, errors.New("this is not a merge request pipeline; add the rule " +
			"`if: $CI_PIPELINE_SOURCE == \"merge_request_event\"` to the job, or give the merge request's URL")
	}
	if j.TokenVariable == "" || j.TokenVariable == jobTokenVariable {
		j.TokenVariable, j.Limited = "", limitedMergeRequest(j)
	}
	return j, nil
}

const jobTokenVariable = "CI_JOB_TOKEN"

// Limited is a pull request as a job's variables describe it. It stands in for a
// forge whose API the job's token cannot use.
type Limited struct {
	PullRequest pr.PullRequest // without its Address
	MergeBase   pr.Commit
	Token       secret.Value

	gitURL string
}

func limitedMergeRequest(j *Job) *Limited {
	about := func(name string) string { return value("CI_MERGE_REQUEST_" + name) }
	mergeBase := pr.Commit(about("DIFF_BASE_SHA"))
	return &Limited{
		MergeBase: mergeBase, Token: secret.New(value(jobTokenVariable)),
		gitURL: strings.TrimSuffix(j.Server, "/") + "/" + j.Repo + ".git",
		PullRequest: pr.PullRequest{
			Title: about("TITLE"), Body: about("DESCRIPTION"), State: pr.Open, Fork: about("SOURCE_PROJECT_PATH") != j.Repo,
			HeadBranch: about("SOURCE_BRANCH_NAME"), BaseBranch: about("TARGET_BRANCH_NAME"),
			// Only a merged results pipeline has these two, and there CI_COMMIT_SHA is a merge commit.
			Head: pr.Commit(cmp.Or(about("SOURCE_BRANCH_SHA"), value("CI_COMMIT_SHA"))),
			Base: cmp.Or(pr.Commit(about("TARGET_BRANCH_SHA")), mergeBase),
		},
	}
}

// Remote says where git can fetch the pull request.
func (l *Limited) Remote(context.Context, pr.PullRequest) (providers.Remote, error) {
	login := base64.StdEncoding.EncodeToString([]byte("gitlab-ci-token:" + l.Token.Reveal()))
	return providers.Remote{URL: l.gitURL, Authorization: secret.New("Basic " + login)}, nil
}
