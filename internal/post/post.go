// Package post is the only code that writes to a forge.
//
// No forge takes an idempotency key, so exactly-once rests on three rules. The
// whole text is in the journal before a write begins. Every write follows a fresh
// read that shows it to be due and absent. After a write whose outcome is unknown,
// that read waits until the write can no longer land.
package post

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/hashicorp/go-hclog"

	"github.com/mergelens/mergelens/internal/plan"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/providers"
	"github.com/mergelens/mergelens/internal/spec"
	"github.com/mergelens/mergelens/internal/state"
	"github.com/mergelens/mergelens/internal/sys/clock"
)

const (
	// quietAfterFailure is how long a write that got no answer may still land.
	quietAfterFailure = 15 * time.Second
	// quietAfterRefusal allows for a forge that refuses a review yet keeps part of it.
	quietAfterRefusal = 2 * time.Second
	// sendWithin is how long after its entry in the journal a write may still be sent.
	sendWithin = 5 * time.Second
	// quietAfterCrash is how long after that entry it may land, if its process dies.
	quietAfterCrash = sendWithin + providers.WriteTimeout + quietAfterFailure
)

// failuresWithComments is how many writes may fail before the summary is tried alone.
const failuresWithComments = 2

var errHeldUp = errors.New("the run was delayed just before it wrote to the forge")

// A Job is one draft to post, by the holder of its pull request's lease.
type Job struct {
	Store *state.Store
	Clock clock.Clock
	Log   hclog.Logger

	Case     plan.Case // its record must have been read under the lease
	Forge    providers.Provider
	Lease    *state.Lease
	Draft    pr.Draft
	Override *pr.Override
	Progress func(step string)
}

// An ObstacleError means that the review is not to be posted as things stand.
// Its summary is not on the forge, and the draft is kept.
type ObstacleError struct {
	plan.Condition
}

func (e *ObstacleError) Error() string { return e.Detail }

// A PartialError means that a post stopped with some of its comments on the forge.
type PartialError struct {
	Public, Comments int
	Err              error
}

func (e *PartialError) Error() string {
	return fmt.Sprintf("stopped with %d of %d comments public: %v", e.Public, e.Comments, e.Err)
}

func (e *PartialError) Unwrap() error { return e.Err }

// Post sends the draft, or finishes the record's review or verdict in flight.
func Post(ctx context.Context, job Job) (pr.Post, error) {
	s := &session{Job: job, knownReviews: job.Case.PullRequest.Reviews}
	if inFlight, ok := job.Case.Record.InFlight(); ok {
		s.post = inFlight
		return s.result(s.resume(ctx))
	}
	s.post = pr.Post{
		ID: pr.NewID(), Draft: job.Draft.ID, Head: job.Draft.Head, Baseline: job.Draft.Baseline(),
		Override: job.Override, Unsent: job.Case.Repository.Post == spec.PostPending && !job.Draft.OwnVerdict,
	}
	return s.result(s.deliver(ctx))
}

// A session is one run's work on one post.
type session struct {
	Job

	post           pr.Post     // without a status until it is journaled
	knownReviews   []pr.Review // the account's, when it was decided to post
	discussion     []pr.Thread // as last read; only a reply needs it
	verdictRefusal string      // why the forge took no verdict, if it said so
}

func (s *session) result(err error) (pr.Post, error) {
	if err == nil {
		return s.post, nil
	}
	if s.post.Status == pr.InFlight {
		err = fmt.Errorf("%w; the next apply checks whether the %s arrived, and sends it only if not", err, s.subject())
	}
	if public := s.public(); public > 0 {
		err = &PartialError{Public: public, Comments: len(s.Draft.Text.Comments), Err: err}
	}
	return s.post, err
}

func (s *session) subject() string {
	if s.post.Writing == writingVerdict {
		return "verdict"
	}
	return s.post.Kind()
}

