package post

import (
	"fmt"
	"slices"

	"github.com/mergelens/mergelens/internal/comment"
	"github.com/mergelens/mergelens/internal/draft/verdict"
	"github.com/mergelens/mergelens/internal/plan"
	"github.com/mergelens/mergelens/internal/pr"
)

// prepare settles the text of a post that has none yet.
func (s *session) prepare() {
	if s.post.Text.Summary == "" {
		s.post.Requests, s.post.RequestedAt = s.Case.Answers(), s.Case.RequestedAt()
		s.post.Text = s.mark(s.Draft.Text)
	}
}

// whyNoVerdict says why the draft's verdict cannot be given now, if it cannot.
func (s *session) whyNoVerdict() string {
	if !s.Case.SameDiff(s.Draft).Holds {
		return "the pull request has moved on"
	}
	if s.Draft.OwnVerdict {
		return s.Case.MayJudge(s.Forge.Capabilities()).Detail
	}
	return verdict.Forbidden(s.Draft.Text.Verdict, s.Case.Repository.Repository, s.Case.PullRequest, s.Forge.Capabilities())
}

func (s *session) mark(text pr.Text) pr.Text {
	return comment.Mark(text, comment.Marker{Head: s.post.Head, Requests: s.post.Requests, Post: s.post.ID, Baseline: s.post.Baseline})
}

// nextPiece returns what the next write carries: the whole review, or else the
// first comment that is missing, and last of all the summary.
func (s *session) nextPiece() pr.Text {
	piece := s.post.Text
	if !s.Forge.Capabilities().Piecewise {
		return piece
	}
	if missing := s.missing(); len(missing) > 0 {
		return pr.Text{Comments: missing[:1]}
	}
	piece.Comments, piece.Verdict = nil, pr.NoVerdict
	return piece
}

// missing returns the post's comments that are not on the forge.
func (s *session) missing() []pr.Comment {
	return slices.DeleteFunc(slices.Clone(s.post.Text.Comments), func(c pr.Comment) bool { return s.isPlaced(c.Finding) })
}

// public counts the draft's comments that are on the forge.
func (s *session) public() (n int) {
	for _, c := range s.Draft.Text.Comments {
		if s.isPlaced(c.Finding) {
			n++
		}
	}
	return n
}

// isPlaced reports whether a finding's comment has been written by itself: by this
// post, or by an earlier one of this head that was given up half way.
func (s *session) isPlaced(finding pr.Digest) bool {
	record := s.Case.Record
	record.Posts = append([]pr.Post{s.post}, record.Posts...)
	return slices.Contains(s.post.Placed, finding) || plan.ShowsFinding(s.Case.PullRequest, record, s.Draft, finding)
}

// notePlaced notes that the comment of the last write is on the forge.
func (s *session) notePlaced() {
	s.post.Placed, s.post.Failures = append(s.post.Placed, s.post.Writing), nil
}

// landed finds this post's summary among the account's reviews.
func (s *session) landed() (pr.Review, bool) {
	for _, r := range s.Case.PullRequest.Reviews {
		if m, ok := comment.ParseMarker(r.Body); ok && m.Post == s.post.ID && m.IsSummary() && (!r.Unsent || s.post.Unsent) {
			return r, true
		}
	}
	return pr.Review{}, false
}

// foldAll leaves only the summary to be written.
func (s *session) foldAll() {
	if missing := s.missing(); len(missing) > 0 {
		s.fold(missing, "The forge did not take these comments on their lines.")
	}
}

// fold moves comments into the summary, beside any that are there already.
func (s *session) fold(comments []pr.Comment, why string) {
	for _, c := range comments {
		s.post.Folded = append(s.post.Folded, c.Finding)
	}
	text := s.Draft.Text
	text.Comments = nil
	var kept []pr.Comment
	for _, c := range s.Draft.Text.Comments {
		if slices.Contains(s.post.Folded, c.Finding) {
			text.Comments = append(text.Comments, c)
		} else {
			kept = append(kept, c)
		}
	}
	s.post.Note = fmt.Sprintf("%d of the inline comments could not be placed, and went into the summary", len(text.Comments))
	text = comment.Fold(text, why, s.Forge.Capabilities().MaxBody)
	text.Comments, text.Verdict = kept, s.post.Text.Verdict
	s.post.Text = s.mark(text)
}
