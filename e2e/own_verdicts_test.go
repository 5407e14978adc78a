package e2e

import (
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/testkit/gittest"
)

// withoutWrites runs a command that must send no write to the forge.
func (d *desk) withoutWrites(code int, args ...string) string {
	d.t.Helper()
	d.proxy.breaks(request.isWrite, func(w http.ResponseWriter, _ request, forward func(http.ResponseWriter)) {
		d.t.Errorf("%q wrote to the forge", args)
		forward(w)
	})
	defer d.proxy.mend()
	return d.start(args...).exits(code)
}

func TestTheUsersOwnVerdicts(t *testing.T) {
	onEachForge(t, func(t *testing.T, d *desk) {
		address := d.address()
		d.must("plan", "-review")
		wantText(t, d.withoutWrites(1, "draft", "post", address, "-approve", "-comment"), "only one of")
		wantText(t, d.must("draft", "post", address, "-approve"), "verdict: approve")
		wantText(t, d.withoutWrites(0, "verdict", address, "approve"), "there already")

		// Each reply is lost, after its write has taken effect.
		d.proxy.breaks(request.isWrite, func(w http.ResponseWriter, _ request, forward func(http.ResponseWriter)) {
			forward(httptest.NewRecorder())
			w.WriteHeader(http.StatusBadGateway)
		})
		change := []string{"verdict", address, "request-changes", "-m", "Ask @author about #7."}
		wantText(t, d.must(change...), "your request for changes")
		d.loseState()
		wantText(t, d.withoutWrites(0, change...), "there already")
		messages := 0
		for _, r := range d.pull.Published() {
			messages += strings.Count(r.Body, "Ask @author about #7.")
		}
		if messages != 1 {
			t.Errorf("the message is on the forge %d times", messages)
		}
		wantText(t, d.must("verdict", address, "approve"), "posted")

		d.pull.Push(gittest.Files{"b.txt": "unread\n"})
		wantText(t, d.withoutWrites(1, "verdict", address, "approve"), "the head has moved")
		again := []string{"verdict", address, "approve", "-commit=" + d.pull.Head().Short()}
		if out := d.must(again...); strings.Contains(out, "there already") {
			t.Errorf("the approval of the old head was taken for one of the new: %s", out)
		}
		d.withoutWrites(0, again...)
		if slices.ContainsFunc(d.record().Posts, func(p pr.Post) bool { return p.Landed() && p.Head == d.pull.Head() }) {
			t.Error("the verdict counts as a review of the new head")
		}
	})
}

func TestAVerdictIsGivenOnceThroughAKill(t *testing.T) {
	onEachForge(t, func(t *testing.T, d *desk) {
		d.apply()
		victim := make(chan *process, 1)
		d.proxy.breaks(request.isWrite, func(_ http.ResponseWriter, _ request, forward func(http.ResponseWriter)) {
			forward(httptest.NewRecorder())
			_ = (<-victim).Process.Kill()
		})
		p := d.start("verdict", d.address(), "approve")
		victim <- p
		p.exits(killed)
		d.wantPlan("resume", "")
		wantText(t, d.withoutWrites(0, "apply", "-auto-approve"), "your approval")
		wantText(t, d.withoutWrites(0, "verdict", d.address(), "approve"), "there already")
	})
}

func TestARefusedVerdictIsSaid(t *testing.T) {
	onForges(t, []string{"gitlab"}, func(t *testing.T, d *desk) {
		d.must("plan", "-review")
		d.forge.(interface{ MakeReporter() }).MakeReporter()
		wantText(t, d.fails("draft", "post", d.address(), "-approve"), "the review was posted, but not your approval", "does not let")
		wantText(t, d.fails("verdict", d.address(), "approve", "-m", "Fine."), "does not let")
		d.wantOneReview()
		d.wantPlan("up_to_date", "")
	})
}

func TestAnOwnDraftNeedsNoConsent(t *testing.T) {
	onForges(t, []string{"gitea"}, func(t *testing.T, d *desk) {
		d.must("draft", "add", d.address(), "a.txt:20", "-m", "Use digits.")
		d.wantPlan("review", "") // it does not stand in for the model's
		d.pull.Withdraw()
		d.withoutWrites(0, "apply", "-scheduled", "-auto-approve")
		d.declare("")
		wantText(t, d.withoutWrites(1, "plan"), "consent")
		d.must("draft", "post", d.address(), "-request-changes")
		d.wantVerdict(1, pr.RequestChanges)
		d.wantRuns(0)
	})
}
