//go:build unix

package e2e

import (
	"strings"
	"testing"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/testkit/githubtest"
	"github.com/mergelens/mergelens/internal/testkit/gittest"
	"github.com/mergelens/mergelens/internal/testkit/reviewertest"
)

// editWith runs draft edit with a sed script for an editor.
func (d *desk) editWith(script string) string {
	d.t.Helper()
	d.write("edit.sed", script)
	d.write("editor.sh", `cp "$1" opened.md && sed -f edit.sed opened.md >"$1"`)
	d.env = append(d.env, "EDITOR=sh editor.sh")
	return d.must("draft", "edit", d.address())
}

func (d *desk) giveVerdict(v pr.Verdict) { d.pull.(*githubtest.PullRequest).GiveVerdict(v) }

// wantPosts counts the reviews on the forge that mergelens wrote.
func (d *desk) wantPosts(want int) {
	d.t.Helper()
	got := 0
	for _, r := range d.pull.Published() {
		if strings.Contains(r.Body, "Review of") {
			got++
		}
	}
	if got != want {
		d.t.Fatalf("%d reviews are posted, want %d", got, want)
	}
}

func TestAReplacementIsShownBeforeItIsPosted(t *testing.T) {
	d, _ := onGitHub(t)
	d.configure(bothVerdicts + `post = "manual"`)
	d.apply("-scheduled")
	d.editWith("s/Spells out a number/My own words/")
	d.pull.Push(gittest.Files{"b.txt": "new\n"})
	d.propose(pr.RequestChanges, finding20())
	d.apply("-scheduled")

	run := d.atTerminal("draft", "post", d.address())
	wantText(t, run.await("with the verdict request_changes? [y/N]"), remark20, "replaced the one that you edited")
	// No run can replace the draft while the question is open, and a moved head stops it.
	d.pull.Push(gittest.Files{"b.txt": "newer\n"})
	wantText(t, d.apply("-scheduled"), "another run is working on it")
	run.answer("", "y")
	run.await("the latest commit changed")
	run.exits(1)
	d.wantReviews(0)

	d.apply("-scheduled")
	run = d.atTerminal("draft", "post", d.address())
	wantText(t, run.answer("[y/N]", "n"), "replaced the one that you saw")
	run.exits(1)
	d.wantReviews(0)
	wantText(t, d.must("draft", "post", d.address()), "verdict: request_changes")
	d.wantVerdict(1, pr.RequestChanges)
}

func TestTheQuestionOfApplyCountsAsSeeing(t *testing.T) {
	d, _ := onGitHub(t)
	d.configure(`post = "manual"`)
	d.must("plan", "-review")
	d.configure("")
	d.pull.Push(gittest.Files{"b.txt": "new\n"})
	run := d.atTerminal("apply")
	run.answer("Only 'yes'", "yes")
	run.answer("Post this review", "n")
	run.exits(0)
	d.must("draft", "post", d.address())
	d.wantOneReview()
}

func TestApplyShowsADraftThatAnUnattendedRunCouldNotPost(t *testing.T) {
	d, _ := onGitHub(t)
	d.proxy.breaks(request.isWrite, answers(403))
	d.fails("apply", "-auto-approve")
	d.proxy.mend()
	run := d.atTerminal("apply")
	run.answer("Only 'yes'", "yes")
	wantText(t, run.answer("Post this review", "n"), remark20)
	run.exits(0)
	d.apply()
	d.wantReviews(0)
}

func TestShowingASavedPlanCountsAsSeeing(t *testing.T) {
	d, _ := onGitHub(t)
	d.must("plan", "-review")
	d.pull.Push(gittest.Files{"b.txt": "new\n"})
	d.proxy.breaks(request.isWrite, answers(403))
	d.fails("apply", "-auto-approve")
	d.proxy.mend()
	d.must("plan", "-out=saved.plan")
	wantText(t, d.fails("draft", "post", d.address()), "replaced")
	d.must("show", "saved.plan")
	d.must("draft", "post", d.address())
}

func TestTheEditorCanRemoveAVerdict(t *testing.T) {
	d, _ := onGitHub(t)
	d.configure(bothVerdicts)
	d.propose(pr.Approve)
	wantText(t, d.must("plan", "-review"), "verdict: approve")
	wantText(t, d.editWith("s/Spells out a number/Do NOT merge/"), "posts this, with the verdict approve")
	wantText(t, d.editWith("/^## Verdict: approve/d"), "you removed it")
	if output := d.must("draft", "post", d.address()); strings.Contains(output, "approve") {
		t.Errorf("a verdict is named:\n%s", output)
	}
	d.wantVerdict(1, pr.NoVerdict)
}

func TestAStillOpenFindingCanBeDropped(t *testing.T) {
	for name, drop := range map[string]func(*desk){
		"by number":     func(d *desk) { d.must("draft", "drop", d.address(), "1") },
		"in the editor": func(d *desk) { d.editWith("/^## Still open/d") },
	} {
		t.Run(name, func(t *testing.T) {
			d, _ := onGitHub(t)
			d.configure(bothVerdicts + `trigger = "push"`)
			d.apply()
			d.pull.Push(gittest.Files{"b.txt": "new\n"})
			d.propose(pr.RequestChanges)
			wantText(t, d.must("plan", "-review"), "Verdict: request_changes", "1. a.txt", "Still open")
			drop(d)
			d.must("draft", "post", d.address())
			d.wantVerdict(2, pr.NoVerdict)

			d.pull.Push(gittest.Files{"b.txt": "newer\n"})
			d.propose(pr.Approve)
			d.apply()
			d.wantVerdict(3, pr.Approve)
			for _, r := range d.wantReviews(3) {
				if strings.Contains(r.Body, "Still open") {
					t.Errorf("the dropped finding is listed:\n%s", r.Body)
				}
			}
			d.must("review", d.address(), "-fail-on=major")
		})
	}
}

