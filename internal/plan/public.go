package plan

import (
	"slices"

	"github.com/mergelens/mergelens/internal/comment"
	"github.com/mergelens/mergelens/internal/pr"
)

// ShowsFinding reports whether the forge shows a finding of a draft as a comment of its own.
// An ID names only the code, and the user may say something new about the same code. So
// a comment in their words counts only if it was sent with those words.
func ShowsFinding(p pr.PullRequest, posts []pr.Post, d pr.Draft, id pr.Digest) bool {
	if !slices.ContainsFunc(d.Findings, func(f pr.Finding) bool { return f.ID == id && (f.Own || f.Reworded) }) {
		return IsPublic(p, d.Head, id)
	}
	words, inline := bodyOf(d.Text, id)
	return inline && slices.ContainsFunc(p.Reviews, func(r pr.Review) bool {
		m, ok := comment.ParseMarker(r.Body)
		return ok && !r.Unsent && !m.IsSummary() && m.Head == d.Head && m.Finding == id &&
			comment.Unmark(asSent(r, m, posts)) == comment.Unmark(words)
	})
}

// asSent prefers the journal's copy of a comment, since the forge's may have been edited.
func asSent(r pr.Review, m comment.Marker, posts []pr.Post) string {
	for _, p := range posts {
		if body, ok := bodyOf(p.Text, m.Finding); ok && p.ID == m.Post {
			return body
		}
	}
	return r.Body
}

func bodyOf(text pr.Text, id pr.Digest) (string, bool) {
	i := slices.IndexFunc(text.Comments, func(c pr.Comment) bool { return c.Finding == id })
	if i < 0 {
		return "", false
	}
	return text.Comments[i].Body, true
}
