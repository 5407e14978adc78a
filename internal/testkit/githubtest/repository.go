package githubtest

import (
	"net/http"
	"slices"
	"strings"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/testkit/forgetest"
	"github.com/mergelens/mergelens/internal/testkit/gittest"
	"github.com/mergelens/mergelens/internal/testkit/providertest"
)

const organization = "acme"

// A Repository is private at first.
type Repository struct {
	s        *Server
	id       int64
	name     string
	former   []string
	reviewer *User // whom its pull requests ask
	checkout *forgetest.Checkout
	main     pr.Commit
	pulls    []*PullRequest
	builds   []*build
	issues   []providertest.Issue

	archived, deleted, needsSSO, public, costly bool
}

// NewRepository returns a *Repository whose pull requests ask u for a review.
func (u *User) NewRepository(name string, files gittest.Files) providertest.Repository {
	u.s.tb.Helper()
	checkout := forgetest.NewCheckout(u.s.tb, files)
	checkout.Git("config", "uploadpack.allowFilter", "true")
	main := pr.Commit(checkout.Git("rev-parse", "HEAD"))

	r := u.NewEmptyRepository(name)
	defer u.s.lock()()
	r.checkout, r.main = checkout, main
	return r
}

// NewEmptyRepository is quick, but its repository can have no pull requests.
func (u *User) NewEmptyRepository(name string) *Repository {
	defer u.s.lock()()
	r := &Repository{s: u.s, id: u.s.newID(), name: organization + "/" + name, reviewer: u}
	u.s.repositories = append(u.s.repositories, r)
	return r
}

// Name returns the present owner/name.
func (r *Repository) Name() string {
	defer r.s.lock()()
	return r.name
}

// Rename leaves the former name as a redirect, until another repository takes it.
func (r *Repository) Rename(name string) {
	defer r.s.lock()()
	r.former = append(r.former, r.name)
	r.name = organization + "/" + name
}

// Archive makes the repository read-only.
func (r *Repository) Archive() {
	defer r.s.lock()()
	r.archived = true
}

// MakePublic lets a token without the repo scope read the repository.
func (r *Repository) MakePublic() {
	defer r.s.lock()()
	r.public = true
}

// Delete removes the repository.
func (r *Repository) Delete() {
	defer r.s.lock()()
	r.deleted = true
}

// RequireSSO hides the repository behind a single sign-on that no token has.
func (r *Repository) RequireSSO() {
	defer r.s.lock()()
	r.needsSSO = true
}

// repository finds a repository by its present or a former name, or returns nil.
func (s *Server) repository(name string) *Repository {
	named := func(other string) bool { return strings.EqualFold(name, other) }
	if r := forgetest.Find(s.repositories, func(r *Repository) bool { return !r.deleted && named(r.name) }); r != nil {
		return r
	}
	return forgetest.Find(s.repositories, func(r *Repository) bool { return !r.deleted && slices.ContainsFunc(r.former, named) })
}

func (s *Server) serveGit(w http.ResponseWriter, r *http.Request) {
	var checkout *forgetest.Checkout
	s.mu.Lock()
	if repo := s.repository(strings.TrimSuffix(forgetest.GitRepository(r), ".git")); repo != nil && !repo.needsSSO {
		checkout = repo.checkout
	}
	s.mu.Unlock()
	forgetest.ServeGit(w, r, s.loginOf(r) != "", checkout)
}
