package state

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/mergelens/mergelens/internal/draft"
	"github.com/mergelens/mergelens/internal/pr"
)

// merge joins two copies of a record, either of which may have gone on alone.
func merge(stored, pushed pr.Record) pr.Record {
	newer, older := stored, pushed
	if toMillis(pushed.UpdatedAt) > toMillis(stored.UpdatedAt) {
		newer, older = pushed, stored
	}
	newer.SeenHead = cmp.Or(stored.SeenHead, pushed.SeenHead)
	conversation := stored.Conversation
	if pushed.Conversation.ReadAt.After(conversation.ReadAt) {
		conversation = pushed.Conversation
	}
	return pr.Record{
		Subject:  newer.Subject,
		Attempts: mergeEntries(newer.Attempts, older.Attempts, attemptVersion),
		Drafts:   keepSeen(mergeEntries(newer.Drafts, older.Drafts, draftVersion), slices.Concat(newer.Drafts, older.Drafts)),
		Posts:    mergeEntries(newer.Posts, older.Posts, postVersion),
		Answers:  append([]pr.Answer(nil), mergeEntries(newer.Answers, older.Answers, answerVersion)...),

		Conversation: conversation,
		Numbers:      mergeNumbers(stored.Numbers, pushed.Numbers),
	}
}

// mergeNumbers keeps the numbers that this state has shown, and adds those of the other
// copy that are free.
func mergeNumbers(stored, pushed map[pr.Digest]int) map[pr.Digest]int {
	if len(pushed) == 0 {
		return stored
	}
	merged, taken := map[pr.Digest]int{}, map[int]bool{}
	for _, numbers := range []map[pr.Digest]int{stored, pushed} {
		for id, n := range numbers {
			if merged[id] == 0 && !taken[n] {
				merged[id], taken[n] = n, true
			}
		}
	}
	return merged
}

// distinctNumbers reports whether each finding has a number of its own, counted from 1.
func distinctNumbers(numbers map[pr.Digest]int) bool {
	sorted := slices.Compact(slices.Sorted(maps.Values(numbers)))
	return len(sorted) == len(numbers) && (len(sorted) == 0 || sorted[0] > 0)
}

// keepSeen marks the merged drafts that the user saw in either copy.
func keepSeen(merged, copies []pr.Draft) []pr.Draft {
	seen := map[pr.ID]bool{}
	for _, d := range copies {
		seen[d.ID] = seen[d.ID] || d.Seen
	}
	for i, d := range merged {
		merged[i].Seen = seen[d.ID]
	}
	return merged
}

// A version is what a merge must know of an entry.
type version struct {
	id    pr.ID
	at    time.Time
	stage int // how far it has come, which it never goes back on
}

func attemptVersion(a pr.Attempt) version {
	if a.Outcome == pr.Unfinished {
		return version{a.ID, a.StartedAt, 0}
	}
	return version{a.ID, a.StartedAt, 1}
}

func draftVersion(d pr.Draft) version {
	return version{d.ID, d.CreatedAt, draft.Rank(d.Status)}
}

func answerVersion(a pr.Answer) version {
	stage := 2 * draft.Rank(a.Status)
	if a.Original != "" { // the user has edited it
		stage++
	}
	return version{a.ID, a.CreatedAt, stage}
}

func postVersion(p pr.Post) version {
	return version{p.ID, p.SentAt, slices.Index([]pr.PostStatus{pr.InFlight, pr.Abandoned, pr.Adopted, pr.Posted, pr.Given, pr.Replied}, p.Status)}
}

// mergeEntries keeps the newer record's entries in their order, unless the older has
// taken one further, and places those that only the older has by their times.
func mergeEntries[T any](newer, older []T, versionOf func(T) version) []T {
	kept := slices.Clone(newer)
	places := map[pr.ID]int{}
	for i, entry := range kept {
		places[versionOf(entry).id] = i
	}
	var missing []T
	for _, entry := range older {
		v := versionOf(entry)
		if i, both := places[v.id]; !both {
			missing = append(missing, entry)
		} else if v.stage > versionOf(kept[i]).stage {
			kept[i] = entry
		}
	}
	merged := []T{}
	for _, entry := range kept {
		for len(missing) > 0 && !versionOf(missing[0]).at.After(versionOf(entry).at) {
			merged, missing = append(merged, missing[0]), missing[1:]
		}
		merged = append(merged, entry)
	}
	return append(merged, missing...)
}

// distinct reports whether each entry has an id of its own.
func distinct[T any](entries []T, versionOf func(T) version) bool {
	seen := map[pr.ID]bool{"": true}
	for _, entry := range entries {
		seen[versionOf(entry).id] = true
	}
	return len(seen) == len(entries)+1
}
