// Package outcome works out what became of each finding of a pull request. It is pure:
// all that it needs from git and the forge is in the record's conversation.
package outcome

import (
	"slices"
	"time"

	"github.com/mergelens/mergelens/internal/pr"
)

// A Finding is one that was posted or dropped, with what became of it.
type Finding struct {
	pr.Finding

	// Number is what the user calls it, and is 0 unless it was posted. The first review's
	// findings keep the numbers of their draft, and those of later reviews count on.
	Number  int
	Outcome pr.FindingOutcome
	Thread  pr.FindingThread

	Baseline pr.Baseline // the diff that its lines are in
	Origin   pr.Origin
	At       time.Time // when it was posted, or else drafted
}

// Of returns the findings of a record, each once: those that were posted by number,
// and then those that were dropped.
func Of(r pr.Record) []Finding {
	posted := postedIn(r)
	fixed, withdrawn := fixedIn(r), withdrawnIn(r)
	for i := range posted {
		f := &posted[i]
		f.Thread, _ = r.Conversation.Thread(f.ID)
		switch t := f.Thread; {
		case withdrawn[f.ID] || t.Withdrawn:
			f.Outcome = pr.FindingWithdrawn
		case fixed[f.ID] || t.Fixed:
			f.Outcome = pr.FindingFixed
		case t.Code == pr.CodeChanged:
			f.Outcome = pr.FindingChanged
		case t.Code == pr.CodeUnchanged && (t.Resolved || t.Reactions.Down > 0):
			f.Outcome = pr.FindingDismissed
		case t.Code == pr.CodeUnchanged && r.Conversation.State == pr.Merged:
			f.Outcome = pr.FindingIgnored
		default:
			f.Outcome = pr.FindingOpen
		}
	}
	return append(posted, droppedIn(r, posted)...)
}

// Posted returns those of Of that have a number.
func Posted(r pr.Record) []Finding {
	return slices.DeleteFunc(Of(r), func(f Finding) bool { return f.Number == 0 })
}

func postedIn(r pr.Record) []Finding {
	var posted []Finding
	seen, last := map[pr.Digest]bool{}, 0
	for _, p := range r.Posts {
		d, ok := r.Draft(p.Draft)
		if !ok || !p.Landed() {
			continue
		}
		first := len(posted) == 0
		for i, f := range d.Findings {
			if f.Placement == pr.Withheld || seen[f.ID] {
				continue
			}
			if last++; first {
				last = i + 1
			}
			seen[f.ID] = true
			posted = append(posted, Finding{Finding: f, Number: last, Baseline: d.Baseline(), Origin: d.Origin, At: p.SentAt})
		}
	}
	for _, t := range r.Conversation.Threads {
		if t.Recalled != nil && !seen[t.Finding] {
			last++
			posted = append(posted, Finding{Finding: pr.Finding{ID: t.Finding, Claim: *t.Recalled}, Number: last, At: r.Conversation.ReadAt})
		}
	}
	return posted
}

// droppedIn leaves out the user's own comments, since taking one back judges no reviewer.
func droppedIn(r pr.Record, posted []Finding) []Finding {
	seen := map[pr.Digest]bool{}
	for _, f := range posted {
		seen[f.ID] = true
	}
	var dropped []Finding
	for _, d := range r.Drafts {
		for _, f := range d.Findings {
			discarded := d.Status == pr.Discarded && f.Placement != pr.Withheld
			if (f.Dropped || discarded) && !f.Own && !seen[f.ID] {
				seen[f.ID] = true
				dropped = append(dropped, Finding{Finding: f, Outcome: pr.FindingDropped, Baseline: d.Baseline(), Origin: d.Origin, At: d.CreatedAt})
			}
		}
	}
	return dropped
}

// fixedIn returns the last word of the reviews on each earlier finding.
func fixedIn(r pr.Record) map[pr.Digest]bool {
	fixed := map[pr.Digest]bool{}
	for _, d := range r.Drafts {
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
