package simulation_test

import (
	"context"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/review"
)

func (drafter) Answer(context.Context, review.Job, review.Thread) (review.Answer, error) {
	return review.Answer{Stance: pr.Hold, Text: "The finding stands."}, nil
}
