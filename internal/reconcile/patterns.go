package reconcile

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/mergelens/mergelens/internal/plan"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/providers"
	"github.com/mergelens/mergelens/internal/spec"
	"github.com/mergelens/mergelens/internal/state"
)

// A run does not list an owner to learn what a pattern covers. It takes the names that the
// consent and the state know, and the forge's search shows the others once they matter.

// listEvery is how often an owner is listed on a forge that has no search. A -target with
// a pattern lists it at once.
const listEvery = time.Hour

// patterns returns the account's patterns that this run looks at.
func (o *observer) patterns() []*spec.Repository {
	return slices.DeleteFunc(o.Workspace.Patterns(o.account.Account), func(p *spec.Repository) bool {
		inOwner := func(target pr.Address) bool { return overlaps(target, p) }
		return len(o.options.Targets) > 0 && !slices.ContainsFunc(o.options.Targets, inOwner)
	})
}

// overlaps reports whether a target may name some of a block's repositories.
func overlaps(target pr.Address, block *spec.Repository) bool {
	a := block.Address()
	sameOwner := target.Host == a.Host && target.Owner() == a.Owner()
	return a.Covers(target) || target.Repository().Covers(a) || sameOwner && block.IsPattern() && pr.IsPattern(target.Repo)
}

// owners returns those whose other repositories the forge is to search.
func (o *observer) owners() (owners []providers.Owner) {
	if len(o.options.Targets) > 0 && !slices.ContainsFunc(o.options.Targets, func(a pr.Address) bool { return pr.IsPattern(a.Repo) }) {
		return nil
	}
	for _, p := range o.patterns() {
		if owner := (providers.Owner{Name: p.Address().Owner(), Scope: scopeOf(p.Trigger)}); !slices.Contains(owners, owner) {
			owners = append(owners, owner)
		}
	}
	return owners
}

// addKnownMembers adds the repositories of the patterns that are known without the forge.
// One that lacks consent is added only if something waits in it, or the user names it.
func (o *observer) addKnownMembers(ctx context.Context, waiting []pr.Subject, approved []plan.Entry) error {
	if len(o.patterns()) == 0 {
		return nil
	}
	urgent := slices.Concat(o.options.Targets, o.options.Replace, o.addresses(approved))
	for _, s := range waiting {
		if s.Account == o.account.String() {
			urgent = append(urgent, s.Address)
		}
	}
	for _, a := range urgent {
		o.watched[a.Repository().Fold()] = true
	}
	recorded, err := o.Store.Repositories(ctx, o.account.String())
	if err != nil {
		return err
	}
	known := slices.Concat(urgent, recorded)
	for _, check := range o.lastChecks {
		known = append(known, check.Repository)
	}
	names := slices.Concat(o.Workspace.ConsentedNames(o.account.Account), namesOn(o.account.Host, known))
	_, err = o.addMembers(ctx, names, func(r *plan.Repository) bool { return o.watched[r.Address().Fold()] })
	return err
}

// namesOn returns the names of the repositories on a host, in order.
func namesOn(host string, addresses []pr.Address) (names []string) {
	for _, a := range addresses {
		if a.Host == host {
			names = append(names, a.Repo)
		}
	}
	slices.Sort(names)
	return names
}

// addMembers adds the repositories that a pattern covers, if they have consent or else
// matter. It reports whether the forge may be asked about one that was not known before.
func (o *observer) addMembers(ctx context.Context, names []string, matters func(*plan.Repository) bool) (grew bool, err error) {
	members, err := o.Workspace.Members(o.account.Account, names)
	if err != nil {
		return false, err
	}
	for _, member := range members {
		address := member.Address().Fold()
		if o.members[address] {
			continue
		}
		repo, err := o.repository(ctx, member)
		if err != nil {
			return false, err
		}
		if repo.CheckConsent() != nil && !matters(repo) {
			o.unconsented[address] = repo
			continue
		}
		delete(o.unconsented, address)
		o.members[address] = true
		o.account.Repositories = append(o.account.Repositories, repo)
		grew = grew || repo.Err == nil && o.options.Wants(address)
	}
	return grew, nil
}

// searches reports whether the forge can search across repositories. A rationed one cannot.
func (o *observer) searches() bool { return !o.forge.Capabilities().Rationed }

// listOwners finds the new repositories on a forge that cannot search. The state keeps their
// names as checks that are yet to be made, and the time of the list as a check of owner/*.
func (o *observer) listOwners(ctx context.Context) (gaps []string, err error) {
	if o.searches() {
		return nil, nil
	}
	for _, owner := range o.owners() {
		all := pr.Address{Host: o.account.Host, Repo: owner.Name + "/*"}
		due := len(o.options.Targets) > 0 || o.Clock.Now().Sub(o.lastChecks.at(all).At) >= listEvery
		if _, listed := o.newChecks[all]; listed || !due {
			continue
		}
		names, err := providers.RepositoriesOf(ctx, o.Forges[o.account.Account], owner.Name)
		if err != nil {
			gaps = append(gaps, fmt.Sprintf("New repositories may be missing: %v.", err))
			continue
		}
		o.newChecks[all] = state.RepositoryCheck{Repository: all, At: o.Clock.Now()}
		for _, name := range names {
			address := pr.Address{Host: o.account.Host, Repo: name}.Fold()
			if _, known := o.lastChecks[address.Repo]; !known {
				o.newChecks[address] = state.RepositoryCheck{Repository: address}
			}
		}
		if _, err := o.addMembers(ctx, names, func(*plan.Repository) bool { return false }); err != nil {
			return nil, err
		}
	}
	return gaps, nil
}

