package web_test

import (
	"strings"
	"testing"

	"github.com/mergelens/mergelens/internal/catalog"
	"github.com/mergelens/mergelens/internal/comment"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/view/web"
)

func TestAPageFoldsAProofAndNamesItsFinders(t *testing.T) {
	f := pr.Finding{Claim: pr.Claim{Severity: pr.Major, Comment: "It panics."}, Placement: pr.InSummary, FoundBy: []string{"claude.main", "codex.main"}}
	f.SetProof(&pr.Proof{Path: "a_test.go", Content: "</details><script>", Command: "go test", Output: "FAIL", PassedOn: pr.OnBase})
	d := pr.Draft{Content: pr.Content{Findings: []pr.Finding{f}}}
	d.Text = comment.Render(d, comment.Style{})
	page, err := web.Draft(pr.Record{Drafts: []pr.Draft{d}}, d, catalog.LineURL)
	if err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{comment.FoldStart, "&lt;/details&gt;&lt;script&gt;", ">reproduced</span>", "found by claude.main and codex.main"} {
		if !strings.Contains(string(page), want) {
			t.Errorf("no %q in:\n%s", want, page)
		}
	}
}
