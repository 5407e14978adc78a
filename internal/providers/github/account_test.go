package github_test

import (
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/providers"
	"github.com/mergelens/mergelens/internal/providers/github"
	"github.com/mergelens/mergelens/internal/spec"
	"github.com/mergelens/mergelens/internal/sys/proc"
	"github.com/mergelens/mergelens/internal/sys/secret"
	"github.com/mergelens/mergelens/internal/testkit/githubtest"
	"github.com/mergelens/mergelens/internal/testkit/realtools"
)

func TestAccountsKeepTheirOwnTokens(t *testing.T) {
	w := newWorld(t)
	users := []*githubtest.User{w.User, w.NewUser("second"), w.NewUser("third")}
	stray := w.NewUser("stray").Token().Reveal()
	t.Setenv("GH_TOKEN", stray)
	t.Setenv("GH_ENTERPRISE_TOKEN", stray)

	var wg sync.WaitGroup
	for _, user := range users {
		p := connect(t, user, false)
		wg.Go(func() {
			pull, err := p.PullRequest(t.Context(), w.ref())
			if err == nil {
				_, err = p.Submit(t.Context(), pull, pr.Text{Summary: user.Account().User})
			}
			if err != nil {
				t.Error(err)
			}
		})
	}
	wg.Wait()
	for _, user := range users {
		published := w.pull.PublishedBy(user)
		equal(t, "reviews", len(published), 1)
		equal(t, "summary", published[0].Body, user.Account().User)
	}
}

func TestEveryReadChecksWhoseTokenItIs(t *testing.T) {
	w := newWorld(t)
	pull := w.read(t)
	for want, token := range map[string]secret.Value{
		"belongs to other": w.NewUser("other").Token(), "Bad credentials": secret.New("expired"), "empty": {},
	} {
		p := github.New(w.Account(), fixed(token), false, nil)
		_, err := p.Observe(t.Context(), w.declare(0, providers.Requested))
		wantError(t, err, providers.Unauthorized, want)
		_, err = p.PullRequest(t.Context(), pull.Ref)
		wantError(t, err, providers.Unauthorized, want)
		_, err = p.Discussion(t.Context(), pull)
		wantError(t, err, providers.Unauthorized, want)
	}
}

func TestListsRepositoriesAndTeams(t *testing.T) {
	server := githubtest.New(t)
	server.NewEmptyRepository("old").Archive()
	for n := range providers.MaxListed + 50 {
		server.NewEmptyRepository(strconv.Itoa(n))
	}
	server.Join("acme/Web")
	server.Join("acme/core")
	p := connect(t, server.User, false)

	names, err := p.Repositories(t.Context())
	equal(t, "error", err, nil)
	equal(t, "repositories", len(names), providers.MaxListed-1)
	equal(t, "the first", names[0], "acme/0")
	teams, err := p.Teams(t.Context())
	equal(t, "error", err, nil)
	equal(t, "teams", teams, []string{"acme/core", "acme/web"})
}

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

func TestEachKindOfHostHasItsEndpoints(t *testing.T) {
	const reviews = "repos/acme/api/pulls/1/reviews"
	w := newWorld(t)
	for host, want := range map[string][]string{
		"github.com":           {"https://api.github.com/graphql", "https://api.github.com/" + reviews},
		"acme.ghe.com":         {"https://api.acme.ghe.com/graphql", "https://api.acme.ghe.com/" + reviews},
		"git.example.com:8443": {"https://git.example.com:8443/api/graphql", "https://git.example.com:8443/api/v3/" + reviews},
	} {
		var asked []string
		toStandIn := roundTripper(func(r *http.Request) (*http.Response, error) {
			asked = append(asked, r.URL.String())
			path := map[bool]string{true: "/api/graphql", false: "/api/v3/" + reviews}[strings.HasSuffix(r.URL.Path, "graphql")]
			r = r.Clone(r.Context())
			r.URL = &url.URL{Scheme: "http", Host: w.URL.Host, Path: path}
			return http.DefaultTransport.RoundTrip(r)
		})
		account := &spec.Account{User: "Reviewer", Host: host, BaseURL: &url.URL{Scheme: "https", Host: host}}
		p := github.New(account, fixed(w.Token()), false, toStandIn)
		pull, err := p.PullRequest(t.Context(), w.ref())
		equal(t, "error", err, nil)
		_, err = p.Submit(t.Context(), pull, review())
		equal(t, "error", err, nil)
		equal(t, "URLs", asked, want)
		remote, err := p.Remote(t.Context(), pull)
		equal(t, "error", err, nil)
		equal(t, "remote", remote.URL, "https://"+host+"/acme/api.git")
	}
}

func TestDefaultTokenWithoutGH(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	t.Setenv("GH_CONFIG_DIR", t.TempDir())
	_, err := github.DefaultToken(t.Context(), &spec.Account{User: "alice", Host: "github.com"})
	wantError(t, err, 0, "gh is not on the PATH; install it")
}

func TestDefaultTokenFromTheRealGH(t *testing.T) {
	gh := realtools.Path(t, realtools.GH)
	server := githubtest.New(t)
	host := server.URL.Host
	alice, bob := server.NewUser("alice").Token().Reveal(), server.NewUser("Bob").Token().Reveal()
	home := t.TempDir()
	for name, text := range map[string]string{
		"config.yml": `version: "1"`,
		"hosts.yml": host + ":\n  user: alice\n  oauth_token: " + alice +
			"\n  users:\n    alice:\n      oauth_token: " + alice + "\n    Bob:\n      oauth_token: " + bob + "\n",
	} {
		equal(t, "error", os.WriteFile(filepath.Join(home, name), []byte(text), 0o600), nil)
	}
	for _, variable := range os.Environ() {
		name, _, _ := strings.Cut(variable, "=")
		t.Setenv(name, "")
	}
	for name, value := range map[string]string{
		"PATH": filepath.Dir(gh), "HOME": home, "GH_CONFIG_DIR": home,
		"GH_TOKEN": "stray", "GH_ENTERPRISE_TOKEN": "stray",
		"GH_NO_UPDATE_NOTIFIER": "1", "GH_TELEMETRY": "0", "DO_NOT_TRACK": "1",
		"DBUS_SESSION_BUS_ADDRESS": "unix:path=" + filepath.Join(home, "no-keyring"),
	} {
		t.Setenv(name, value)
	}

	for user, want := range map[string]string{"alice": alice, "Bob": bob, "bob": bob} {
		token, err := github.DefaultToken(t.Context(), &spec.Account{User: user, Host: host})
		equal(t, "error", err, nil)
		equal(t, "token of "+user, token.Reveal(), want)
	}
	equal(t, "logins", github.Logins(), []spec.Account{{User: "alice", Host: host}, {User: "Bob", Host: host}})
	t.Setenv("GH_ENTERPRISE_TOKEN", "")
	_, err := proc.Output(t.Context(), proc.Command{Argv: []string{gh, "auth", "switch", "--hostname", host, "--user", "Bob"}, Env: os.Environ()})
	equal(t, "error", err, nil)
	equal(t, "logins as gh saves them", github.Logins(), []spec.Account{{User: "Bob", Host: host}, {User: "alice", Host: host}})

	_, err = github.DefaultToken(t.Context(), &spec.Account{User: "carol", Host: host})
	wantError(t, err, 0, "run `gh auth login --hostname "+host+"` as carol")
}
