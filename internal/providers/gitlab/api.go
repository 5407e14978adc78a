package gitlab

import (
	"cmp"
	"context"
	"net/url"
	"strings"
	"time"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/providers/forgehttp"
)

type id = forgehttp.ID

type user struct {
	ID       id     `json:"id"`
	Username string `json:"username"`
}

type project struct {
	ID   id     `json:"id"`
	Path string `json:"path_with_namespace"`
}

// A listed merge request is a row of a list.
type listed struct {
	Number       id        `json:"iid"`
	Project      id        `json:"project_id"`
	Title        string    `json:"title"`
	Head         pr.Commit `json:"sha"`
	TargetBranch string    `json:"target_branch"`
	UpdatedAt    time.Time `json:"updated_at"` // notes move it at most once a minute
	References   struct {
		Full string `json:"full"` // group/project!42
	} `json:"references"`
}

type mergeRequest struct {
	listed

	URL           string   `json:"web_url"`
	Description   string   `json:"description"`
	Author        user     `json:"author"`
	State         string   `json:"state"`
	Draft         bool     `json:"draft"`
	Labels        []string `json:"labels"`
	SourceProject id       `json:"source_project_id"` // null once a fork is deleted
	SourceBranch  string   `json:"source_branch"`
	DiffRefs      diffRefs `json:"diff_refs"`
	Pipeline      pipeline `json:"head_pipeline"`
}

// diffRefs pin one version of a merge request's diff.
type diffRefs struct {
	MergeBase pr.Commit `json:"base_sha"`
	Start     pr.Commit `json:"start_sha"` // the target branch's tip at the time
	Head      pr.Commit `json:"head_sha"`
}

type discussion struct {
	ID    string `json:"id"`
	Notes []note `json:"notes"`
}

type note struct {
	ID         id        `json:"id"`
	Body       string    `json:"body"`
	Author     user      `json:"author"`
	At         time.Time `json:"created_at"`
	System     bool      `json:"system"` // GitLab's record of something that the author did
	Internal   bool      `json:"internal"`
	Resolved   bool      `json:"resolved"`
	ResolvedAt time.Time `json:"resolved_at"`
	Position   *position `json:"position"`

	follows bool // an earlier note in its thread
}

func projectPath(nameOrID string) string { return "v4/projects/" + url.PathEscape(nameOrID) }

// mergeRequestPath goes by the project's id if that is known, as a name can pass
// to another project.
func mergeRequestPath(ref pr.Ref) string {
	return projectPath(cmp.Or(ref.Key.RepoID, ref.Address.Repo)) + "/merge_requests/" + url.PathEscape(string(ref.Address.Number))
}

// list reads every page. Each filter is an escaped name=value.
func list[T any](ctx context.Context, p *Provider, path string, filters ...string) ([]T, error) {
	items, err := forgehttp.List[T](ctx, p.client, path+"?"+strings.Join(append(filters, "per_page=100"), "&"))
	return items, p.explainScope(err)
}