func (s *session) resume(ctx context.Context) error {
	if err := s.awaitLastWrite(ctx); err != nil {
		return err
	}
	if s.post.IsVerdict() {
		return s.deliverVerdict(ctx, true)
	}
	return s.deliver(ctx)
}

// awaitLastWrite waits until the last write of the post in flight can no longer land.
func (s *session) awaitLastWrite(ctx context.Context) error {
	// The plan's reading is as good as any to show that it did land.
	_, landed := s.landed()
	switch {
	case s.post.Reply != nil:
		landed = s.replyShown()
	case s.post.Writing == writingVerdict:
		landed = s.verdictStands()
	case s.post.IsVerdict():
		landed = s.verdictShown()
	}
	if landed || s.isPlaced(s.post.Writing) {
		return nil
	}
	s.Progress("waiting to see if the last write reaches the forge")
	return s.sleepAtMost(ctx, s.settlesAt(), quietAfterCrash)
}

// takeTurn waits until no other run writes to the host.
func (s *session) takeTurn(ctx context.Context) (done func(), err error) {
	s.Progress("posting")
	if done, err = s.Store.HostTurn(ctx, s.Case.PullRequest.Key.Host); err != nil {
		return nil, err
	}
	if err := s.Lease.Check(ctx); err != nil { // or the journal would tell of a write that was never tried
		done()
		return nil, err
	}
	return done, nil
}

// settlesAt is SettlesAt by this machine's clock. Of times that another machine may
// have noted, it knows only that they have passed.
func (s *session) settlesAt() time.Time {
	p := s.post
	if s.Store.Shared() {
		p.SentAt = s.Clock.Now()
		if !p.FailedAt.IsZero() {
			p.FailedAt = p.SentAt
		}
	}
	return SettlesAt(p)
}

// SettlesAt returns when the last write of a post in flight can no longer land.
// If its process died before noting a failure, the forge may have worked on, so the
// write is given its whole time.
func SettlesAt(p pr.Post) time.Time {
	if p.FailedAt.IsZero() {
		return p.SentAt.Add(quietAfterCrash)
	}
	return p.FailedAt.Add(quietAfterFailure)
}

// sleepAtMost waits until t, but no longer than limit, whatever the clock was
// set to when t was stored.
func (s *session) sleepAtMost(ctx context.Context, t time.Time, limit time.Duration) error {
	return s.Clock.SleepUntil(ctx, slices.MinFunc([]time.Time{t, s.Clock.Now().Add(limit)}, time.Time.Compare))
}

// deliver brings the post to an end, or as near to one as is safe.
func (s *session) deliver(ctx context.Context) error {
	done, err := s.takeTurn(ctx)
	if err != nil {
		return err
	}
	defer done()

	for {
		if err := s.read(ctx); err != nil {
			return err
		}
		if review, landed := s.landed(); landed {
			return s.complete(ctx, review)
		}
		if more, err := s.advance(ctx); !more {
			return err
		}
	}
}

// advance makes the next write if it is still due, and reports whether another follows.
func (s *session) advance(ctx context.Context) (more bool, err error) {
	// Leftovers go even if the post is off: the user's next review would publish them.
	if err := s.removeLeftovers(ctx); err != nil {
		return false, err
	}
	diff := s.Case.SameDiff(s.Draft)
	if !diff.Holds && s.public() == 0 {
		return false, s.abandon(ctx, &ObstacleError{diff})
	}
	if obstacle, found := s.Case.Obstacle(s.post.Override); found {
		return false, s.abandon(ctx, &ObstacleError{obstacle})
	}
	if worth := s.Case.WorthSending(s.post.Failures); !worth.Holds {
		return false, s.abandon(ctx, &ObstacleError{worth})
	}
	if err := s.checkOwnVerdict(); err != nil {
		return false, err
	}
	s.prepare()
	if s.whyNoVerdict() != "" {
		s.post.Text.Verdict = pr.NoVerdict
	}
	if missing := s.missing(); !diff.Holds && len(missing) > 0 {
		s.fold(missing, fmt.Sprintf("The pull request moved on from %s while this review was being posted, "+
			"so these comments are not on their lines.", s.Draft.Head.Short()))
	}
	if len(s.post.Failures) >= failuresWithComments {
		s.foldAll()
	}

	piece := s.nextPiece()
	review, err := s.submit(ctx, piece)
	switch {
	case err != nil:
		return s.readBack(ctx, piece, err)
	case piece.Summary == "":
		s.notePlaced()
		return true, nil
	default:
		return false, s.finish(ctx, review)
	}
}

