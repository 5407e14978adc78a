package bitbucket

import (
	"context"
	"slices"
	"strings"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/providers"
)

func byRepository(refs []pr.Ref) map[string][]pr.Ref {
	groups := map[string][]pr.Ref{}
	for _, ref := range refs {
		name := ref.Address.Fold().Repo
		groups[name] = append(groups[name], ref)
	}
	return groups
}

// changed returns the watched pull requests of a repository that have changed or closed,
// given what its list has shown. They wait for their repository's turn, like all others.
func (o *observer) changed(ctx context.Context, declared providers.Repository, open []pullRequest) []reading {
	watched := o.watched[strings.ToLower(declared.Name)]
	isUnlisted := func(ref pr.Ref) bool { return find(open, ref) == nil }
	if declared.Scope == providers.Requested && slices.ContainsFunc(watched, isUnlisted) {
		// The list had only requests, so the others need not have closed.
		if all, err := o.pullRequests(ctx, declared.Name, isOpen); err == nil {
			open = all
		} else {
			o.result.Gaps = append(o.result.Gaps, providers.WatchGap(err))
			watched = slices.DeleteFunc(slices.Clone(watched), isUnlisted)
		}
	}
	var changed []reading
	for _, ref := range watched {
		switch raw := find(open, ref); {
		case raw == nil:
			changed = append(changed, reading{Sighting: providers.Sighting{Ref: ref}, cost: trackedCost, onlyWatched: true})
		case o.query.Watched[ref.Key].Changed(raw.UpdatedOn):
			changed = append(changed, reading{Sighting: providers.Sighting{Ref: o.ref(o.self, *raw), Title: raw.Title}, raw: raw, cost: raw.cost(o.self)})
		}
	}
	return changed
}

func find(pulls []pullRequest, ref pr.Ref) *pullRequest {
	if i := slices.IndexFunc(pulls, func(p pullRequest) bool { return p.is(ref) }); i >= 0 {
		return new(pulls[i])
	}
	return nil
}

func hasKey(readings []reading, key pr.Key) bool {
	return slices.ContainsFunc(readings, func(r reading) bool { return r.Ref.Key == key })
}
