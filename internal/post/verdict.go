package post

import (
	"context"
	"errors"
	"fmt"

	"github.com/mergelens/mergelens/internal/plan"
	"github.com/mergelens/mergelens/internal/pr"
)

// writingVerdict is a post's Writing when the write has a verdict and no words.
const writingVerdict pr.Digest = "verdict"

// Verdict gives the user's verdict on a head, with no draft. The post has no status
// if the forge showed all of it already. A verdict that is in flight is first given
// time to land, and then this one takes its place.
func Verdict(ctx context.Context, job Job, head pr.Commit, text pr.Text) (pr.Post, error) {
	s := &session{Job: job}
	if earlier, ok := job.Case.Record.InFlight(); ok {
		s.post = earlier
		if err := s.awaitLastWrite(ctx); err != nil {
			return pr.Post{}, err
		}
		if earlier.Head == head && earlier.Text.Verdict == text.Verdict && earlier.Text.Summary == text.Summary {
			return s.result(s.deliverVerdict(ctx, false))
		}
		earlier.Status, earlier.Note = pr.Abandoned, "you gave another verdict"
		if err := s.journal(ctx, earlier); err != nil {
			return pr.Post{}, err
		}
	}
	s.post = pr.Post{ID: pr.NewID(), Head: head, Text: text}
	return s.result(s.deliverVerdict(ctx, false))
}

// deliverVerdict sends what the forge lacks of a verdict and its message. One that is
// left over from an earlier command gives way to whatever the user has decided since.
func (s *session) deliverVerdict(ctx context.Context, leftOver bool) error {
	done, err := s.readInTurn(ctx)
	if err != nil {
		return err
	}
	defer done()
	if leftOver && s.Case.Overruled(s.post) {
		return s.abandon(ctx, &ObstacleError{plan.Condition{Status: plan.Skipped, Detail: overruled}})
	}
	if s.Case.PullRequest.Head != s.post.Head && s.post.Status != pr.InFlight || !s.verdictShown() {
		if err := s.sendVerdict(ctx); err != nil {
			return err
		}
	}
	if s.post.Status != pr.InFlight {
		return nil
	}
	post := s.post
	post.Status = pr.Given
	return s.journal(ctx, post)
}

const overruled = "you have given another verdict since"

func (s *session) verdictStands() bool {
	_, stands := s.Case.Standing(s.post.Text.Verdict, s.post.Head)
	return stands
}

func (s *session) messageShown() bool {
	return s.post.Text.Summary == "" || s.Case.HasMessage(s.post.Text.Summary)
}

func (s *session) verdictShown() bool { return s.verdictStands() && s.messageShown() }

// sendVerdict makes the writes of a verdict by itself. Where there are two, the message
// goes last, so that it never announces a verdict that the forge has refused.
func (s *session) sendVerdict(ctx context.Context) error {
	can, text := s.Forge.Capabilities(), s.post.Text
	if obstacle, found := s.Case.VerdictObstacle(s.post.Head, can); found {
		return s.abandon(ctx, &ObstacleError{obstacle})
	}
	if !can.Piecewise {
		if text.Summary == "" && text.Verdict == pr.RequestChanges {
			text.Summary = "Changes requested." // these forges take no such review without words
		}
		return s.abandonIfFinal(ctx, s.submitOnce(ctx, text, s.verdictShown))
	}
	if !s.verdictStands() {
		if err := s.submitOnce(ctx, pr.Text{Verdict: text.Verdict}, s.verdictStands); err != nil || text.Summary == "" {
			return s.abandonIfFinal(ctx, err)
		}
		if err := s.read(ctx); err != nil {
			return err
		}
	}
	if s.messageShown() {
		return nil
	}
	if err := s.submitOnce(ctx, pr.Text{Summary: text.Summary}, s.messageShown); err != nil {
		return s.abandonIfFinal(ctx, fmt.Errorf("%s was given, but its message was not posted: %w", text.Verdict.Phrase(), err))
	}
	return nil
}

// addVerdict gives a review's verdict on a forge where that is a write of its own. It
// comes after the summary, since an approval can merge the pull request.
func (s *session) addVerdict(ctx context.Context) error {
	if !s.Forge.Capabilities().Piecewise || s.post.Text.Verdict == pr.NoVerdict {
		return nil
	}
	if err := s.read(ctx); err != nil || s.verdictStands() {
		return err
	}
	why := s.whyNoVerdict()
	switch {
	case s.Case.PullRequest.State != pr.Open:
		why = "it was " + string(s.Case.PullRequest.State)
	case s.Case.Overruled(s.post):
		why = overruled
	case why == "":
		s.post.Failures = s.verdictFailures()
		err := s.submitOnce(ctx, pr.Text{Verdict: s.post.Text.Verdict}, s.verdictStands)
		if _, final := errors.AsType[refusedError](err); !final {
			return err
		}
		why = err.Error()
	}
	s.post.Text.Verdict, s.verdictRefusal = pr.NoVerdict, why
	return nil
}

// verdictFailures leaves out the failures of the writes that came before the verdict.
func (s *session) verdictFailures() []string {
	if s.post.Writing != writingVerdict {
		return nil
	}
	return s.post.Failures
}
