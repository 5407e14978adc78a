package reconcile

import (
	"context"
	"slices"
	"time"

	"github.com/mergelens/mergelens/internal/plan"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/providers"
	"github.com/mergelens/mergelens/internal/spec"
)

// These are how many of an account's finished pull requests one run looks up, to
// see whether they have closed or have the user's verdict. They keep an idle run cheap.
const (
	rotationSize       = 10
	costlyRotationSize = 2
)

// wantedRepositories leaves out what has no consent: the forge is not even asked about it.
func (o *observer) wantedRepositories() []*plan.Repository {
	return slices.DeleteFunc(slices.Clone(o.account.Repositories), func(r *plan.Repository) bool {
		return r.IsPattern() || r.Err != nil || !o.options.Wants(r.Address())
	})
}

// query works out from the state what to ask the forge.
func (o *observer) query(ctx context.Context, repos []*plan.Repository, waiting []pr.Subject, approved []plan.Entry) (q providers.Query, err error) {
	name, can := o.account.String(), o.forge.Capabilities()
	q.Scheduled = o.options.Unattended
	if q.Spent, err = o.Store.Charged(ctx, name, o.Clock.Now()); err != nil {
		return q, err
	}
	q.Repositories, q.Owners = o.inLine(repos), o.owners()
	conversing, err := o.watch(ctx)
	if err != nil {
		return q, err
	}
	q.Watched = o.threads.watches
	if err := o.pickRotation(ctx); err != nil {
		return q, err
	}
	named := slices.Concat(o.options.Targets, o.options.Replace, o.addresses(approved))
	q.Tracked = o.refs(slices.Concat(waiting, conversing, o.rotation), named)
	if q.Urgent, err = o.urgent(ctx, waiting, named); err != nil {
		return q, err
	}
	if can.BlindRequests {
		unreleased, err := o.Store.Unreleased(ctx, name)
		if err != nil {
			return q, err
		}
		q.Answered = o.refs(unreleased, nil)
	}
	// What the user names is explained in full.
	if len(o.options.Targets) == 0 {
		q.Settled, err = o.settled(ctx, q.Tracked)
	}
	return q, err
}

func (o *observer) readChecks(ctx context.Context) error {
	checks, err := o.Store.RepositoryChecks(ctx, o.account.String())
	for i, v := range checks {
		if v.At.After(o.Clock.Now()) {
			checks[i].At = time.Time{} // the clock was wrong, and the repository would stay last in line
		}
		o.lastChecks[v.Repository.Repo] = &checks[i]
	}
	return err
}

func scopeOf(trigger spec.Trigger) providers.Scope {
	switch trigger {
	case spec.OnPush:
		return providers.Followed
	case spec.OnOpen:
		return providers.All
	default:
		return providers.Requested
	}
}

// inLine puts the longest unchecked repositories first.
func (o *observer) inLine(repos []*plan.Repository) []providers.Repository {
	line := make([]providers.Repository, 0, len(repos))
	for _, repo := range repos {
		address := repo.Address().Fold()
		o.queried[address.Repo] = true
		last := o.lastChecks.at(address)
		line = append(line, providers.Repository{Name: repo.Name, Scope: scopeOf(repo.Trigger), CheckedAt: last.At, Overdue: last.Unread})
	}
	line = append(line, o.inPlaceOfSearch()...)
	slices.SortStableFunc(line, func(a, b providers.Repository) int { return a.CheckedAt.Compare(b.CheckedAt) })
	return line
}

func (o *observer) pickRotation(ctx context.Context) error {
	if len(o.options.Targets) > 0 {
		return nil
	}
	size := rotationSize
	if o.forge.Capabilities().CostlyReads {
		size = costlyRotationSize
	}
	recheck := o.pickRecheck()
	unchecked, err := o.Store.Unchecked(ctx, o.account.String(), size-len(recheck), o.Clock.Now())
	if err != nil {
		return err
	}
	closed, err := o.pickClosed(ctx)
	o.rotation = slices.Concat(recheck, unchecked, closed)
	return err
}

