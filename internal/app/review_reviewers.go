package app

import (
	"context"
	"errors"

	"github.com/mergelens/mergelens/internal/catalog"
	"github.com/mergelens/mergelens/internal/reviewers"
	"github.com/mergelens/mergelens/internal/spec"
)

// engageReviewers finds who reviews the target, gets their consent, and builds the world.
func (r *ReviewSession) engageReviewers(ctx context.Context) error {
	first, second, err := r.findReviewers(ctx)
	if err != nil {
		return err
	}
	return r.engage(ctx, first, second)
}

type reviewerPair struct{ first, second reviewers.Resolved }

// findReviewers returns who reviews the target. The second reviewer may be zero.
func (r *ReviewSession) findReviewers(ctx context.Context) (first, second reviewers.Resolved, err error) {
	if r.found != nil {
		return r.found.first, r.found.second, nil
	}
	first, err = r.firstReviewer(ctx)
	if err == nil && !r.SkipReview { // all that a second reviewer does is to look for faults
		second, err = r.finder.FindSecondReviewer(ctx, r.target, first)
	}
	if first.NoFinders = r.SkipReview; err == nil {
		r.found = &reviewerPair{first, second}
	}
	return first, second, err
}

func (r *ReviewSession) engage(ctx context.Context, first, second reviewers.Resolved) error {
	if err := r.app.consentTo(ctx, r.finder, r.target, r.Consented, &first, &second); err != nil {
		return err
	}
	r.Consented = true // so that the user is asked only once
	if first.Consented {
		r.agreed = first.Recipient()
	}
	r.narrow(first, second)
	return nil
}

func (r *ReviewSession) firstReviewer(ctx context.Context) (reviewers.Resolved, error) {
	if r.SkipReview && r.SkipArch {
		return rulesAlone(), nil
	}
	found, err := r.finder.FindReviewer(ctx, r.target)
	if errors.Is(err, catalog.ErrNoModel) && r.Model == "" {
		r.app.User.Tell(err.Error() + "\nReviewing with the rules alone.")
		return rulesAlone(), nil
	}
	return found, err
}

func rulesAlone() reviewers.Resolved {
	return reviewers.Resolved{Spec: &spec.Reviewer{Type: "rules", Name: "default"}}
}
