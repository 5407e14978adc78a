package github_test

import (
	"slices"
	"testing"

	"github.com/mergelens/mergelens/internal/testkit/slow"
)

func TestATeamsRequestIsEndedByAnotherOrByAReview(t *testing.T) {
	slow.Test(t)
	t.Parallel()
	w := newWorld(t)
	w.Join("acme/core")
	w.provider = connect(t, w.User, true)
	w.pull.Withdraw()
	request := func() string {
		w.pull.RequestFrom("acme/core")
		return w.read(t).Requests[0].ID
	}

	first := request()
	w.pull.RequestFrom("acme/other")
	equal(t, "ended while it is open", w.read(t).EndedRequests, nil)
	second := request()
	equal(t, "ended after another request", w.read(t).EndedRequests, []string{first})
	w.pull.ReviewByHand("Fine.")
	if ended := w.read(t).EndedRequests; !slices.Contains(ended, second) {
		t.Errorf("after a review, %q have ended, and %q is not among them", ended, second)
	}
}
