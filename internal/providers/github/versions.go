package github

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/providers"
)

// These events can make a review due, and GitHub does not promise that they move updatedAt.
// A base branch that only gains commits needs none, since a review still covers the diff.
const (
	eventTypes = `[REVIEW_REQUESTED_EVENT, REVIEW_REQUEST_REMOVED_EVENT, BASE_REF_FORCE_PUSHED_EVENT]`
	eventTimes = `... on ReviewRequestedEvent { createdAt } ... on ReviewRequestRemovedEvent { createdAt } ... on BaseRefForcePushedEvent { createdAt }`
)

// changedAt returns when a pull request last changed, given its latest events.
func changedAt(updatedAt time.Time, events []requestNode) time.Time {
	if len(events) > 0 && events[len(events)-1].CreatedAt.After(updatedAt) {
		return events[len(events)-1].CreatedAt
	}
	return updatedAt
}

// versionsPerSet is half of what GitHub allows, so that a costly request can be split further.
const versionsPerSet = 50

// versionsQuery reads just enough of many pull requests to tell which have changed. Unlike
// a search, it is never late.
var versionsQuery = query{
	name: "Versions", params: `$ids#: [ID!]!`, batch: 6,
	field: `nodes(ids: $ids#) { ... on PullRequest {
		title state updatedAt headRefOid baseRefName
		timelineItems(itemTypes: ` + eventTypes + `, last: 1) { nodes { ` + eventTimes + ` } }
	} }`,
}

type versionNode struct {
	Title, State, BaseRefName string
	UpdatedAt                 time.Time
	HeadRefOid                pr.Commit
	TimelineItems             connection[requestNode]
}

// changed reports whether the pull request has closed or changed since it was watched.
func (n versionNode) changed(since providers.Watch) bool {
	return n.State != "OPEN" || since.Changed(changedAt(n.UpdatedAt, n.TimelineItems.Nodes))
}

func (n versionNode) isAt(known providers.Version) bool {
	return n.HeadRefOid == known.Head && n.BaseRefName == known.BaseBranch && !n.changed(providers.Watch{UpdatedAt: known.UpdatedAt})
}

// versions returns, by node id, those of some pull requests that GitHub shows. What could
// be read is returned beside an error.
func (p *Provider) versions(ctx context.Context, ids []string) (shown map[string]versionNode, err error) {
	chunks := slices.Collect(slices.Chunk(slices.Compact(slices.Sorted(slices.Values(ids))), versionsPerSet))
	sets := make([]variables, len(chunks))
	for i, chunk := range chunks {
		sets[i] = variables{"ids": chunk}
	}
	shown = make(map[string]versionNode, len(ids))
	for i, a := range ask[[]*versionNode](ctx, p, versionsQuery, sets...) {
		if a.err != nil && !providers.StopsAccount(err) {
			err = a.err
		}
		if a.err != nil || len(a.value) != len(chunks[i]) {
			continue
		}
		for j, node := range a.value {
			if node != nil {
				shown[chunks[i][j]] = *node
			}
		}
	}
	return shown, err
}

// compareVersions makes candidates of the watched pull requests that have changed, and
// drops the candidates that are settled. The versions of the watched ones were read beside the search.
func (o *observer) compareVersions(ctx context.Context, q providers.Query, watched map[string]versionNode, watchErr error) error {
	if providers.StopsAccount(watchErr) {
		return watchErr
	}
	shown, err := o.p.versions(ctx, o.toCompare(q, watched))
	if providers.StopsAccount(err) {
		return err
	}
	maps.Copy(shown, watched)
	if watchErr != nil {
		o.addGap(providers.WatchGap(watchErr))
	}
	for _, ref := range q.WatchedRefs() {
		watch := q.Watched[ref.Key]
		if node, ok := shown[ref.NodeID]; ok && node.changed(watch) || !canWatch(watch) {
			o.changed[ref.Key] = true
			o.addCandidate(ref)
		}
	}
	found := slices.DeleteFunc(o.candidates[o.tracked:], func(ref pr.Ref) bool {
		node, ok := shown[ref.NodeID]
		settled := ok && !o.changed[ref.Key] && node.isAt(q.Settled[ref.Key])
		if settled {
			o.Settled = append(o.Settled, providers.Sighting{Ref: ref, Title: node.Title})
		}
		return settled
	})
	o.candidates = o.candidates[:o.tracked+len(found)]
	return nil
}

// toCompare returns the node ids of the further candidates whose version decides whether they are read.
func (o *observer) toCompare(q providers.Query, known map[string]versionNode) []string {
	var ids []string
	for _, ref := range o.candidates[o.tracked:] {
		if _, ok := known[ref.NodeID]; !ok && canCompare(ref, q.Settled[ref.Key].UpdatedAt) {
			ids = append(ids, ref.NodeID)
		}
	}
	return ids
}

// watchedIDs returns the node ids of the watched pull requests that are read only if they have changed.
func watchedIDs(q providers.Query) []string {
	var ids []string
	tracked := map[pr.Key]bool{}
	for _, ref := range q.Tracked {
		tracked[ref.Key] = true
	}
	for key, watch := range q.Watched {
		if !tracked[key] && canWatch(watch) {
			ids = append(ids, watch.Ref.NodeID)
		}
	}
	return ids
}

func canWatch(w providers.Watch) bool {
	return canCompare(w.Ref, w.UpdatedAt) || canCompare(w.Ref, w.ReviewedAt)
}

func canCompare(ref pr.Ref, known time.Time) bool { return ref.NodeID != "" && !known.IsZero() }
