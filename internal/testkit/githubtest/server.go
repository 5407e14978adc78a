// Package githubtest is a strict stand-in for a GitHub Enterprise Server, over
// real git repositories. It fails the test on a request that it does not
// understand and, in a run with the real parts, on one that GitHub's published
// schemas do not allow.
package githubtest

import (
	"crypto/rand"
	"encoding/json"
	"io"
	"net/http"
	"slices"
	"strconv"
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
// its repositories belong to the organization "acme".
type Server struct {
	*User
	*forgetest.Front

	tb      testing.TB
	schemas *schemas // nil in a run without the real parts

	mu            sync.Mutex // guards all that follows, and all that it leads to
	lastID        int64
	users         []*User
	repositories  []*Repository
	pulls         []*PullRequest // oldest first
	index         []indexed      // nil unless search is frozen
	limitedUntil  time.Time
	keepBody      bool
	repliesAnswer bool // a reply ends a review request
	maxFields     int  // in one query; 0 for any number
	overrun       Overrun
	lacks         []string // in its schema
	onlyAdvanced  bool     // every search is an advanced one
	comparisons   Comparisons
}

var _ providertest.Forge = (*Server)(nil)

// New starts a server that lasts as long as the test.
func New(tb testing.TB) *Server {
	tb.Helper()
	s := &Server{tb: tb, schemas: publishedSchemas(tb), lastID: 1000}
	s.User = s.NewUser("reviewer")

	mux := http.NewServeMux()
	mux.Handle("POST /api/graphql", s.api(s.serveGraphQL))
	for route, handler := range restRoutes() {
		method, path, _ := strings.Cut(route, " ")
		mux.Handle(method+" "+restRoot+path, s.api(s.rest(path, handler)))
	}
	mux.HandleFunc("GET /{owner}/{repo}/info/refs", s.serveGit)
	mux.HandleFunc("POST /{owner}/{repo}/git-upload-pack", s.serveGit)
	s.Front = forgetest.Serve(tb, mux, s.loginOf)
	return s
}

func (s *Server) lock() (unlock func()) {
	s.mu.Lock()
	return s.mu.Unlock
}

func (s *Server) newID() int64 {
	s.lastID++
	return s.lastID
}

// A User can read every repository of the server.
type User struct {
	s        *Server
	id       int64
	login    string
	token    secret.Value
	teams    []string
	scopes   []string
	readOnly bool // the user has no write access

	readOnlyToken bool
	noChecks      bool
}

// NewUser adds a user, whose token has the scopes repo and read:org.
func (s *Server) NewUser(login string) *User {
	defer s.lock()()
	u := &User{s: s, id: s.newID(), login: login, token: secret.New("gho" + "_" + rand.Text()), scopes: []string{"repo", "read:org"}}
	s.users = append(s.users, u)
	return u
}

// Account returns the user's account.
func (u *User) Account() *spec.Account {
	base := *u.s.URL
	return &spec.Account{Type: "github", Name: u.login, User: u.login, Host: base.Host, BaseURL: &base}
}

// Token returns the user's token.
func (u *User) Token() secret.Value { return u.token }

// Join makes the user a member of a team, such as acme/core.
func (u *User) Join(team string) {
	defer u.s.lock()()
	u.teams = append(u.teams, team)
}

// DropReadOrg takes the read:org scope from the user's token.
func (u *User) DropReadOrg() { u.SetScopes("repo") }

// SetScopes replaces the scopes of the user's token.
func (u *User) SetScopes(scopes ...string) {
	defer u.s.lock()()
	u.scopes = scopes
}

// DropWriteAccess leaves the user able to review, but not to resolve a thread.
func (u *User) DropWriteAccess() {
	defer u.s.lock()()
	u.readOnly = true
}

// is reports whether a requested reviewer is the user, or one of the user's teams.
func (u *User) is(reviewer string) bool {
	return reviewer == u.login || slices.Contains(u.teams, reviewer)
}

// caller returns the user whose token the request carries, or nil.
func (s *Server) caller(r *http.Request) *User {
	return forgetest.Find(s.users, func(u *User) bool { return u.token.Reveal() == forgetest.Token(r) })
}

func (s *Server) loginOf(r *http.Request) string {
	defer s.lock()()
	if user := s.caller(r); user != nil {
		return user.login
	}
	return ""
}

// A Request is one that the server has received.
type Request = forgetest.Request

// RateLimit exhausts the API's allowance until the given time.
func (s *Server) RateLimit(until time.Time) {
	defer s.lock()()
	s.limitedUntil = until
}

// A call is an authenticated API request. It is handled under the server's lock.
type call struct {
	*http.Request

	s     *Server
	user  *User
	body  []byte
	reply http.Header

	fields int // at the top level of its query, so far
}

// An object is a JSON object.
type object = map[string]any

type handler func(c *call) (status int, reply any)

func (s *Server) api(handle handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body) // it is in memory
		defer s.lock()()
		c := &call{Request: r, s: s, user: s.caller(r), body: body, reply: w.Header()}
		status, reply := c.admit(handle)
		w.Header().Set("Content-Type", "application/json; charset=utf-8")
		w.WriteHeader(status)
		_ = json.NewEncoder(w).Encode(reply) // the client may have gone
	})
}

func (c *call) admit(handle handler) (int, any) {
	if c.user == nil {
		return http.StatusUnauthorized, object{"message": "Bad credentials"}
	}
	if !isBot(c.user.login) {
		c.reply.Set("X-OAuth-Scopes", strings.Join(c.user.scopes, ", "))
	}
	if time.Now().After(c.s.limitedUntil) {
		return handle(c)
	}
	c.reply.Set("X-RateLimit-Remaining", "0")
	c.reply.Set("X-RateLimit-Reset", strconv.FormatInt(c.s.limitedUntil.Unix(), 10))
	if strings.HasPrefix(c.URL.Path, restRoot) {
		return http.StatusForbidden, object{"message": "API rate limit exceeded"}
	}
	return http.StatusOK, object{"errors": []problem{{Type: "RATE_LIMITED", Message: "API rate limit exceeded"}}}
}

// violation fails the test over something that the client should never send.
func (c *call) violation(err error) {
	c.s.tb.Errorf("githubtest: %s %s: %v", c.Method, c.URL, err)
}
