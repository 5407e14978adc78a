package review

import (
	"embed"
	"fmt"
	"strconv"
	"strings"

	template "github.com/DataDog/datadog-agent/pkg/template/text"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/spec"
	"github.com/mergelens/mergelens/internal/sys/lazy"
)

var (
	//go:embed prompts/system.md
	systemPrompt string
	//go:embed prompts/retry.md
	retryNote string
	//go:embed prompts/learnings.md
	learningsHeading string
	//go:embed prompts
	promptFiles embed.FS
)

// concerns are what a review looks for. Each has a file in prompts/concerns.
var concerns = []string{"correctness", "security", "reliability", "tests"}

// A brief fills in a prompt. Only Guidance is in the opening, which is the same
// for all passes of a review so that prompt caches hit.
type brief struct {
	Guidance string

	Concerns []string     // their names
	Shared   bool         // other finders have other concerns
	Split    bool         // other finders have other files
	Since    bool         // the diff is only what has changed since a review
	Earlier  bool         // there are earlier findings
	Verdicts []pr.Verdict // those that may be proposed

	Inferred   bool // the architect has no written rules
	Violations bool // some of the verifiers' candidates are against the architecture

	Overlaps []overlap // among one verifier's candidates
	Tests    int       // how many tests a verifier may run
}

// describeConcern returns the text of a concern.
func describeConcern(concern string) (string, error) {
	text, err := promptFiles.ReadFile("prompts/concerns/" + concern + ".md")
	return strings.TrimSpace(string(text)), err
}

// render returns the prompt in a file. It opens with our own words, since Claude
// Code would run a user's leading "/" as a command.
func (b brief) render(file string) (string, error) {
	t, err := template.New(file).Funcs(template.FuncMap{"describe": describeConcern}).
		ParseFS(promptFiles, "prompts/"+file, "prompts/opening.md", "prompts/verdict.md", "prompts/narrow.md")
	if err != nil {
		return "", err
	}
	var prompt strings.Builder
	err = t.Execute(&prompt, b)
	return prompt.String(), err
}

var placeholder = lazy.Compile(`(?i)\{\{\s*(pr_url|pr_number|pr_title|pr_body|diff|learnings_section)\s*\}\}`)

// guidance returns the user's prompt and learnings, with placeholders filled in.
// What the author wrote is only pointed to: it reaches a model through the tools.
func guidance(settings spec.Settings, p pr.PullRequest) string {
	// In place of a number there may be a branch name, which the author chose.
	number, url := "(no number)", "(no URL)"
	if n, err := strconv.ParseUint(string(p.Address.Number), 10, 64); err == nil {
		number, url = strconv.FormatUint(n, 10), p.URL
	}
	learnings := strings.TrimSpace(settings.Learnings)
	if learnings != "" {
		learnings = fmt.Sprintf("%s\n%s", learningsHeading, learnings)
	}
	values := map[string]string{
		"pr_url":    url,
		"pr_number": number,
		"pr_title":  "(read the title with your tools)",
		"pr_body":   "(read the description with your tools)",
		"diff":      "(read the diff with your tools)",
	}
	text := placeholder.Get().ReplaceAllStringFunc(settings.Prompt, func(match string) string {
		value, ok := values[strings.ToLower(placeholder.Get().FindStringSubmatch(match)[1])]
		if !ok { // the learnings, which go in once
			value, learnings = learnings, ""
		}
		return value
	})
	return strings.TrimSpace(strings.TrimSpace(text) + "\n\n" + learnings)
}
