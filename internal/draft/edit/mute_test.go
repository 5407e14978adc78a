package edit_test

import (
	"reflect"
	"testing"

	"github.com/mergelens/mergelens/internal/draft/edit"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/spec"
)

func inlineIn(category string, severity pr.Severity) pr.Finding {
	return pr.Finding{Claim: pr.Claim{Category: category, Severity: severity}, Anchor: &pr.Anchor{}, Placement: pr.Inline}
}

func TestWhatMuteWithholds(t *testing.T) {
	own, restored := inlineIn("style", pr.Minor), inlineIn("style", pr.Minor)
	own.Own, restored.Restored = true, true
	for want, findings := range map[bool][]pr.Finding{
		true:  {inlineIn(" Code-Style", pr.Major), inlineIn("formatting", pr.Nit), inlineIn("style/naming", pr.Minor)},
		false: {inlineIn("style", pr.Critical), inlineIn("style, security", pr.Minor), inlineIn("", pr.Minor), own, restored},
	} {
		for _, f := range findings {
			c, _ := edit.Mute(pr.Content{Findings: []pr.Finding{f}}, spec.Settings{Mute: []string{"style"}}, pr.Capabilities{})
			if got := c.Findings[0].Placement == pr.Withheld; got != want {
				t.Errorf("withheld is %t for %+v", got, f)
			}
		}
	}
}

func TestUnmutingUndoesMuting(t *testing.T) {
	unplaced, over := inlineIn("style", pr.Minor), inlineIn("tests", pr.Minor)
	unplaced.Anchor, unplaced.Placement, unplaced.Why = nil, pr.InSummary, "outside the diff"
	over.Placement, over.Why = pr.InSummary, "over the limit of 1 set by max_comments"
	before := pr.Content{Findings: []pr.Finding{inlineIn("style", pr.Major), unplaced, over}, Verdict: pr.RequestChanges, Complete: true}
	muting := spec.Settings{MaxComments: 1, Mute: []string{"style"}}

	muted, _ := edit.Mute(before, muting, pr.Capabilities{})
	if muted.Verdict != pr.NoVerdict || muted.Findings[2].Placement != pr.Inline {
		t.Errorf("want no verdict, and the free place taken, got %+v", muted)
	}
	if (pr.Draft{Content: muted, Settings: "s"}).Baseline().Settings != "" {
		t.Error("a later review could build on this one, and approve over the muted finding")
	}
	if _, changed := edit.Mute(muted, muting, pr.Capabilities{}); changed {
		t.Error("muting twice changes the draft")
	}
	if after, _ := edit.Mute(muted, spec.Settings{MaxComments: 1}, pr.Capabilities{}); !reflect.DeepEqual(after, before) {
		t.Errorf("got %+v, want %+v", after, before)
	}
	dropped, err := edit.Drop(muted, []int{1})
	if after, _ := edit.Mute(dropped, spec.Settings{MaxComments: 1}, pr.Capabilities{}); err != nil || after.Findings[0].Placement != pr.Withheld || after.Verdict != pr.NoVerdict {
		t.Errorf("unmuting brought back a dropped finding or its verdict: %+v, %v", after, err)
	}
}
