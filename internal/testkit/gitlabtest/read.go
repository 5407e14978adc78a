package gitlabtest

import (
	"cmp"
	"fmt"
	"net/http"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"
)

func listMergeRequests(c *call) (int, any) {
	within := c.PathValue("group")
	if within != "" && !strings.EqualFold(within, group) && !strings.EqualFold(within, path.Dir(group)) {
		return refuse(http.StatusNotFound, "Group Not Found")
	}
	var found []*MergeRequest
	for _, p := range c.s.projects {
		switch {
		case c.project != nil && c.project != p:
		case within != "" && !strings.HasPrefix(p.name, group):
		case c.project == nil && within == "" && c.FormValue("scope") != "all":
			// The default is the caller's own merge requests, and the reviewer has none.
		default:
			found = append(found, p.mrs...)
		}
	}
	state, asked := c.FormValue("state"), c.FormValue("reviewer_id")
	found = slices.DeleteFunc(found, func(m *MergeRequest) bool {
		return state != "" && state != m.state || asked != "" && (asked != strconv.Itoa(reviewerID) || m.reviewerSince.IsZero())
	})
	if numbers := c.Form["iids[]"]; len(numbers) > 0 {
		if c.project == nil {
			return c.violation("only a project's list takes iids")
		}
		found = slices.DeleteFunc(found, func(m *MergeRequest) bool { return !slices.Contains(numbers, string(m.Number())) })
	}
	slices.Reverse(found)
	return page(c, found, (*MergeRequest).json, "scope", "state", "reviewer_id", "non_archived", "iids[]")
}

// json is a row of a list, which has no diff_refs.
func (m *MergeRequest) json() object {
	p := m.project
	return object{
		"iid": m.iid, "project_id": p.id, "source_project_id": p.id, "title": m.title, "description": m.description, "state": m.state,
		"references": object{"full": fmt.Sprintf("%s!%d", p.name, m.iid)},
		"web_url":    fmt.Sprintf("%s/%s/-/merge_requests/%d", p.s.URL, p.name, m.iid),
		"author":     author.json(), "draft": strings.HasPrefix(m.title, "Draft:"), "labels": []string{}, "updated_at": m.updated,
		"sha": m.head, "source_branch": m.branch.Name, "target_branch": cmp.Or(m.target, "main"),
	}
}

// shown returns the versions that GitLab has made so far.
func (m *MergeRequest) shown() []*version { return m.versions[m.lag:] }

func getMergeRequest(c *call) (int, any) {
	reply := c.mr.json()
	reply["diff_refs"], reply["head_pipeline"] = nil, nil
	if l := c.mr.pipeline(); l != nil {
		reply["head_pipeline"] = l.json()
	}
	if shown := c.mr.shown(); len(shown) > 0 {
		reply["diff_refs"] = object{"base_sha": shown[0].base, "start_sha": shown[0].start, "head_sha": shown[0].head}
	}
	return http.StatusOK, reply
}

func listVersions(c *call) (int, any) {
	return page(c, c.mr.shown(), func(v *version) object {
		return object{"base_commit_sha": v.base, "start_commit_sha": v.start, "head_commit_sha": v.head, "created_at": v.at}
	})
}

func listReviewers(c *call) (int, any) {
	state := "unreviewed"
	if c.mr.approved {
		state = "approved"
	}
	return page(c, slices.DeleteFunc([]time.Time{c.mr.reviewerSince}, time.Time.IsZero), func(since time.Time) object {
		return object{"user": reviewer.json(), "state": state, "created_at": since}
	})
}

// diffStats answers the one GraphQL query that the server knows.
func diffStats(c *call) (int, any) {
	const known = "query($project: ID!, $number: String!) { project(fullPath: $project) " +
		"{ mergeRequest(iid: $number) { diffStatsSummary { additions deletions } } } }"
	var in struct {
		Query     string
		Variables struct{ Project, Number string }
	}
	if err := c.decode(&in); err != nil {
		return c.violation(err)
	}
	p := c.s.project(in.Variables.Project)
	if strings.Join(strings.Fields(in.Query), " ") != known || p == nil || p.mergeRequest(in.Variables.Number) == nil {
		return c.violation(in)
	}
	var additions, deletions int
	if shown := p.mergeRequest(in.Variables.Number).shown(); len(shown) > 0 {
		additions, deletions = shown[0].diff.Count()
	}
	stats := object{"diffStatsSummary": object{"additions": additions, "deletions": deletions}}
	return http.StatusOK, object{"data": object{"project": object{"mergeRequest": stats}}}
}

func listDiscussions(c *call) (int, any) { return page(c, c.mr.threads, (*thread).json) }
