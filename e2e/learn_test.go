//go:build unix

package e2e

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/testkit/reviewertest"
)

func TestLearningsAreProposedAndAcceptedOneByOne(t *testing.T) {
	d := newDesk(t, newForge(t, "github"))
	d.model.set(reviewertest.Reports("Spells out a number.", finding20()))
	d.must("plan", "-review")
	runs := len(d.model.started())
	wantText(t, d.must("learn", "-suggest"), "no model ran")
	d.wantRuns(runs)

	d.must("draft", "drop", d.address(), "1")
	d.must("draft", "add", d.address(), "a.txt:21", "-m", "The export needs this too.")
	d.must("draft", "post", d.address())
	var added struct{ File string }
	if err := json.Unmarshal([]byte(d.must("learn", d.repo.Name(), "Old.", "-json")), &added); err != nil {
		t.Fatal(err)
	}
	save := func(text string) {
		if err := os.WriteFile(added.File, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	wantFile := func(want string) {
		t.Helper()
		if got, err := os.ReadFile(added.File); err != nil || string(got) != want {
			t.Errorf("got %q, %v, want %q", got, err, want)
		}
	}
	const original = "\uFEFF# Ours\r\n- Old.\r\n"
	save(original)

	var served atomic.Value
	d.model.set(func(ctx context.Context, c *reviewertest.Client) (string, error) {
		lines, linesErr := c.Read(ctx, "learnings", reviewertest.Args{})
		evidence, evidenceErr := c.Read(ctx, "evidence", reviewertest.Args{})
		served.Store(lines + evidence)
		_, err := c.Call(ctx, "submit_proposals", reviewertest.Args{"proposals": []reviewertest.Args{
			{"line": "Numbers may be words.", "replaces": []string{"L1"}, "evidence": []string{"E1", "E2"}, "why": "It was dropped."},
			{"line": "Declined.", "evidence": []string{"E1"}, "why": "None."},
			{"line": "Check the export.", "evidence": []string{"E2"}, "why": "It was missed."},
		}})
		return "", errors.Join(linesErr, evidenceErr, err)
	})
	wantText(t, d.withoutWrites(0, "learn", "-suggest"), "+- Numbers may be words.", "-- Old.", "Nothing was changed")
	wantText(t, served.Load().(string), "L1> - Old.", remark20, "The export needs this too.", ": dropped", ": added")
	wantText(t, d.must("learn", "-suggest", d.repo.Name(), "-json"), `"add": "- Declined."`, `"kind": "dropped"`)
	wantFile(original)
	if sent := d.disclosures(); len(sent) != runs+1 || strings.Join(sent[runs].Paths, " ") != "a.txt" {
		t.Errorf("want one run and its disclosure, got %+v", sent)
	}

	run := d.atTerminal("learn", "-suggest")
	wantText(t, run.await("Accept it?"), "no new evidence", "Numbers may be words.")
	save(original + "- Meanwhile.\r\n")
	run.answer("quit]", "y")
	run.answer("quit]", "")
	run.answer("quit]", "a")
	run.answer("Add it there?", "y")
	run.exits(0)
	wantFile("\uFEFF# Ours\r\n- Numbers may be words.\r\n- Meanwhile.\r\n")
	listed := d.must("learn", "-list")
	wantText(t, listed, "Every repository", "- Check the export.", added.File, "- Meanwhile.")
	if strings.Contains(listed, "Declined") {
		t.Errorf("a declined line is in force:\n%s", listed)
	}

	if out := d.must("learn", "-suggest"); strings.Contains(out, "Proposal") {
		t.Errorf("a proposal that was answered has come back:\n%s", out)
	}

	// The review and the run have used up the day. Without consent, nothing is sent either.
	d.configure("}\nlimits {\nreviews_per_day = 2")
	wantText(t, d.fails("learn", "-suggest", "-again"), "sending 2 findings", "1 dropped, 1 added", "reviews_per_day = 2 is used up")
	d.declare("")
	wantText(t, d.fails("learn", "-suggest"), "you have not allowed")
	d.wantRuns(runs + 1)
}

func TestMuteAppliesToDraftsThatWait(t *testing.T) {
	d := newDesk(t, newForge(t, "github"))
	claim := finding20()
	claim.Category = "Code Style"
	other := pr.Claim{Path: "a.txt", Line: 21, Quote: "line 21", Severity: pr.Minor, Category: "tests", Title: "Untested", Comment: "No test reads this."}
	d.model.set(reviewertest.Reports("Spells out a number.", claim, other))
	d.configure(`mute = ["tests"]`)
	d.must("plan", "-review")
	runs := len(d.model.started())
	wantText(t, d.must("draft", "show", d.address()), "the category tests is muted")

	d.configure(`mute = [" STYLE "]`)
	wantText(t, d.must("draft", "show", d.address()), "the category style is muted")
	wantText(t, d.must("plan"), "draft ready: 1 minor")
	d.apply()
	review := d.wantReviews(1)[0]
	if len(review.Comments) != 1 || !strings.Contains(review.Comments[0].Body, other.Comment) || strings.Contains(review.Body, claim.Title) {
		t.Errorf("want only the finding that is not muted, got %+v", review)
	}
	d.wantRuns(runs)

	d.configure("")
	wantText(t, d.must("draft", "show", d.address()), "the category style is muted", "has been posted")
}
