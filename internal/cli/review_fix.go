package cli

import (
	"context"

	"github.com/mergelens/mergelens/internal/app"
)

// fixReview shows a review of the current checkout, and hands its findings to fix. As with
// fix, stdout gets only the edits or fix's document, so that it can be piped to `git apply`.
func (r *reviewRun) fixReview(ctx context.Context, result app.Review) error {
	if result.Result != app.Unchanged {
		r.stderr().Draft(result.Address, result.Title, *result.Draft)
	}
	r.sayResult(r.stderr(), result)
	opts := newFixOptions()
	opts.choices, opts.consented = r.Choices, r.Consented
	f, err := openFix(ctx, r.console, opts)
	if err != nil {
		return err
	}
	return f.work.Close(f.printResult(f.work.FixReview(ctx, result)))
}
