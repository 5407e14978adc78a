package reconcile

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mergelens/mergelens/internal/plan"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/providers"
	"github.com/mergelens/mergelens/internal/state"
)

// noteChecks sends the names that the forge was asked for to the back of the line,
// even those that failed: they would keep the others from their turn.
func (o *observer) noteChecks() {
	seen, unread := o.account.Seen, o.account.Seen.Unread
	if !o.searches() {
		unread = slices.Concat(unread, seen.Elsewhere) // for recallRequests
	}
	for _, status := range seen.Repositories {
		v := state.RepositoryCheck{Repository: pr.Address{Host: o.account.Host, Repo: status.Declared}.Fold(), At: o.Clock.Now()}
		switch {
		case providers.Passing(status.Err):
		case status.Err != nil:
			v.Failure = status.Err.Error()
		case !strings.EqualFold(status.Name, status.Declared):
			v.NewName = status.Name
		}
		for _, s := range unread {
			if v.Repository.Covers(s.Ref.Address) {
				v.Unread = append(v.Unread, s.Ref.Address.Number)
			}
		}
		o.newChecks[v.Repository] = v
	}
}

// recallFailures reports a name that failed until its next turn, or until one of
// its pull requests shows that it is well again.
func (o *observer) recallFailures() {
	sighted := map[pr.Address]bool{}
	for _, pin := range o.sightedPins() {
		sighted[pin.Repository.Fold()] = true
	}
	for _, repo := range o.wantedRepositories() {
		address := repo.Address().Fold()
		last, status := o.lastChecks.at(address), providers.RepositoryStatus{Declared: repo.Name}
		if _, checked := o.newChecks[address]; checked || last.Failure == "" && last.NewName == "" {
			continue
		}
		if sighted[address] {
			o.newChecks[address] = state.RepositoryCheck{Repository: address, At: last.At}
			continue
		}
		if status.Name = last.NewName; last.Failure != "" {
			status.Err = fmt.Errorf("%s (checked %s; -target=%s checks now)", last.Failure, plan.Ago(last.At, o.Clock.Now()), repo.Name)
		}
		o.account.Seen.Repositories = append(o.account.Seen.Repositories, status)
	}
}
