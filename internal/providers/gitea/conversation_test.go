package gitea_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/mergelens/mergelens/internal/comment"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/providers"
	"github.com/mergelens/mergelens/internal/testkit/giteatest"
	"github.com/mergelens/mergelens/internal/testkit/gittest"
	"github.com/mergelens/mergelens/internal/testkit/providertest"
)

// A talk is a conversation on line 1 of b.txt. A finding's id is also its whole text.
type talk struct {
	*testing.T
	live
}

func newTalk(t *testing.T) talk {
	t.Helper()
	t.Parallel()
	return talk{t, newLive(t)}
}

func (k talk) read() pr.PullRequest {
	k.Helper()
	return must(k.provider.PullRequest(k.Context(), k.ref))(k.T)
}

func (k talk) review(findings ...pr.Digest) {
	k.Helper()
	text := pr.Text{Summary: "Summary."}
	for _, f := range findings {
		anchor := pr.Anchor{Path: "b.txt", Side: pr.HeadSide, End: pr.Position{Head: 1}}
		text.Comments = append(text.Comments, pr.Comment{Finding: f, Anchor: anchor, Body: string(f)})
	}
	pull := k.read()
	must(k.provider.Submit(k.Context(), pull, comment.Mark(text, comment.Marker{Head: pull.Head, Post: pr.NewID()})))(k.T)
}

func (k talk) threads() map[string]pr.Thread {
	k.Helper()
	threads := map[string]pr.Thread{}
	for _, t := range must(k.provider.Discussion(k.Context(), k.read()))(k.T) {
		if t.Path != "" {
			threads[lastWords(t.Remarks[0])] = t
		}
	}
	return threads
}

// lastWords returns the last line that a reader sees.
func lastWords(r pr.Remark) string {
	lines := strings.Split(comment.Unmark(r.Body), "\n")
	return lines[len(lines)-1]
}

func (k talk) marked(finding pr.Digest, words string) string {
	k.Helper()
	response := comment.Response{Finding: pr.Finding{ID: finding}, Message: words}
	return must(comment.Reply(pr.NewID(), response, comment.Style{Capabilities: k.provider.Capabilities()}))(k.T)
}

func (k talk) answer(finding pr.Digest, words string) {
	k.Helper()
	must(k.provider.Reply(k.Context(), k.read(), k.threads()[string(finding)], k.marked(finding, words)))(k.T)
}

func (k talk) script(text, body string) { k.pull.(giteatest.Scripted).ReplyThroughAPI(text, body) }

func (k talk) hasReplies(want map[string][]string) {
	k.Helper()
	got := map[string][]string{}
	for finding, t := range k.threads() {
		got[finding] = nil
		for _, r := range t.Remarks[1:] {
			got[finding] = append(got[finding], lastWords(r))
		}
	}
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		k.Fatalf("replies (-want +got):\n%s", diff)
	}
}

func TestRepliesOfBothKindsFindTheirThread(t *testing.T) {
	k := newTalk(t)
	k.review("old-finding")
	k.pull.Reply("old-finding", "typed")
	k.script("old-finding", "scripted")
	k.answer("old-finding", "ours")
	k.pull.Push(gittest.Files{"b.txt": "other\nb\n"})
	k.script("old-finding", "after a push")
	k.review("new-finding")
	k.script("new-finding", "on the new one")
	k.answer("old-finding", "ours again")
	k.pull.Reply("ours again", "under our reply")
	k.pull.(providertest.RepliesByHand).ReplyByHand("new-finding", "by hand")
	k.script("old-finding", "> old-finding\n\nquoted")
	k.hasReplies(map[string][]string{
		"old-finding": {"typed", "scripted", "ours", "after a push", "ours again", "under our reply", "quoted"},
		"new-finding": {"on the new one", "by hand"},
	})
	if pull := k.read(); len(pull.Reviews) != 2 || len(pull.Requests) != 1 {
		t.Errorf("got the reviews %+v and the requests %+v, want two and one", pull.Reviews, pull.Requests)
	}
}

func TestTwoFindingsOnALineShareOnlyWhatCannotBeTold(t *testing.T) {
	k := newTalk(t)
	k.review("first-finding", "second-finding")
	k.pull.Reply("first-finding", "> second-finding\n\nquoted")
	k.pull.Reply("first-finding", "unclear")
	k.hasReplies(map[string][]string{"first-finding": {"unclear"}, "second-finding": {"quoted", "unclear"}})
	k.answer("first-finding", "ours")
	k.hasReplies(map[string][]string{"first-finding": {"unclear", "ours"}, "second-finding": {"quoted"}})
}

func TestAReplyOutsideAThreadSparesAWaitingRequest(t *testing.T) {
	k := newTalk(t)
	k.review("finding")
	must(k.provider.Reply(t.Context(), k.read(), pr.Thread{}, k.marked("finding", "first")))(t)
	k.pull.Request()
	k.answer("finding", "in the thread")

	_, err := k.provider.Reply(t.Context(), k.read(), pr.Thread{}, k.marked("finding", "refused"))
	if providers.KindOf(err) != providers.Refused || !strings.Contains(err.Error(), "review "+k.ref.Address.String()+" first") {
		t.Errorf("got %v, want a refusal that says what to do", err)
	}
	sent := must(connect(k.Account(), k.TokenForComments()).Reply(t.Context(), k.read(), pr.Thread{}, k.marked("finding", "second")))(t)
	pull := k.read()
	if len(pull.Reviews) != 1 || len(pull.Requests) != 1 {
		t.Errorf("got the reviews %+v and the requests %+v, want one of each", pull.Reviews, pull.Requests)
	}
	threads := must(k.provider.Discussion(t.Context(), pull))(t)
	if !slices.ContainsFunc(threads, func(t pr.Thread) bool { return cmp.Equal(t.Remarks[0], sent) }) {
		t.Errorf("%+v is not among %+v", sent, threads)
	}
}
