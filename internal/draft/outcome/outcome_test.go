package outcome_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/mergelens/mergelens/internal/draft/outcome"
	"github.com/mergelens/mergelens/internal/pr"
)

// A history builds a record one step at a time, a minute apart, and fixes its numbers
// after each step as the state does.
type history struct {
	pr.Record

	now time.Time
}

func (h *history) step() time.Time {
	h.Numbers = outcome.Numbers(h.Record)
	h.now = h.now.Add(time.Minute)
	return h.now
}

// draft takes findings as "id" or "id:mark", and follow-ups as "id:fixed" or "id:stands".
func (h *history) draft(status pr.DraftStatus, findings string) pr.Draft {
	d := pr.Draft{CreatedAt: h.step(), ID: pr.ID(fmt.Sprint(len(h.Drafts))), Status: status, Origin: pr.Origin{Reviewer: "claude.main"}}
	for text := range strings.FieldsSeq(findings) {
		id, mark, _ := strings.Cut(text, ":")
		if mark == "fixed" || mark == "stands" {
			d.Earlier = append(d.Earlier, pr.FollowUp{Finding: pr.Digest(id), Fixed: mark == "fixed"})
			continue
		}
		is := func(word string) bool { return strings.Contains(mark, word) }
		f := pr.Finding{ID: pr.Digest(id), Placement: pr.Inline, Dropped: is("dropped"), Repeat: is("repeat"), Own: is("own"), Reworded: is("reworded")}
		if f.Dropped || f.Repeat || is("withheld") {
			f.Placement = pr.Withheld
		}
		d.Findings = append(d.Findings, f)
	}
	h.Drafts = append(h.Drafts, d)
	return d
}

func (h *history) send(p pr.Post, findings string) {
	p.Draft, p.SentAt = h.draft(pr.Sent, findings).ID, h.now
	h.Posts = append(h.Posts, p)
}

func (h *history) post(findings string) { h.send(pr.Post{Status: pr.Posted}, findings) }

func (h *history) read(state pr.State, threads ...pr.FindingThread) {
	h.Conversation = pr.Conversation{ReadAt: h.step(), State: state, Threads: threads}
}

func unchanged(id pr.Digest) pr.FindingThread {
	return pr.FindingThread{Finding: id, Code: pr.CodeUnchanged}
}

