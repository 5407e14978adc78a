package providertest

import (
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/providers"
	"github.com/mergelens/mergelens/internal/testkit/gittest"
)

func on(path string, side pr.Side, at pr.Position, body string) pr.Comment {
	return pr.Comment{Anchor: pr.Anchor{Path: path, Side: side, Start: at, End: at}, Body: body}
}

func publishes(s *scene) {
	const summary = "Summary with \"quotes\", <b> & naïve 🙂\n\n```go\n\tindented  \n```\n\n[marker]: https://example.invalid"
	span := on("dir/naïve b.txt", pr.HeadSide, pr.Position{Head: 3}, "On the new file.")
	if s.can().Ranges {
		span.Anchor.Start.Head = 2
	}
	first := s.pull.Head()
	submitted := s.submit(pr.Text{Summary: summary, Comments: []pr.Comment{
		on("a.txt", pr.HeadSide, pr.Position{Head: 21}, "On an added line.\n\nTwo paragraphs."),
		on("a.txt", pr.BaseSide, pr.Position{Base: 20}, "On a deleted line."),
		on("a.txt", pr.HeadSide, pr.Position{Base: 22, Head: 23}, "On an unchanged line."),
		span,
	}})
	comments := []Comment{
		{Path: "a.txt", Side: pr.HeadSide, Line: 21, Body: "On an added line.\n\nTwo paragraphs."},
		{Path: "a.txt", Side: pr.BaseSide, Line: 20, Body: "On a deleted line."},
		{Path: "a.txt", Side: pr.HeadSide, Line: 23, Body: "On an unchanged line."},
		{Path: "dir/naïve b.txt", Side: pr.HeadSide, Line: 3, Body: "On the new file."},
	}
	equal(s, "on the forge", s.pull.Published(), []Review{{Body: summary, Commit: first, Comments: comments}})
	s.discusses(summary, comments)

	second := s.pull.Push(gittest.Files{"c.txt": "x\n"})
	again := s.submit(pr.Text{Summary: "Again."})
	p := s.read()
	if s.can().Piecewise {
		equal(s, "read back", each(p.Reviews, func(r pr.Review) string { return r.Body }),
			append(each(comments, func(c Comment) string { return c.Body }), summary, "Again."))
		equal(s, "any that is not loose", slices.ContainsFunc(p.Reviews, func(r pr.Review) bool { return !r.Loose }), false)
		equal(s, "ids of the summaries", each(p.Reviews[len(comments):], func(r pr.Review) string { return r.ID }), []string{submitted.ID, again.ID})
	} else {
		equal(s, "read back", each(p.Reviews, essentials), []pr.Review{
			{ID: submitted.ID, Body: summary, Commit: first, Inline: len(comments)},
			{ID: again.ID, Body: "Again.", Commit: second},
		})
	}
	if submitted.ID == again.ID || p.Reviews[0].At.IsZero() {
		s.Errorf("reviews need distinct ids and a time: %+v", p.Reviews)
	}

	want := "Amended."
	if err := s.provider().Amend(s.Context(), p, again, want); errors.Is(err, errors.ErrUnsupported) {
		want = "Again."
	} else {
		s.must(err)
	}
	equal(s, "after amending", each(s.pull.Published(), func(r Review) string { return r.Body }), []string{summary, want})
}

func givesVerdicts(s *scene) {
	if !s.can().Verdicts {
		s.Skip("the forge takes only comments")
	}
	if s.can().Piecewise {
		givesSeparateVerdicts(s)
		return
	}
	verdicts := []pr.Verdict{pr.RequestChanges, pr.NoVerdict, pr.Approve}
	for _, v := range verdicts {
		s.submit(pr.Text{Summary: "Summary.", Verdict: v, Comments: []pr.Comment{on("a.txt", pr.HeadSide, pr.Position{Head: 21}, "Inline.")}})
		published, read := s.pull.Published(), s.read().Reviews
		equal(s, "verdict on the forge", published[len(published)-1].Verdict, v)
		equal(s, "its comments", len(published[len(published)-1].Comments), 1)
		equal(s, "verdict read back", read[len(read)-1].Verdict, v)
	}
}

