package providers

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/mergelens/mergelens/internal/pr"
)

// checkedByName is how many repositories one observation asks for by name.
const checkedByName = 5

// Lists are the ways to find open pull requests on a forge that can search across
// repositories, and where each pull request then takes calls of its own to read.
type Lists struct {
	// Repository says what a declared name means now.
	Repository   func(name string) (fullName, id string, err error)
	InRepository func(RepositoryStatus) ([]Row, error)
	// OfOwner fails with NotFound for an owner that has no list.
	OfOwner   func(owner string) ([]Row, error)
	Requested func() ([]Row, error)
	// Reviewed is nil if a pull request stays in Requested after its review.
	Reviewed func() ([]Row, error)
	// StillOpen lists at least those of some watched pull requests that are open. It is
	// only asked about those that no other list has shown.
	StillOpen func([]pr.Ref) ([]Row, error)
}

// A Row is a pull request in a list.
type Row struct {
	Sighting
	Version
}

// shows goes by the time only in a list that has no heads.
func (r Row) shows(known Version) bool {
	if r.Head != "" {
		return r.Head == known.Head && r.BaseBranch == known.BaseBranch
	}
	return !r.UpdatedAt.IsZero() && r.UpdatedAt.Equal(known.UpdatedAt)
}

// A discovery gathers one observation from lists.
type discovery struct {
	Observation

	lists  Lists
	scopes map[string]Scope // by lower-case name
	found  []Row
	times  map[pr.Key]time.Time // when each pull request in any list was updated
}

// Observe does the work of [Reader.Observe]. It reads the pull requests that it finds
// or that are tracked, but spares the forge those that are settled.
func (l Lists) Observe(ctx context.Context, forge Reader, userID string, q Query) (Observation, error) {
	d := discovery{Observation: Observation{UserID: userID}, lists: l, scopes: map[string]Scope{}, times: map[pr.Key]time.Time{}}
	for _, repo := range q.Repositories {
		d.watch(repo.Name, repo.Scope)
	}
	front := min(len(q.Repositories), checkedByName)
	for _, repo := range q.Repositories[:front] {
		d.check(repo)
	}
	rows, err := l.Requested()
	if err != nil {
		return Observation{}, err
	}
	d.keep(rows, Requested)
	if l.Reviewed != nil && q.Follows() {
		if rows, err = l.Reviewed(); err != nil {
			d.Gaps = append(d.Gaps, fmt.Sprintf("Pull requests that were reviewed before may be missing: %v.", err))
		}
		d.keep(rows, Followed)
	}
	d.searchOwners(q.Owners, q.Repositories[front:])

	changed := d.changed(q)
	var refs []pr.Ref
	for _, row := range distinct(d.found, func(r Row) pr.Key { return r.Ref.Key }) {
		if known, ok := q.Settled[row.Ref.Key]; ok && row.shows(known) && !changed[row.Ref.Key] {
			d.Settled = append(d.Settled, row.Sighting)
		} else {
			refs = append(refs, row.Ref)
		}
	}
	d.Read(ctx, forge, append(refs, q.Tracked...))
	d.ReadWatched(ctx, forge, slices.DeleteFunc(q.WatchedRefs(), func(r pr.Ref) bool { return !changed[r.Key] }))
	return d.Observation, nil
}

// changed finds the watched pull requests that have changed. One that is in no list of
// open ones has probably closed.
func (d *discovery) changed(q Query) map[pr.Key]bool {
	unlisted := slices.DeleteFunc(q.WatchedRefs(), func(r pr.Ref) bool {
		_, listed := d.times[r.Key]
		return listed
	})
	var err error
	if len(unlisted) > 0 && d.lists.StillOpen != nil {
		var rows []Row
		if rows, err = d.lists.StillOpen(unlisted); err != nil {
			d.Gaps = append(d.Gaps, WatchGap(err))
		}
		d.noteTimes(rows)
	}
	changed := map[pr.Key]bool{}
	for key, watch := range q.Watched {
		updatedAt, listed := d.times[key]
		changed[key] = (listed || err == nil) && watch.Changed(updatedAt)
	}
	return changed
}

func (d *discovery) noteTimes(rows []Row) {
	for _, row := range rows {
		d.times[row.Ref.Key] = row.UpdatedAt
	}
}

func (d *discovery) watch(name string, scope Scope) {
	name = strings.ToLower(name)
	d.scopes[name] = max(d.scopes[name], scope)
}

// check asks for a repository by name, and lists its pull requests if all of them matter.
func (d *discovery) check(declared Repository) {
	status := RepositoryStatus{Declared: declared.Name}
	name, id, err := d.lists.Repository(declared.Name)
	if status.Err = err; err == nil {
		status.Name, status.ID = name, id
		d.watch(name, declared.Scope)
	}
	if err == nil && declared.Scope == All {
		var rows []Row
		rows, status.Err = d.lists.InRepository(status)
		d.keep(rows, All)
	}
	d.Repositories = append(d.Repositories, status)
}

// keep takes the rows in repositories with at least the given scope, and notes those outside the query.
func (d *discovery) keep(rows []Row, least Scope) {
	d.noteTimes(rows)
	for _, row := range rows {
		switch scope, queried := d.scopes[row.Ref.Address.Fold().Repo]; {
		case queried && scope >= least:
			d.found = append(d.found, row)
		case least == Requested:
			d.Elsewhere = append(d.Elsewhere, row.Sighting)
		case !queried:
			d.Beyond = append(d.Beyond, Hit{row.Sighting, least})
		}
	}
}

// searchOwners finds the pull requests of the repositories where all of them matter,
// with one list for each owner.
func (d *discovery) searchOwners(owners []Owner, repos []Repository) {
	outcomes := map[string]error{} // by owner
	search := func(owner string) error {
		if err, searched := outcomes[owner]; searched {
			return err
		}
		rows, err := d.lists.OfOwner(owner)
		outcomes[owner] = err
		d.keep(rows, All)
		if err != nil && KindOf(err) != NotFound {
			d.Gaps = append(d.Gaps, fmt.Sprintf("Open pull requests in the repositories of %s may be missing: %v.", owner, err))
		}
		return err
	}
	for _, owner := range owners {
		if owner.Scope == All && KindOf(search(owner.Name)) == NotFound {
			d.Gaps = append(d.Gaps, fmt.Sprintf("%s has no list of open pull requests, so only a review request shows a new repository.", owner.Name))
		}
	}
	for _, repo := range repos {
		if repo.Scope == All && KindOf(search(path.Dir(strings.ToLower(repo.Name)))) == NotFound {
			d.check(repo)
		}
	}
}
