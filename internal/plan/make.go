package plan

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/providers"
)

// Make decides what to do about everything in the input.
func Make(in Input) Plan {
	p := Empty()
	for _, account := range in.Accounts {
		for _, e := range newAccountPlanner(in, account).entries() {
			p.Add(e)
		}
		if len(account.Repositories) == 0 {
			p.Warnings = append(p.Warnings, fmt.Sprintf("%s has no repository block, so its requests were not looked up", account))
		}
		for _, gap := range account.Seen.Gaps {
			p.Warnings = append(p.Warnings, fmt.Sprintf("%s: %s", account, gap))
		}
	}
	p.Changes = answersLast(fairOrder(p.Changes))
	p.limitReviews(in.Today)
	explainReplies(p.Changes)
	explainReplies(p.Unchanged)
	if e, ok := in.Schedule.entry(); ok {
		p.Add(e)
		if e.Action == Create || e.Action == Update {
			p.Warnings = append(p.Warnings, in.Schedule.Warnings...)
		}
	}
	slices.SortStableFunc(p.Unchanged, func(a, b Entry) int {
		return cmp.Or(cmp.Compare(urgency(a.Status), urgency(b.Status)), cmp.Compare(b.Replies, a.Replies), strings.Compare(a.Address, b.Address))
	})
	return p
}

func urgency(s Status) int {
	return slices.Index([]Status{Blocked, Held, Deferred, Skipped, UpToDate}, s)
}

// answersLast lets no answer take a review's place in the day's limits.
func answersLast(changes []Entry) []Entry {
	answers := slices.DeleteFunc(slices.Clone(changes), func(e Entry) bool { return e.Action != Answer })
	return append(slices.DeleteFunc(changes, func(e Entry) bool { return e.Action == Answer }), answers...)
}

// limitReviews defers the reviews and answers that today has no room for.
func (p *Plan) limitReviews(today pr.Spend) {
	p.Changes = slices.DeleteFunc(p.Changes, func(e Entry) bool {
		if e.Action != Review && e.Action != Answer {
			return false
		}
		e.Case.Today = today
		room := e.Case.WithinDailyLimits(today)
		switch {
		case !room.Holds && e.Action == Answer:
			p.Unchanged = append(p.Unchanged, e.Case.Decide())
		case !room.Holds:
			p.Unchanged = append(p.Unchanged, e.LeftAlone(room.Status, room.Detail))
		case e.Action == Answer:
			today.Reviews += e.ModelRuns
		default:
			today.Reviews++
		}
		return !room.Holds
	})
}

// An accountPlanner makes the entries of one account.
type accountPlanner struct {
	in       Input
	account  Account
	declared map[string]*Repository // by folded name, as an account has one host
	pinned   map[string]*Repository // by id
	stopped  map[*Repository]Entry  // those in which nothing may happen
}

func newAccountPlanner(in Input, account Account) *accountPlanner {
	n := len(account.Repositories)
	a := &accountPlanner{
		in: in, account: account,
		declared: make(map[string]*Repository, n), pinned: make(map[string]*Repository, n), stopped: map[*Repository]Entry{},
	}
	for _, repo := range account.Repositories {
		a.declared[repo.Address().Fold().Repo] = repo
		if repo.PinnedID != "" {
			a.pinned[repo.PinnedID] = repo
		}
	}
	return a
}

func (a *accountPlanner) entries() []Entry {
	a.checkRepositories()
	var entries []Entry
	for _, repo := range a.account.Repositories {
		if e, ok := a.stopped[repo]; ok && a.in.Wants(repo.Address()) {
			entries = append(entries, e)
		}
	}
	name := a.account.String()
	switch {
	case a.account.Pause.Lasts(a.in.Now):
		return append(entries, a.leftAlone(name, Deferred, PausedReason(a.account.Pause, a.in.Now)))
	case a.account.Err != nil:
		return append(entries, a.failure(name, a.account.Err))
	}
	for _, p := range a.account.Seen.PullRequests {
		if e, ok := a.decide(p); ok {
			entries = append(entries, e)
		}
	}
	for _, s := range a.account.Seen.Settled {
		if a.covers(s.Ref.Address) {
			entries = append(entries, a.settled(s))
		}
	}
	for _, s := range a.account.Seen.Unread {
		if a.covers(s.Ref.Address) {
			entries = append(entries, a.unread(s))
		}
	}
	for _, s := range a.account.Seen.Elsewhere {
		if a.in.Wants(s.Ref.Address) {
			entries = append(entries, a.outsider(s.Ref, s.Title))
		}
	}
	for _, u := range a.account.Seen.Unreadable {
		if _, stopped := a.stopped[a.repositoryOf(u.Address)]; !stopped && a.in.Wants(u.Address) {
			entries = append(entries, a.unreadable(u))
		}
	}
	return a.addWaiting(entries)
}

