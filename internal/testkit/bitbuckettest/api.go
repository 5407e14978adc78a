package bitbuckettest

import (
	"encoding/json"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/mergelens/mergelens/internal/testkit/forgetest"
)

const (
	readUser        = "read:user:bitbucket"
	readWorkspace   = "read:workspace:bitbucket"
	readRepository  = "read:repository:bitbucket"
	readPullRequest = "read:pullrequest:bitbucket"
)

// An object is a JSON object.
type object = map[string]any

// A reply has a body of JSON, or of plain text as []byte.
type reply struct {
	status   int
	body     any
	location string
}

func ok(body any) reply { return reply{status: http.StatusOK, body: body} }

func failure(status int, message string) reply {
	return reply{status: status, body: object{"type": "error", "error": object{"message": message}}}
}

// A call is a request, with what its path names.
type call struct {
	*http.Request

	s    *Server
	repo *Repository
	pull *PullRequest
}

type route struct {
	scope string
	serve func(call) reply
}

func routes() map[string]route {
	const (
		repo = "/2.0/repositories/{workspace}/{slug}"
		pull = repo + "/pullrequests/{id}"
	)
	gone := route{serve: func(call) reply { return failure(http.StatusGone, "CHANGE-2770 - Functionality has been deprecated") }}
	return map[string]route{
		"GET /2.0/workspaces":              gone,
		"GET /2.0/repositories":            gone,
		"GET /2.0/user/permissions/{kind}": gone,

		"GET /2.0/user":                     {readUser, func(c call) reply { return ok(c.s.reviewer.json()) }},
		"GET /2.0/user/workspaces":          {readWorkspace, listWorkspaces},
		"GET /2.0/repositories/{workspace}": {readRepository, listRepositories},

		"GET " + repo:                              {readRepository, func(c call) reply { return ok(c.repo.json()) }},
		"GET " + repo + "/commit/{hash}":           {readRepository, getCommit},
		"GET " + repo + "/refs/branches/{name...}": {readRepository, getBranch},
		"GET " + repo + "/merge-base/{spec}":       {readRepository, getMergeBase},
		"GET " + repo + "/diff/{spec...}":          {readRepository, getDiff},
		"GET " + repo + "/diffstat/{spec...}":      {readRepository, getDiffstat},

		"GET " + repo + "/commit/{hash}/statuses":                {readRepository, listStatuses},
		"GET " + repo + "/commit/{hash}/reports":                 {readRepository, listReports},
		"GET " + repo + "/pipelines":                             {ReadPipeline, listPipelines},
		"GET " + repo + "/pipelines/{pipeline}/steps":            {ReadPipeline, inPipeline(listSteps)},
		"GET " + repo + "/pipelines/{pipeline}/steps/{step}/log": {ReadPipeline, inPipeline(getLog)},

		"GET " + repo + "/pullrequests":                {readPullRequest, listPullRequests},
		"GET " + pull:                                  {readPullRequest, func(c call) reply { return ok(c.pull.json()) }},
		"GET " + pull + "/diff":                        {readPullRequest, redirectTo("diff")},
		"GET " + pull + "/diffstat":                    {readPullRequest, redirectTo("diffstat")},
		"GET " + pull + "/commits":                     {readPullRequest, listCommits},
		"GET " + pull + "/activity":                    {readPullRequest, listActivity},
		"GET " + pull + "/comments":                    {readPullRequest, listComments},
		"POST " + pull + "/comments":                   {readPullRequest, postComment},
		"POST " + pull + "/comments/{comment}/resolve": {readPullRequest, resolveComment},

		"POST " + pull + "/approve":           {WritePullRequest, giveVerdict("approved", "approval")},
		"DELETE " + pull + "/approve":         {WritePullRequest, withdrawVerdict("approved")},
		"POST " + pull + "/request-changes":   {WritePullRequest, giveVerdict("changes_requested", "changes_requested")},
		"DELETE " + pull + "/request-changes": {WritePullRequest, withdrawVerdict("changes_requested")},
	}
}

