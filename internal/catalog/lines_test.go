package catalog_test

import (
	"testing"

	"github.com/mergelens/mergelens/internal/catalog"
	"github.com/mergelens/mergelens/internal/pr"
)

func TestLineURL(t *testing.T) {
	added := pr.Finding{Anchor: &pr.Anchor{Path: "docs/a #1?.md", Side: pr.HeadSide, Start: pr.Position{Head: 3}, End: pr.Position{Head: 5}}}
	deleted := pr.Finding{Anchor: &pr.Anchor{Path: "new.go", OldPath: "old.go", Side: pr.BaseSide, Start: pr.Position{Base: 7}, End: pr.Position{Base: 7}}}
	const github = "https://github.com/acme/api/pull/42"
	for _, tc := range []struct {
		page    string
		finding pr.Finding
		want    string
	}{
		{github, added, "https://github.com/acme/api/blob/head/docs/a%20%231%3F.md?plain=1#L3-L5"},
		{github, deleted, "https://github.com/acme/api/blob/base/old.go?plain=1#L7"},
		{github, pr.Finding{Claim: pr.Claim{Path: "a.go"}}, "https://github.com/acme/api/blob/head/a.go?plain=1"},
		{"https://gitlab.com/a/b/c/-/merge_requests/42", added, "https://gitlab.com/a/b/c/-/blob/head/docs/a%20%231%3F.md?plain=1#L3-5"},
		{"https://bitbucket.org/a/b/pull-requests/42", added, "https://bitbucket.org/a/b/src/head/docs/a%20%231%3F.md#lines-3:5"},
		{"http://example.com/git/a/pull/pulls/42", deleted, "http://example.com/git/a/pull/src/commit/base/old.go?display=source#L7"},
		{"", added, ""},
		{github, pr.Finding{}, ""},
		{github, pr.Finding{Claim: pr.Claim{Path: "../../settings", Line: 1}}, ""},
		{github, pr.Finding{Claim: pr.Claim{Path: "a.go", Line: 1}, Outdated: true}, ""},
	} {
		s := pr.Subject{Ref: pr.Ref{Address: pr.Address{Number: "42"}}, URL: tc.page}
		if got := catalog.LineURL(s, pr.Draft{Head: "head", MergeBase: "base"}, tc.finding); got != tc.want {
			t.Errorf("got %q, want %q", got, tc.want)
		}
	}
}