// addresses returns the account's pull requests among a saved plan's changes.
func (o *observer) addresses(approved []plan.Entry) []pr.Address {
	var addresses []pr.Address
	for _, e := range approved {
		var a pr.Address
		if e.Account == o.account.String() && a.UnmarshalText([]byte(e.Address)) == nil {
			addresses = append(addresses, a)
		}
	}
	return addresses
}

// mayRead reports whether this run looks at a pull request. One of the repository that used
// to have the name is not this one's.
func (o *observer) mayRead(ref pr.Ref) bool {
	pinned := o.pins.at(ref.Address.Repository().Fold()).ID
	return o.isQueried(ref.Address) && o.options.Wants(ref.Address) && (pinned == "" || pinned == ref.Key.RepoID)
}

// refs lists the pull requests, of records and by name, that this run may read.
func (o *observer) refs(subjects []pr.Subject, named []pr.Address) []pr.Ref {
	var refs []pr.Ref
	added := map[pr.Address]bool{}
	add := func(ref pr.Ref) {
		if a := ref.Address.Fold(); a.Number != "" && o.isQueried(a) && o.options.Wants(a) && !added[a] {
			refs, added[a] = append(refs, ref), true
		}
	}
	for _, s := range subjects {
		switch {
		case s.Account != o.account.String():
		case s.Key.IsProvisional():
			add(pr.Ref{Address: s.Address})
		case o.mayRead(s.Ref):
			add(s.Ref)
		}
	}
	for _, a := range named {
		add(pr.Ref{Address: a})
	}
	return refs
}

// urgent lists what no allowance holds back: the pull requests that are named, and
// those that this run may post to without a review.
func (o *observer) urgent(ctx context.Context, waiting []pr.Subject, named []pr.Address) ([]pr.Address, error) {
	urgent := slices.DeleteFunc(slices.Clone(named), func(a pr.Address) bool { return a.Number == "" })
	for _, s := range waiting {
		if s.Account != o.account.String() {
			continue
		}
		record, err := o.Store.Record(ctx, s.Key)
		if err != nil {
			return nil, err
		}
		d, _ := record.Newest()
		ready := d.Status == pr.Ready && d.Head == s.Head && (!d.Previewed || !o.options.Unattended)
		if _, inFlight := record.InFlight(); inFlight || ready {
			urgent = append(urgent, s.Address)
		}
	}
	return urgent, nil
}

// settled returns the pull requests that need no reading while they stay as they are.
func (o *observer) settled(ctx context.Context, tracked []pr.Ref) (map[pr.Key]providers.Version, error) {
	list := o.Store.RecentlySettled // where reads are cheap, older ones are not worth the memory
	if o.forge.Capabilities().CostlyReads {
		list = o.Store.Settled
	}
	all, err := list(ctx, o.account.String())
	if err != nil {
		return nil, err
	}
	// The user names a pull request by its address. After a rename, only its key matches the state.
	trackedAddresses, trackedKeys := map[pr.Address]bool{}, map[pr.Key]bool{}
	for _, ref := range tracked {
		trackedAddresses[ref.Address.Fold()], trackedKeys[ref.Key] = true, true
	}
	versions := map[pr.Key]providers.Version{}
	o.account.Settled = map[pr.Key]plan.Settled{}
	for _, s := range all {
		if !trackedKeys[s.Key] && !trackedAddresses[pr.Address{Host: s.Key.Host, Repo: s.Repo, Number: s.Key.Number}.Fold()] {
			versions[s.Key] = providers.Version{Head: s.Head, BaseBranch: s.BaseBranch, UpdatedAt: s.QuietSince}
			o.account.Settled[s.Key] = plan.Settled{Head: s.Head, URL: s.URL}
		}
	}
	return versions, nil
}
