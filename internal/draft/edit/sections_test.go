package edit_test

import (
	"strings"
	"testing"

	"github.com/mergelens/mergelens/internal/draft/edit"
	"github.com/mergelens/mergelens/internal/pr"
)

func TestTheVerdictLine(t *testing.T) {
	d := draft()
	d.Verdict = pr.RequestChanges
	for heading, test := range map[string]struct {
		want  pr.Verdict
		fault string
	}{
		"verdict:  Request changes": {want: pr.RequestChanges},
		"Verdict: NONE":             {},
		"Verdict:":                  {},
		"Verdict: approve":          {fault: "line 7: a verdict can be kept or deleted"},
	} {
		got, _, err := edit.Parse(d, strings.Replace(edit.Format(d), "Verdict: request_changes", heading, 1))
		if got.Verdict != test.want || (err == nil) != (test.fault == "") || err != nil && !strings.Contains(err.Error(), test.fault) {
			t.Errorf("%q: verdict %q, error %v", heading, got.Verdict, err)
		}
	}
	if _, _, err := edit.Parse(d, strings.Replace(edit.Format(d), "## Summary", "My words.\n## Summary", 1)); err == nil {
		t.Error("text under the verdict is lost")
	}
}

func TestAStillOpenFindingIsDroppedWithItsRepeat(t *testing.T) {
	c := pr.Content{
		Verdict:  pr.RequestChanges,
		Findings: []pr.Finding{{ID: "key", Rule: "secret", Repeat: true, Placement: pr.Withheld, Claim: pr.Claim{Severity: pr.Critical}}},
		Earlier:  []pr.FollowUp{{Finding: "gone", Fixed: true}, {Finding: "key", Severity: pr.Critical, Title: "A key"}},
	}
	for _, number := range []int{1, 2} {
		got, err := edit.Drop(c, []int{number})
		if err != nil || got.Verdict != pr.NoVerdict || len(got.Raised()) > 0 || c.Earlier[1].Dropped {
			t.Errorf("dropping %d gives %+v, error %v", number, got, err)
		}
	}
	if _, err := edit.Drop(c, []int{3}); err == nil {
		t.Error("a fixed finding has a number")
	}
	d := pr.Draft{ID: draft().ID, Content: c}
	if _, _, err := edit.Parse(d, strings.Replace(edit.Format(d), "A key", "Other words", 1)); err == nil {
		t.Error("new words for a posted finding are lost")
	}
}

func TestARefusalFollowsTheEdit(t *testing.T) {
	d := draft()
	d.Complete, d.Refused = true, &pr.Refusal{Verdict: pr.Approve, Why: `a major finding on "a.go" stands`}
	got, _, err := edit.Parse(d, strings.Replace(edit.Format(d), "[major]", "[nit]", 1))
	if err != nil || got.Verdict != pr.NoVerdict || !strings.Contains(got.Refused.Why, "before your edit") {
		t.Errorf("verdict %q, refusal %+v, error %v", got.Verdict, got.Refused, err)
	}
}
