package github

import (
	"context"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/mergelens/mergelens/internal/providers"
)

// parallelRequests stays far below GitHub's limit on concurrent requests.
const parallelRequests = 4

// An answer is what GitHub said to one set of variables.
type answer[T any] struct {
	value T
	err   error

	set      variables
	viewerID string
	// unasked says that the whole request failed, so err may not be about this set.
	unasked bool
	// partial says that single sign-on hid some organizations.
	partial bool
}

// ask returns an answer for each set, in order.
func ask[T any](ctx context.Context, p *Provider, q query, sets ...variables) []answer[T] {
	answers := make([]answer[T], len(sets))
	pending := make([]*answer[T], len(sets))
	for i, set := range sets {
		answers[i].set, pending[i] = set, &answers[i]
	}
	var group errgroup.Group
	group.SetLimit(parallelRequests)
	for batch := range slices.Chunk(pending, q.batch) {
		group.Go(func() error {
			askBatch(ctx, p, q, batch)
			return nil
		})
	}
	_ = group.Wait() // the errors are in the answers
	return answers
}

func askOne[T any](ctx context.Context, p *Provider, q query, set variables) (T, error) {
	a := ask[T](ctx, p, q, set)[0]
	return a.value, a.err
}

// askBatch makes one request, and asks again, in halves, for whatever may have cost too much.
// GitHub ends a query after 10 s or at a limit of its own, and would end the same one again.
func askBatch[T any](ctx context.Context, p *Provider, q query, batch []*answer[T]) {
	sets := make([]variables, len(batch))
	for i, a := range batch {
		sets[i] = a.set
	}
	r, err := p.request(ctx, q, sets)
	var failed []*answer[T]
	for i, a := range batch {
		*a = answer[T]{set: a.set, err: err, unasked: err != nil}
		if err == nil {
			a.err = p.decode(r, alias(i), &a.value)
			a.viewerID, a.partial = r.viewerID, strings.HasPrefix(r.header.Get(ssoHeader), "partial-results")
		}
		if providers.KindOf(a.err) == providers.Unavailable {
			failed = append(failed, a)
		}
	}
	if len(batch) == 1 || len(failed) == 0 || err != nil && !p.isUp(ctx) {
		return
	}
	for half := range slices.Chunk(failed, (len(failed)+1)/2) {
		askBatch(ctx, p, q, half)
	}
}

// isUp tells a costly query from an outage, in which more requests would only do harm.
func (p *Provider) isUp(ctx context.Context) bool {
	_, err := p.Whoami(ctx)
	return providers.KindOf(err) != providers.Unavailable
}
