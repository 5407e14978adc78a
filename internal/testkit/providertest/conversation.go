package providertest

import (
	"slices"
	"strings"

	"github.com/mergelens/mergelens/internal/comment"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/providers"
)

// review publishes a summary and two comments, whose bodies start with A:, B: and C:.
func (s *scene) review() {
	s.Helper()
	s.submit(pr.Text{Summary: "A: summary", Comments: []pr.Comment{onLine(19, "B: one fault"), onLine(21, "C: another")}})
}

// thread returns the one whose first remark starts with the text.
func (s *scene) thread(start string) pr.Thread {
	s.Helper()
	threads := slices.DeleteFunc(s.discussion(), func(t pr.Thread) bool { return !strings.HasPrefix(t.Remarks[0].Body, start) })
	equal(s, "threads that start with "+start, len(threads), 1)
	return threads[0]
}

// replies returns the bodies of the replies in a thread.
func (s *scene) replies(start string) []string {
	s.Helper()
	return each(s.thread(start).Remarks[1:], func(r pr.Remark) string { return r.Body })
}

// marked returns the words as mergelens would post them in a reply.
func (s *scene) marked(words string) string {
	s.Helper()
	body, err := comment.Reply(pr.NewID(), comment.Response{Finding: pr.Finding{ID: "f1"}, Message: words}, comment.Style{Capabilities: s.can()})
	s.must(err)
	return body
}

// reply answers in a thread. It checks that the remark is shown once, as it was returned,
// and that the account's reviews are as they were.
func (s *scene) reply(start, body string) {
	s.Helper()
	before := s.read()
	sent, err := s.provider().Reply(s.Context(), before, s.thread(start), body)
	s.must(err)
	if sent.ID == "" || !sent.Own || sent.Body != body || sent.At.IsZero() {
		s.Fatalf("the reply lacks its id, owner, body or time: %+v", sent)
	}
	var shown []pr.Remark
	for _, t := range s.discussion() {
		shown = append(shown, slices.DeleteFunc(t.Remarks, func(r pr.Remark) bool { return r.ID != sent.ID })...)
	}
	equal(s, "the reply in the discussion", shown, []pr.Remark{sent})
	equal(s, "reviews after a reply", reviewIDs(s.read()), reviewIDs(before))
}

func reviewIDs(p pr.PullRequest) []string {
	return each(p.Reviews, func(r pr.Review) string { return r.ID })
}

func repliesInThread(s *scene) {
	s.review()
	const exact = "\"Quotes\", <b> & 🙂\n\n```go\n\tindented  \n```"
	s.reply("B:", exact)
	s.reply("B:", exact)
	equal(s, "replies, one for each call", s.replies("B:"), []string{exact, exact})
	equal(s, "replies in the other thread", s.replies("C:"), nil)

	before := s.remarkIDs()
	s.rework()
	late := s.marked("Its line is gone.")
	s.reply("C:", late)
	equal(s, "replies after a rebase", s.replies("C:"), []string{late})
	after := s.remarkIDs()
	equal(s, "remarks after a rebase", len(after), len(before)+1)
	equal(s, "ids that are gone after a rebase", slices.DeleteFunc(before, func(id string) bool { return slices.Contains(after, id) }), nil)
}

// remarkIDs checks that each remark has an id of its own, and a URL if the forge has pages.
func (s *scene) remarkIDs() []string {
	s.Helper()
	var ids []string
	for _, t := range s.discussion() {
		for _, r := range t.Remarks {
			if r.ID == "" || slices.Contains(ids, r.ID) || r.URL == "" && !s.subject.Serverless {
				s.Fatalf("a remark lacks an id of its own, or a URL: %+v", r)
			}
			ids = append(ids, r.ID)
		}
	}
	return ids
}

func repliesToSummary(s *scene) {
	s.review()
	s.reply("A:", s.marked("D: about the summary"))
	equal(s, "the path of the reply's thread", s.thread("D:").Path, "")
	equal(s, "replies under the summary", s.replies("A:"), nil)
}

