//go:build unix

package e2e

import (
	"testing"

	"github.com/mergelens/mergelens/internal/testkit/reviewertest"
)

func TestReviewAsksForTheConsentOfEachReviewer(t *testing.T) {
	d, _ := onGitHub(t)
	second := newModel(t, reviewertest.Reports("Spells out a number."))
	d.write("second.hcl", commandReviewer("other", second))
	d.declare("reviewer = reviewer.main\nsecond_reviewer = reviewer.other")
	args := []string{"review", d.url(), "-skip-arch", "-skip-tests", "-skip-lint"}

	refused := d.atTerminal(args...)
	refused.answer("Do you consent", "y")
	refused.answer("Do you consent", "n")
	refused.await("nothing was sent")
	refused.exits(1)
	if sent := d.disclosures(); len(sent) > 0 {
		t.Fatalf("code was sent although one reviewer was refused: %+v", sent)
	}

	run := d.atTerminal(args...)
	run.answer("Do you consent", "y")
	run.answer("Do you consent", "y")
	wantText(t, run.answer("Post this review", "n"), "command.main and command.other")
	run.exits(0)
}
