package simulation_test

import (
	"context"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/providers"
	"github.com/mergelens/mergelens/internal/review"
)

func (l locator) Trace(_ context.Context, _ providers.Reader, p pr.PullRequest, posted []review.Posted) (map[pr.Digest]review.Trace, error) {
	traces := map[pr.Digest]review.Trace{}
	for _, f := range posted {
		traces[f.ID] = review.Trace{Code: pr.CodeChanged}
		if sameCode(f.Baseline.Head, p.Head, f.Line) {
			traces[f.ID] = review.Trace{Code: pr.CodeUnchanged, Path: f.Path, Line: f.Line}
		}
	}
	return traces, nil
}
