package providers

import (
	"strings"
	"testing"

	"github.com/mergelens/mergelens/internal/pr"
)

func TestAnIssueIsNotQuotedToMoreReadersThanItHas(t *testing.T) {
	t.Parallel()
	readers := map[string]Readers{
		"a/public": {Public, Public}, "a/closed-tracker": {Public, Private}, "a/internal": {Internal, Internal},
		"a/private": {Private, Private}, "b/private": {Private, Private}, "b/public": {Public, Public},
	}
	var issues []pr.Address
	for repo := range strings.FieldsSeq("a/public a/closed-tracker a/internal a/private a/unknown b/private b/public") {
		issues = append(issues, pr.Address{Repo: repo})
	}
	for from, want := range map[string]string{
		"a/public":         "a/public b/public",
		"a/closed-tracker": "a/public b/public",
		"a/unknown":        "a/public b/public",
		"a/internal":       "a/public a/internal b/public",
		"a/private":        "a/public a/closed-tracker a/internal a/private b/public",
	} {
		var got []string
		for _, a := range Quotable(pr.Address{Repo: from}, issues, func(repo string) Readers { return readers[repo] }) {
			got = append(got, a.Repo)
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s may quote %q, want %q", from, got, want)
		}
	}
}
