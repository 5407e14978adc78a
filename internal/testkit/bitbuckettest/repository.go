package bitbuckettest

import (
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/testkit/forgetest"
	"github.com/mergelens/mergelens/internal/testkit/gittest"
	"github.com/mergelens/mergelens/internal/testkit/providertest"
)

// A Repository is one of a workspace's.
type Repository struct {
	s        *Server
	uuid     string
	name     string
	checkout *forgetest.Checkout
	pulls    []*PullRequest
	builds   []*build
	hidden   bool // from the reviewer
	tipsOnly bool
}

// NewRepository returns a *Repository in the workspace acme.
func (s *Server) NewRepository(name string, files gittest.Files) providertest.Repository {
	return s.Create("acme/"+name, files)
}

// Create makes a repository with a full name, which like any slug is put in lower
// case. Without files it is empty, which is quick, and can have no pull request.
func (s *Server) Create(name string, files gittest.Files) *Repository {
	var checkout *forgetest.Checkout
	if files != nil {
		checkout = forgetest.NewCheckout(s.tb, files)
	}
	defer s.lock()()
	r := &Repository{s: s, uuid: s.newUUID(), name: strings.ToLower(name), checkout: checkout}
	s.repositories = append(s.repositories, r)
	return r
}

// repository finds one by its name, or by its UUID in the workspace {}.
func (s *Server) repository(name string) *Repository {
	return forgetest.Find(s.repositories, func(r *Repository) bool { return strings.EqualFold(r.name, name) || name == "{}/"+r.uuid })
}

// Name returns workspace/slug.
func (r *Repository) Name() string {
	defer r.s.lock()()
	return r.name
}

// Rename gives the repository another full name. The old one leads nowhere.
func (r *Repository) Rename(name string) {
	defer r.s.lock()()
	r.name = name
}

// Checkout returns the author's checkout, for changes that Files cannot describe:
// the next commit takes them along.
func (r *Repository) Checkout() *gittest.Repo { return r.checkout.Repo }

// Hide takes the reviewer's access away.
func (r *Repository) Hide() {
	defer r.s.lock()()
	r.hidden = true
}

// ServeTipsOnly has git refuse any commit by name that is not the tip of a branch.
func (r *Repository) ServeTipsOnly() {
	r.checkout.Git("config", "uploadpack.allowAnySHA1InWant", "false")
	defer r.s.lock()()
	r.tipsOnly = true
}

// Fork returns the author's own copy. None of its commits reaches r unless merged.
func (r *Repository) Fork() *Repository {
	_, slug, _ := strings.Cut(r.Name(), "/")
	fork := r.s.Create("author/"+slug, gittest.Files{})
	fork.follow(r)
	return fork
}

// follow sets main to that of another repository.
func (r *Repository) follow(upstream *Repository) {
	r.checkout.Git("fetch", "-q", upstream.checkout.Dir, "main")
	r.checkout.Git("checkout", "-q", "-B", "main", "FETCH_HEAD")
}

func (r *Repository) json() object {
	return object{"type": "repository", "uuid": r.uuid, "full_name": r.name}
}

func (r *Repository) workspace() string {
	workspace, _, _ := strings.Cut(r.name, "/")
	return workspace
}

func listWorkspaces(c call) reply {
	var slugs []string
	var items []object
	for _, r := range c.s.repositories {
		if slug := r.workspace(); !r.hidden && !slices.Contains(slugs, slug) {
			slugs = append(slugs, slug)
			items = append(items, object{"type": "workspace_access", "workspace": object{"type": "workspace_base", "slug": slug}})
		}
	}
	return c.page(items, 100)
}

func listRepositories(c call) reply {
	var items []object
	for _, r := range c.s.repositories {
		if !r.hidden && r.workspace() == c.PathValue("workspace") {
			items = append(items, r.json())
		}
	}
	return c.page(items, 100)
}

func commitJSON(hash string) object { return object{"type": "commit", "hash": hash} }

// resolve returns the full name of a commit of the call's repository, or "".
func (c call) resolve(name string) string {
	out, _ := c.repo.checkout.Output(c.Context(), "rev-parse", "-q", "--verify", "--end-of-options", name+"^{commit}")
	return strings.TrimSpace(out)
}

func getCommit(c call) reply {
	hash := c.resolve(c.PathValue("hash"))
	if hash == "" {
		return failure(http.StatusNotFound, "Commit not found")
	}
	return ok(commitJSON(hash))
}

func getBranch(c call) reply {
	hash := c.resolve("refs/heads/" + c.PathValue("name"))
	if hash == "" {
		return failure(http.StatusNotFound, "Branch not found")
	}
	return ok(object{"type": "branch", "name": c.PathValue("name"), "target": commitJSON(hash)})
}

func getMergeBase(c call) reply {
	a, b, _ := strings.Cut(c.PathValue("spec"), "..")
	base, err := c.repo.checkout.MergeBase(c.Context(), pr.Commit(a), pr.Commit(b))
	if err != nil {
		return failure(http.StatusNotFound, "Commit not found")
	}
	return ok(commitJSON(string(base)))
}

// Backdate moves the last change of each pull request into the past.
func (r *Repository) Backdate(by time.Duration) {
	defer r.s.lock()()
	for _, p := range r.pulls {
		p.updated = p.updated.Add(-by)
	}
}
