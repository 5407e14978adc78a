package reconcile

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/mergelens/mergelens/internal/plan"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/providers"
	"github.com/mergelens/mergelens/internal/state"
	"github.com/mergelens/mergelens/internal/sys/secret"
)

// saveListings stores what the inbox shows of an account. It asks the forge nothing, and
// writes only what has changed, so an idle run writes nothing.
func (p *Run) saveListings(ctx context.Context, o *observer) error {
	var change state.ListingChange
	planned := map[string]bool{}
	for _, entries := range [][]plan.Entry{p.whole.Changes, p.whole.Unchanged} {
		for _, e := range entries {
			if e.Account != o.account.String() || e.Unseen {
				continue
			}
			planned[listingOf(e).ID()] = true
			if err := p.addChange(ctx, &change, e); err != nil {
				return err
			}
		}
	}
	due, err := o.Store.Due(ctx, o.account.String())
	if err != nil {
		return err
	}
	for _, l := range due {
		if !planned[l.ID()] && o.wouldHaveShown(l) {
			change.Remove = append(change.Remove, l)
		}
	}
	return o.Store.ChangeListings(ctx, change)
}

// addChange adds what an entry changes in its listing.
func (p *Run) addChange(ctx context.Context, change *state.ListingChange, e plan.Entry) error {
	stored, err := p.world.Store.Listing(ctx, listingOf(e).ID())
	if err != nil {
		return err
	}
	fresh, wanted := p.relist(e, stored)
	if c := e.Case; c != nil && c.Unread && stored.Account == "" {
		record, err := p.world.Store.Record(ctx, c.PullRequest.Key)
		if err != nil {
			return err
		}
		// Without a record, it can only have been found as one to review.
		fresh.Ref, fresh.Due, fresh.Reason, wanted = c.PullRequest.Ref, pr.ReviewDue, e.Reason, !record.Exists()
	}
	switch {
	case wanted && fresh != stored:
		change.Save = append(change.Save, fresh)
	case !wanted && stored.Account != "":
		change.Remove = append(change.Remove, stored)
	}
	return nil
}

// listingOf returns a listing with no more than an entry's name.
func listingOf(e plan.Entry) pr.Listing {
	l := pr.Listing{Account: e.Account, Title: e.Title}
	_ = l.Address.UnmarshalText([]byte(e.Address)) // the entry of an account has no address
	return l
}

// relist brings a listing, which may be zero, up to date with an entry.
func (p *Run) relist(e plan.Entry, stored pr.Listing) (l pr.Listing, wanted bool) {
	listed, c := stored.Account != "", e.Case
	if l = stored; !listed {
		l = listingOf(e)
		l.Workspace = p.world.Workspace.Path
	}
	if c == nil || c.Unread {
		switch {
		case e.Status == plan.Blocked:
			l.Due, l.Reason = pr.RepairDue, p.redact(e.Reason)
		case e.Status != plan.Deferred: // otherwise nothing new is known
			l.Due, l.Reason = "", ""
		}
		return l, l.Due != "" || listed && l.Key != pr.Key{}
	}

	l = l.Showing(c.PullRequest)
	l.Replies = e.Replies
	if !c.SkipTrigger && !c.ReleaseHeld { // those commands do not ask whether a review is due
		l.Due, l.Reason = p.due(e)
	}
	d, drafted := c.Record.Newest()
	// A past review gains a listing only in a refresh, or idle runs would write one for each.
	awaitsVerdict := c.HasPosts() && !c.Answered() && (listed || p.refreshing)
	return l, c.Record.RetiredAt.IsZero() && (drafted && d.Waits() || awaitsVerdict) ||
		l.Due != "" || l.Replies > 0 || e.Action == plan.Review || e.Action == plan.Retire
}

func (p *Run) due(e plan.Entry) (due pr.Due, reason string) {
	switch {
	case e.Status == plan.Blocked:
		return pr.RepairDue, p.redact(e.Reason)
	case e.Status == plan.Deferred && e.Review == nil:
		return pr.ReviewDue, p.redact(e.Reason)
	case e.Action == plan.Review:
		if failures := e.Case.Record.Failures(e.Head); len(failures) > 0 && failures[len(failures)-1].Error != "" {
			reason = failedReason + p.redact(failures[len(failures)-1].Error)
		}
		return pr.ReviewDue, reason
	default:
		return "", ""
	}
}

const failedReason = "the last attempt failed: "

func (p *Run) redact(text string) string { return secret.Redact(text, p.world.Secrets()...) }

// wouldHaveShown reports whether this run would have had an entry for a listing, if
// something were still due there.
func (o *observer) wouldHaveShown(l pr.Listing) bool {
	repo := l.Address.Repository().Fold()
	switch {
	case o.options.SkipUpkeep || o.account.Err != nil || o.account.Pause.Lasts(o.Clock.Now()):
		return false
	case l.Address.Repo == "":
		return !o.observedAt.IsZero()
	case !o.options.Wants(l.Address):
		return false
	case !o.isQueried(repo): // it may be another workspace's
		return l.Workspace == o.Workspace.Path && len(o.options.Targets) == 0
	case l.Address.Number == "":
		return true
	}
	seen := o.account.Seen
	if slices.ContainsFunc(seen.PullRequests, func(p pr.PullRequest) bool { return p.Key == l.Key }) {
		return true
	}
	if i := slices.IndexFunc(seen.Repositories, func(s providers.RepositoryStatus) bool { return strings.EqualFold(s.Declared, repo.Repo) }); i >= 0 {
		return seen.Repositories[i].Err == nil && len(seen.Gaps) == 0
	}
	// A forge that lists all of the user's requests need not have checked the repository.
	return l.Requested && !o.forge.Capabilities().Rationed && len(seen.Gaps) == 0
}

// listOutcomes notes the reviews that turned out to be blocked, or that failed. The
// outcomes matter more than a failure to note them.
func (p *Run) listOutcomes(ctx context.Context, outcomes []plan.Outcome) {
	var change state.ListingChange
	var failure error
	for _, o := range outcomes {
		blocked := o.Result == plan.Result(plan.Blocked)
		if !blocked && o.Result != plan.Failed || ctx.Err() != nil {
			continue
		}
		l, err := p.world.Store.Listing(ctx, listingOf(plan.Entry{Account: o.Account, Address: o.Address}).ID())
		if failure = errors.Join(failure, err); l.Due == "" {
			continue
		}
		if l.Reason = failedReason + o.Reason; blocked {
			l.Due, l.Reason = pr.RepairDue, o.Reason
		}
		change.Save = append(change.Save, l)
	}
	if err := errors.Join(failure, p.world.Store.ChangeListings(ctx, change)); err != nil {
		p.world.Log.Warn("inbox not updated", "error", err)
	}
}
