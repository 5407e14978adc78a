package e2e

import (
	"net/http"
	"strings"
	"testing"

	"github.com/mergelens/mergelens/internal/plan"
	"github.com/mergelens/mergelens/internal/testkit/githubtest"
	"github.com/mergelens/mergelens/internal/testkit/gittest"
)

func (d *desk) wantReplies(want int) {
	d.t.Helper()
	if got := document[plan.Plan](d, 0, "plan", "-detailed-exitcode").Replies(); got != want {
		d.t.Fatalf("the plan has %d replies, want %d", got, want)
	}
}

func (d *desk) wantOutcome(outcome string) {
	d.t.Helper()
	if total := document[struct{ Total map[string]any }](d, 0, "state", "stats").Total; total[outcome] != 1.0 {
		d.t.Fatalf("want one finding %s, got %v", outcome, total)
	}
}

func TestRepliesAndCodeAreWatchedUntilTheMerge(t *testing.T) {
	onEachForge(t, func(t *testing.T, d *desk) {
		d.apply()
		d.pull.Reply(remark20, "Why? I tried it with "+d.forge.Token().Reveal())
		d.wantReplies(1)
		fetches := d.proxy.count(request.isGit)
		wantText(t, d.apply(), "mergelens threads "+d.address(), "No changes. 1 reply waits for you.")
		if d.proxy.count(request.isGit) != fetches {
			t.Error("git fetched, though the head is the same")
		}

		d.pull.Push(gittest.Files{"a.txt": numbered(map[int]string{16: "line 16\nnew", 20: fault20})})
		d.pull.Merge()
		wantText(t, d.apply(), "1 retired")
		d.wantOutcome("ignored")
		d.wantReplies(0)
		d.wantPaid(1)
	})
}

func TestAFailedLastReadIsTriedAgain(t *testing.T) {
	t.Parallel()
	d := newDesk(t, githubtest.New(t))
	d.apply()
	d.pull.Push(gittest.Files{"a.txt": numbered(map[int]string{20: "guard\n" + fault20})})
	d.pull.Merge()
	d.proxy.breaks(request.isGit, answers(http.StatusBadGateway))
	for range 3 {
		wantText(t, d.apply(), "1 deferred", "a later run retires it")
	}
	d.proxy.mend()
	wantText(t, d.apply(), "1 retired")
	d.wantOutcome("changed")
}

func TestEachReplyIsAnnouncedOnce(t *testing.T) {
	t.Parallel()
	d, desktop := newDesktop(t)
	d.apply()
	desktop.Take(1)
	for range 2 {
		d.pull.Reply(remark20, "<b>Are you sure?</b>")
		for _, run := range []*process{d.start("apply", "-auto-approve"), d.start("apply", "-auto-approve")} {
			run.exits(0)
		}
		n := desktop.Take(1)[0]
		if wantText(t, n.Summary+n.Body, "1 to answer", "mergelens threads"); strings.Contains(n.Body, "sure") {
			t.Errorf("the notice has the reply's words: %q", n.Body)
		}
		d.apply("-scheduled")
		desktop.Take(0)
	}
	d.wantReplies(2)
	d.pull.Resolve(remark20)
	d.wantReplies(0)
	d.apply()
	desktop.Take(0)
	d.wantOutcome("dismissed")
}

func TestRepliesAreFoundWithoutTheState(t *testing.T) {
	t.Parallel()
	d := newDesk(t, githubtest.New(t))
	d.apply()
	d.loseState()
	d.pull.Reply(remark20, "Why?")
	wantText(t, d.apply("-target="+d.address()), "1 adopted", "1 reply waits for you")
	d.pull.Push(gittest.Files{"a.txt": numbered(map[int]string{20: "line 20, mended"})})
	d.apply()
	d.wantOutcome("changed")
}

func TestASavedPlanDraftsOnlyForTheRepliesThatItSaw(t *testing.T) {
	t.Parallel()
	d := newDesk(t, githubtest.New(t))
	d.configure(`replies = "draft"`)
	d.apply()
	d.pull.Reply(remark20, "Why?")
	d.wantPlan("answer", "draft 1 answer")
	d.start("plan", "-detailed-exitcode", "-out=saved").exits(2)
	d.pull.Reply(remark20, "And another thing.")
	wantText(t, d.fails("apply", "saved"), "its replies changed")
}
