// Package gitlab is the provider for gitlab.com and self-managed GitLab.
package gitlab

import (
	"context"
	"net/http"
	"time"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/providers"
	"github.com/mergelens/mergelens/internal/providers/forgehttp"
	"github.com/mergelens/mergelens/internal/spec"
	"github.com/mergelens/mergelens/internal/sys/git"
	"github.com/mergelens/mergelens/internal/sys/secret"
)

// DefaultHost is the host of an account that names none.
const DefaultHost = "gitlab.com"

// A Provider is one account on one server.
type Provider struct {
	// Only users can be reviewers. No review is staged, since draft notes have their
	// positions checked only when they are published, which can then fail half way. A
	// summary is written last, so it needs no amending, and Submit leaves nothing unsent.
	providers.Minimal

	account *spec.Account
	client  *forgehttp.Client
	self    providers.Memo[struct{}, user]
	token   providers.Memo[struct{}, accessToken]
	// Posting reads a merge request before each comment, so its size is asked for once.
	sizes providers.Memo[diffRefs, size]
}

// New returns the account's provider. A nil transport is the default one.
func New(account *spec.Account, token secret.Getter, transport http.RoundTripper) *Provider {
	can := Capabilities()
	if account.Host == DefaultHost {
		can.WriteInterval = time.Minute / 60
	}
	return &Provider{Minimal: providers.Minimal{Can: can}, account: account, client: forgehttp.NewClient(forgehttp.Options{
		API:     account.BaseURL.JoinPath("api"),
		Account: account.Label(),
		Token:   token,
		Base:    transport,
	})}
}

// Capabilities returns what GitLab can do. It would take longer notes, and more
// of them; these limits keep a review readable.
func Capabilities() pr.Capabilities {
	return pr.Capabilities{
		Ranges: true, Resolve: true, Suggestions: true, SuggestionReach: 100, Piecewise: true, CostlyReads: true, CI: true, Issues: true,
		Reactions: true, Verdicts: true, MaxBody: 65536, MaxComments: 50, WriteInterval: time.Minute / 300,
		UpdateDelay: time.Minute + 2*time.Second, // notes update a merge request at most once a minute
	}
}

// Remote implements [providers.Reader]. The target project holds a fork's commits too.
func (p *Provider) Remote(ctx context.Context, pull pr.PullRequest) (providers.Remote, error) {
	return p.client.Remote(ctx, p.account, pull.Address.Repo, "oauth2")
}

// Kind describes GitLab.
func Kind() providers.ForgeKind {
	return providers.ForgeKind{
		Name:           "gitlab",
		Title:          "GitLab",
		Account:        spec.AccountType{DefaultHost: DefaultHost, Nested: true},
		Can:            Capabilities(),
		Page:           "-/merge_requests",
		Lines:          providers.LinePage{Path: "-/blob", Query: "plain=1", Line: "L%d", Range: "L%d-%d"},
		Scopes:         []string{"api"},
		TokenPage:      tokenPage,
		Variables:      []providers.Variable{{Name: "GITLAB_TOKEN", HostFrom: []string{"GITLAB_HOST", "CI_SERVER_URL"}, Host: DefaultHost}},
		OtherVariables: []string{"GITLAB_ACCESS_TOKEN", "GITLAB_PRIVATE_TOKEN", "GL_TOKEN", "CI_JOB_TOKEN", "CI_REPOSITORY_URL"},
		Connect: func(a *spec.Account, _ []*spec.Repository, token secret.Getter) (providers.Provider, error) {
			return New(a, token, git.Transport(a.BaseURL, a.CAFile)), nil
		},
	}
}
