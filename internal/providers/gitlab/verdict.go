package gitlab

import (
	"context"
	"net/http"
	"slices"
	"strings"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/providers"
	"github.com/mergelens/mergelens/internal/providers/forgehttp"
)

// approve names the head, so GitLab refuses the approval if the author has pushed since.
func (p *Provider) approve(ctx context.Context, pull pr.PullRequest) error {
	path := mergeRequestPath(pull.Ref)
	// An approval can outlast a push, and GitLab refuses a second one.
	if slices.ContainsFunc(pull.Reviews, func(r pr.Review) bool { return r.Verdict == pr.Approve }) {
		if err := p.write(ctx, http.MethodPost, path+"/unapprove", nil, nil); err != nil && forgehttp.Status(err) != http.StatusNotFound {
			return err
		}
	}
	err := p.write(ctx, http.MethodPost, path+"/approve", map[string]pr.Commit{"sha": pull.Head}, nil)
	switch status := forgehttp.Reply(err); status.Code {
	case http.StatusConflict:
		return providers.Errorf(providers.BadVerdict, "%s refused the approval, because the head has moved from %s", p.account.Host, pull.Head.Short())
	case http.StatusUnauthorized: // the token has just read the merge request, so it is not the cause
		return providers.Errorf(providers.BadVerdict, "%s does not let %s approve this merge request; check your role and the project's "+
			"approval rules, or approve it at %s if the project asks for your password", p.account.Host, p.account.User, pull.URL)
	}
	return err
}

const requestChangesMutation = `mutation($project: ID!, $iid: String!) {
	mergeRequestRequestChanges(input: {projectPath: $project, iid: $iid}) { errors }
}`

// requestChanges uses GraphQL, since the REST API has no call for it. It cannot name the head.
func (p *Provider) requestChanges(ctx context.Context, pull pr.PullRequest) error {
	in := struct {
		Query     string            `json:"query"`
		Variables map[string]string `json:"variables"`
	}{requestChangesMutation, map[string]string{"project": pull.Address.Repo, "iid": string(pull.Address.Number)}}
	var out struct {
		Errors []struct{ Message string }
		Data   struct {
			Result *struct{ Errors []string } `json:"mergeRequestRequestChanges"`
		}
	}
	if err := p.write(ctx, http.MethodPost, "graphql", in, &out); err != nil {
		return err
	}
	var problems []string
	for _, e := range out.Errors {
		problems = append(problems, e.Message)
	}
	if result := out.Data.Result; result != nil {
		if problems = append(problems, result.Errors...); len(problems) == 0 {
			return nil
		}
	}
	return providers.Errorf(providers.BadVerdict, "%s refused the request for changes (%s); you must be one of the merge request's reviewers, "+
		"and an older GitLab takes it only at %s", p.account.Host, p.client.Quote(strings.Join(problems, "; ")), pull.URL)
}
