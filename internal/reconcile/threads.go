package reconcile

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/mergelens/mergelens/internal/apply"
	"github.com/mergelens/mergelens/internal/plan"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/providers"
	"github.com/mergelens/mergelens/internal/state"
)

// rereadAfter is how long the threads of an unchanged pull request are left unread. A forge
// shows no change for a reaction or a resolution, so each run reads one such pull request again.
const rereadAfter = time.Hour

// reopenableFor is how long runs look out for the reopening of a closed pull request. No search
// shows that, unless a review is requested again.
const reopenableFor = 30 * 24 * time.Hour

// A threadWatch is what an observer knows of the threads of our findings.
type threadWatch struct {
	watches  map[pr.Key]providers.Watch
	renamed  map[pr.Key]pr.Ref         // those that the state has under a former name
	recheck  pr.Key                    // one with unanswered replies, which may have been resolved since
	closed   pr.Subject                // one that may have been reopened
	readings map[pr.Key]*apply.Reading // by this run
	behind   map[pr.Key]bool           // they have changed, and this run has not read them
}

// watch finds the pull requests that the forge is to watch for changes. It returns those
// that must be read in any case.
func (o *observer) watch(ctx context.Context) (tracked []pr.Subject, err error) {
	name := o.account.String()
	watched, err := o.Store.Watched(ctx, name)
	if err != nil {
		return nil, err
	}
	o.threads.watches = map[pr.Key]providers.Watch{}
	for _, w := range watched {
		if ref, renamed := o.threads.renamed[w.Key]; renamed {
			w.Ref = ref
		}
		if o.mayRead(w.Ref) {
			o.threads.watches[w.Key] = watchOf(w, o.Clock.Now())
		}
	}
	answerable, err := o.readWaiting(ctx)
	if err != nil {
		return nil, err
	}
	owed, err := o.owedReviews(ctx)
	return append(answerable, owed...), err
}

// watchOf says how to tell that a pull request has changed. A state can have hundreds whose
// threads were never read, and those can have a reply only if they changed after our review.
// A recent review is read in any case, because the forge's clock may differ from ours.
func watchOf(w state.Watched, now time.Time) providers.Watch {
	watch := providers.Watch{Ref: w.Ref, UpdatedAt: w.UpdatedAt}
	if w.ReadAt.IsZero() && now.Sub(w.PostedAt) > rereadAfter {
		watch.ReviewedAt = w.PostedAt
	}
	return watch
}

// readWaiting tells the planner of the replies that earlier runs saw. It returns the pull
// requests that are due a drafted answer.
func (o *observer) readWaiting(ctx context.Context) (answerable []pr.Subject, err error) {
	replied, err := o.Store.Replies(ctx, o.account.String())
	if err != nil || len(replied) == 0 {
		return nil, err
	}
	now := o.Clock.Now()
	today, err := o.Store.Spent(ctx, plan.StartOfDay(now))
	if err != nil {
		return nil, err
	}
	o.account.Waiting = nil
	for _, r := range replied {
		repo := o.repositoryOf(r.Address)
		if r.Replies == 0 || repo == nil || !o.mayRead(r.Ref) {
			continue
		}
		record, err := o.Store.Record(ctx, r.Key)
		if err != nil {
			return nil, err
		}
		c := plan.Case{
			Repository: repo, Record: record, PullRequest: pr.PullRequest{Ref: r.Ref, Head: r.Head, State: record.Conversation.State},
			Limits: o.Workspace.Limits, Today: today, Now: now, Policy: o.options.Policy,
		}
		if c.MayDraftAnswers().Holds {
			answerable = append(answerable, r.Subject)
		}
		if len(record.Conversation.Unanswered()) > 0 {
			o.account.Waiting = append(o.account.Waiting, pr.Record{Subject: r.Subject, Conversation: record.Conversation})
		}
	}
	return answerable, nil
}

// owedReviews returns the pull requests whose review is still due, though a reply of ours
// has cleared the request. No search finds them.
func (o *observer) owedReviews(ctx context.Context) (owed []pr.Subject, err error) {
	due, err := o.Store.Due(ctx, o.account.String())
	if err != nil {
		return nil, err
	}
	for _, l := range due {
		if _, watched := o.threads.watches[l.Key]; !watched || l.Requested {
			continue
		}
		record, err := o.Store.Record(ctx, l.Key)
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(record.Posts, func(p pr.Post) bool { return p.Status == pr.Replied && len(p.Requests) > 0 }) {
			owed = append(owed, record.Subject)
		}
	}
	return owed, nil
}

// pickRecheck gives a place in the rotation to the pull request with unanswered replies that
// was read longest ago. A person who has just resolved a thread expects the plan to show that.
func (o *observer) pickRecheck() []pr.Subject {
	if len(o.account.Waiting) == 0 || o.options.Unattended {
		return nil
	}
	oldest := slices.MinFunc(o.account.Waiting, func(a, b pr.Record) int { return a.Conversation.ReadAt.Compare(b.Conversation.ReadAt) })
	o.threads.recheck = oldest.Key
	return []pr.Subject{oldest.Subject}
}

// pickClosed gives a place in the rotation to one closed pull request with our findings.
func (o *observer) pickClosed(ctx context.Context) ([]pr.Subject, error) {
	now := o.Clock.Now()
	closed, err := o.Store.Reopenable(ctx, o.account.String(), now.Add(-reopenableFor), now.Add(-rereadAfter))
	if len(closed) > 0 {
		o.threads.closed = closed[0]
	}
	return closed, err
}

