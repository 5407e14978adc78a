package e2e

import (
	"regexp"
	"testing"

	"github.com/mergelens/mergelens/internal/fix/finding"
	"github.com/mergelens/mergelens/internal/plan"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/testkit/githubtest"
	"github.com/mergelens/mergelens/internal/testkit/gittest"
	"github.com/mergelens/mergelens/internal/testkit/reviewertest"
)

func farFinding() pr.Claim {
	return pr.Claim{Path: "a.txt", Line: 2, Quote: "line 2", Severity: pr.Minor, Title: "Far away", Comment: "Outside the diff."}
}

func TestAPlainCommentAnswersAFindingInTheSummary(t *testing.T) {
	onEachForge(t, func(_ *testing.T, d *desk) {
		d.propose(pr.NoVerdict, finding20(), farFinding())
		d.apply()
		d.pull.Comment("That line is not mine.")
		d.wantReplies(1)
		d.must("reply", d.address(), "2", "-m", "It breaks with your change.")
		d.wantReplies(0)
		d.wantSaid("That line is not mine.", 1)
	})
}

func TestAfterLostStateAReplyWaitsUntilTheNumbersAreShown(t *testing.T) {
	d, _ := onGitHub(t)
	d.propose(pr.NoVerdict, finding20(), farFinding())
	d.apply()
	d.loseState()
	reply := []string{"reply", d.address(), "1", "-m", "Please mend this."}
	wantText(t, d.withoutWrites(1, reply...), "may have new numbers", "mergelens threads")
	d.must("threads", d.address())
	d.must(reply...)
	d.wantSaid("Please mend this.", 1)
}

func TestAReopenedPullRequestIsWatchedAgain(t *testing.T) {
	d, _ := onGitHub(t)
	pull := d.pull.(*githubtest.PullRequest)
	d.apply()
	pull.Close()
	wantText(t, d.apply(), "1 retired")
	forgetChecks := func() { // as if an hour had passed
		d.write("dump.json", regexp.MustCompile(`"updated_at": "\d+`).ReplaceAllString(d.must("state", "pull"), `"updated_at": "2020`))
		d.loseState()
		d.must("state", "push", d.path("dump.json"))
	}
	forgetChecks()
	if p := document[plan.Plan](d, 0, "plan"); len(p.Changes)+len(p.Unchanged) > 0 {
		t.Errorf("a pull request that is still closed is in the plan: %+v", p)
	}

	pull.Reopen()
	d.pull.Reply(remark20, "Why?")
	wantText(t, d.apply(), "1 reply waits for you")
	d.pull.Reply(remark20, "Well?")
	d.wantReplies(2)
	d.pull.Merge()
	wantText(t, d.apply(), "1 retired")
	d.wantOutcome("ignored")
}

func TestCodeIsNotFetchedOnceConsentIsLost(t *testing.T) {
	d, _ := onGitHub(t)
	d.apply()
	d.declare("")
	d.pull.Push(gittest.Files{"a.txt": numbered(map[int]string{20: "line 20, mended"})})
	fetches := d.proxy.count(request.isGit)
	wantText(t, d.must("threads", d.address()), "open")
	d.pull.Merge()
	_ = d.start("apply", "-auto-approve").Wait() // the repository is blocked, so the exit code is beside the point
	if d.proxy.count(request.isGit) != fetches {
		t.Error("git fetched without consent")
	}
	d.wantOutcome("open")
}

func TestAnEditedReplyOutdatesItsAnswerAndABusyThreadIsLeftToTheUser(t *testing.T) {
	d, _ := onGitHub(t)
	pull := d.pull.(*githubtest.PullRequest)
	d.apply()
	d.pull.Reply(remark20, objection20)
	d.model.set(reviewertest.Answers(holds20()))
	d.configure(draftsAnswers)
	d.apply()
	held := d.wantAnswers(pr.Manual)

	pull.EditComment(objection20, "You are right.")
	wantText(t, d.withoutWrites(1, "reply", d.address(), "1", "-answer="+string(held.ID)), "outdated")
	d.apply()
	d.wantAnswerRuns(2)

	d.pull.Reply(remark20, "Or maybe not.")
	d.apply()
	wantText(t, d.must("plan"), "the thread keeps changing")
	d.wantAnswerRuns(2)
	d.must("reply", d.address(), "1", "-draft")
	d.wantAnswerRuns(3)
}

func TestASquashMergeIsJudgedByTheLastHead(t *testing.T) {
	for outcome, line20 := range map[string]string{"ignored": fault20, "changed": "line 20, mended"} {
		t.Run(outcome, func(t *testing.T) {
			d, _ := onGitHub(t)
			d.apply()
			files := gittest.Files{"a.txt": numbered(map[int]string{5: "line 5\nnew", 20: line20})}
			d.pull.Push(files)
			d.pull.(*githubtest.PullRequest).SquashMerge(files)
			wantText(t, d.apply(), "1 retired")
			d.wantOutcome(outcome)
		})
	}
}

func TestAWithdrawnFindingFailsNoCheck(t *testing.T) {
	d, _ := onGitHub(t)
	d.apply()
	check := []string{"review", d.address(), "-fail-on=major"}
	if d.start(check...).Wait() == nil {
		t.Fatal("the major finding did not fail the check")
	}
	d.must("reply", d.address(), "1", "-withdraw")
	d.must(check...)
	if standing := finding.Standing(d.record()); len(standing) > 0 {
		t.Errorf("fix would work on %+v", standing)
	}
	d.loseState()
	d.must(check...)
}
