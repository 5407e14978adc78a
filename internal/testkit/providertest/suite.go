package providertest

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/providers"
	"github.com/mergelens/mergelens/internal/spec"
	"github.com/mergelens/mergelens/internal/sys/secret"
	"github.com/mergelens/mergelens/internal/testkit/gittest"
	"github.com/mergelens/mergelens/internal/testkit/slow"
)

// A Subject is a provider and the forge to try it on.
type Subject struct {
	NewForge func(t *testing.T) Forge
	// Connect makes a provider for the forge that sends its requests through
	// transport, which is never nil.
	Connect func(forge Forge, account *spec.Account, token secret.Getter, transport http.RoundTripper) providers.Provider

	// PageSize is how many pull requests or reviews fill a page on this forge.
	PageSize int
	// Serverless leaves out what needs People, a token or HTTP.
	Serverless bool
	// ByRepository says that the forge has no list of all of an account's requests,
	// so Observe sees only those in the repositories that it checks.
	ByRepository bool
	// Nickname is set where the login is half of the credential, and private. It is
	// what the forge shows in the login's place.
	Nickname string
	// MayLackResolve says that only some versions of the server can resolve a thread.
	MayLackResolve bool
	// NoRunner says that a reported Build has no log.
	NoRunner bool

	// Scratch says that all cases share one repository, whose reviewer may have other
	// work. They then run one after another.
	Scratch bool
	// Skip gives the reason for each case that cannot run, by its name.
	Skip map[string]string
}

type testCase struct {
	name   string
	run    func(*scene)
	server bool
}

func cases() []testCase {
	return []testCase{
		{"finds what is requested", findsRequested, false},
		{"says whose it is, and that it can post", describesAccount, false},
		{"lists its repositories and teams", listsRepositories, false},
		{"lists an owner, and shows its pull requests unread", listsOwner, false},
		{"reads what is tracked", readsTracked, false},
		{"reads every page", readsEveryPage, false},
		{"follows the head and the merge base", followsHistory, false},
		{"publishes a review as it is given", publishes, false},
		{"gives a verdict, if it declares that it can", givesVerdicts, false},
		{"stages a review, or says that it cannot", stages, false},
		{"resolves a thread, or says that it cannot", resolves, false},
		{"remembers its comments across a rebase", remembersComments, false},
		{"reads the CI of the head", readsCI, true},
		{"reads issues", readsIssues, true},
		{"shows replies and resolved threads", showsAnswers, true},
		{"replies in a thread, which is no review", repliesInThread, false},
		{"replies to a summary", repliesToSummary, false},
		{"replies after merging", repliesAfterMerging, false},
		{"answers the author, and no request", answersAuthor, true},
		{"takes a reply by hand for no review", seesReplyByHand, true},
		{"leaves an unsent review alone when it replies", repliesBesideUnsent, true},
		{"sends a reply once", sendsReplyOnce, true},
		{"counts the reactions of others", countsReactions, false},
		{"reads what is watched when it is answered", watchesForReplies, true},
		{"reads what is watched when it closes", watchesForClosing, false},
		{"spares what is settled, until it changes", sparesSettled, true},
		{"keeps to the scope", keepsToScope, true},
		{"sees requests in other repositories", seesOtherRepositories, true},
		{"tells requests apart", tellsRequestsApart, true},
		{"sees an unsent review", seesUnsent, true},
		{"tells a verdict from a remark", seesVerdict, true},
		{"tells who said what", tellsWhoSaidWhat, true},
		{"sends a write once", sendsWriteOnce, true},
		{"refuses a wrong token", refusesWrongToken, true},
		{"keeps the token out of errors", hidesToken, true},
	}
}

