package gitlabtest

import (
	"cmp"
	"fmt"
	"net/http"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/testkit/forgetest"
	"github.com/mergelens/mergelens/internal/testkit/gittest"
	"github.com/mergelens/mergelens/internal/testkit/providertest"
)

const group = "acme/platform"

// A Project is a private project.
type Project struct {
	s        *Server
	id       int64
	name     string
	former   []string
	checkout *forgetest.Checkout
	main     pr.Commit
	branches map[string]pr.Commit // the other targets
	mrs      []*MergeRequest

	pipelines []*pipeline // oldest first
	issues    []providertest.Issue
}

// NewRepository returns a *Project.
func (s *Server) NewRepository(name string, files gittest.Files) providertest.Repository {
	s.tb.Helper()
	p := &Project{s: s, name: path.Join(group, name), checkout: forgetest.NewCheckout(s.tb, files)}
	p.branches = map[string]pr.Commit{}
	p.main = pr.Commit(p.checkout.Git("rev-parse", "HEAD"))
	defer s.lock()()
	p.id, s.projects = s.newID(), append(s.projects, p)
	return p
}

// Name returns the present path, with its groups.
func (p *Project) Name() string {
	defer p.s.lock()()
	return p.name
}

// Transfer moves the project to the author's own namespace. Its former path leads
// to it until another project takes that.
func (p *Project) Transfer() {
	defer p.s.lock()()
	p.former, p.name = append(p.former, p.name), path.Join(string(author), path.Base(p.name))
}

// project finds a project by its id, or its present or a former path, or returns nil.
func (s *Server) project(name string) *Project {
	named := func(other string) bool { return strings.EqualFold(name, other) }
	if p := forgetest.Find(s.projects, func(p *Project) bool { return named(p.name) || named(fmt.Sprint(p.id)) }); p != nil {
		return p
	}
	return forgetest.Find(s.projects, func(p *Project) bool { return slices.ContainsFunc(p.former, named) })
}

func (p *Project) json() object {
	return object{"id": p.id, "path_with_namespace": p.name, "visibility": "private"}
}

func getUser(*call) (int, any) { return http.StatusOK, reviewer.json() }

func getToken(c *call) (int, any) {
	if c.s.oauth {
		return refuse(http.StatusBadRequest, "Bad request - This endpoint requires token type to be a personal access token")
	}
	return http.StatusOK, object{"scopes": []string{c.s.scope}}
}

func getProject(c *call) (int, any) { return http.StatusOK, c.project.json() }

func listProjects(c *call) (int, any) {
	if c.FormValue("membership") != "true" {
		return c.violation("this lists every public project of the server")
	}
	return page(c, c.s.projects, (*Project).json, "membership", "archived", "simple")
}

func listGroup(c *call) (int, any) {
	within := strings.ToLower(c.PathValue("group"))
	switch {
	case within != group && within != path.Dir(group):
		return refuse(http.StatusNotFound, "Group Not Found")
	case c.FormValue("with_shared") != "false":
		return c.violation("this also lists the projects that other groups share with this one")
	}
	found := slices.DeleteFunc(slices.Clone(c.s.projects), func(p *Project) bool {
		return path.Dir(p.name) != within && (c.FormValue("include_subgroups") != "true" || !strings.HasPrefix(p.name, within+"/"))
	})
	return page(c, found, (*Project).json, "include_subgroups", "with_shared", "archived", "simple")
}

func getBranch(c *call) (int, any) {
	name := c.PathValue("branch")
	if name != "main" && c.project.branches[name] == "" {
		return refuse(http.StatusNotFound, "Branch Not Found")
	}
	return http.StatusOK, object{"commit": object{"id": c.project.tip(name)}}
}

func (p *Project) tip(branch string) pr.Commit { return cmp.Or(p.branches[branch], p.main) }

func getMergeBase(c *call) (int, any) {
	refs := c.URL.Query()["refs[]"]
	if len(refs) != 2 {
		return c.violation("merge_base takes two refs")
	}
	base, err := c.project.checkout.MergeBase(c.Context(), pr.Commit(refs[0]), pr.Commit(refs[1]))
	if err != nil {
		return refuse(http.StatusNotFound, "Merge Base Not Found")
	}
	return http.StatusOK, object{"id": base}
}

// Backdate moves the last change of each merge request into the past.
func (p *Project) Backdate(by time.Duration) {
	defer p.s.lock()()
	for _, m := range p.mrs {
		m.updated = m.updated.Add(-by)
	}
}
