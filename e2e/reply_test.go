package e2e

import (
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/testkit/gittest"
	"github.com/mergelens/mergelens/internal/testkit/reviewertest"
)

// A replyReport is the document of `reply`.
type replyReport struct {
	Result, Warning             string
	LearningsFile               string `json:"learnings_file"`
	Posted, Withdrawn, Resolved bool
	Answer                      struct{ ID, Text, Command string }
}

// wantSaid checks how many replies on the forge have some words.
func (d *desk) wantSaid(words string, want int) {
	d.t.Helper()
	type thread struct{ Replies []struct{ Body string } }
	got := 0
	for _, t := range document[struct{ Threads []thread }](d, 0, "threads", d.address()).Threads {
		for _, r := range t.Replies {
			got += strings.Count(r.Body, words)
		}
	}
	if got != want {
		d.t.Fatalf("the threads have %q %d times, want %d", words, got, want)
	}
}

func TestOneFindingIsConcededOneFixedAndOneIgnored(t *testing.T) {
	onEachForge(t, func(t *testing.T, d *desk) {
		d.configure(`trigger = "push"`)
		d.pull.Push(gittest.Files{"a.txt": numbered(map[int]string{10: "line ten", 20: fault20, 30: "line thirty"})})
		ten := pr.Claim{Path: "a.txt", Line: 10, Quote: "line ten", Severity: pr.Major, Title: "Ten is a word", Comment: "The index needs digits."}
		thirty := pr.Claim{Path: "a.txt", Line: 30, Quote: "line thirty", Severity: pr.Minor, Title: "Thirty is a word", Comment: "It sorts badly."}
		d.propose(pr.NoVerdict, ten, finding20(), thirty)
		d.apply()

		d.pull.Reply(ten.Comment, "Nothing indexes this file.")
		d.pull.Push(gittest.Files{"a.txt": numbered(map[int]string{10: "line ten", 30: "line thirty"})})
		d.pull.Reply(remark20, "Done.")
		d.pull.Resolve(remark20)
		d.model.set(reviewertest.Fixes(remark20, "Uses digits for twenty."))
		d.apply()

		concede := []string{"reply", d.address(), "1", "-m", "Right, no index reads it.", "-withdraw", "-resolve", "-learn"}
		r := document[replyReport](d, 0, concede...)
		if !r.Posted || !r.Withdrawn || r.Resolved == strings.Contains(r.Warning, "still open") {
			t.Errorf("the concession gave %+v", r)
		}
		if again := document[replyReport](d, 0, concede...); again.Posted || again.Result != "up_to_date" {
			t.Errorf("repeating it gave %+v", again)
		}
		d.wantPlan("up_to_date", "")
		wantText(t, d.must("state", "show", d.address()), "replied", "reply about finding 1, to withdraw it", "Right, no index reads it.")
		learnings, err := os.ReadFile(r.LearningsFile)
		if err != nil {
			t.Fatal(err)
		}
		if n := strings.Count(string(learnings), `"Ten is a word" in a.txt: Right, no index reads it.`); n != 1 {
			t.Errorf("the words were learned %d times", n)
		}

		d.pull.Merge()
		d.apply()
		total := document[struct {
			Total struct{ Withdrawn, Fixed, Ignored, Open, Changed, Dismissed int }
		}](d, 0, "state", "stats").Total
		if total.Withdrawn != 1 || total.Fixed != 1 || total.Ignored != 1 || total.Open+total.Changed+total.Dismissed != 0 {
			t.Errorf("the outcomes are %+v, want one each of withdrawn, fixed and ignored", total)
		}

		late := []string{"reply", d.address(), "3", "-m", "Please mend this later."}
		d.must(late...)
		d.wantSaid("Please mend this later.", 1)
		d.loseState()
		wantText(t, d.withoutWrites(0, late...), "there already")
	})
}

func TestAReplyIsPostedOnce(t *testing.T) {
	onEachForge(t, func(t *testing.T, d *desk) {
		d.apply()
		d.pull.Reply(remark20, "Why?")
		reply := func(words string) []string { return []string{"reply", d.address(), "1", "-m", words} }
		kill := func(lands bool, words string) {
			victim := make(chan *process, 1)
			d.proxy.breaks(request.isWrite, func(_ http.ResponseWriter, _ request, forward func(http.ResponseWriter)) {
				if lands {
					forward(httptest.NewRecorder())
				}
				_ = (<-victim).Process.Kill()
			})
			p := d.start(reply(words)...)
			victim <- p
			p.exits(killed)
			d.proxy.mend()
		}

		d.proxy.breaks(request.isWrite, func(w http.ResponseWriter, _ request, forward func(http.ResponseWriter)) {
			forward(httptest.NewRecorder())
			w.WriteHeader(http.StatusBadGateway)
		})
		wantText(t, d.must(reply("Through a 502.")...), "replied")

		kill(true, "Killed after the write.")
		d.wantPlan("resume", "")
		wantText(t, d.withoutWrites(1, "verdict", d.address(), "approve"), "its reply was interrupted")
		wantText(t, d.withoutWrites(0, "apply", "-auto-approve"), "your reply about finding 1")

		kill(false, "Killed before the write.")
		d.must(reply("Killed before the write.")...)

		d.loseState()
		for _, words := range []string{"Through a 502.", "Killed after the write.", "Killed before the write."} {
			wantText(t, d.withoutWrites(0, reply(words)...), "there already")
			d.wantSaid(words, 1)
		}
		d.pull.Reply(remark20, "Say that again?")
		d.must(reply("Through a 502.")...)
		d.wantSaid("Through a 502.", 2)
		d.wantPaid(1)
	})
}