// Run checks that a provider keeps the contract of package providers.
func Run(t *testing.T, subject Subject) {
	t.Helper()
	if !subject.Serverless {
		slow.Test(t)
	}
	for name := range subject.Skip {
		if !slices.ContainsFunc(cases(), func(c testCase) bool { return c.name == name }) {
			t.Fatalf("there is no case %q to skip", name)
		}
	}
	for _, test := range cases() {
		if test.server && subject.Serverless {
			continue
		}
		t.Run(test.name, func(t *testing.T) {
			if why, ok := subject.Skip[test.name]; ok {
				t.Skip(why)
			}
			if !subject.Scratch {
				t.Parallel()
			}
			s := &scene{T: t, subject: subject, forge: subject.NewForge(t)}
			s.repo = s.forge.NewRepository("Api", gittest.Files{"a.txt": numbered(nil)})
			// Line 20 is rewritten, and a new line 19 moves it down by one.
			s.pull = s.repo.Open("Change a.txt", gittest.Files{
				"a.txt":           numbered(map[int]string{18: "line 18\nnew line", 20: "line twenty"}),
				"dir/naïve b.txt": "one\ntwo\nthree\n",
			})
			test.run(s)
		})
	}
}

// numbered returns 40 lines, some of them replaced.
func numbered(replaced map[int]string) string {
	var b strings.Builder
	for n := 1; n <= 40; n++ {
		line, ok := replaced[n]
		if !ok {
			line = fmt.Sprint("line ", n)
		}
		b.WriteString(line + "\n")
	}
	return b.String()
}

// A scene is a forge with one requested pull request.
type scene struct {
	*testing.T

	subject Subject
	forge   Forge
	repo    Repository
	pull    PullRequest
}

// provider returns a new provider, as each run of the program has.
func (s *scene) provider() providers.Provider {
	return s.through(http.DefaultTransport)
}

func (s *scene) through(transport http.RoundTripper) providers.Provider {
	return s.subject.Connect(s.forge, s.forge.Account(), fixed(s.forge.Token()), transport)
}

func fixed(token secret.Value) secret.Getter {
	return func(context.Context) (secret.Value, error) { return token, nil }
}

// ref returns the least that a provider must find a pull request by.
func (s *scene) ref(pull PullRequest) pr.Ref {
	return pr.Ref{Address: pr.Address{Host: s.forge.Account().Host, Repo: s.repo.Name(), Number: pull.Number()}}
}

// base returns the name that the forge knows main by.
func (s *scene) base() string {
	if renamed, ok := s.repo.(RenamesMain); ok {
		return renamed.Main()
	}
	return "main"
}

func (s *scene) query(scope providers.Scope) providers.Query {
	return providers.Query{Repositories: []providers.Repository{{Name: s.repo.Name(), Scope: scope}}}
}

// observe expects everything that is found to be readable.
func (s *scene) observe(q providers.Query) providers.Observation {
	s.Helper()
	o, err := s.provider().Observe(s.Context(), q)
	s.must(err)
	for _, u := range o.Unreadable {
		s.Fatalf("%s is unreadable: %v", u.Address, u.Err)
	}
	return o
}

func (s *scene) read() pr.PullRequest {
	s.Helper()
	pull, err := s.provider().PullRequest(s.Context(), s.ref(s.pull))
	s.must(err)
	return pull
}

func (s *scene) can() pr.Capabilities { return s.provider().Capabilities() }

// submit publishes a review, piece by piece where the forge needs that.
func (s *scene) submit(text pr.Text) pr.Review {
	s.Helper()
	provider, p := s.provider(), s.read()
	if s.can().Piecewise {
		for _, c := range text.Comments {
			_, err := provider.Submit(s.Context(), p, pr.Text{Comments: []pr.Comment{c}})
			s.must(err)
		}
		text.Comments = nil
	}
	review, err := provider.Submit(s.Context(), p, text)
	s.must(err)
	return review
}

func (s *scene) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

// equal stops the test at a difference, as later steps build on earlier ones.
func equal[T any](s *scene, what string, got, want T) {
	s.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		s.Fatalf("%s (-want +got):\n%s", what, diff)
	}
}

// holds checks that an observation has these pull requests, each once.
func (s *scene) holds(what string, o providers.Observation, pulls ...PullRequest) {
	s.Helper()
	got := each(o.PullRequests, func(p pr.PullRequest) string { return p.Address.String() })
	want := each(pulls, func(p PullRequest) string { return s.ref(p).Address.String() })
	slices.Sort(got)
	slices.Sort(want)
	equal(s, what, got, want)
}

func each[T, U any](items []T, f func(T) U) []U {
	mapped := make([]U, len(items))
	for i, item := range items {
		mapped[i] = f(item)
	}
	return mapped
}
