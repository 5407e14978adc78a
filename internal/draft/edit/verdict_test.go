package edit_test

import (
	"strings"
	"testing"

	"github.com/mergelens/mergelens/internal/draft/edit"
	"github.com/mergelens/mergelens/internal/pr"
)

func TestDroppingCanLoseAVerdictAndNeverGainsOne(t *testing.T) {
	requested, refused := draft().Content, draft().Content
	requested.Verdict = pr.RequestChanges
	refused.Refused, refused.Complete = &pr.Refusal{Verdict: pr.Approve, Why: "a major finding stands"}, true
	for name, test := range map[string]struct {
		content pr.Content
		number  int
		want    pr.Verdict
	}{
		"another finding":   {requested, 3, pr.RequestChanges},
		"its only ground":   {requested, 1, pr.NoVerdict},
		"the only obstacle": {refused, 1, pr.NoVerdict},
	} {
		if got, err := edit.Drop(test.content, []int{test.number}); err != nil || got.Verdict != test.want {
			t.Errorf("dropping %s: verdict %q, error %v", name, got.Verdict, err)
		}
	}
}

func TestAGraverFindingTakesAnApprovalAway(t *testing.T) {
	d := draft()
	d.Verdict, d.Complete, d.Findings[0].Severity = pr.Approve, true, pr.Minor
	for severity, want := range map[string]pr.Verdict{"[nit]": pr.Approve, "[major]": pr.NoVerdict} {
		if got, _, err := edit.Parse(d, strings.Replace(edit.Format(d), "[minor]", severity, 1)); err != nil || got.Verdict != want {
			t.Errorf("%s: verdict %q, error %v", severity, got.Verdict, err)
		}
	}
}

func TestADroppedViolationLeavesTheScore(t *testing.T) {
	c := draft().Content
	c.Architecture, c.Findings[0].Category = &pr.Architecture{Score: 85}, pr.LayerViolation
	if got, err := edit.Drop(c, []int{1}); err != nil || got.Architecture.Score != 100 || c.Architecture.Score != 85 {
		t.Errorf("score %+v, error %v", got.Architecture, err)
	}
}