func TestADraftThatContradictsTheUserNeedsTheirWord(t *testing.T) {
	for name, test := range map[string]struct {
		own, proposed pr.Verdict
		findings      []pr.Claim
		warning       string
	}{
		"a finding after an approval": {pr.Approve, pr.NoVerdict, []pr.Claim{finding20()}, "you have approved"},
		"an approval after a request": {pr.RequestChanges, pr.Approve, nil, "you have requested changes"},
		"agreement":                   {pr.RequestChanges, pr.NoVerdict, []pr.Claim{finding20()}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			d, _ := onGitHub(t)
			d.configure(bothVerdicts)
			d.propose(test.proposed, test.findings...)
			d.must("plan", "-review")
			d.giveVerdict(test.own)
			args := []string{"draft", "post", d.address()}
			if test.warning != "" {
				wantText(t, d.fails(args...), test.warning, "-auto-approve")
				wantText(t, d.fails("review", d.address(), "-post"), test.warning)
				d.wantPosts(0)
				args = append(args, "-auto-approve")
			}
			wantText(t, d.must(args...), test.warning)
			d.wantPosts(1)
		})
	}
}

func TestEveryForgeShowsTheUsersApproval(t *testing.T) {
	onForges(t, piecewiseForges(), func(t *testing.T, d *desk) {
		d.must("plan", "-review")
		d.pull.ReviewByHand("Fine by me.")
		wantText(t, d.fails("draft", "post", d.address()), "you have approved")
		d.wantPosts(0)
	})
}

func TestAnApprovalDuringTheReviewHoldsIt(t *testing.T) {
	d, _ := onGitHub(t)
	d.model.during(func() { d.giveVerdict(pr.Approve) })
	wantText(t, d.apply("-replace", d.address()), "held", "you have approved")
	d.apply()
	d.wantPosts(0)
}

func TestAnUnattendedRunDoesNotLiftTheUsersRequestForChanges(t *testing.T) {
	d, _ := onGitHub(t)
	d.configure(bothVerdicts)
	d.giveVerdict(pr.RequestChanges)
	d.pull.Push(gittest.Files{"b.txt": "new\n"})
	d.requestAgain()
	d.propose(pr.Approve)
	wantText(t, d.apply("-scheduled"), "held", "you have requested changes")
	d.apply("-scheduled")
	d.wantPosts(0)
}

func TestReviewTakesUpTheDraftThatWaits(t *testing.T) {
	d, _ := onGitHub(t)
	d.must("plan", "-review")
	wantText(t, d.must("review", d.address()), remark20)
	d.editWith("s/Spells out a number/My own words/")
	d.configure(`prompt = "Mind the numerals."`)
	wantText(t, d.must("review", d.address()), "My own words")
	wantText(t, d.fails("review", d.address(), "-skip-arch"), "a draft that you edited", "-replace")
	d.must("review", d.address(), "-post")
	wantText(t, d.wantOneReview().Body, "My own words")
	d.wantPaid(1)
}

func TestADraftWithoutAWorkspaceCanBeChanged(t *testing.T) {
	onEachForge(t, func(t *testing.T, d *desk) {
		d.leaveWorkspace()
		trivial := pr.Claim{Path: "a.txt", Line: 21, Quote: "line 21", Severity: pr.Minor, Comment: "Out of order."}
		d.model.set(reviewertest.Reports("Spells out a number.", finding20(), trivial))
		d.must(d.review(d.commandFlag(), "-consent", "-skip-arch")...)
		before := d.record().Drafts[0].Text
		wantText(t, d.editWith("s/Spells out a number/My own words/"), "-post` posts this")
		want := strings.TrimSuffix(strings.Replace(before.Summary, "Spells out a number", "My own words", 1), "._") + ", except for the summary, which "
		if got := d.record().Drafts[0].Text.Summary; !strings.HasPrefix(got, want) {
			t.Errorf("the summary is\n%s\nwant it to start with\n%s", got, want)
		}
		wantText(t, d.fails("draft", "drop", d.address(), "2", "-learn", "Never."), "needs a workspace")
		d.must("draft", "drop", d.address(), "2")
		d.must(d.review("-post")...)
		wantText(t, d.wantOneReview().Body, "My own words")
	})
}

func TestDraftShowGoesByThePresentSettings(t *testing.T) {
	d, _ := onGitHub(t)
	d.propose(pr.Approve)
	d.must("plan", "-review")
	wantText(t, d.must("draft", "show", d.address()), "does not allow")
	d.configure(bothVerdicts)
	wantText(t, d.must("draft", "show", d.address()), "made before the settings allowed it")
	d.must("plan", "-review", "-replace", d.address())
	d.configure("")
	wantText(t, d.must("draft", "show", d.address()), "Verdict: none", "does not allow")
}
