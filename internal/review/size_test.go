package review_test

import (
	"context"
	"errors"
	"testing"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/review"
	"github.com/mergelens/mergelens/internal/testkit/reviewertest"
	"github.com/mergelens/mergelens/internal/testkit/slow"
)

func TestOnlyLinesThatAModelReadsCountTowardsTheLimit(t *testing.T) {
	slow.Test(t)
	t.Parallel()
	f := newFixture(t,
		files{"a.go": numbered(60), ".gitattributes": "api.pb.go linguist-generated\n"},
		files{"a.go": edit(numbered(60), 5), "yarn.lock": numbered(50_001), "api.pb.go": numbered(90), "dist/app.js": numbered(90)})
	f.Repository.Ignore, f.MaxChangedLines = []string{"dist/"}, 2
	equal(t, f.review(reviewertest.Reports("Edits a step.")).Read, 1)

	f.MaxChangedLines, f.audit = 1, new(auditLog)
	_, err := f.run(t.Context(), nil)
	tooLarge, _ := errors.AsType[*review.TooLargeError](err)
	equal(t, tooLarge, &review.TooLargeError{Lines: 2, Limit: 1})
	equal(t, len(f.audit.rows()), 0)
}

func TestEveryRunThatStartedIsOnRecord(t *testing.T) {
	t.Parallel()
	f := oneEdit(t)
	_, err := f.run(t.Context(), reviewertest.Reports("Edits a step.", claim(5, pr.Major, "It is wrong.")))
	equal(t, err, nil)
	equal(t, len(f.audit.rows()), 2) // a finder and the verifier

	_, err = f.run(t.Context(), func(context.Context, *client) (string, error) { return "", errors.New("it crashed") })
	failsWith(t, err, "it crashed")
	equal(t, len(f.audit.rows()), 3)
}
