package review_test

import (
	"testing"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/testkit/slow"
)

func TestTheUsersCommentAndTheModelsApproval(t *testing.T) {
	slow.Test(t)
	t.Parallel()
	const heldBack = `your comment "Why this way?" is still open, so only you can approve`
	for name, test := range map[string]struct {
		severity            pr.Severity
		resolved, stateLost bool
		want                string
	}{
		"open":                    {want: heldBack},
		"open, without the state": {stateLost: true, want: heldBack},
		"resolved":                {resolved: true, want: "approve"},
		"a nit":                   {severity: pr.Nit, want: "approve"},
		"major, and resolved":     {severity: pr.Major, resolved: true, want: "not seen to be fixed"},
		// It could be a grave finding from which an edit on the forge removed the severity.
		"resolved, without the state": {resolved: true, stateLost: true, want: "not seen to be fixed"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := oneEdit(t).allowVerdicts()
			own := f.findings(claim(5, pr.Major, "Why this way?"))
			own[0].Own, own[0].Severity, own[0].Title = true, test.severity, ""
			f.post(pr.Content{Findings: own})
			f.forge.threads[0].Resolved = test.resolved
			if !test.stateLost {
				f.Remembered = own
			}
			f.push(files{"b.txt": "more\n"})
			wantVerdict(t, f.review(proposes(pr.Approve)), test.want)
		})
	}
}