// givesSeparateVerdicts gives each verdict on two heads in a row, since the first may outlast the push.
func givesSeparateVerdicts(s *scene) {
	for i, v := range []pr.Verdict{pr.Approve, pr.Approve, pr.RequestChanges, pr.RequestChanges, pr.Approve} {
		s.pull.Push(gittest.Files{"pushed.txt": strconv.Itoa(i)})
		_, err := s.provider().Submit(s.Context(), s.read(), pr.Text{Verdict: v})
		s.must(err)
		p := s.read()
		last := p.Reviews[len(p.Reviews)-1]
		equal(s, "verdict read back", pr.Review{Verdict: last.Verdict, Commit: last.Commit}, pr.Review{Verdict: v, Commit: p.Head})
	}
}

func essentials(r pr.Review) pr.Review {
	return pr.Review{ID: r.ID, Body: r.Body, Commit: r.Commit, Verdict: r.Verdict, Inline: r.Inline, Unsent: r.Unsent, InlineBodies: r.InlineBodies}
}

// discusses checks that the discussion consists of one review of the account's.
func (s *scene) discusses(summary string, comments []Comment) {
	s.Helper()
	describe := func(path string, line int, own bool, body string) string {
		return fmt.Sprintf("%s:%d own=%t %s", path, line, own, body)
	}
	var got []string
	for _, thread := range s.discussion() {
		for _, r := range thread.Remarks {
			got = append(got, describe(thread.Path, thread.Line, r.Own, r.Body))
		}
	}
	want := append(each(comments, func(c Comment) string { return describe(c.Path, c.Line, true, c.Body) }), describe("", 0, true, summary))
	slices.Sort(got)
	slices.Sort(want)
	equal(s, "discussion", got, want)
}

func stages(s *scene) {
	const summary = "Staged, with \"quotes\" & naïve 🙂\n\n[marker]: https://example.invalid"
	before := s.read()
	staged, err := s.provider().Stage(s.Context(), before, pr.Text{Summary: summary, Comments: []pr.Comment{onLine(19, "One."), onLine(21, "Two.")}})
	if !s.can().Unsent {
		s.unsupported(err)
		equal(s, "on the forge", s.pull.Published(), nil)
		return
	}
	s.must(err)
	want := pr.Review{ID: staged.ID, Body: summary, Commit: before.Head, Inline: 2, Unsent: true, InlineBodies: []string{"One.", "Two."}}
	after := s.read()
	equal(s, "staged", essentials(staged), want)
	equal(s, "read back", each(after.Reviews, essentials), []pr.Review{want})
	equal(s, "where to finish it", after.Reviews[0].URL, staged.URL)
	equal(s, "which reviews are unsent", each(s.pull.Published(), func(r Review) bool { return r.Unsent }), []bool{true})
	equal(s, "requests", after.Requests, before.Requests)
	equal(s, "discussion", s.discussion(), nil)
}

func (s *scene) unsupported(err error) {
	s.Helper()
	if !errors.Is(err, errors.ErrUnsupported) {
		s.Fatalf("got %v for what is not declared, want errors.ErrUnsupported", err)
	}
}

func seesUnsent(s *scene) {
	published := s.submit(pr.Text{Summary: "Published."})
	s.pull.StartUnsentReview("dir/naïve b.txt", "Half a thought.")
	if s.can().Piecewise {
		s.passesUnsent()
		return
	}
	p := s.read()
	equal(s, "which reviews are unsent", each(p.Reviews, func(r pr.Review) bool { return r.Unsent }), []bool{false, true})
	unsent := p.Reviews[1]
	equal(s, "its comments", unsent.InlineBodies, []string{"Half a thought."})
	equal(s, "their number", unsent.Inline, 1)

	err := s.provider().DeleteUnsent(s.Context(), p, unsent)
	if errors.Is(err, errors.ErrUnsupported) {
		equal(s, "which reviews are left", each(s.pull.Published(), func(r Review) bool { return r.Unsent }), []bool{false, true})
		return
	}
	s.must(err)
	err = s.provider().DeleteUnsent(s.Context(), p, published)
	if kind := providers.KindOf(err); kind == 0 || providers.Passing(err) {
		s.Errorf("deleting a published review gave %v, want a definite no", err)
	}
	equal(s, "on the forge", s.pull.Published(), []Review{{Body: "Published.", Commit: p.Head}})
}

// passesUnsent checks that single comments neither wait for the user's unsent
// review nor publish it.
func (s *scene) passesUnsent() {
	s.submit(pr.Text{Summary: "Again.", Comments: []pr.Comment{onLine(19, "One.")}})
	equal(s, "read back", each(s.read().Reviews, func(r pr.Review) string { return r.Body }), []string{"Published.", "One.", "Again."})
	equal(s, "which reviews are unsent", each(s.pull.Published(), func(r Review) bool { return r.Unsent }), []bool{false, false, true})
}
