package review

import (
	"strings"
	"testing"

	"github.com/mergelens/mergelens/internal/pr"
)

func TestClosedIssues(t *testing.T) {
	t.Parallel()
	for body, want := range map[string]string{
		"Fixes #7":                                "acme/api#7",
		"CLOSES: #7, #8 and acme/web#9.\r\n":      "acme/api#7 acme/api#8 acme/web#9",
		"**Resolves** group/sub/web#1":            "group/sub/web#1",
		"fixes #7, fixes ACME/API#7":              "acme/api#7",
		"See #7. It prefixes #8. Fixes #9a":       "",
		"<!-- Fixes #1 -->\n`fixes #2`":           "",
		"```\nfixes #3\n```\nFix #4":              "acme/api#4",
		"Fixes acme/../admin#1":                   "",
		"Fixes https://a.test/git/o/r/-/issues/5": "o/r#5",
		"Fixes https://b.test/git/o/r/issues/5":   "",
		"Fixes https://a.test/git/o/../issues/5":  "",
	} {
		p := pr.PullRequest{URL: "https://a.test/git/acme/api/pulls/1", Title: "A fix", Body: body}
		p.Address = pr.Address{Host: "a.test", Repo: "acme/api", Number: "1"}
		var got []string
		for _, a := range closedIssues(p) {
			got = append(got, a.Short())
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%q closes %q, want %q", body, got, want)
		}
	}
}
