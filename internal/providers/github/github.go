// Package github is the provider for github.com, GHE.com and Enterprise Server.
package github

import (
	"net/http"
	"net/url"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/cli/go-gh/v2/pkg/auth"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/providers"
	"github.com/mergelens/mergelens/internal/providers/forgehttp"
	"github.com/mergelens/mergelens/internal/spec"
	"github.com/mergelens/mergelens/internal/sys/git"
	"github.com/mergelens/mergelens/internal/sys/secret"
)

// A Provider is one account on one GitHub host.
type Provider struct {
	// DeleteUnsent is unsupported. Submit never leaves an unsent review on GitHub, so
	// any that exists, even one from Stage, is the user's own.
	providers.Minimal

	account *spec.Account
	client  *forgehttp.Client
	graphQL string // its URL

	wantTeams   bool
	teamsDenied atomic.Bool // the token turned out not to be allowed to see teams
	teamsMu     sync.Mutex
	teams       map[string]bool // owner/name in lower case; nil until read
}

// New returns the account's provider, and sends nothing yet. Teams are told apart
// only if teams is set, since that takes a further scope. transport may be nil.
func New(account *spec.Account, token secret.Getter, teams bool, transport http.RoundTripper) *Provider {
	rest, graphQL := endpoints(account.BaseURL)
	client := forgehttp.NewClient(forgehttp.Options{
		API: rest, Account: account.Label(), Token: token, Base: transport,
		Header: http.Header{"Accept": {"application/vnd.github+json"}, "X-Github-Api-Version": {"2022-11-28"}},
	})
	return &Provider{Minimal: providers.Minimal{Can: Capabilities()}, account: account, client: client, graphQL: graphQL.String(), wantTeams: teams}
}

func endpoints(web *url.URL) (rest, graphQL *url.URL) {
	if auth.IsEnterprise(web.Host) {
		root := *web
		root.Path += "/api"
		return root.JoinPath("v3"), root.JoinPath("graphql")
	}
	rest = &url.URL{Scheme: "https", Host: "api." + auth.NormalizeHostname(web.Host), Path: "/"}
	return rest, rest.JoinPath("graphql")
}

// Capabilities returns what GitHub can do.
func Capabilities() pr.Capabilities {
	return pr.Capabilities{
		Teams: true, Ranges: true, Unsent: true, Resolve: true, Reactions: true, Suggestions: true, Verdicts: true, CI: true, Issues: true,
		MaxBody:       65536,
		MaxComments:   30, // no limit is published, but about 100 make the call time out
		WriteInterval: time.Second,
		UpdateDelay:   2 * time.Second, // times are in whole seconds
		MaxFileDiff:   pr.DiffSize{Lines: 20000, Bytes: 500 << 10},

		RemovalsBlockSuggestions: true,
	}
}

// Kind describes GitHub.
func Kind() providers.ForgeKind {
	return providers.ForgeKind{
		Name:           "github",
		Title:          "GitHub",
		Account:        spec.AccountType{DefaultHost: defaultHost},
		Can:            Capabilities(),
		Page:           "pull",
		Lines:          providers.LinePage{Path: "blob", Query: "plain=1", Line: "L%d", Range: "L%d-L%d"},
		Scopes:         []string{"repo", "read:org"},
		Tool:           &providers.LoginTool{Program: "gh", Logins: Logins, Token: DefaultToken},
		Variables:      tokenVariables,
		OtherVariables: []string{"GITHUB_PAT", "GITHUB_PERSONAL_ACCESS_TOKEN"},
		Connect: func(a *spec.Account, repos []*spec.Repository, token secret.Getter) (providers.Provider, error) {
			teams := slices.ContainsFunc(repos, func(r *spec.Repository) bool { return len(r.Teams) > 0 })
			return New(a, token, teams, git.Transport(a.BaseURL, a.CAFile)), nil
		},
	}
}

const defaultHost = "github.com"

// tokenVariables are those that gh reads.
var tokenVariables = []providers.Variable{
	{Name: "GH_TOKEN", Host: defaultHost},
	{Name: "GITHUB_TOKEN", HostFrom: []string{"GITHUB_SERVER_URL"}, Host: defaultHost},
	{Name: "GH_ENTERPRISE_TOKEN", HostFrom: []string{"GH_HOST"}},
	{Name: "GITHUB_ENTERPRISE_TOKEN", HostFrom: []string{"GH_HOST"}},
}
