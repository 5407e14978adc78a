package livetest

import (
	"maps"
	"net/http"
	"testing"
	"time"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/providers"
	"github.com/mergelens/mergelens/internal/providers/bitbucket"
	"github.com/mergelens/mergelens/internal/providers/gitea"
	"github.com/mergelens/mergelens/internal/providers/github"
	"github.com/mergelens/mergelens/internal/providers/gitlab"
	"github.com/mergelens/mergelens/internal/spec"
	"github.com/mergelens/mergelens/internal/sys/secret"
	"github.com/mergelens/mergelens/internal/testkit/providertest"
)

// A kind is a type of forge.
type kind struct {
	defaultHost string
	pause       time.Duration // before each write, to stay below the forge's limits
	connect     func(*spec.Account, secret.Getter, http.RoundTripper) (providers.Provider, error)
	api         func(*Forge) repositoryAPI
	subject     providertest.Subject // only what is peculiar to the forge
}

// A repositoryAPI makes and finds pull requests in the scratch repository. It shares
// no code with the forge's provider, so that it can check that provider's work.
type repositoryAPI interface {
	create(title, head, base string) pr.Number
	// listOpen returns the head branches of the first page of open pull requests.
	listOpen() map[pr.Number]string
	pull(pr.Number) pullAPI
}

// A pullAPI acts on one pull request. Its exported methods are those of
// [providertest.PullRequest], [providertest.RepliesByHand] and [providertest.Reacts].
type pullAPI interface {
	// shown returns the head for which the forge has a diff, perhaps abbreviated.
	shown() (head string, open bool)
	addReviewer()
	merge() error

	Close()
	Withdraw()
	Comment(body string)
	Reply(text, body string)
	ReplyByHand(text, body string)
	React(text string, reaction providertest.Reaction)
	ReactAsReviewer(text string, reaction providertest.Reaction)
	Resolve(text string)
	ReviewByHand(body string)
	StartUnsentReview(path, body string)
	Published() []providertest.Review
}

func kinds() map[string]kind {
	return map[string]kind{
		"github": {
			defaultHost: "github.com", pause: time.Second, api: newGitHub,
			connect: func(a *spec.Account, token secret.Getter, transport http.RoundTripper) (providers.Provider, error) {
				return github.New(a, token, false, transport), nil
			},
		},
		"gitlab": {
			defaultHost: gitlab.DefaultHost, pause: time.Second, api: newGitLab,
			connect: func(a *spec.Account, token secret.Getter, transport http.RoundTripper) (providers.Provider, error) {
				return gitlab.New(a, token, transport), nil
			},
		},
		"gitea": {
			api: newGitea,
			connect: func(a *spec.Account, token secret.Getter, transport http.RoundTripper) (providers.Provider, error) {
				return gitea.New(a, token, transport), nil
			},
			subject: providertest.Subject{MayLackResolve: true, Skip: map[string]string{
				"shows replies and resolved threads":        giteaCannotAnswer,
				"answers the author, and no request":        giteaCannotAnswer,
				"takes a reply by hand for no review":       giteaCannotAnswer,
				"reads what is watched when it is answered": giteaCannotAnswer,
			}},
		},
		"bitbucket": {
			defaultHost: bitbucketCloud, api: newBitbucket,
			connect: func(a *spec.Account, token secret.Getter, transport http.RoundTripper) (providers.Provider, error) {
				return bitbucket.New(a, token, transport, time.Now), nil
			},
			subject: providertest.Subject{ByRepository: true},
		},
	}
}

// Subject returns the provider suite's view of the scratch repository.
func Subject(t *testing.T, s Settings) providertest.Subject {
	t.Helper()
	kind := kinds()[s.Forge]
	subject := kind.subject
	subject.Scratch, subject.Skip = true, map[string]string{
		"lists its repositories and teams":    "it needs a user with no other repositories",
		"sees requests in other repositories": "it needs a second repository",
		"reads every page":                    "it needs more pull requests and reviews than fit on a page",
	}
	maps.Copy(subject.Skip, kind.subject.Skip)
	if api, ok := New(t, s).api.(bitbucketAPI); ok {
		subject.Nickname = api.self.Nickname
	}
	subject.NewForge = func(t *testing.T) providertest.Forge {
		t.Helper()
		return New(t, s)
	}
	subject.Connect = func(forge providertest.Forge, a *spec.Account, token secret.Getter, transport http.RoundTripper) providers.Provider {
		provider, err := kind.connect(a, token, kind.paced(transport))
		forge.(*Forge).must(err)
		return provider
	}
	return subject
}

func (k kind) paced(next http.RoundTripper) providertest.RoundTripFunc {
	return func(req *http.Request) (*http.Response, error) {
		if req.Method != http.MethodGet {
			time.Sleep(k.pause)
		}
		return next.RoundTrip(req)
	}
}
