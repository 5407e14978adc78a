package bitbucket

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/providers"
	"github.com/mergelens/mergelens/internal/providers/forgehttp"
)

// An observer gathers one observation.
type observer struct {
	*Provider

	query   providers.Query
	self    user
	counter *providers.CallCounter
	calls   int                 // that it may spend
	saving  bool                // a later run will have more
	tracked []pr.Ref            // whose repository has not had its turn
	watched map[string][]pr.Ref // by lower-case repository
	unread  []reading
	result  providers.Observation
}

// Observe implements [providers.Reader]. No search spans repositories, so it
// checks as many from the front as the allowance pays for.
func (p *Provider) Observe(ctx context.Context, q providers.Query) (providers.Observation, error) {
	self, err := p.user(ctx)
	if err != nil {
		return providers.Observation{}, err
	}
	o := observer{Provider: p, query: q, self: self, tracked: slices.Clone(q.Tracked), result: providers.Observation{UserID: self.UUID}}
	o.watched = byRepository(q.WatchedRefs())
	o.calls, o.saving = allowance(q, p.now())
	ctx, o.counter = providers.CountCalls(ctx)
	for _, repo := range q.Repositories {
		if o.left() < repositoryCost || len(o.unread) > 0 {
			break
		}
		if err := o.check(ctx, repo); err != nil {
			return providers.Observation{}, err
		}
	}
	if covered := len(o.result.Repositories); covered < len(q.Repositories) {
		o.result.Gaps = append(o.result.Gaps, fmt.Sprintf("This run covered %d of %d repositories, to stay within Bitbucket's hourly allowance. "+
			"The others come first in later runs.", covered, len(q.Repositories)))
	}
	o.readUrgent(ctx)
	return o.result, nil
}

func (o *observer) left() int { return o.calls - o.counter.Calls() }

func isIn(ref pr.Ref, repo string) bool { return strings.EqualFold(ref.Address.Repo, repo) }

// check reads as many of a repository's pull requests as the allowance pays for.
// It fails only for what would stop every repository.
func (o *observer) check(ctx context.Context, declared providers.Repository) error {
	repo, open, err := o.list(ctx, declared)
	switch {
	case providers.StopsAccount(err), ctx.Err() != nil:
		return cmp.Or(err, o.client.Explain(context.Cause(ctx)))
	case err != nil:
		o.result.Repositories = append(o.result.Repositories, providers.RepositoryStatus{Declared: declared.Name, Err: err})
		return nil //nolint:nilerr // it is in the status
	}

	listed := o.inScope(declared.Scope, open)
	changed := o.changed(ctx, declared, open)
	if declared.ListOnly {
		o.sight(declared, listed)
		listed = nil
	}
	due := o.due(declared, listed, changed)
	n := o.affordable(due)
	// One that is cut short stays first in line, unless it has had a whole run's calls.
	checked := n == len(due) || !o.saving && len(o.result.Repositories) == 0
	switch {
	case checked:
		n = max(n, min(1, len(due))) // so that no pull request is too costly ever to be read
		o.result.Repositories = append(o.result.Repositories, providers.RepositoryStatus{Declared: declared.Name, Name: repo.FullName, ID: repo.UUID})
	case o.saving:
		n = 0
	}
	o.read(ctx, due[:n])
	o.unread = due[n:]
	return nil
}

// sight notes pull requests as a search would show them.
func (o *observer) sight(declared providers.Repository, listed []pullRequest) {
	for _, raw := range listed {
		if seen := (providers.Sighting{Ref: o.ref(o.self, raw), Title: raw.Title}); raw.requests(o.self) {
			o.result.Elsewhere = append(o.result.Elsewhere, seen)
		} else {
			o.result.Beyond = append(o.result.Beyond, providers.Hit{Sighting: seen, Scope: declared.Scope})
		}
	}
}

// due returns what there is to read in a repository, with what is overdue first,
// and notes what is settled.
func (o *observer) due(declared providers.Repository, listed []pullRequest, changed []reading) []reading {
	var due []reading
	for _, ref := range slices.Concat(o.tracked, o.query.Answered) {
		if isIn(ref, declared.Name) && !slices.ContainsFunc(listed, func(p pullRequest) bool { return p.is(ref) }) &&
			!slices.ContainsFunc(due, func(r reading) bool { return r.Ref == ref }) {
			due = append(due, unlisted(ref))
		}
	}
	o.tracked = slices.DeleteFunc(o.tracked, func(ref pr.Ref) bool { return isIn(ref, declared.Name) })
	for _, raw := range listed {
		seen := providers.Sighting{Ref: o.ref(o.self, raw), Title: raw.Title}
		withdrawn := !raw.requests(o.self) && slices.ContainsFunc(o.query.Answered, raw.is)
		known := o.query.Settled[seen.Ref.Key]
		if raw.Source.Commit.Hash.names(known.Head) && raw.Destination.Branch.Name == known.BaseBranch && !withdrawn && !hasKey(changed, seen.Ref.Key) {
			o.result.Settled = append(o.result.Settled, seen)
		} else {
			due = append(due, reading{Sighting: seen, raw: &raw, cost: raw.cost(o.self)})
		}
	}
	for _, r := range changed {
		if !hasKey(due, r.Ref.Key) {
			due = append(due, r)
		}
	}
	place := func(r reading) int {
		if i := slices.Index(declared.Overdue, r.Ref.Address.Number); i >= 0 {
			return i
		}
		return len(declared.Overdue)
	}
	slices.SortStableFunc(due, func(a, b reading) int { return cmp.Compare(place(a), place(b)) })
	return due
}

