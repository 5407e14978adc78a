package review

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/mergelens/mergelens/internal/draft/verdict"
	"github.com/mergelens/mergelens/internal/pr"
)

// Carry returns c, which is about a job's diff, with what the user wrote in the draft
// that it replaces. It cannot fail: what it cannot place, it keeps as out of date.
func Carry(ctx context.Context, l Locator, job Job, old pr.Draft, c pr.Content) pr.Content {
	kept := slices.DeleteFunc(slices.Clone(old.Findings), func(f pr.Finding) bool { return !f.Touched() || f.Dropped })
	sameDiff := old.Head == job.PullRequest.Head && old.MergeBase == job.MergeBase
	if !sameDiff && len(kept) > 0 {
		move(ctx, l, job, old, kept)
	}
	if sameDiff && old.OwnVerdict { // it says nothing about code that the user has not seen
		c.Verdict, c.OwnVerdict, c.Refused, c.VerdictByFlag = old.Verdict, true, nil, false
	}
	c.Note, c.Findings = old.Note, slices.Clone(c.Findings)
	switch original := old.OriginalSummary; {
	case original == nil:
	case c.Summary == *original, sameDiff && c.Unusable == 0:
		c.Summary, c.OriginalSummary = old.Summary, original
	case old.Summary != "":
		summary := pr.Finding{ID: pr.DigestOf(old.Summary), Claim: pr.Claim{Comment: old.Summary}, Reworded: true, Original: *original}
		kept = append(kept, outdated(summary, old.Head))
	}
	fresh := len(c.Findings)
	for _, f := range kept {
		if i := slices.IndexFunc(c.Findings[:fresh], func(again pr.Finding) bool { return foundAgain(f, again) }); i >= 0 {
			f.ID = c.Findings[i].ID
			c.Findings[i] = f
			continue
		}
		giveWay(c.Findings[:fresh], f)
		if taken := c.FindingIDs(); taken[f.ID] {
			f.ID = parseID(f.ID).freeID(taken)
		}
		c.Findings = append(c.Findings, f)
	}
	return verdict.Check(c, "")
}

// move puts the findings of an old draft on their lines in the job's diff.
func move(ctx context.Context, l Locator, job Job, old pr.Draft, findings []pr.Finding) {
	for i := range findings {
		findings[i].SetProof(nil) // its test ran on the old commit
	}
	followed := l.Follow(ctx, job, old, findings)
	for i, f := range findings {
		switch moved, ok := followed[i]; {
		case f.Outdated: // its lines are those of a still earlier commit
		case ok:
			findings[i] = moved
		default:
			findings[i] = outdated(f, old.Head)
		}
	}
}

func outdated(f pr.Finding, head pr.Commit) pr.Finding {
	f.Outdated, f.Anchor, f.Applies = true, nil, false
	f.Placement, f.Why = pr.Withheld, fmt.Sprintf("out of date, since it was written for the code of commit %s", head.Short())
	return f
}

// rivals reports whether a new finding is on the code of one that the user changed.
func rivals(kept, f pr.Finding) bool {
	return !kept.Own && !kept.Outdated && !f.Touched() && kept.Rule == f.Rule && kept.Path == f.Path && kept.Side == f.Side && kept.Line == f.Line
}

func foundAgain(kept, f pr.Finding) bool {
	return rivals(kept, f) && sameWords(cmp.Or(kept.Original, kept.Words()), f.Words())
}

// giveWay withholds a new finding that may be the kept one in other words. A graver one stays.
func giveWay(findings []pr.Finding, kept pr.Finding) {
	for i, f := range findings {
		if rivals(kept, f) && f.Placement != pr.Withheld && f.Severity.Compare(kept.Severity) >= 0 {
			findings[i].Placement, findings[i].Why = pr.Withheld, "the draft has your version of a finding on this code"
			return
		}
	}
}
