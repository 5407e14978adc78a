package catalog

import (
	"context"
	"fmt"
	"net/url"
	"regexp"
	"strings"

	"github.com/mergelens/mergelens/internal/catalog/ci"
	"github.com/mergelens/mergelens/internal/pr"
)

// Job finds the pull request that a CI job runs for. The job names its server, so
// its token may go there.
func (f *Finder) Job(ctx context.Context, job *ci.Job) (t Target, err error) {
	server, err := url.Parse(strings.TrimSuffix(job.Server, "/"))
	if err != nil {
		return t, fmt.Errorf("the job's server has no valid URL: %w", err)
	}
	l := link{forge: job.Forge, server: server.String(), user: job.User, address: pr.Address{Host: hostOf(server), Repo: job.Repo, Number: job.Number}}
	if _, ok := repositoryBelow(l.server, server.Path+"/"+job.Repo); !ok || server.Host == "" || !isNumber(job.Number) {
		return t, fmt.Errorf("the job's variables name %q, which is no pull request; give its URL instead", l.address)
	}
	f.TokenEnv = job.TokenVariable
	if job.Limited == nil {
		return f.pullRequestAt(ctx, l)
	}
	account, err := f.newAccount(l.forge, l.server, unknownUser)
	if err != nil {
		return t, err
	}
	t.Address = l.address
	t.Repository, err = f.Workspace.RepositoryOf(account, job.Repo)
	return t, err
}

func isNumber(n pr.Number) bool { return regexp.MustCompile(`^\d+$`).MatchString(string(n)) }