func TestAWithdrawnFindingBlocksNoApproval(t *testing.T) {
	d, _ := onGitHub(t)
	d.configure(bothVerdicts + `trigger = "push"`)
	d.apply()
	d.pull.Push(gittest.Files{"b.txt": "new\n"})
	d.propose(pr.Approve)
	wantText(t, d.must("plan", "-review"), "approve was proposed", "still open")

	wantText(t, d.must("reply", d.address(), "1", "-withdraw"), "withdrawn", "verdict: approve")
	d.wantSaid("I withdraw this comment", 1)
	d.must("draft", "post", d.address())
	d.wantVerdict(2, pr.Approve)

	d.loseState()
	d.pull.Push(gittest.Files{"a.txt": numbered(map[int]string{20: fault20, 35: "line 35."})})
	d.propose(pr.Approve, finding20())
	d.apply()
	d.wantVerdict(3, pr.Approve)
	for _, r := range d.wantReviews(3)[1:] {
		if len(r.Comments) > 0 || strings.Contains(r.Body, "Still open") {
			t.Errorf("a later review has the withdrawn finding: %+v", r)
		}
	}
}

func TestWhatAReplyRefusesAndMasks(t *testing.T) {
	d, _ := onGitHub(t)
	d.propose(pr.NoVerdict, finding20(), pr.Claim{Path: "a.txt", Line: 2, Quote: "line 2", Severity: pr.Minor, Title: "Far away", Comment: "Outside the diff."})
	d.apply()
	address := d.address()
	wantText(t, d.withoutWrites(1, "reply", address, "9", "-m", "Hm."), "no posted finding 9")
	wantText(t, d.withoutWrites(1, "reply", address, "1"), "give your reply with -m")
	wantText(t, d.withoutWrites(1, "reply", address, "1", "-m="), "-m is empty")
	wantText(t, d.withoutWrites(1, "reply", address, "2", "-resolve"), "no thread of its own")

	apart := []string{"reply", address, "2", "-m", "Ask @author, and not with " + d.forge.Token().Reveal()}
	d.must(apart...)
	d.withoutWrites(0, apart...)
	d.wantSaid("About my comment on `a.txt:2`: Far away\n\nAsk @author", 1)
	if slices.ContainsFunc(d.record().Posts[1:], pr.Post.Landed) {
		t.Error("the reply counts as a review")
	}

	d.pull.Reply(remark20, "No reader parses it.")
	d.model.set(reviewertest.Answers(reviewertest.Answer{Stance: pr.Hold, Text: "It is still parsed.", Path: "a.txt", Line: 20, Quote: fault20}))
	wantText(t, d.withoutWrites(0, "reply", address, "1", "-draft"), "answer started")
	held := document[replyReport](d, 0, "reply", address, "1", "-draft").Answer
	runs := len(d.model.started())
	wantText(t, d.withoutWrites(0, "reply", address, "1", "-draft"), "Nothing was sent", "-answer="+held.ID)
	d.wantRuns(runs)
	d.pull.Reply(remark20, "See the design note.")
	wantText(t, d.withoutWrites(1, "reply", address, "1", "-answer="+held.ID), "outdated")
	held = document[replyReport](d, 0, "reply", address, "1", "-draft").Answer
	d.must("reply", address, "1", "-answer="+held.ID)
	d.withoutWrites(0, "reply", address, "1", "-answer="+held.ID)
	d.wantSaid("It is still parsed.", 1)
	d.wantSaid("by AI", 1)

	d.pull.StartUnsentReview("a.txt", "Not ready.")
	wantText(t, d.withoutWrites(1, "reply", address, "1", "-m", "More."), "unsent review")
}

func TestAReplyNeedsNoWorkspace(t *testing.T) {
	d, _ := onGitHub(t)
	d.propose(pr.NoVerdict, finding20())
	d.apply()
	d.leaveWorkspace()
	d.env = append(d.env, "GH_HOST="+d.proxy.url.Host, "GH_ENTERPRISE_TOKEN="+d.forge.Token().Reveal())
	d.pull.Reply(remark20, "No reader parses it.")

	wantText(t, d.withoutWrites(1, "reply", d.url(), "1", "-m", "Right.", "-learn"), "-learn needs a workspace")
	if r := document[replyReport](d, 0, "reply", d.url(), "1", "-m", "Right.", "-withdraw"); !r.Posted || !r.Withdrawn {
		t.Errorf("the reply gave %+v", r)
	}
	d.loseState()
	d.withoutWrites(0, "reply", d.url(), "1", "-m", "Right.", "-withdraw")
}