// affordable counts the readings, from the first, that the calls left pay for.
func (o *observer) affordable(due []reading) int {
	left := o.left() - tipCost
	for i, r := range due {
		if left -= r.cost; left < 0 {
			return i
		}
	}
	return len(due)
}

// readUrgent reads what cannot wait for its repository's turn, and names the rest.
func (o *observer) readUrgent(ctx context.Context) {
	for _, ref := range o.tracked {
		o.unread = append(o.unread, unlisted(ref))
	}
	var urgent []reading
	for _, r := range o.unread {
		hasTurn := slices.ContainsFunc(o.query.Repositories, func(repo providers.Repository) bool { return isIn(r.Ref, repo.Name) })
		if hasTurn && !slices.ContainsFunc(o.query.Urgent, func(a pr.Address) bool { return a.Covers(r.Ref.Address) }) {
			o.result.Unread = append(o.result.Unread, r.Sighting)
		} else {
			urgent = append(urgent, r)
		}
	}
	o.read(ctx, urgent)
}

func (p pullRequest) is(ref pr.Ref) bool {
	return p.ID.String() == string(ref.Address.Number) && (ref.Key.RepoID == "" || ref.Key.RepoID == p.Destination.Repository.UUID)
}

// list returns a repository's open pull requests, or only the requested ones if no others matter.
func (o *observer) list(ctx context.Context, declared providers.Repository) (repository, []pullRequest, error) {
	filter := isOpen
	if declared.Scope == providers.Requested {
		filter += fmt.Sprintf(" AND reviewers.uuid=%q", o.self.UUID)
	}
	all, err := o.pullRequests(ctx, declared.Name, filter)
	if err != nil {
		return repository{}, nil, err
	}
	if len(all) == 0 {
		repo, err := forgehttp.Get[repository](ctx, o.client, repoPath(declared.Name))
		return repo, nil, err
	}
	return all[0].Destination.Repository, all, nil
}

const isOpen = `state="OPEN"`

func (p *Provider) pullRequests(ctx context.Context, repo, filter string) ([]pullRequest, error) {
	// Sorted by id, so that an update cannot move one to a page that has been read.
	query := url.Values{"q": {filter}, "sort": {"id"}, "fields": {"+values.reviewers,+values.participants"}, "pagelen": {"50"}}
	return list[pullRequest](ctx, p, withQuery(repoPath(repo)+"/pullrequests", query))
}

// inScope returns the pull requests that matter, with those that matter most first.
func (o *observer) inScope(scope providers.Scope, all []pullRequest) []pullRequest {
	slices.SortStableFunc(all, func(a, b pullRequest) int { return b.UpdatedOn.Compare(a.UpdatedOn) })
	var requested, others []pullRequest
	for _, p := range all {
		switch {
		case p.requests(o.self):
			requested = append(requested, p)
		case scope == providers.All, scope == providers.Followed && !p.participant(o.self).On.IsZero():
			others = append(others, p)
		}
	}
	return append(requested, others...)
}

// A reading is a pull request that is yet to be read.
type reading struct {
	providers.Sighting

	raw  *pullRequest // if a list had it
	cost int
	// onlyWatched says that nothing else asks for it, so it is no failure if it has gone.
	onlyWatched bool
}

func unlisted(ref pr.Ref) reading {
	return reading{Sighting: providers.Sighting{Ref: ref}, cost: trackedCost}
}

// read adds pull requests to the observation, each once.
func (o *observer) read(ctx context.Context, readings []reading) {
	var wanted []reading
	var watched []pr.Ref
	for _, r := range readings {
		if r.onlyWatched {
			watched = append(watched, r.Ref)
		} else {
			wanted = append(wanted, r)
		}
	}
	providers.ReadEach(&o.result, wanted, func(r reading) pr.Address { return r.Ref.Address }, func(r reading) (pr.PullRequest, error) {
		if r.raw == nil {
			return o.PullRequest(ctx, r.Ref)
		}
		return o.complete(ctx, o.self, *r.raw)
	})
	o.result.ReadWatched(ctx, o.Provider, watched)
}