func repliesAfterMerging(s *scene) {
	s.review()
	s.pull.Merge()
	s.reply("B:", "Noted for later.")
	equal(s, "replies", s.replies("B:"), []string{"Noted for later."})
	s.reply("A:", s.marked("D: about the summary"))
}

func answersAuthor(s *scene) {
	s.review()
	s.pull.Reply("B:", "Why?")
	s.pull.Resolve("B:")
	s.pull.Request()
	requests := s.read().Requests
	equal(s, "open requests", len(requests), 1)
	s.reply("B:", "Because.")
	s.pull.Reply("B:", "I see.")

	type said struct {
		Body     string
		Own, Bot bool
	}
	equal(s, "the thread", each(s.thread("B:").Remarks, func(r pr.Remark) said { return said{r.Body, r.Own, r.Bot} }),
		[]said{{Body: "B: one fault", Own: true}, {Body: "Why?"}, {Body: "Because.", Own: true}, {Body: "I see."}})
	equal(s, "requests after a reply", s.read().Requests, requests)
	s.remarkIDs()
}

func seesReplyByHand(s *scene) {
	person, ok := s.pull.(RepliesByHand)
	if !ok {
		s.Fatalf("%T is no RepliesByHand", s.pull)
	}
	s.review()
	before := s.read()
	person.ReplyByHand("B:", "Typed in the browser.")
	equal(s, "replies", s.replies("B:"), []string{"Typed in the browser."})
	equal(s, "whether the reply is the account's", s.thread("B:").Remarks[1].Own, true)
	equal(s, "reviews", reviewIDs(s.read()), reviewIDs(before))
}

// repliesBesideUnsent allows a refusal, but nothing may be published or changed beside the reply.
func repliesBesideUnsent(s *scene) {
	s.review()
	s.pull.StartUnsentReview("a.txt", "Not yet said.")
	unsent := func() []Review {
		return slices.DeleteFunc(s.pull.Published(), func(r Review) bool { return !r.Unsent })
	}
	before, remarks := unsent(), len(s.remarkIDs())
	equal(s, "unsent reviews", len(before), 1)
	for _, start := range []string{"A:", "B:"} {
		_, err := s.provider().Reply(s.Context(), s.read(), s.thread(start), s.marked("An answer."))
		if providers.KindOf(err) != providers.Refused {
			s.must(err)
			remarks++
		}
		equal(s, "published remarks after a reply to "+start, len(s.remarkIDs()), remarks)
		equal(s, "the unsent review after a reply to "+start, unsent(), before)
	}
}

func sendsReplyOnce(s *scene) {
	s.review()
	var want []string
	for body, spoil := range spoilers() {
		_, err := s.through(spoiling(body, spoil)).Reply(s.Context(), s.read(), s.thread("B:"), body)
		if providers.KindOf(err) == 0 {
			s.Errorf("%s: got %v, want a *providers.Error", body, err)
		}
		want = append(want, body)
		equal(s, "on the forge", s.replies("B:"), want)
	}
}

func countsReactions(s *scene) {
	s.review()
	want := map[string]pr.Reactions{}
	if s.can().Reactions {
		people, ok := s.pull.(Reacts)
		if !ok {
			s.Fatalf("%T is no Reacts", s.pull)
		}
		people.React("B:", ThumbsDown)
		people.React("B:", Heart)
		people.React("B:", ThumbsUp)
		people.ReactAsReviewer("B:", ThumbsUp)
		people.ReactAsReviewer("C:", ThumbsDown)
		want[s.thread("B:").ID] = pr.Reactions{Up: 1, Down: 1, Other: 1}
	}
	got, err := s.provider().Reactions(s.Context(), s.read(), s.discussion())
	s.must(err)
	equal(s, "reactions", got, want)
}