func (a *accountPlanner) repositoryOf(address pr.Address) *Repository {
	if address.Host != a.account.Host {
		return nil
	}
	return a.declared[address.Fold().Repo]
}

// covers reports whether an address is wanted, and in a repository that is being reviewed.
func (a *accountPlanner) covers(address pr.Address) bool {
	repo := a.repositoryOf(address)
	_, stopped := a.stopped[repo]
	return repo != nil && !stopped && a.in.Wants(address)
}

func (a *accountPlanner) settled(s providers.Sighting) Entry {
	known := a.account.Settled[s.Ref.Key]
	e := a.leftAlone(s.Ref.Address.String(), UpToDate, reviewedAt(known.Head))
	e.Title, e.URL, e.Head = s.Title, known.URL, known.Head
	return e
}

func (a *accountPlanner) unread(s providers.Sighting) Entry {
	c := &Case{Repository: a.repositoryOf(s.Ref.Address), PullRequest: pr.PullRequest{Ref: s.Ref, Title: s.Title}, Unread: true}
	return c.Decide()
}

func (a *accountPlanner) decide(p pr.PullRequest) (Entry, bool) {
	repo := a.repositoryOf(p.Address)
	if !a.in.Wants(p.Address) {
		return Entry{}, false
	}
	if _, stopped := a.stopped[repo]; stopped || repo == nil {
		return a.outsider(p.Ref, p.Title), p.State == pr.Open && len(p.Requests) > 0
	}
	c := &Case{
		Repository: repo, PullRequest: p, Record: a.account.Records[p.Key], MergeBase: a.account.MergeBases[p.Key],
		Outgrown: a.account.Outgrown[p.Key], ThreadsErr: a.account.ThreadsErr[p.Key],
		Limits: a.in.Limits, Today: a.in.Today, Now: a.in.Now, Policy: a.in.Policy,
		Replace: slices.ContainsFunc(a.in.Replace, func(r pr.Address) bool { return r.Covers(p.Address) }),
	}
	return c.Decide(), p.State == pr.Open || c.Record.Exists()
}

// outsider accounts for a request in a repository that is not being reviewed.
func (a *accountPlanner) outsider(ref pr.Ref, title string) Entry {
	e := a.leftAlone(ref.Address.String(), Skipped, "its repository is not declared for this account")
	e.Title = title
	if stop, ok := a.stopped[cmp.Or(a.repositoryOf(ref.Address), a.pinned[ref.Key.RepoID])]; ok {
		reason := fmt.Sprintf("its repository, %s, is %s", stop.Address, stop.Status)
		if stop.NeedsConsent != "" {
			reason += "; run `mergelens consent`"
		}
		return e.LeftAlone(stop.Status, reason)
	}
	return e
}

func (a *accountPlanner) unreadable(u providers.Unreadable) Entry {
	e := a.failure(u.Address.String(), u.Err)
	if providers.KindOf(u.Err) == providers.NotFound {
		// It may be gone or only hidden, so it is neither retired nor a failure.
		e.Failed = false
		e.Reason += fmt.Sprintf("; if it was deleted, `mergelens state rm %s` forgets it", u.Address.Short())
	}
	return e
}

func (a *accountPlanner) leftAlone(address string, status Status, reason string) Entry {
	return Entry{Address: address, Account: a.account.String(), Status: status, Reason: reason}
}

func (a *accountPlanner) failure(address string, err error) Entry {
	e := a.leftAlone(address, Blocked, err.Error())
	if providers.Passing(err) {
		e.Status = Deferred
	}
	if missing, ok := errors.AsType[consentError](err); ok {
		e.NeedsConsent = missing.reviewer
	}
	e.Failed = true
	return e
}
