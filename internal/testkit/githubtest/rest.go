package githubtest

import (
	"cmp"
	"net/http"
	"strconv"
	"strings"

	"github.com/mergelens/mergelens/internal/pr"
)

const restRoot = "/api/v3"

// A restHandler gets the repository that its path names, if it names one.
type restHandler func(c *call, r *Repository) (status int, reply any)

// restRoutes are spelled as in GitHub's OpenAPI description.
func restRoutes() map[string]restHandler {
	return map[string]restHandler{
		"GET /user":                 getUser,
		"GET /user/repos":           listRepositories,
		"GET /orgs/{org}/repos":     listOrganization,
		"GET /user/teams":           listTeams,
		"GET /repos/{owner}/{repo}": getRepository,
		"GET /repos/{owner}/{repo}/pulls/{pull_number}/files":               listFiles,
		"GET /repos/{owner}/{repo}/compare/{basehead}":                      compare,
		"GET /repos/{owner}/{repo}/check-runs/{check_run_id}/annotations":   listAnnotations,
		"GET /repos/{owner}/{repo}/actions/jobs/{job_id}/logs":              getLog,
		"POST /repos/{owner}/{repo}/pulls/{pull_number}/reviews":            createReview,
		"PUT /repos/{owner}/{repo}/pulls/{pull_number}/reviews/{review_id}": updateReview,

		"POST /repos/{owner}/{repo}/pulls/{pull_number}/comments/{comment_id}/replies": createReply,
		"POST /repos/{owner}/{repo}/issues/{issue_number}/comments":                    createComment,
	}
}

func (s *Server) rest(route string, handle restHandler) handler {
	return func(c *call) (int, any) {
		status, reply := c.inRepository(handle)
		if s.schemas != nil {
			if err := s.schemas.checkREST(route, c, status, reply); err != nil {
				c.violation(err)
			}
		}
		return status, reply
	}
}

func (c *call) inRepository(handle restHandler) (int, any) {
	if !c.mayCall() {
		return http.StatusForbidden, object{"message": c.user.inaccessible()}
	}
	if c.PathValue("repo") == "" {
		return handle(c, nil)
	}
	name := c.PathValue("owner") + "/" + c.PathValue("repo")
	r := c.s.repository(name)
	switch {
	case r == nil, !c.hasScope(r):
		return notFound()
	case r.needsSSO:
		c.reply.Set("X-GitHub-SSO", "required; url="+c.s.URL.JoinPath("orgs", organization, "sso").String())
		return http.StatusForbidden, object{"message": samlMessage}
	case !strings.EqualFold(r.name, name):
		c.reply.Set("Location", c.s.URL.String()+strings.Replace(c.URL.RequestURI(), "/repos/"+name, "/repos/"+r.name, 1))
		if c.Method == http.MethodGet {
			return http.StatusMovedPermanently, object{"message": "Moved Permanently"}
		}
		return http.StatusTemporaryRedirect, object{"message": "Moved Permanently"}
	case r.archived && c.Method != http.MethodGet:
		return http.StatusForbidden, object{"message": "Repository was archived so is read-only."}
	}
	return handle(c, r)
}

const samlMessage = "Resource protected by organization SAML enforcement."

func notFound() (int, any) { return http.StatusNotFound, object{"message": "Not Found"} }

// pageOf returns the part of a list that a call asks for.
func pageOf[T any](c *call, items []T) []T {
	size, _ := strconv.Atoi(c.FormValue("per_page"))
	page, _ := strconv.Atoi(c.FormValue("page"))
	size = min(cmp.Or(size, 30), 100)
	start := min(max(page-1, 0)*size, len(items))
	return items[start:min(start+size, len(items))]
}

func getUser(c *call, _ *Repository) (int, any) {
	return http.StatusOK, object{"login": c.user.login}
}

func getRepository(_ *call, r *Repository) (int, any) {
	visibility := "private"
	if r.public {
		visibility = "public"
	}
	return http.StatusOK, object{"full_name": r.name, "archived": r.archived, "private": !r.public, "visibility": visibility}
}

func listRepositories(c *call, _ *Repository) (int, any) {
	repositories := []any{}
	for _, r := range pageOf(c, filter(c.s.repositories, func(r *Repository) bool { return !r.deleted && !r.needsSSO })) {
		repositories = append(repositories, object{"full_name": r.name, "archived": r.archived})
	}
	return http.StatusOK, repositories
}

func listOrganization(c *call, _ *Repository) (int, any) {
	if !strings.EqualFold(c.PathValue("org"), organization) {
		return notFound()
	}
	return listRepositories(c, nil)
}

func listTeams(c *call, _ *Repository) (int, any) {
	teams := []any{}
	for _, team := range pageOf(c, c.user.teams) {
		owner, slug, _ := strings.Cut(team, "/")
		teams = append(teams, object{"slug": slug, "organization": object{"login": owner}, "parent": nil})
	}
	return http.StatusOK, teams
}

func compare(c *call, r *Repository) (int, any) {
	switch how, later := c.s.comparisons, number(c.FormValue("page")) > 1; {
	case how == NoComparison, how == SlowPatches && !later:
		return serverError()
	case how == OnlyOnePage && later:
		return notFound()
	}
	base, head, _ := strings.Cut(c.PathValue("basehead"), "...")
	mergeBase, err := r.checkout.MergeBase(c.Context(), pr.Commit(base), pr.Commit(head))
	if err != nil {
		return notFound()
	}
	return http.StatusOK, object{"merge_base_commit": object{"sha": mergeBase}}
}
