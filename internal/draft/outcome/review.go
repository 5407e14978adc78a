package outcome

import (
	"slices"
	"strings"
	"time"

	"github.com/mergelens/mergelens/internal/pr"
)

// A Review is what statistics need to know of one draft, or of the findings that only
// the forge knows.
type Review struct {
	At     time.Time // when it was posted, or else drafted
	Posted bool
	// Waited is the time from the request to the post. It is 0 if that is not known.
	Waited   time.Duration
	Findings []Class
	// Teaches says that one of its findings does.
	Teaches bool
}

// A Class is all that statistics tell findings apart by. Its texts are single lines.
type Class struct {
	Outcome  pr.FindingOutcome
	Severity pr.Severity
	Category string
	Reviewer string // empty if it is not known
	Reworded bool
	Own      bool // the user wrote it, so it says nothing of a reviewer
}

// Rules stands in for the reviewer of a finding that no model found.
const Rules = "rules"

// Reviews returns those of a record that were posted, or that have a finding with an outcome.
func Reviews(r pr.Record) []Review {
	var reviews []Review
	places := map[pr.ID]int{}
	of := func(draft pr.ID, at time.Time) *Review {
		if _, ok := places[draft]; !ok {
			places[draft] = len(reviews)
			reviews = append(reviews, Review{At: at})
		}
		return &reviews[places[draft]]
	}
	for _, p := range r.Posts {
		if p.Draft == "" || !p.Landed() || p.Unsent {
			continue
		}
		if review := of(p.Draft, p.SentAt); !review.Posted {
			review.Posted = true
			if !p.RequestedAt.IsZero() {
				review.Waited = max(0, p.SentAt.Sub(p.RequestedAt))
			}
		}
	}
	for _, f := range Of(r) {
		review := of(f.Draft, f.At)
		review.Posted = review.Posted || f.Number > 0
		review.Teaches = review.Teaches || f.Teaches()
		review.Findings = append(review.Findings, f.class())
	}
	return reviews
}

func (f Finding) class() Class {
	reviewer := f.Origin.Reviewer
	if f.Rule != "" {
		reviewer = Rules
	} else if len(f.FoundBy) > 0 {
		reviewer = strings.Join(slices.Sorted(slices.Values(f.FoundBy)), " + ")
	}
	return Class{
		Outcome: f.Outcome, Severity: pr.Severity(oneLine(string(f.Severity))), Category: strings.ToLower(oneLine(f.Category)),
		Reviewer: oneLine(reviewer), Reworded: f.Reworded, Own: f.Own,
	}
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }
