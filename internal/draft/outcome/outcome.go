// Package outcome numbers the findings of a pull request, and works out what became of
// each. It is pure: all that it needs from git and the forge is in the record's conversation.
package outcome

import (
	"cmp"
	"slices"
	"time"

	"github.com/mergelens/mergelens/internal/pr"
)

// A Finding is one that was posted or dropped, with what became of it. If it was posted
// twice, it has the words and lines of the second time.
type Finding struct {
	pr.Finding

	// Number is what the user calls it, and is 0 unless it was posted. The first review's
	// findings keep the numbers of their draft, and those of later reviews count on.
	Number  int
	Outcome pr.FindingOutcome
	Thread  pr.FindingThread

	Baseline pr.Baseline // the diff that its lines are in

	// These are of the review that first raised it. Draft and Origin are zero if only
	// the forge knows the finding.
	Draft  pr.ID
	Origin pr.Origin
	At     time.Time // when it was posted, or else drafted
}

// Of returns the findings of a record, each once: those that were posted by number,
// and then those that were dropped.
func Of(r pr.Record) []Finding {
	posted := Posted(r)
	return append(posted, droppedIn(r, posted)...)
}

// Posted returns the findings that the author can see, by number. The user's own comments
// are among them. Those of a review that was left unsent join once the forge shows them.
func Posted(r pr.Record) []Finding {
	posted := publicIn(r)
	number(r, posted)
	slices.SortFunc(posted, func(a, b Finding) int { return cmp.Compare(a.Number, b.Number) })

	fixed, withdrawn := fixedIn(r), withdrawnIn(r)
	for i := range posted {
		f := &posted[i]
		f.Thread.Fixed = f.Thread.Fixed || fixed[f.ID]
		f.Thread.Withdrawn = f.Thread.Withdrawn || withdrawn[f.ID]
		f.Outcome = decide(f.Thread, r.Conversation.State)
	}
	return posted
}

func decide(t pr.FindingThread, state pr.State) pr.FindingOutcome {
	switch {
	case t.Withdrawn:
		return pr.FindingWithdrawn
	case t.Fixed:
		return pr.FindingFixed
	case t.Code == pr.CodeChanged:
		return pr.FindingChanged
	case t.Code == pr.CodeUnchanged && (t.Resolved || t.Reactions.Down > 0):
		return pr.FindingDismissed
	case t.Code == pr.CodeUnchanged && state == pr.Merged:
		return pr.FindingIgnored
	default:
		return pr.FindingOpen
	}
}

// Teaches reports whether the finding shows a way in which the reviewer could do better:
// somebody rejected or reworded it, or the user had to write it.
func (f Finding) Teaches() bool {
	rejected := f.Outcome == pr.FindingDropped || f.Outcome == pr.FindingWithdrawn || f.Outcome == pr.FindingDismissed
	return rejected || f.Reworded || f.Own
}

// droppedIn returns the findings that the user took out of a draft, or discarded with it,
// and has not brought back since.
func droppedIn(r pr.Record, posted []Finding) []Finding {
	var dropped []Finding
	for _, d := range r.Drafts {
		for _, f := range d.Findings {
			same := func(other Finding) bool { return other.ID == f.ID }
			switch shown := f.Placement != pr.Withheld; {
			// Taking back one's own comment judges no reviewer, and the others were never on offer.
			case f.Own || f.Rejected || f.Repeat || slices.ContainsFunc(posted, same):
			case f.Dropped || shown && d.Status == pr.Discarded:
				if !slices.ContainsFunc(dropped, same) {
					found := fromDraft(f, d, d.CreatedAt)
					found.Outcome = pr.FindingDropped
					dropped = append(dropped, found)
				}
			case shown:
				dropped = slices.DeleteFunc(dropped, same)
			}
		}
	}
	return dropped
}

// fixedIn returns the last word of the reviews on each earlier finding. The user has
// rejected the word of a discarded one.
func fixedIn(r pr.Record) map[pr.Digest]bool {
	fixed := map[pr.Digest]bool{}
	for _, d := range r.Drafts {
		if d.Status == pr.Discarded {
			continue
		}
		for _, f := range d.Earlier {
			fixed[f.Finding] = f.Fixed
		}
		for _, f := range d.Findings {
			if f.Placement != pr.Withheld {
				delete(fixed, f.ID)
			}
		}
	}
	return fixed
}

func withdrawnIn(r pr.Record) map[pr.Digest]bool {
	withdrawn := map[pr.Digest]bool{}
	for _, p := range r.Posts {
		if p.Status == pr.Replied && p.Reply != nil && p.Reply.Withdraw {
			withdrawn[p.Reply.Finding] = true
		}
	}
	return withdrawn
}
