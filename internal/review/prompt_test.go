package review_test

import (
	"strings"
	"testing"

	"github.com/mergelens/mergelens/internal/reviewers"
)

func (f *fixture) prompt(prompt, learnings string) reviewers.Request {
	f.tb.Helper()
	f.Repository.Prompt, f.Repository.Learnings = prompt, learnings
	f.findings()
	passes := f.model.Passes()
	return passes[len(passes)-1]
}

func TestTheUsersPromptOnlyFramesTheReview(t *testing.T) {
	t.Parallel()
	f := oneEdit(t)
	plain := f.prompt("", " \n")
	contains(t, plain.Prompt, "## Behaviour and correctness", "## Security and trust", "## Integration and reliability", "## Tests")
	lacks(t, plain.Prompt, "<guidance>", "Corrections")

	framed := f.prompt("/review {{pr_url}} #{{ PR_number }} {{.Other}}\n{{learnings_section}}\nBe brief.", "Keep {{pr_url}}.")
	contains(t, framed.Prompt, "/review https://forge.test/acme/api/pull/42 #42 {{.Other}}\n## Corrections", "Keep {{pr_url}}.\nBe brief.")
	equal(t, strings.Count(framed.Prompt, "Corrections"), 1)
	equal(t, framed.System, plain.System)
	opening, rest, _ := strings.Cut(plain.Prompt, "\n")
	equal(t, strings.HasPrefix(framed.Prompt, opening) && strings.HasSuffix(framed.Prompt, rest), true)

	contains(t, f.prompt("{{pr_title}}, {{pr_body}}, {{diff}}", "").Prompt, "(read the title", "(read the description", "(read the diff")
	contains(t, f.prompt("Be brief.", "Tabs are fine.").Prompt, "Be brief.\n\n## Corrections", "Tabs are fine.")
}

func TestNoTextOfThePullRequestIsInAPrompt(t *testing.T) {
	t.Parallel()
	f := newFixture(t, files{"AGENTS.md": "canary\n"}, files{"canary.go": "canary\n"})
	p := &f.PullRequest
	p.Title, p.Body, p.Author, p.HeadBranch = "canary", "canary", "canary", "canary"
	p.Address.Number, p.URL = "canary", "local/api#canary"
	pass := f.prompt("{{pr_url}} {{pr_number}} {{pr_title}} {{pr_body}} {{diff}}", "")
	lacks(t, pass.System+pass.Prompt, "canary", "{{")
}
