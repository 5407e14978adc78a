package post

import (
	"context"
	"errors"
	"fmt"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/providers"
)

// singleTries is how many writes of a separate verdict or a reply may fail before it is given up.
const singleTries = 4

// readInTurn waits for the turn to write to the host, reads the pull request, and removes
// what an earlier write has left behind.
func (s *session) readInTurn(ctx context.Context) (done func(), err error) {
	if done, err = s.takeTurn(ctx); err != nil {
		return nil, err
	}
	if err = s.read(ctx); err == nil {
		err = s.removeLeftovers(ctx)
	}
	if err != nil {
		done()
		return nil, err
	}
	return done, nil
}

// A refusedError is the failure of a write that is not on the forge, and is not to be tried again.
type refusedError struct{ error }

func (e refusedError) Unwrap() error { return e.error }

func (s *session) abandonIfFinal(ctx context.Context, err error) error {
	if _, final := errors.AsType[refusedError](err); final {
		return s.abandon(ctx, err)
	}
	return err
}

// submitOnce makes one write, and after a failure reads the forge to see if it landed.
func (s *session) submitOnce(ctx context.Context, piece pr.Text, landed func() bool) error {
	if n := len(s.post.Failures); n >= singleTries {
		return refusedError{fmt.Errorf("%d writes have failed, the last with: %s", n, s.post.Failures[n-1])}
	}
	review, failure := s.submit(ctx, piece)
	if failure == nil {
		s.post.URL = review.URL
		return nil
	}
	if s.post.Status != pr.InFlight || context.Cause(ctx) != nil {
		return failure
	}
	failed, kind := s.post, providers.KindOf(failure)
	failed.FailedAt = s.Clock.Now()
	if err := s.journal(ctx, failed); err != nil {
		return errors.Join(failure, err)
	}
	switch {
	case kind == providers.RateLimited || s.read(ctx) != nil:
		return failure
	case landed():
		return nil
	case kind == providers.Unavailable:
		failed.Failures = append(failed.Failures, failure.Error())
		return errors.Join(failure, s.journal(ctx, failed))
	case kind == 0 || len(s.Case.Leftovers()) > 0:
		return failure
	default:
		return refusedError{failure}
	}
}
