package github_test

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
	"github.com/mergelens/mergelens/internal/providers/github"
	"github.com/mergelens/mergelens/internal/sys/secret"
	"github.com/mergelens/mergelens/internal/testkit/githubtest"
	"github.com/mergelens/mergelens/internal/testkit/gittest"
)

// A world has one requested pull request, acme/api#1. It changes lines 5 and 40
// of a.txt, so its hunks are lines 2 to 8 and 37 to 43.
type world struct {
	*githubtest.Server

	repo     *githubtest.Repository
	pull     *githubtest.PullRequest
	provider *github.Provider
}

func newWorld(tb testing.TB) world {
	tb.Helper()
	w := world{Server: githubtest.New(tb)}
	w.repo = w.NewRepository("api", gittest.Files{"a.txt": lines()}).(*githubtest.Repository)
	w.pull = w.repo.Open("Change two lines", gittest.Files{"a.txt": lines(5, 40)}).(*githubtest.PullRequest)
	w.provider = connect(tb, w.User, false)
	return w
}

func lines(changed ...int) string {
	var text strings.Builder
	for n := 1; n <= 60; n++ {
		fmt.Fprintln(&text, n, slices.Contains(changed, n))
	}
	return text.String()
}

func fixed(token secret.Value) secret.Getter {
	return func(context.Context) (secret.Value, error) { return token, nil }
}

func connect(tb testing.TB, user *githubtest.User, teams bool) *github.Provider {
	tb.Helper()
	return github.New(user.Account(), fixed(user.Token()), teams, nil)
}

// declare returns a query for acme/api, after n empty repositories.
func (w world) declare(n int, scope providers.Scope) providers.Query {
	var q providers.Query
	for i := range n {
		q.Repositories = append(q.Repositories, providers.Repository{Name: w.NewEmptyRepository(fmt.Sprint("empty", i)).Name(), Scope: scope})
	}
	q.Repositories = append(q.Repositories, providers.Repository{Name: "ACME/Api", Scope: scope})
	return q
}

func (w world) observe(tb testing.TB, q providers.Query) providers.Observation {
	tb.Helper()
	o, err := w.provider.Observe(tb.Context(), q)
	if err != nil {
		tb.Fatal(err)
	}
	return o
}

func (w world) ref() pr.Ref {
	return pr.Ref{Address: pr.Address{Host: w.URL.Host, Repo: "acme/api", Number: "1"}}
}

func (w world) read(tb testing.TB) pr.PullRequest {
	tb.Helper()
	pull, err := w.provider.PullRequest(tb.Context(), w.ref())
	if err != nil {
		tb.Fatal(err)
	}
	return pull
}

// answer replies to the requests whose path or body holds text.
func (w world) answer(text, body string) {
	w.Intercept(func(rw http.ResponseWriter, r githubtest.Request, serve func(http.ResponseWriter)) {
		if !strings.Contains(r.Path+r.Body, text) {
			serve(rw)
			return
		}
		fmt.Fprint(rw, body)
	})
}

func addresses(o providers.Observation) []string {
	var list []string
	for _, pull := range o.PullRequests {
		list = append(list, pull.Address.Short())
	}
	slices.Sort(list)
	return list
}

func equal[T any](tb testing.TB, what string, got, want T) {
	tb.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		tb.Fatalf("%s (-want +got):\n%s", what, diff)
	}
}

func wantError(tb testing.TB, err error, kind providers.Kind, text string) {
	tb.Helper()
	if err == nil || providers.KindOf(err) != kind || !strings.Contains(err.Error(), text) {
		tb.Fatalf("got %v of kind %d, want %q of kind %d", err, providers.KindOf(err), text, kind)
	}
}

func wantGap(tb testing.TB, o providers.Observation, text string) {
	tb.Helper()
	if len(o.Gaps) != 1 || !strings.Contains(o.Gaps[0], text) {
		tb.Fatalf("gaps are %q, want one with %q", o.Gaps, text)
	}
}