// inPlaceOfSearch returns the repositories without consent, on a forge where only their own
// lists can show a request.
func (o *observer) inPlaceOfSearch() (line []providers.Repository) {
	if o.searches() {
		return nil
	}
	repos := slices.Collect(maps.Values(o.unconsented))
	for _, repo := range o.account.Repositories {
		if o.members[repo.Address().Fold()] && repo.CheckConsent() != nil {
			repos = append(repos, repo)
		}
	}
	for _, repo := range repos {
		if address := repo.Address().Fold(); o.options.Wants(address) {
			line = append(line, providers.Repository{Name: repo.Name, Scope: scopeOf(repo.Trigger), CheckedAt: o.lastChecks.at(address).At, ListOnly: true})
		}
	}
	slices.SortFunc(line, func(a, b providers.Repository) int { return strings.Compare(a.Name, b.Name) })
	return line
}

// addSightedMembers adds the repositories in which the forge has shown a pull request that
// matters. It reports whether the forge must be asked again, to read them.
func (o *observer) addSightedMembers(ctx context.Context) (grew bool, err error) {
	if len(o.patterns()) == 0 {
		return false, nil
	}
	seen := &o.account.Seen
	o.recallRequests()
	var sighted []pr.Address
	for _, hit := range seen.Beyond {
		repo, err := o.Workspace.Repository(o.account.String(), hit.Ref.Address)
		listed := slices.ContainsFunc(seen.Elsewhere, func(s providers.Sighting) bool { return s.Ref.Key == hit.Ref.Key })
		if err == nil && repo.Pattern != "" && hit.Scope <= scopeOf(repo.Trigger) && !listed {
			seen.Elsewhere = append(seen.Elsewhere, hit.Sighting)
		}
	}
	for _, ref := range o.sightings() {
		sighted = append(sighted, ref.Address)
	}
	return o.addMembers(ctx, namesOn(o.account.Host, sighted), func(*plan.Repository) bool { return true })
}

// recallRequests shows the requests in a repository without consent until its next turn.
func (o *observer) recallRequests() {
	seen := &o.account.Seen
	for _, repo := range o.inPlaceOfSearch() {
		if slices.ContainsFunc(seen.Repositories, func(s providers.RepositoryStatus) bool { return s.Declared == repo.Name }) {
			continue
		}
		address := pr.Address{Host: o.account.Host, Repo: repo.Name}
		for _, address.Number = range o.lastChecks.at(address.Fold()).Unread {
			seen.Elsewhere = append(seen.Elsewhere, providers.Sighting{Ref: pr.Ref{Address: address}})
		}
	}
}

// sightings returns every pull request that the forge has shown.
func (o *observer) sightings() (refs []pr.Ref) {
	seen := o.account.Seen
	for _, p := range seen.PullRequests {
		refs = append(refs, p.Ref)
	}
	for _, s := range slices.Concat(seen.Elsewhere, seen.Settled, seen.Unread) {
		refs = append(refs, s.Ref)
	}
	return refs
}

// dropFormerMembers leaves out the names that were renamed, archived or deleted. The user
// never wrote them in a block, so there is nothing to mend. One that is gone stays if the
// user names it or something waits in it, so that the plan says why nothing happens.
func (o *observer) dropFormerMembers() {
	if len(o.members)+len(o.unconsented) == 0 {
		return
	}
	seen := &o.account.Seen
	inUse, ids := map[pr.Address]bool{}, map[string]bool{}
	for _, ref := range o.sightings() {
		inUse[ref.Address.Repository().Fold()], ids[ref.Key.RepoID] = true, true
	}
	for _, p := range seen.PullRequests {
		if p.State == pr.Open && len(p.Requests) > 0 {
			o.watched[p.Address.Repository().Fold()] = true
		}
	}
	former := map[pr.Address]bool{}
	for address := range o.members {
		id := o.pins.at(address).ID
		former[address] = id != "" && ids[id] && !inUse[address]
	}
	seen.Repositories = slices.DeleteFunc(seen.Repositories, func(status providers.RepositoryStatus) bool {
		address := pr.Address{Host: o.account.Host, Repo: status.Declared}.Fold()
		renamed := status.Err == nil && !strings.EqualFold(status.Name, status.Declared)
		gone := status.Err != nil && !providers.Passing(status.Err) && !o.watched[address]
		if o.members[address] && (renamed || gone) {
			former[address] = true
		}
		return former[address] || o.unconsented[address] != nil
	})
	o.account.Repositories = slices.DeleteFunc(o.account.Repositories, func(r *plan.Repository) bool { return former[r.Address().Fold()] })
}

// consentGaps names the patterns under which nothing can be reviewed yet.
func (o *observer) consentGaps() (gaps []string) {
	for _, p := range o.patterns() {
		lacks := func(a *plan.Access) bool { return !o.Workspace.HasConsent(a.Recipient, p) }
		if slices.ContainsFunc(o.Repository(p).Accesses(), lacks) {
			gaps = append(gaps, fmt.Sprintf("No repository of %s has consent; run `mergelens consent`.", p.Name))
		}
	}
	return gaps
}

// withMembers returns the workspace's blocks, and the repositories that its patterns cover
// among those that have a pin.
func (p *Run) withMembers() []*spec.Repository {
	w := p.world.Workspace
	repos := slices.Clone(w.Repositories)
	for _, account := range w.Accounts {
		var names []string
		for _, pin := range p.pins {
			if pin.Account == account.String() {
				names = append(names, pin.Repository.Repo)
			}
		}
		members, _ := w.Members(account, names) // a prompt that cannot be read has no bearing on consent
		repos = append(repos, members...)
	}
	return repos
}
