package e2e

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"testing"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/testkit/githubtest"
	"github.com/mergelens/mergelens/internal/testkit/gittest"
	"github.com/mergelens/mergelens/internal/testkit/reviewertest"
)

// killAfterWrite runs a command, and kills it once the forge has taken its first write.
func (d *desk) killAfterWrite(args ...string) {
	victim := make(chan *process, 1)
	d.proxy.breaks(request.isWrite, func(_ http.ResponseWriter, _ request, forward func(http.ResponseWriter)) {
		forward(httptest.NewRecorder())
		_ = (<-victim).Process.Kill()
	})
	p := d.start(args...)
	victim <- p
	p.exits(killed)
	d.proxy.mend()
}

func TestRepliesAroundInterruptionsAndFailures(t *testing.T) {
	d, server := onGitHub(t)
	reply := func(flags ...string) []string { return append([]string{"reply", d.address(), "1"}, flags...) }
	d.killAfterWrite("apply", "-auto-approve")
	wantText(t, d.withoutWrites(1, reply("-m", "Too early.")...), "was interrupted", "draft post")
	d.apply()

	d.killAfterWrite(reply("-m", "The first.")...)
	d.must(reply("-m", "The second.")...)
	d.wantSaid("The first.", 1)
	d.wantSaid("The second.", 1)
	d.wantPlan("up_to_date", "")

	d.pull.Reply(remark20, objection20)
	d.model.set(reviewertest.Answers(holds20()))
	discarded := "-answer=" + document[replyReport](d, 0, reply("-draft")...).Answer.ID
	wantText(t, d.withoutWrites(0, reply(discarded, "-discard")...), "nothing was sent")
	wantText(t, d.withoutWrites(1, reply(discarded)...), "was discarded")
	d.must(reply("-answer=" + document[replyReport](d, 0, reply("-draft")...).Answer.ID)...)
	d.wantAnswers(pr.Discarded, pr.Sent)
	d.wantSaid(rebuttal20, 1)

	server.DropWriteAccess()
	r := document[replyReport](d, 0, reply("-m", "The last.", "-resolve")...)
	if !r.Posted || r.Resolved {
		t.Errorf("a reply whose thread could not be resolved gave %+v", r)
	}
	wantText(t, r.Warning, "could not be resolved")
	d.wantSaid("The last.", 1)
}

func TestARunAfterLostStateShowsNoNumbers(t *testing.T) {
	d, _ := onGitHub(t)
	d.configure(`trigger = "push"`)
	d.propose(pr.NoVerdict, finding20(), farFinding())
	d.apply()
	d.loseState()
	d.pull.Request()
	d.apply()
	d.apply()
	wantText(t, d.must("state", "pull"), `"numbers"`)
	for _, flag := range []string{"-m=Hm.", "-withdraw", "-resolve"} {
		wantText(t, d.withoutWrites(1, "reply", d.address(), "1", flag), "may have new numbers")
	}
	d.must("threads", d.address())
	d.pull.Reply(remark20, "Why?")
	d.apply()
	d.must("reply", d.address(), "1", "-m=Hm.")
}

func TestRepliesAreShownRightAfterARename(t *testing.T) {
	d, _ := onGitHub(t)
	d.apply()
	d.pull.Reply(remark20, "Why?")
	d.apply()
	d.repo.(*githubtest.Repository).Rename("core-api")
	d.configure("")
	wantText(t, d.apply(), "1 reply waits for you", "core-api")
}

func TestWithdrawingResolvedFindingsRestoresTheApproval(t *testing.T) {
	d, _ := onGitHub(t)
	d.configure(bothVerdicts + `trigger = "push"`)
	d.pull.Push(gittest.Files{"a.txt": numbered(map[int]string{10: "line ten", 20: fault20})})
	ten := pr.Claim{Path: "a.txt", Line: 10, Quote: "line ten", Severity: pr.Major, Title: "Ten is a word", Comment: "The index needs digits."}
	d.propose(pr.NoVerdict, ten, finding20())
	d.apply()
	d.pull.Resolve(ten.Comment)
	d.pull.Resolve(remark20)
	d.pull.Push(gittest.Files{"b.txt": "new\n"})
	d.propose(pr.Approve)
	wantText(t, d.must("plan", "-review"), "was resolved, and not seen to be fixed")

	d.must("reply", d.address(), "1", "-withdraw")
	wantText(t, d.must("draft", "show", d.address()), "another earlier finding")
	wantText(t, d.must("reply", d.address(), "2", "-withdraw"), "verdict: approve")
	d.must("draft", "post", d.address())
	d.wantVerdict(2, pr.Approve)
}

func TestProposalsAreErasedWithTheirRepository(t *testing.T) {
	for _, command := range [][]string{{"state", "rm", "acme/core-api"}, {"destroy", "-purge", "-auto-approve"}} {
		t.Run(command[0], func(t *testing.T) {
			d, _ := onGitHub(t)
			d.must("plan", "-review")
			d.must("draft", "drop", d.address(), "1")
			d.must("draft", "post", d.address())
			d.model.set(func(ctx context.Context, c *reviewertest.Client) (string, error) {
				_, linesErr := c.Read(ctx, "learnings", nil)
				_, evidenceErr := c.Read(ctx, "evidence", nil)
				_, err := c.Call(ctx, "submit_proposals", reviewertest.Args{"proposals": []reviewertest.Args{
					{"line": "Numbers may be words.", "evidence": []string{"E1"}, "why": "It was dropped."},
				}})
				return "", errors.Join(linesErr, evidenceErr, err)
			})
			wantFiles := func(want int) {
				t.Helper()
				if files, err := os.ReadDir(d.path("home/state/proposals")); len(files) != want {
					t.Fatalf("the proposals are in %v (%v), want %d files", files, err, want)
				}
			}
			d.must("learn", "-suggest")
			wantFiles(1)
			d.repo.(*githubtest.Repository).Rename("core-api")
			d.configure("")
			d.apply()
			d.must(command...)
			wantFiles(0)
		})
	}
}
