package review_test

import (
	"net/url"
	"testing"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/reviewers/api"
	"github.com/mergelens/mergelens/internal/spec"
	"github.com/mergelens/mergelens/internal/testkit/apitest"
	"github.com/mergelens/mergelens/internal/testkit/slow"
)

// The prompts and the tools grow with each feature, and the least context does not.
func TestADeepReviewFitsTheLeastContext(t *testing.T) {
	slow.Test(t)
	t.Parallel()
	server := apitest.New(t, "ollama", apitest.Reviews("edit", "Bad.", "a.go"))
	address, err := url.Parse(server.BaseURL)
	equal(t, err, nil)
	f := oneEdit(t).allowVerdicts()
	declared := f.Repository.Reviewer
	declared.Type, declared.Model, declared.BaseURL, declared.ContextTokens = server.Type, server.Model, address, spec.MinContextTokens
	f.Repository.Passes = spec.DeepPasses
	f.Reviewer, err = api.Ollama().New(declared, nil)
	equal(t, err, nil)

	content := f.review(nil)
	equal(t, content.Complete && len(content.Findings) == 1 && content.Findings[0].Placement == pr.Inline, true)
}
