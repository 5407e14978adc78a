// Package bitbucket is the provider for Bitbucket Cloud.
package bitbucket

import (
	"encoding/json"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/providers"
	"github.com/mergelens/mergelens/internal/providers/forgehttp"
	"github.com/mergelens/mergelens/internal/spec"
	"github.com/mergelens/mergelens/internal/sys/git"
	"github.com/mergelens/mergelens/internal/sys/secret"
)

const (
	cloudHost = "bitbucket.org"
	// statusTooLarge is the answer for a diff that takes too long to make.
	statusTooLarge = 555
)

// A Provider is one account on Bitbucket Cloud.
type Provider struct {
	// Only people can be reviewers. Commenting takes the same scope as reading, so no
	// token can be seen to lack it alone. The API has no documented way to stage a review.
	// The summary goes last, so it needs no amending, and Submit leaves nothing unsent.
	// Its issue tracker is deprecated, so no issue is read.
	providers.Minimal

	account *spec.Account
	client  *forgehttp.Client
	now     func() time.Time

	// Posting reads a pull request before each comment, so whatever follows from
	// its commits alone is asked for once.
	self       providers.Memo[struct{}, user]
	heads      providers.Memo[revision, pr.Commit]
	tips       providers.Memo[revision, pr.Commit]
	sizes      providers.Memo[string, size] // by the link, which names both commits
	mergeBases providers.Memo[[2]pr.Commit, pr.Commit]
}

// New returns the account's provider. A nil transport is the default one.
func New(account *spec.Account, token secret.Getter, transport http.RoundTripper, now func() time.Time) *Provider {
	api := account.BaseURL.JoinPath("2.0")
	if account.Host == cloudHost {
		api = &url.URL{Scheme: "https", Host: "api." + cloudHost, Path: "/2.0"}
	}
	p := &Provider{Minimal: providers.Minimal{Can: Capabilities()}, account: account, now: now}
	p.client = forgehttp.NewClient(forgehttp.Options{
		API:           api,
		Account:       account.Label(),
		Token:         token,
		Authorization: func(token string) string { return forgehttp.Basic(account.User, token) },
		Diagnose:      p.diagnose,
		Base:          transport,
	})
	return p
}

// Capabilities returns what Bitbucket Cloud can do. It states no limits on a
// review: MaxBody is what other tools get through, and each comment costs three
// calls of the hourly allowance.
func Capabilities() pr.Capabilities {
	return pr.Capabilities{
		Ranges: true, Resolve: true, Piecewise: true, BlindRequests: true, CostlyReads: true, Rationed: true, CI: true, EscapesHTML: true,
		Verdicts: true, MaxBody: 30000, MaxComments: 50,
	}
}

// checkHost lets loopback pass, for a tunnel or a test.
func checkHost(account *spec.Account) error {
	name := account.BaseURL.Hostname()
	if account.Host == cloudHost || name == "localhost" || net.ParseIP(name).IsLoopback() {
		return nil
	}
	return providers.Errorf(providers.Refused, "%s is not %s; Bitbucket Data Center has another API, which mergelens does not speak, "+
		"and for Bitbucket Cloud leave out the account's host", account.Host, cloudHost)
}

func (p *Provider) diagnose(status *forgehttp.StatusError, body []byte) error {
	var reply struct {
		Error struct{ Detail struct{ Required []string } }
	}
	_ = json.Unmarshal(body, &reply) // only a missing scope has such a detail
	switch scopes := reply.Error.Detail.Required; {
	case len(scopes) > 0:
		return providers.Errorf(providers.Unauthorized, "the token for %s lacks the scope %s; create one that has it at %s",
			p.account, p.client.Quote(strings.Join(scopes, " and ")), tokenPage)
	case status.Code == http.StatusUnauthorized:
		return providers.Errorf(providers.Unauthorized, "%s answered %w; the user of %s must be the Atlassian account's email address, "+
			"and its token an API token that has not expired, from %s", p.account.Host, status, p.account, tokenPage)
	case status.Code == statusTooLarge:
		return providers.Errorf(providers.Refused, "%s answered %w, as the change is too large for its API; ask for read access to the fork",
			p.account.Host, status)
	}
	return nil
}

// Kind describes Bitbucket Cloud.
func Kind() providers.ForgeKind {
	return providers.ForgeKind{
		Name:      "bitbucket",
		Title:     "Bitbucket Cloud",
		Account:   spec.AccountType{DefaultHost: cloudHost, Email: true, UUID: true},
		Can:       Capabilities(),
		Page:      "pull-requests",
		Lines:     providers.LinePage{Path: "src", Line: "lines-%d", Range: "lines-%d:%d"},
		Scopes:    []string{"read:user:bitbucket", "read:workspace:bitbucket", "read:repository:bitbucket", "read:pullrequest:bitbucket"},
		TokenPage: func(*spec.Account) string { return tokenPage },
		// Git itself cannot log in by the email address. A token that it keeps under its
		// own name for tokens works for the API only if it is that address's.
		GitUser:        gitUser,
		Variables:      []providers.Variable{{Name: "BITBUCKET_TOKEN", Host: cloudHost}},
		OtherVariables: []string{"BITBUCKET_API_TOKEN", "BITBUCKET_ACCESS_TOKEN", "BITBUCKET_APP_PASSWORD"},
		Connect: func(a *spec.Account, _ []*spec.Repository, token secret.Getter) (providers.Provider, error) {
			return New(a, token, git.Transport(a.BaseURL, a.CAFile), time.Now), nil
		},
	}
}

const tokenPage = "https://id.atlassian.com/manage-profile/security/api-tokens"
