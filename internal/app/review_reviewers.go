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
	first, err := r.firstReviewer(ctx)
	if err != nil {
		return err
	}
	var second reviewers.Resolved
	if !r.SkipReview { // all that a second reviewer does is to look for faults
		if second, err = r.finder.FindSecondReviewer(ctx, r.target, first); err != nil {
			return err
		}
	}
	if err := r.app.consentTo(ctx, r.finder, r.target, r.Consented, &first, &second); err != nil {
		return err
	}
	first.NoFinders = r.SkipReview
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
