package e2e

import (
	"runtime"
	"testing"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/testkit/gittest"
)

func TestABrokenCallerIsFoundWithNoModel(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("needs bubblewrap")
	}
	t.Parallel()
	d := newDesk(t, newForge(t, "gitea"))
	d.leaveWorkspace()
	d.repo = d.forge.NewRepository("caller", gittest.Files{
		"go.mod":  "module example.test/calc\n\ngo 1.22\n",
		"add.go":  "package calc\n\nfunc Add(a, b int) int { return a + b }\n",
		"user.go": "package calc\n\nvar Sum = Add(1, 2)\n",
	})
	d.pull = d.repo.Open("Add a third term", gittest.Files{"add.go": "package calc\n\nfunc Add(a, b, c int) int { return a + b + c }\n"})

	got := document[demanded](d, 0, d.review("-skip-review", "-skip-arch", "-skip-tests", "-post")...)
	if len(got.Findings) != 1 || got.Findings[0].Severity != pr.Major || got.Findings[0].Rule != "build/error" {
		t.Fatalf("want one major finding of the build, got %+v", got.Findings)
	}
	review := d.wantReviews(1)[0]
	if len(review.Comments) != 1 || review.Comments[0].Path != "add.go" || review.Comments[0].Line != 3 {
		t.Fatalf("want one comment on add.go:3, got %+v", review.Comments)
	}
	wantText(t, review.Comments[0].Body, "user.go:3", "not enough arguments in call to Add")
	wantText(t, review.Body, "build failed")
}