func (s *Server) api(route route) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		defer s.lock()()
		answer := s.answer(call{Request: r, s: s}, route)
		if answer.location != "" {
			w.Header().Set("Location", answer.location)
		}
		text, plain := answer.body.([]byte)
		w.Header().Set("Content-Type", "text/plain")
		if !plain {
			w.Header().Set("Content-Type", "application/json")
			if body, ok := answer.body.(object); ok && answer.status == http.StatusOK {
				applyFields(body, r.URL.Query().Get("fields"))
			}
			text, _ = json.Marshal(answer.body) // it holds plain values alone
		}
		w.WriteHeader(answer.status)
		_, _ = w.Write(text) // the client may have gone
	}
}

func (s *Server) answer(c call, route route) reply {
	if !s.knows(c.Request) {
		return failure(http.StatusUnauthorized, "Token is invalid, expired, or not supported for this endpoint.")
	}
	if slices.Contains(s.dropped, route.scope) {
		return reply{status: http.StatusForbidden, body: object{"type": "error", "error": object{
			"message": "Your credentials lack one or more required privilege scopes.",
			"detail":  object{"required": []string{route.scope}},
		}}}
	}
	if strings.HasPrefix(c.URL.Path, "/2.0/repositories/") {
		if s.spent() >= Allowance {
			return reply{status: http.StatusTooManyRequests, body: []byte("Rate limit for this resource has been exceeded")}
		}
		s.calls = append(s.calls, s.now())
	}
	if slug := c.PathValue("slug"); slug != "" {
		switch c.repo = s.repository(c.PathValue("workspace") + "/" + slug); {
		case c.repo == nil:
			return failure(http.StatusNotFound, "You may not have access to this repository or it no longer exists in this workspace.")
		case c.repo.hidden:
			return failure(http.StatusForbidden, "Access denied.")
		}
	}
	if id := c.PathValue("id"); id != "" {
		if c.pull = c.repo.pull(id); c.pull == nil {
			return failure(http.StatusNotFound, "Not Found")
		}
	}
	return route.serve(c)
}

func (r *Repository) pull(id string) *PullRequest {
	return forgetest.Find(r.pulls, func(p *PullRequest) bool { return strconv.Itoa(p.id) == id })
}

// page answers with the part of a list that the query asks for. No page says how
// long the list is.
func (c call) page(items []object, maxLen int) reply {
	query := c.URL.Query()
	number := func(name string, usual int) int {
		if !query.Has(name) {
			return usual
		}
		n, _ := strconv.Atoi(query.Get(name))
		return n
	}
	page, length := number("page", 1), number("pagelen", 10)
	if length < 1 || length > maxLen {
		return failure(http.StatusBadRequest, "Invalid pagelen")
	}
	if page < 1 {
		return failure(http.StatusBadRequest, "Invalid page")
	}
	end := min(page*length, len(items))
	body := object{"page": page, "pagelen": length, "values": append([]object{}, items[min((page-1)*length, end):end]...)}
	if end < len(items) {
		query.Set("page", strconv.Itoa(page+1))
		body["next"] = c.s.URL.String() + c.URL.EscapedPath() + "?" + query.Encode()
	}
	return ok(body)
}

// An optional value is left out unless the query's fields name it.
type optional struct{ value any }

// applyFields adds each +field and drops each -field. Any bare field drops all that
// is not named, and a + that was not escaped arrives as a space, and names nothing.
func applyFields(body object, fields string) {
	signed := map[byte][]string{}
	for field := range strings.FieldsFuncSeq(fields, func(r rune) bool { return r == ',' }) {
		if field[0] == '+' || field[0] == '-' {
			signed[field[0]] = append(signed[field[0]], field[1:])
		} else {
			signed[0] = append(signed[0], field)
		}
	}
	prune(body, "", func(path string, isOptional bool) bool {
		related := func(field string) bool {
			return strings.HasPrefix(field+".", path+".") || !isOptional && strings.HasPrefix(path, field+".")
		}
		named := slices.ContainsFunc(slices.Concat(signed['+'], signed[0]), related)
		return !slices.Contains(signed['-'], path) && (named || !isOptional && len(signed[0]) == 0)
	})
}

func prune(value any, prefix string, keep func(path string, isOptional bool) bool) {
	switch value := value.(type) {
	case []object:
		for _, item := range value {
			prune(item, prefix, keep)
		}
	case object:
		for key, child := range value {
			hidden, isOptional := child.(optional)
			if isOptional {
				value[key] = hidden.value
			}
			if keep(prefix+key, isOptional) {
				prune(value[key], prefix+key+".", keep)
			} else {
				delete(value, key)
			}
		}
	}
}
