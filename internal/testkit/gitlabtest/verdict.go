package gitlabtest

import (
	"bytes"
	"io"
	"net/http"
	"strings"

	"github.com/mergelens/mergelens/internal/pr"
)

// verdictRoutes are added to the other routes. They bring the one mutation of GraphQL.
func verdictRoutes() map[string]handler {
	const mr = " /api/v4/projects/{project}/merge_requests/{iid}"
	return map[string]handler{
		"POST /api/graphql":        graphQL,
		"POST" + mr + "/approve":   approveMergeRequest,
		"POST" + mr + "/unapprove": unapproveMergeRequest,
	}
}

// approveMergeRequest insists on the sha, which GitLab leaves optional.
func approveMergeRequest(c *call) (int, any) {
	var in struct{ SHA pr.Commit }
	switch err := c.decode(&in); {
	case err != nil || in.SHA == "":
		return c.violation("an approval must name its commit and nothing else")
	case in.SHA != c.mr.head:
		return http.StatusConflict, object{"message": "SHA does not match HEAD of source branch: " + c.mr.head}
	case c.mr.approved || c.s.reporter:
		return refuse(http.StatusUnauthorized, "Unauthorized")
	}
	c.mr.approve()
	return http.StatusCreated, object{"approved": true}
}

func unapproveMergeRequest(c *call) (int, any) {
	if !c.mr.approved {
		return refuse(http.StatusNotFound, "Not found")
	}
	c.mr.approved = false
	c.mr.record(reviewer, "unapproved this merge request")
	return http.StatusCreated, object{"approved": false}
}

// graphQL serves the one query and the one mutation that a client may send.
func graphQL(c *call) (int, any) {
	body, err := io.ReadAll(c.Body)
	if err != nil {
		return c.violation(err)
	}
	c.Body = io.NopCloser(bytes.NewReader(body))
	if bytes.Contains(body, []byte("mutation")) {
		return requestChanges(c)
	}
	return diffStats(c)
}

func requestChanges(c *call) (int, any) {
	const known = "mutation($project: ID!, $iid: String!) { mergeRequestRequestChanges(input: {projectPath: $project, iid: $iid}) { errors } }"
	var in struct {
		Query     string
		Variables struct{ Project, IID string }
	}
	if err := c.decode(&in); err != nil {
		return c.violation(err)
	}
	p := c.s.project(in.Variables.Project)
	if strings.Join(strings.Fields(in.Query), " ") != known || p == nil || p.mergeRequest(in.Variables.IID) == nil {
		return c.violation(in)
	}
	problems := []string{}
	if m := p.mergeRequest(in.Variables.IID); m.reviewerSince.IsZero() {
		problems = append(problems, "Reviewer not found")
	} else {
		m.approved = false
		m.record(reviewer, "requested changes")
	}
	return http.StatusOK, object{"data": object{"mergeRequestRequestChanges": object{"errors": problems}}}
}
