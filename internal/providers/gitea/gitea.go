// Package gitea is the provider for Gitea and Forgejo.
package gitea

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

// A Provider is one account on one server.
type Provider struct {
	// No review is staged, as the account's next post would publish it. The API cannot
	// amend a review.
	providers.Minimal

	account *spec.Account
	client  *forgehttp.Client
	git     *forgehttp.Client // for the endpoints that git itself calls

	self  providers.Memo[struct{}, user]
	teams providers.Memo[struct{}, []team]
}

// New returns the account's provider. A nil transport is the default one.
func New(account *spec.Account, token secret.Getter, transport http.RoundTripper) *Provider {
	p := &Provider{Minimal: providers.Minimal{Can: Capabilities()}, account: account}
	opts := forgehttp.Options{
		API:           account.BaseURL.JoinPath("api", "v1"),
		Account:       account.Label(),
		Token:         token,
		Authorization: func(token string) string { return "token " + token },
		Base:          transport,
	}
	p.client = forgehttp.NewClient(opts)
	opts.API, opts.Diagnose = account.BaseURL, p.diagnoseScope
	opts.Authorization = func(token string) string { return forgehttp.Basic(gitUser, token) }
	p.git = forgehttp.NewClient(opts)
	return p
}

const gitUser = "x-access-token"

// Capabilities returns what Gitea can do. It has no limits of its own on a
// review; these keep one readable, and its write within the timeout.
func Capabilities() pr.Capabilities {
	return pr.Capabilities{
		Teams: true, Resolve: true, Reactions: true, Verdicts: true, CostlyReads: true, CI: true, Issues: true,
		MaxBody: 65536, MaxComments: 50,
		UpdateDelay: 2 * time.Second, // its times are whole seconds
	}
}

// Remote implements [providers.Reader].
func (p *Provider) Remote(ctx context.Context, pull pr.PullRequest) (providers.Remote, error) {
	return p.client.Remote(ctx, p.account, pull.Address.Repo, gitUser)
}

// Kind describes Gitea and Forgejo.
func Kind() providers.ForgeKind {
	return providers.ForgeKind{
		Name:           "gitea",
		Title:          "Gitea or Forgejo",
		Can:            Capabilities(),
		Page:           "pulls",
		Lines:          providers.LinePage{Path: "src/commit", Query: "display=source", Line: "L%d", Range: "L%d-L%d"},
		Scopes:         []string{"read:user", "read:issue", "write:repository"},
		TokenPage:      tokenPage,
		Variables:      []providers.Variable{{Name: "GITEA_TOKEN", HostFrom: []string{"GITEA_HOST", "GITEA_SERVER_URL"}}},
		OtherVariables: []string{"GITEA_SERVER_TOKEN", "FORGEJO_TOKEN"},
		Connect: func(a *spec.Account, _ []*spec.Repository, token secret.Getter) (providers.Provider, error) {
			return New(a, token, git.Transport(a.BaseURL, a.CAFile)), nil
		},
	}
}

func tokenPage(account *spec.Account) string {
	return account.BaseURL.JoinPath("user", "settings", "applications").String()
}