func TestOutcomesAndNumbers(t *testing.T) {
	for name, test := range map[string]struct {
		play func(*history)
		want string
	}{
		"the first review keeps its draft's numbers": {func(h *history) {
			h.post("a b:dropped c:withheld d")
			h.post("e:withheld f a:repeat")
		}, "1 a open, 4 d open, 5 f open, 0 b dropped"},
		"what the forge shows": {func(h *history) {
			h.post("a b c d e f")
			h.read(pr.Merged, unchanged("a"),
				pr.FindingThread{Finding: "b", Code: pr.CodeUnchanged, Resolved: true},
				pr.FindingThread{Finding: "c", Code: pr.CodeUnchanged, Reactions: pr.Reactions{Down: 1}},
				pr.FindingThread{Finding: "d", Code: pr.CodeChanged, Resolved: true},
				pr.FindingThread{Finding: "e", Resolved: true},
				pr.FindingThread{Finding: "f", Code: pr.CodeChanged, Withdrawn: true})
		}, "1 a ignored, 2 b dismissed, 3 c dismissed, 4 d changed, 5 e open, 6 f withdrawn"},
		"closed without a merge is not ignored": {func(h *history) {
			h.post("a")
			h.read(pr.Closed, unchanged("a"))
		}, "1 a open"},
		"only a reply that arrived withdraws": {func(h *history) {
			h.post("a b")
			h.Posts = append(h.Posts, pr.Post{Status: pr.Replied, Reply: &pr.Reply{Finding: "a", Withdraw: true}},
				pr.Post{Status: pr.Abandoned, Reply: &pr.Reply{Finding: "b", Withdraw: true}})
		}, "1 a withdrawn, 2 b open"},
		"a discarded review confirms no fix": {func(h *history) {
			h.post("a b")
			h.post("a:fixed b:stands")
			h.draft(pr.Discarded, "b:fixed")
		}, "1 a fixed, 2 b open"},
		"fixed, and raised again": {func(h *history) {
			h.post("a b")
			h.post("a:fixed")
			h.read(pr.Open, pr.FindingThread{Finding: "a", Code: pr.CodeChanged, Fixed: true})
			h.post("c a")
		}, "1 a open, 2 b open, 3 c open"},
		"dropped, and restored by a later draft": {func(h *history) {
			h.draft(pr.Edited, "a:dropped b:dropped c:dropped d")
			h.post("a b:repeat")
			h.draft(pr.Edited, "c")
		}, "1 a open, 0 b dropped"},
		"a discarded draft drops only what it would have posted": {func(h *history) {
			h.draft(pr.Discarded, "a b:withheld c:own d:own,dropped")
			h.draft(pr.Discarded, "a")
		}, "0 a dropped"},
		"dropping a repeat drops no finding": {func(h *history) { h.draft(pr.Edited, "a:repeat,dropped") }, ""},
		"an unsent review joins when the forge shows it": {func(h *history) {
			h.send(pr.Post{Status: pr.Posted, Unsent: true}, "a b")
			h.post("c")
			h.read(pr.Open, unchanged("b"))
		}, "1 c open, 2 b open"},
		"a post that broke off": {func(h *history) {
			h.send(pr.Post{Status: pr.Abandoned, Placed: []pr.Digest{"b"}}, "a b c")
			h.post("a")
		}, "2 b open, 3 a open"},
		"recalled after lost state": {func(h *history) {
			h.read(pr.Open, pr.FindingThread{Finding: "a", Recalled: &pr.Claim{}}, pr.FindingThread{Finding: "b", Recalled: &pr.Claim{}})
			h.post("c a:repeat b:fixed")
			h.read(pr.Open, pr.FindingThread{Finding: "b", Recalled: &pr.Claim{}}, unchanged("a"))
		}, "1 a open, 2 b fixed, 3 c open"},
	} {
		t.Run(name, func(t *testing.T) {
			var h history
			test.play(&h)
			var got []string
			for _, f := range outcome.Of(h.Record) {
				got = append(got, fmt.Sprint(f.Number, " ", f.ID, " ", f.Outcome))
			}
			if got := strings.Join(got, ", "); got != test.want {
				t.Errorf("got  %s\nwant %s", got, test.want)
			}
		})
	}
}

func TestReviews(t *testing.T) {
	h := history{now: time.Unix(0, 0)}
	h.send(pr.Post{Status: pr.Posted, RequestedAt: h.now}, "a:reworded b:own")
	h.Drafts[0].Findings[0].FoundBy = []string{"codex.b", "claude.a"}
	h.send(pr.Post{Status: pr.Posted, RequestedAt: h.now.Add(time.Hour)}, "a") // the forge's clock is ahead
	h.draft(pr.Edited, "c:dropped d")
	h.Drafts[0].Findings[1].Category, h.Drafts[2].Findings[0].Rule = " Error\nHandling", "conflict"
	want := []outcome.Review{
		{At: time.Unix(60, 0), Posted: true, Waited: time.Minute, Teaches: true, Findings: []outcome.Class{
			{Outcome: pr.FindingOpen, Reviewer: "claude.a + codex.b", Reworded: true},
			{Outcome: pr.FindingOpen, Reviewer: "claude.main", Category: "error handling", Own: true},
		}},
		{At: time.Unix(120, 0), Posted: true},
		{At: time.Unix(180, 0), Teaches: true, Findings: []outcome.Class{{Outcome: pr.FindingDropped, Reviewer: outcome.Rules}}},
	}
	if diff := cmp.Diff(want, outcome.Reviews(h.Record)); diff != "" {
		t.Error(diff)
	}
}
