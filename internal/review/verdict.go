package review

import (
	"cmp"
	"slices"

	"github.com/mergelens/mergelens/internal/draft/verdict"
	"github.com/mergelens/mergelens/internal/pr"
)

// proposal returns what the passes propose together. A verifier has the last word
// on the finders whose findings it checked, and speaks for no other.
func proposal(finders, verifiers []outcome) pr.Verdict {
	votes := map[pr.Verdict]bool{}
	for _, o := range finders {
		if len(o.Findings) == 0 || len(verifiers) == 0 {
			votes[o.Verdict] = true
		}
	}
	for _, o := range verifiers {
		votes[o.Verdict] = true
	}
	switch {
	case votes[pr.RequestChanges]:
		return pr.RequestChanges
	case votes[pr.Approve] && len(votes) == 1:
		return pr.Approve
	default:
		return pr.NoVerdict
	}
}

// decide leaves c with its proposed verdict only if that may be given.
func (rv *review) decide(c pr.Content) pr.Content {
	objection := verdict.Forbidden(c.Verdict, rv.Repository, rv.PullRequest, rv.Forge.Capabilities())
	if c.Verdict == pr.Approve {
		if rv.secondFailed() {
			objection = cmp.Or(objection, "the second reviewer did not finish")
		}
		if c.Unusable > 0 {
			objection = cmp.Or(objection, "the reviewer reported a finding that could not be used")
		}
		if objection == "" {
			c.Unfixed, objection = rv.closedUnfixed()
		}
	}
	return verdict.Check(c, objection)
}

// closedUnfixed objects to a grave finding of which only the thread was closed, as
// an author can do. A rule's finding needs no such care: it is found again.
func (rv *review) closedUnfixed() (findings []pr.Digest, objection string) {
	for _, e := range rv.memory {
		if e.own && e.Severity == "" {
			continue // it may be a question or praise, which no change of the code ever fixes
		}
		if e.resolved() && !e.fixed && !e.dropped && !e.seenGone && !e.Severity.Slight() && !e.byRule() {
			findings, objection = append(findings, e.ID), cmp.Or(objection, verdict.ResolvedUnfixed(rv.titleOf(e)))
		}
	}
	return findings, objection
}

// mayForget reports whether an approval could overlook a major finding that an
// earlier review withheld, since only posted findings are remembered.
func (rv *review) mayForget() bool {
	return rv.Repository.MinSeverity == pr.Critical && slices.Contains(rv.Repository.Verdicts, pr.Approve)
}