// dropStillClosed leaves that pull request out of the plan if it is still closed, or is gone.
func (o *observer) dropStillClosed() {
	seen, closed := &o.account.Seen, o.threads.closed
	if closed.Key == (pr.Key{}) {
		return
	}
	seen.PullRequests = slices.DeleteFunc(seen.PullRequests, func(p pr.PullRequest) bool {
		_, interrupted := o.account.Records[p.Key].InFlight()
		return p.Key == closed.Key && p.State == pr.Closed && !interrupted
	})
	seen.Unreadable = slices.DeleteFunc(seen.Unreadable, func(u providers.Unreadable) bool {
		return u.Address.Fold() == closed.Address.Fold() && providers.KindOf(u.Err) == providers.NotFound
	})
}

func (o *observer) repositoryOf(a pr.Address) *plan.Repository {
	i := slices.IndexFunc(o.account.Repositories, func(r *plan.Repository) bool { return !r.IsPattern() && r.Address().Covers(a) })
	if i < 0 {
		return nil
	}
	return o.account.Repositories[i]
}

// readThreads puts fresh conversations in the planner's records. It stores nothing.
func (o *observer) readThreads(ctx context.Context) error {
	o.dropStillClosed()
	var limited error // once the rate limit is reached, no further read is tried
	for _, p := range o.dueThreads() {
		record, reading, err := o.account.Records[p.Key], apply.Reading{}, limited
		if limited == nil {
			reading, err = o.ReadThreads(ctx, o.repositoryOf(p.Address), p, record)
		}
		switch {
		case err == nil:
			record.Conversation = reading.Conversation
			o.account.Records[p.Key], o.threads.readings[p.Key] = record, &reading
		case p.State == pr.Open:
			o.account.Seen.Gaps = append(o.account.Seen.Gaps, fmt.Sprintf("Replies on %s may be missing, because this run could not %v.", p.Address.Short(), err))
		case providers.KindOf(err) != providers.NotFound:
			o.account.ThreadsErr[p.Key] = err
		}
		if o.threads.behind[p.Key] = err != nil; providers.KindOf(err) == providers.RateLimited {
			limited = err
		}
	}
	return o.NotePause(ctx, o.account.String(), limited)
}

// dueThreads returns the pull requests whose threads have changed, and one of the others.
func (o *observer) dueThreads() (due []pr.PullRequest) {
	var stale []pr.PullRequest
	readAt := func(p pr.PullRequest) time.Time { return o.account.Records[p.Key].Conversation.ReadAt }
	for _, p := range o.account.Seen.PullRequests {
		repo, record := o.repositoryOf(p.Address), o.account.Records[p.Key]
		if repo == nil || repo.Err != nil || !o.mayRead(p.Ref) || !plan.HasFindings(p, record) {
			continue
		}
		switch age := o.Clock.Now().Sub(readAt(p)); {
		case p.State != pr.Open && (!record.Exists() || !record.RetiredAt.IsZero()) && p.Key != o.threads.closed.Key:
		case o.options.SkipUpkeep, o.options.ReleaseHeld && p.State == pr.Open:
			o.threads.behind[p.Key] = o.threadsChanged(p, record) // these commands show no replies
		case o.threadsChanged(p, record), p.Key == o.threads.recheck, o.isNamed(p.Address):
			due = append(due, p)
		case age > rereadAfter || age < 0:
			stale = append(stale, p)
		}
	}
	if len(stale) == 0 {
		return due
	}
	return append(due, slices.MinFunc(stale, func(a, b pr.PullRequest) int {
		return cmp.Or(readAt(a).Compare(readAt(b)), b.UpdatedAt.Compare(a.UpdatedAt))
	}))
}

func (o *observer) isNamed(a pr.Address) bool {
	return slices.ContainsFunc(o.options.Targets, func(target pr.Address) bool { return target.Number != "" && target.Covers(a) })
}

func (o *observer) threadsChanged(p pr.PullRequest, record pr.Record) bool {
	c := record.Conversation
	if p.State != pr.Open || !record.Exists() {
		return true
	}
	if c.ReadAt.IsZero() {
		// A state may have thousands that were never read. Unless they change, they take turns.
		w, watched := o.threads.watches[p.Key]
		return watched && !w.UpdatedAt.Equal(p.UpdatedAt.Truncate(time.Millisecond))
	}
	return !c.UpdatedAt.Equal(p.UpdatedAt) || c.Head != p.Head || c.State != p.State
}

// saveThreads completes and stores what readThreads saw. A closed pull request whose reading
// stays incomplete is not retired.
func (o *observer) saveThreads(ctx context.Context, entries []plan.Entry) error {
	ctx, charge := o.CountCalls(ctx, o.account.Account)
	defer charge()
	for _, e := range entries {
		c := e.Case
		if c == nil || c.Repository.Account != o.account.Account || o.threads.readings[c.PullRequest.Key] == nil {
			continue
		}
		reading := o.threads.readings[c.PullRequest.Key]
		if c.ThreadsErr = o.Complete(ctx, reading); c.ThreadsErr != nil {
			o.Log.Warn("conversation not read in full", "address", e.Address, "error", c.ThreadsErr)
		}
		if err := errors.Join(o.Store.SaveConversation(ctx, c.PullRequest.Key, reading.Conversation), o.NotePause(ctx, e.Account, c.ThreadsErr)); err != nil {
			return err
		}
	}
	return nil
}
