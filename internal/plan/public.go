package plan

import (
	"slices"

	"github.com/mergelens/mergelens/internal/comment"
	"github.com/mergelens/mergelens/internal/pr"
)

// ShowsFinding reports whether the forge shows a finding of a draft as a comment of its own.
// An ID names only the code, and the user and the reviewer may say different things about the
// same code. So a finding in the user's words counts only if it was sent with those words, and
// a comment that the user added does not stand for a finding of the reviewer's.
func ShowsFinding(p pr.PullRequest, record pr.Record, d pr.Draft, id pr.Digest) bool {
	f := findingOf(d, id)
	words, inline := bodyOf(d.Text, id)
	return slices.ContainsFunc(p.Reviews, func(r pr.Review) bool {
		switch m, ok := comment.ParseMarker(r.Body); {
		case !ok || r.Unsent || m.IsSummary() || m.Head != d.Head || m.Finding != id:
			return false
		case f.Own || f.Reworded:
			return inline && comment.Unmark(asSent(r, m, record.Posts)) == comment.Unmark(words)
		default:
			return !addedByUser(r, m, record)
		}
	})
}

// addedByUser reports whether the user added a public comment to their draft. If the state does
// not know its post, it is theirs when it has no severity, which even a reworded finding keeps.
func addedByUser(r pr.Review, m comment.Marker, record pr.Record) bool {
	for _, p := range record.Posts {
		if d, ok := record.Draft(p.Draft); ok && p.ID == m.Post {
			return findingOf(d, m.Finding).Own
		}
	}
	return !comment.HasSeverity(r.Body)
}

// findingOf returns a zero finding if the draft has none with that ID.
func findingOf(d pr.Draft, id pr.Digest) pr.Finding {
	if i := slices.IndexFunc(d.Findings, func(f pr.Finding) bool { return f.ID == id }); i >= 0 {
		return d.Findings[i]
	}
	return pr.Finding{}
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
