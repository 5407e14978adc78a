// Package ci finds out from a CI job's environment which pull request it runs for.
package ci

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/mergelens/mergelens/internal/pr"
)

// ErrNoJob means that this process is not in a CI job of a known kind.
var ErrNoJob = errors.New("this is no CI job")

// A Job is one run of a pipeline for a pull request.
type Job struct {
	Forge  string // the type of account
	Server string // its base URL
	User   string // of the job's own token, for a server that will not say
	Repo   string
	Number pr.Number

	// TokenVariable holds a token for the Server. It is empty if there is only Limited.
	TokenVariable string
	// Limited is set where the job's only token can fetch code and do nothing else.
	Limited *Limited
	// HowToPost tells the user how to give the job a token that can write.
	HowToPost string

	summaryFile string
}

// Find reads the environment. A tokenVariable that the user has named wins over the
// usual ones.
func Find(tokenVariable string) (*Job, error) {
	switch {
	case isSet("FORGEJO_ACTIONS"): // these two set GITHUB_ACTIONS too
		return actionsJob("gitea", "forgejo-actions", firstFilled(tokenVariable, "GITEA_TOKEN", "FORGEJO_TOKEN", "GITHUB_TOKEN"))
	case isSet("GITEA_ACTIONS"):
		return actionsJob("gitea", "gitea-actions", firstFilled(tokenVariable, "GITEA_TOKEN", "FORGEJO_TOKEN", "GITHUB_TOKEN"))
	case isSet("GITHUB_ACTIONS"):
		return actionsJob("github", "github-actions[bot]", firstFilled(tokenVariable, ghVariable(), "GITHUB_TOKEN"))
	case isSet("GITLAB_CI"):
		return gitLabJob(firstFilled(tokenVariable, "GITLAB_TOKEN"))
	default:
		return nil, ErrNoJob
	}
}

// ghVariable names the token that gh would send to the job's server, if there is one.
// A job may also hold a token for another GitHub.
func ghVariable() string {
	_, host, _ := strings.Cut(value("GITHUB_SERVER_URL"), "://")
	switch {
	case host == "github.com", strings.HasSuffix(host, ".ghe.com"):
		return "GH_TOKEN"
	case strings.EqualFold(host, value("GH_HOST")):
		return "GH_ENTERPRISE_TOKEN"
	default:
		return ""
	}
}

// WriteSummary adds Markdown to the job's page, where the CI service has one.
func (j *Job) WriteSummary(markdown string) error {
	if j.summaryFile == "" {
		return nil
	}
	file, err := os.OpenFile(j.summaryFile, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o644)
	if err == nil {
		_, err = file.WriteString("\n" + markdown + "\n")
		err = errors.Join(err, file.Close())
	}
	if err != nil {
		return fmt.Errorf("write the job summary: %w", err)
	}
	return nil
}

func value(name string) string { return strings.TrimSpace(os.Getenv(name)) }

func isSet(name string) bool { return strings.EqualFold(value(name), "true") }

// firstFilled returns the first variable that has a value. A secret that the job may
// not see, as on a fork, is there but empty.
func firstFilled(names ...string) string {
	return cmp.Or(slices.DeleteFunc(names, func(name string) bool { return value(name) == "" })...)
}
