package learning

import (
	"testing"

	"github.com/mergelens/mergelens/internal/pr"
)

func TestADeclinedProposalNeedsNewEvidenceAndNewWords(t *testing.T) {
	old, recent := pr.Lesson{Finding: pr.Finding{ID: "old"}}, pr.Lesson{Finding: pr.Finding{ID: "recent"}}
	both, declined := []pr.Lesson{recent, old}, pr.Proposal{Add: "- No.", Evidence: []pr.Lesson{old}}
	var h History
	h.NoteRun(declined.Evidence, []pr.Proposal{declined})
	h.NoteAnswer(declined, true)
	if !h.HasStudied(declined.Evidence) || h.HasStudied(both) {
		t.Fatalf("only the old lesson was studied, got %+v", h)
	}
	fresh := h.NoteRun(both, []pr.Proposal{{Add: "- No.", Evidence: both}, {Add: "- Reworded.", Evidence: declined.Evidence}, {Add: "- New.", Evidence: both}})
	if len(fresh) != 1 || fresh[0].Add != "- New." {
		t.Errorf("got %+v, want only the new proposal", fresh)
	}
	if got := h.Undecided(&Material{Lessons: both}); len(got) != 1 || len(got[0].Evidence) != 2 {
		t.Errorf("got %+v, want the new proposal with its evidence", got)
	}
	for _, m := range []*Material{{Lessons: declined.Evidence}, {Lessons: both, inForce: []string{"- New."}}} {
		if got := h.Undecided(m); len(got) > 0 {
			t.Errorf("got %+v, though its evidence is gone or its line is in force", got)
		}
	}
}
