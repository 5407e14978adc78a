package gitlabtest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mergelens/mergelens/internal/testkit/forgetest"
)

// A call is an API request. It is handled under the server's lock.
type call struct {
	*http.Request

	s       *Server
	reply   http.Header
	project *Project      // if the path names one
	mr      *MergeRequest // likewise
}

// An object is a JSON object.
type object = map[string]any

type handler func(c *call) (status int, reply any)

// routes has none for draft notes, so a client that touches them fails the test.
func routes() map[string]handler {
	const (
		project = " /api/v4/projects/{project}"
		mr      = project + "/merge_requests/{iid}"
	)
	return map[string]handler{
		"POST /api/graphql":                         diffStats,
		"GET /api/v4/user":                          getUser,
		"GET /api/v4/personal_access_tokens/self":   getToken,
		"GET /api/v4/projects":                      listProjects,
		"GET /api/v4/groups/{group}/projects":       listGroup,
		"GET /api/v4/merge_requests":                listMergeRequests,
		"GET /api/v4/groups/{group}/merge_requests": listMergeRequests,

		"GET" + project:                                   getProject,
		"GET" + project + "/merge_requests":               listMergeRequests,
		"GET" + project + "/repository/branches/{branch}": getBranch,
		"GET" + project + "/repository/merge_base":        getMergeBase,
		"GET" + project + "/pipelines/{id}/jobs":          listJobs,
		"GET" + project + "/pipelines/{id}/bridges":       listBridges,
		"GET" + project + "/jobs/{id}/trace":              getTrace,
		"GET" + project + "/issues/{id}":                  getIssue,

		"GET" + mr:                       getMergeRequest,
		"GET" + mr + "/reviewers":        listReviewers,
		"GET" + mr + "/versions":         listVersions,
		"GET" + mr + "/pipelines":        listPipelines,
		"POST" + mr + "/notes":           createNote,
		"GET" + mr + "/discussions":      listDiscussions,
		"POST" + mr + "/discussions":     createDiscussion,
		"PUT" + mr + "/discussions/{id}": resolveDiscussion,

		"POST" + mr + "/discussions/{id}/notes": createReply,
		"GET" + mr + "/notes/{id}/award_emoji":  listAwards,
	}
}

func (s *Server) api(handle handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		defer s.lock()()
		status, reply := (&call{Request: r, s: s, reply: w.Header()}).admit(handle)
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(status)
		_ = json.NewEncoder(w).Encode(reply) // the client may have gone
	})
}

func (c *call) admit(handle handler) (int, any) {
	reads := c.Method == http.MethodGet || c.URL.Path == "/api/graphql"
	switch wait := time.Until(c.s.limitedUntil); {
	case c.s.loginOf(c.Request) == "" || !strings.HasPrefix(c.Header.Get("Authorization"), "Bearer "):
		return refuse(http.StatusUnauthorized, "Unauthorized")
	case wait > 0:
		c.reply.Set("Retry-After", strconv.Itoa(int(wait.Seconds())+1))
		return refuse(http.StatusTooManyRequests, "Retry later")
	case c.s.scope != "api" && (c.s.scope != "read_api" || !reads):
		return http.StatusForbidden, object{"error": "insufficient_scope", "scope": "api"}
	}
	if name := c.PathValue("project"); name != "" {
		if c.project = c.s.project(name); c.project == nil {
			return refuse(http.StatusNotFound, "Project Not Found")
		}
	}
	if iid := c.PathValue("iid"); iid != "" {
		if c.mr = c.project.mergeRequest(iid); c.mr == nil {
			return refuse(http.StatusNotFound, "Not found")
		}
	}
	return handle(c)
}

func (p *Project) mergeRequest(iid string) *MergeRequest {
	return forgetest.Find(p.mrs, func(m *MergeRequest) bool { return string(m.Number()) == iid })
}

func refuse(status int, why string) (int, any) {
	return status, object{"message": fmt.Sprint(status, " ", why)}
}

// violation fails the test over something that the client should never send.
func (c *call) violation(what any) (int, any) {
	c.s.tb.Errorf("gitlabtest: %s %s: %v", c.Method, c.URL, what)
	return refuse(http.StatusBadRequest, "Bad request")
}

// decode fails on a field that into has no place for.
func (c *call) decode(into any) error {
	decoder := json.NewDecoder(c.Body)
	decoder.DisallowUnknownFields()
	return decoder.Decode(into)
}

// page answers with the part of a list that is asked for. Any parameter other
// than those of paging must be among the filters.
func page[T any](c *call, items []T, render func(T) object, filters ...string) (int, any) {
	query := c.URL.Query()
	for name := range query {
		if name != "page" && name != "per_page" && !slices.Contains(filters, name) {
			return c.violation("unknown parameter " + name)
		}
	}
	size, _ := strconv.Atoi(query.Get("per_page"))
	number, _ := strconv.Atoi(query.Get("page"))
	size, number = min(cmp.Or(size, 20), c.s.maxPage), max(number, 1)
	if number*size < len(items) {
		query.Set("page", strconv.Itoa(number+1))
		c.reply.Set("Link", fmt.Sprintf(`<%s%s?%s>; rel="next"`, c.s.URL, c.URL.EscapedPath(), query.Encode()))
	}
	rendered := []object{}
	for _, item := range items[min((number-1)*size, len(items)):min(number*size, len(items))] {
		rendered = append(rendered, render(item))
	}
	return http.StatusOK, rendered
}