// read looks at the pull request afresh, once the host's pace allows a write, so
// that no wait comes between the check and the write.
func (s *session) read(ctx context.Context) error {
	if err := s.awaitPace(ctx); err != nil {
		return err
	}
	p, err := s.Forge.PullRequest(ctx, s.Case.PullRequest.Ref)
	if err != nil {
		return err
	}
	s.Case.PullRequest, s.Case.Now = p, s.Clock.Now()
	if s.post.Reply != nil {
		s.discussion, err = s.Forge.Discussion(ctx, p)
	} else if p.State == pr.Open && p.Head == s.Draft.Head && p.Base != s.Draft.Base {
		s.Case.MergeBase, err = s.Forge.MergeBase(ctx, p)
	}
	return err
}

func (s *session) removeLeftovers(ctx context.Context) error {
	leftovers := s.Case.Leftovers()
	for _, leftover := range leftovers {
		err := s.write(ctx, "delete leftover", func(ctx context.Context) error {
			return s.Forge.DeleteUnsent(ctx, s.Case.PullRequest, leftover)
		})
		if err != nil {
			return fmt.Errorf("an earlier post left an unsent review, which could not be removed; delete it on the forge: %w", err)
		}
	}
	if len(leftovers) == 0 {
		return nil
	}
	if err := s.read(ctx); err != nil {
		return err
	}
	if len(s.Case.Leftovers()) > 0 {
		return errors.New("an earlier post left an unsent review that is still there; delete it on the forge")
	}
	return nil
}

// submit journals the whole post, and then writes one piece of it.
func (s *session) submit(ctx context.Context, piece pr.Text) (review pr.Review, err error) {
	if err := context.Cause(ctx); err != nil {
		return review, err
	}
	intent := s.post
	intent.Status, intent.SentAt, intent.FailedAt, intent.Writing = pr.InFlight, s.Clock.Now(), time.Time{}, ""
	switch {
	case piece.Summary != "":
	case len(piece.Comments) > 0:
		intent.Writing = piece.Comments[0].Finding
	default:
		intent.Writing = writingVerdict
	}
	if err := s.journal(ctx, intent); err != nil {
		return review, err
	}
	send := s.Forge.Submit
	if s.post.Unsent {
		send = s.Forge.Stage
	} else if s.post.Reply != nil {
		send = s.writeReply
	}
	err = s.write(ctx, "submit", func(ctx context.Context) error {
		// Only the wall clock counts the time that the machine has slept.
		if s.Clock.Now().Round(0).Sub(intent.SentAt) > sendWithin {
			return errHeldUp
		}
		review, err = send(ctx, s.Case.PullRequest, piece)
		return err
	})
	return review, err
}

// An OwnVerdictError means that, since it was decided to post the draft, the user has
// given a verdict on the forge that the draft contradicts. Nothing was written.
type OwnVerdictError struct {
	Review pr.Review
}

func (e *OwnVerdictError) Error() string { return plan.ContradictedReason(e.Review) }

// checkOwnVerdict stops only a post that has not begun.
func (s *session) checkOwnVerdict() error {
	own, contradicted := s.Case.Contradicted(s.Draft)
	known := slices.ContainsFunc(s.knownReviews, func(r pr.Review) bool { return r.ID == own.ID && r.Verdict == own.Verdict })
	if !contradicted || known || s.post.Status == pr.InFlight {
		return nil
	}
	return &OwnVerdictError{own}
}
