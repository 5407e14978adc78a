package command

import (
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/mergelens/mergelens/internal/spec"
)

// The templates are reworded whole, so that every branch of them is covered.
func TestOldPromptNamesOnlyWhatThereIs(t *testing.T) {
	lacking := regexp.MustCompile("mergelens tools|pull_request|submit_review|read_file|list_files|an? `path`|no `path`|" +
		"`(diff|search|ci|dependency|discussion|quote|suggestion|candidates|minor)`")
	for _, name := range []string{"opening", "find", "sweep", "compare", "verify", "retry"} {
		text, err := os.ReadFile("../../review/prompts/" + name + ".md")
		if err != nil {
			t.Fatal(err)
		}
		// This protocol has no run_test, so its prompts never have that part.
		text = regexp.MustCompile(`(?s)\{\{if \.Tests.*?\{\{end`).ReplaceAll(text, nil)
		if found := lacking.FindAllString(oldSystem+oldPrompt(string(text)), -1); found != nil {
			t.Errorf("%s.md still has %q; bring oldPrompt's phrases up to date", name, found)
		}
	}
	if got := oldPrompt("<guidance>Avoid `diff`.</guidance> Call `diff`."); got != "<guidance>Avoid `diff`.</guidance> Call `cumulative_diff`." {
		t.Errorf("got %q", got)
	}
}

func TestOldEnvironment(t *testing.T) {
	env := []string{"HOME=/h", "LC_TIME=C", "GH_TOKEN=x", "ANTHROPIC_API_KEY=x", "AWS_PROFILE=x", "CODEX_HOME=x", "MINE=x", "OTHER=x"}
	for program, want := range map[string]string{
		"mine":            "GH_PROMPT_DISABLED HOME LC_TIME MINE",
		"/opt/bin/claude": "ANTHROPIC_API_KEY AWS_PROFILE GH_PROMPT_DISABLED HOME LC_TIME MINE",
		"Codex.exe":       "CODEX_HOME GH_PROMPT_DISABLED HOME LC_TIME MINE",
	} {
		allowed := oldEnvironment(&spec.Reviewer{Command: []string{program}, Env: []string{"MINE"}}, env)
		if got := strings.Join(slices.Sorted(maps.Keys(allowed)), " "); got != want {
			t.Errorf("%s sees %s, want %s", program, got, want)
		}
	}
}
