// Package gitlabtest is a strict stand-in for a self-managed GitLab, over real git
// repositories. It fails the test on a request that it does not understand.
package gitlabtest

import (
	"crypto/rand"
	"maps"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/mergelens/mergelens/internal/spec"
	"github.com/mergelens/mergelens/internal/sys/secret"
	"github.com/mergelens/mergelens/internal/testkit/forgetest"
	"github.com/mergelens/mergelens/internal/testkit/providertest"
)

// A Server is one host. As a providertest.Forge it is the user "reviewer", and
// its projects are in the nested group acme/platform.
type Server struct {
	*forgetest.Front

	tb    testing.TB
	token secret.Value

	mu           sync.Mutex // guards all that follows, and all that it leads to
	lastID       int64
	lastTime     time.Time
	projects     []*Project
	maxPage      int
	scope        string
	limitedUntil time.Time
	ranges       RangeSupport
	reporter     bool
	oauth        bool

	touchInterval    time.Duration
	resolvesOutdated bool
}

var _ providertest.Forge = (*Server)(nil)

// A person is a user of the server. Only the reviewer has a token.
type person string

const (
	author   person = "author"
	reviewer person = "reviewer"

	reviewerID = 7
)

func (p person) json() object {
	if p == reviewer {
		return object{"id": reviewerID, "username": p}
	}
	return object{"id": 1, "username": p}
}

// New starts a server that lasts as long as the test.
func New(tb testing.TB) *Server {
	tb.Helper()
	s := &Server{tb: tb, token: secret.New("glpat" + "-" + rand.Text()), lastID: 1000, maxPage: 100, scope: "api"}
	mux := http.NewServeMux()
	all := routes()
	maps.Copy(all, verdictRoutes())
	for route, handle := range all {
		mux.Handle(route, s.api(handle))
	}
	for _, namespace := range []string{group, string(author)} {
		mux.HandleFunc("GET /"+namespace+"/{project}/info/refs", s.serveGit)
		mux.HandleFunc("POST /"+namespace+"/{project}/git-upload-pack", s.serveGit)
	}
	s.Front = forgetest.Serve(tb, mux, s.loginOf)
	return s
}

// Account returns the reviewer's account.
func (s *Server) Account() *spec.Account {
	base := *s.URL
	return &spec.Account{Type: "gitlab", Name: string(reviewer), User: string(reviewer), Host: base.Host, BaseURL: &base}
}

// Token returns the reviewer's token.
func (s *Server) Token() secret.Value { return s.token }

// SetScope replaces the token's scope, api, by one such as read_api.
func (s *Server) SetScope(scope string) {
	defer s.lock()()
	s.scope = scope
}

// UseOAuth makes the token an OAuth token, whose scopes the API does not show.
func (s *Server) UseOAuth() {
	defer s.lock()()
	s.oauth = true
}

// MakeReporter lowers the reviewer's role from Developer to Reporter.
func (s *Server) MakeReporter() {
	defer s.lock()()
	s.reporter = true
}

// ThrottleUpdates lets a note move a merge request's updated_at only once a minute, as
// GitLab does. Without it a test need not wait for that minute.
func (s *Server) ThrottleUpdates() {
	defer s.lock()()
	s.touchInterval = time.Minute
}

// ResolveOutdated turns on the setting by which a push resolves the threads that it outdates.
func (s *Server) ResolveOutdated() {
	defer s.lock()()
	s.resolvesOutdated = true
}

// RangeSupport is how much of a line_range a version of GitLab accepts.
type RangeSupport int

// The versions differ in what passes their JSON schema.
const (
	WholeRanges   RangeSupport = iota
	LineCodesOnly              // old_line and new_line become strings, where the schema wants integers
	NoRanges
)

// SetRangeSupport makes the server behave as an older GitLab.
func (s *Server) SetRangeSupport(support RangeSupport) {
	defer s.lock()()
	s.ranges = support
}

// CapPages lowers the most that a page holds from GitLab's 100.
func (s *Server) CapPages(size int) {
	defer s.lock()()
	s.maxPage = size
}

// RateLimit exhausts the API's allowance until the given time.
func (s *Server) RateLimit(until time.Time) {
	defer s.lock()()
	s.limitedUntil = until
}

func (s *Server) lock() (unlock func()) {
	s.mu.Lock()
	return s.mu.Unlock
}

func (s *Server) newID() int64 {
	s.lastID++
	return s.lastID
}

// now has GitLab's precision, yet never gives the same time twice.
func (s *Server) now() time.Time {
	s.lastTime = s.lastTime.Add(time.Millisecond)
	if now := time.Now().UTC().Truncate(time.Millisecond); now.After(s.lastTime) {
		s.lastTime = now
	}
	return s.lastTime
}

func (s *Server) loginOf(r *http.Request) string {
	if forgetest.Token(r) == s.token.Reveal() {
		return string(reviewer)
	}
	return ""
}

func (s *Server) serveGit(w http.ResponseWriter, r *http.Request) {
	var checkout *forgetest.Checkout
	s.mu.Lock()
	if name, ok := strings.CutSuffix(forgetest.GitRepository(r), ".git"); ok && s.project(name) != nil {
		checkout = s.project(name).checkout
	}
	s.mu.Unlock()
	forgetest.ServeGit(w, r, s.loginOf(r) != "", checkout)
}
