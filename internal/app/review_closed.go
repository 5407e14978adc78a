package app

import (
	"context"
	"errors"
	"fmt"

	"github.com/mergelens/mergelens/internal/plan"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/providers"
	"github.com/mergelens/mergelens/internal/reconcile"
	"github.com/mergelens/mergelens/internal/snapshot"
	"github.com/mergelens/mergelens/internal/state"
	"github.com/mergelens/mergelens/internal/sys/home"
)

// These are the results of reviewing a pull request that is not open, which is only printed.
const (
	OfMerged = plan.Result(pr.Merged)
	OfClosed = plan.Result(pr.Closed)
)

// foundClosed reports whether planning found no open pull request to work on. A CI job has
// nothing to do then, and -post still settles a post that was interrupted.
func (r *ReviewSession) foundClosed(pass *reconcile.Run, err error) bool {
	var e plan.Entry
	if err == nil {
		e, err = pass.Sole()
	}
	switch {
	case r.Job != nil:
		return false
	case err != nil:
		return errors.Is(err, reconcile.ErrNotOpen)
	}
	return e.Case != nil && !e.Case.Unread && e.Case.PullRequest.State != pr.Open && (!r.Post || e.Action != plan.Resume)
}

// closed reviews a merged or closed pull request as it was. It stores no draft and no record.
func (r *ReviewSession) closed(ctx context.Context, forge providers.Reader) (reconcile.Review, error) {
	p, err := r.readClosed(ctx, forge)
	if err != nil {
		return reconcile.Review{}, err
	}
	head, mergeBase, err := providers.LastDiff(ctx, forge, p)
	if err != nil {
		return reconcile.Review{}, err
	}
	// No later run would clear this pull request from the shared cache.
	scratch, err := home.NewTemp("closed")
	if err != nil {
		return reconcile.Review{}, err
	}
	defer scratch.Remove()
	r.cache = snapshot.Cache{Dir: scratch.Dir}

	// Labels, CI, reviews, comments and the base's present rules may all give the answer away.
	asItWas := pr.PullRequest{
		Ref: p.Ref, URL: p.URL, Title: p.Title, Body: p.Body, Author: p.Author, State: pr.Open, Past: true, Fork: p.Fork,
		Head: head, HeadBranch: p.HeadBranch, Base: mergeBase, BaseBranch: p.BaseBranch,
	}
	result, err := r.reviewOnce(ctx, asItWas, mergeBase, forge)
	if result.Result == plan.Drafted {
		result.Result = plan.Result(p.State)
	}
	return result, err
}

// readClosed reads the target, and fails unless it may be reviewed as a closed pull request.
func (r *ReviewSession) readClosed(ctx context.Context, forge providers.Reader) (pr.PullRequest, error) {
	address := r.target.Address
	p, err := forge.PullRequest(ctx, pr.Ref{Address: address})
	switch {
	case providers.KindOf(err) == providers.NotFound:
		return p, fmt.Errorf("%s does not exist, or is hidden from the account; check the address and the token", address)
	case err != nil:
		return p, err
	case p.State == pr.Open:
		return p, fmt.Errorf("%s was opened while it was being read; try again", address)
	case r.Post:
		return p, fmt.Errorf("nothing is posted on %s, because it was %s; leave out -post to print a review of it", address, p.State)
	}
	return p, r.checkPin(ctx, state.Pin{Account: r.target.Repository.Account.String(), Repository: address.Repository(), ID: p.Key.RepoID})
}
