package post

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/mergelens/mergelens/internal/comment"
	"github.com/mergelens/mergelens/internal/plan"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/providers"
)

// ErrUnread is the obstacle to a reply that was written without knowing a newer one.
var ErrUnread error = &ObstacleError{plan.Condition{Status: plan.Deferred, Detail: "a reply has arrived that you have not seen; `mergelens threads` shows it"}}

// A Replied says what came of a reply.
type Replied struct {
	// Post has no status if nothing had to be written. Its Note says why a thread
	// that was to be resolved is not.
	pr.Post

	Resolved bool // the forge shows the thread as resolved
}

// Reply sends a post that has its Reply set, or finishes one that is in flight. A post
// with no text only resolves its thread. Once the forge shows the reply, effects is
// stored with it.
func Reply(ctx context.Context, job Job, reply pr.Post, effects pr.Record) (Replied, error) {
	s := &session{Job: job, post: reply}
	posted, err := s.result(s.deliverReply(ctx, effects))
	thread, _ := s.thread()
	return Replied{Post: posted, Resolved: thread.Resolved}, err
}

func (s *session) deliverReply(ctx context.Context, effects pr.Record) error {
	if s.post.Status == pr.InFlight {
		if err := s.read(ctx); err != nil {
			return err
		}
		if err := s.awaitLastWrite(ctx); err != nil {
			return err
		}
	}
	done, err := s.readInTurn(ctx)
	if err != nil {
		return err
	}
	defer done()
	if remark, shown := s.shownReply(); shown {
		s.post.URL = remark.URL
	} else if s.post.Text.Summary != "" {
		if err := s.sendReply(ctx); err != nil {
			return err
		}
	}
	// The thread is resolved first, so that a crash leaves that to the run that resumes the post.
	if err := s.resolveThread(ctx); err != nil {
		return err
	}
	return s.finishReply(ctx, effects)
}

// thread returns the thread that the reply belongs in, if it has one and that still exists.
func (s *session) thread() (pr.Thread, bool) {
	i := slices.IndexFunc(s.discussion, func(t pr.Thread) bool { return t.ID == s.post.Reply.Thread })
	if i < 0 || s.post.Reply.Thread == "" {
		return pr.Thread{}, false
	}
	return s.discussion[i], true
}

// shownReply finds this post on the forge, or an earlier reply that makes it needless.
func (s *session) shownReply() (pr.Remark, bool) {
	want, marked := comment.ParseReply(s.post.Text.Summary)
	if !marked {
		return pr.Remark{}, false
	}
	var beside []pr.Remark // those in the place where the reply goes
	for _, t := range s.discussion {
		for _, r := range t.Remarks {
			if m, ok := comment.OwnReply(r, want.Finding); ok && m.Post == want.Post {
				return r, true
			}
		}
		if id := s.post.Reply.Thread; t.ID == id || id == "" && t.Path == "" {
			beside = append(beside, t.Remarks...)
		}
	}
	if want.Withdraw && !comment.Withdrawn(s.discussion)[want.Finding] {
		return pr.Remark{}, false
	}
	if s.post.Reply.Thread == "" { // these come from several threads
		slices.SortStableFunc(beside, func(a, b pr.Remark) int { return a.At.Compare(b.At) })
	}
	remark, said := comment.Said(beside, want.Finding, want.Words)
	return remark, said || want.Words == ""
}

func (s *session) replyShown() bool {
	_, shown := s.shownReply()
	return shown
}

func (s *session) sendReply(ctx context.Context) error {
	if err := s.replyObstacle(); err != nil {
		return s.abandon(ctx, err)
	}
	if s.post.Reply.Thread != "" {
		s.post.Requests = s.Case.ClearableRequests()
	}
	if err := s.submitOnce(ctx, s.post.Text, s.replyShown); err != nil {
		return s.abandonIfFinal(ctx, err)
	}
	if remark, shown := s.shownReply(); shown { // it was found by reading back
		s.post.URL = remark.URL
	} else if len(s.post.Requests) > 0 {
		return s.read(ctx) // to see whether the forge took it for a review
	}
	return nil
}

func (s *session) replyObstacle() error {
	if obstacle, found := s.Case.ReplyObstacle(); found {
		return &ObstacleError{obstacle}
	}
	thread, found := s.thread()
	if s.post.Reply.Thread != "" && !found {
		return &ObstacleError{plan.Condition{Status: plan.Skipped, Detail: "the thread has been deleted"}}
	}
	if read := s.post.Reply.Answers; read != "" && pr.HasUnread(thread.Remarks, read) {
		return ErrUnread
	}
	return nil
}

// writeReply is to a reply what Submit is to a review.
func (s *session) writeReply(ctx context.Context, p pr.PullRequest, text pr.Text) (pr.Review, error) {
	thread, _ := s.thread()
	remark, err := s.Forge.Reply(ctx, p, thread, text.Summary)
	return pr.Review{URL: remark.URL}, err
}

// resolveThread fails only for a reason that may pass. Any other goes into the post's
// note, since the reply itself is done.
func (s *session) resolveThread(ctx context.Context) error {
	thread, found := s.thread()
	if !s.post.Reply.Resolve || thread.Resolved {
		return nil
	}
	if !found {
		s.post.Note = "the finding has no thread of its own to resolve"
		return nil
	}
	failure := s.write(ctx, "resolve", func(ctx context.Context) error { return s.Forge.Resolve(ctx, s.Case.PullRequest, thread.ID) })
	if errors.Is(failure, errors.ErrUnsupported) {
		s.post.Note = "the thread is still open, because this server's API cannot resolve threads; resolve it in the browser"
		return nil
	}
	if providers.KindOf(failure) == providers.RateLimited {
		return failure
	}
	if err := s.read(ctx); err != nil {
		return errors.Join(failure, err)
	}
	switch thread, _ = s.thread(); {
	case thread.Resolved:
	case failure == nil:
		s.post.Note = "the thread is still open, because the forge shows it together with another that is open"
	case providers.Passing(failure) && len(s.post.Failures) < singleTries && s.post.Status == pr.InFlight:
		failed := s.post
		failed.Failures = append(slices.Clip(failed.Failures), failure.Error())
		return errors.Join(fmt.Errorf("the reply was posted, but its thread is not resolved yet: %w", failure), s.journal(ctx, failed))
	default:
		s.post.Note = "the thread could not be resolved: " + failure.Error()
	}
	return nil
}

func (s *session) finishReply(ctx context.Context, effects pr.Record) error {
	if s.post.Status != pr.InFlight {
		if len(effects.Drafts) == 0 && len(effects.Answers) == 0 {
			return nil
		}
		effects.Subject = s.Case.Record.Subject
		return s.Store.Save(ctx, effects)
	}
	// A forge may close a request for review because of a reply. Those that it closed
	// stay with the post, so that they are still answered.
	post, open := s.post, s.Case.Answers()
	post.Requests = slices.DeleteFunc(slices.Clone(post.Requests), func(r pr.Digest) bool { return slices.Contains(open, r) })
	post.Status, post.Failures = pr.Replied, nil
	return s.journalWith(ctx, post, effects)
}
