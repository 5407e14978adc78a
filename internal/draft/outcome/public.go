package outcome

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/mergelens/mergelens/internal/pr"
)

// publicIn returns the findings that are on the forge, each with its thread: those of the
// record's posts, and then those that only the conversation shows.
func publicIn(r pr.Record) []Finding {
	var public []Finding
	places := map[pr.Digest]int{}
	for _, p := range r.Posts {
		d, _ := r.Draft(p.Draft)
		for _, f := range d.Findings {
			thread, shown := r.Conversation.Thread(f.ID)
			if !publishes(p, f, shown) {
				continue
			}
			found := fromDraft(f, d, p.SentAt)
			found.Thread = thread
			if i, again := places[f.ID]; again {
				public[i] = raisedAgain(public[i], found, r.Conversation.ReadAt)
				continue
			}
			places[f.ID] = len(public)
			public = append(public, found)
		}
	}
	for _, t := range r.Conversation.Threads {
		if _, known := places[t.Finding]; known {
			continue
		}
		if f, ok := recall(r, t); ok {
			places[t.Finding] = len(public)
			public = append(public, f)
		}
	}
	return public
}

// publishes reports whether a post has put a finding of its draft before the author.
func publishes(p pr.Post, f pr.Finding, forgeShowsIt bool) bool {
	switch {
	case f.Placement == pr.Withheld:
		return false
	case p.Unsent:
		return p.Landed() && forgeShowsIt
	default: // a post that broke off may have left some of its comments
		return p.Landed() || slices.Contains(p.Placed, f.ID)
	}
}

func fromDraft(f pr.Finding, d pr.Draft, at time.Time) Finding {
	return Finding{Finding: f, Baseline: d.Baseline(), Draft: d.ID, Origin: d.Origin, At: at}
}

// raisedAgain joins two postings of a finding. What was seen before the second says
// nothing of what became of it.
func raisedAgain(first, second Finding, readAt time.Time) Finding {
	if second.Draft != first.Draft && second.At.After(readAt) {
		first.Thread.Fixed, first.Thread.Resolved, first.Thread.Code = false, false, pr.CodeUnknown
	}
	if first.Reworded && !second.Reworded {
		second.Reworded, second.Original = true, first.Original
	}
	second.FoundBy = first.FoundBy
	first.Finding, first.Baseline = second.Finding, second.Baseline
	return first
}

// recall returns the finding of a thread that no post of the record accounts for, as
// after the state was lost.
func recall(r pr.Record, t pr.FindingThread) (Finding, bool) {
	f := Finding{Thread: t, At: r.Conversation.ReadAt}
	if i := slices.IndexFunc(r.Posts, func(p pr.Post) bool { return p.Status == pr.Adopted && !p.SentAt.IsZero() }); i >= 0 {
		f.At = r.Posts[i].SentAt
	}
	if t.Recalled != nil {
		// Only the user's own comments are posted without a severity.
		f.Finding = pr.Finding{ID: t.Finding, Claim: *t.Recalled, Own: t.Recalled.Severity == ""}
		return f, true
	}
	// A later review may have found it again, and withheld it as a repeat.
	for _, d := range r.Drafts {
		if i := slices.IndexFunc(d.Findings, func(f pr.Finding) bool { return f.ID == t.Finding }); i >= 0 {
			f.Finding, f.Baseline = d.Findings[i], d.Baseline()
			return f, true
		}
	}
	return Finding{}, false
}

// number gives each finding the number that the record has for it, or else a new one.
func number(r pr.Record, public []Finding) {
	last := 0
	for _, n := range r.Numbers {
		last = max(last, n)
	}
	var first pr.Draft // the review that the author saw first, if none has been numbered
	if last == 0 && len(public) > 0 {
		first, _ = r.Draft(public[0].Draft)
	}
	for i := range public {
		f := &public[i]
		if f.Number = r.Numbers[f.ID]; f.Number > 0 {
			continue
		}
		inDraft := 1 + slices.IndexFunc(first.Findings, func(other pr.Finding) bool { return other.ID == f.ID })
		if f.Draft != first.ID || inDraft <= last {
			inDraft = 0
		}
		last = cmp.Or(inDraft, last+1)
		f.Number = last
	}
}

// AsShown returns the record's conversation with a note that the user has seen each finding's number.
func AsShown(r pr.Record) pr.Conversation {
	c, numbers := r.Conversation, Numbers(r)
	c.Threads = slices.Clone(c.Threads)
	for i, t := range c.Threads {
		c.Threads[i].ShownAs = numbers[t.Finding]
	}
	return c
}

// Numbers returns the record's Numbers with those of the findings that have become public
// since. The state stores them with each change, so that no later one can move a number.
func Numbers(r pr.Record) map[pr.Digest]int {
	numbers := map[pr.Digest]int{}
	maps.Copy(numbers, r.Numbers)
	for _, f := range Posted(r) {
		numbers[f.ID] = f.Number
	}
	return numbers
}
