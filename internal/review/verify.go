package review

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/review/proof"
	"github.com/mergelens/mergelens/internal/review/tools"
	"github.com/mergelens/mergelens/internal/snapshot"
	"github.com/mergelens/mergelens/internal/spec"
)

// nearby is how many lines on each side of a candidate a verifier's diff has.
const nearby = 20

// A verifier checks candidates. Those that do not stand come back withheld.
var verifier = &passKind{role: "verifier", prompt: "verify.md", plan: (*review).verifiers, findings: (*review).verified}

// verifiers returns a pass for each batch of candidates. One whose candidates have no
// place in the diff is shown the first group.
func (rv *review) verifiers(ctx context.Context, m material) (passes []pass, err error) {
	if len(m.candidates) == 0 {
		return nil, nil
	}
	b := rv.newBrief()
	b.Violations = slices.ContainsFunc(m.candidates, pr.Finding.IsViolation)
	if rv.lab != nil && rv.Repository.Reviewer.Protocol != spec.OpenMergeLens { // which has no run_test
		b.Tests = proof.MaxRuns
	}
	for _, candidates := range batch(m.candidates, rv.portions()) {
		if b.Overlaps, err = rv.overlaps(ctx, candidates); err != nil {
			return nil, err
		}
		task := tools.Task{Files: rv.around(candidates), Candidates: candidates, Summaries: m.summaries, Lab: rv.lab}
		if b.Violations {
			task.Architecture = rv.proseRules()
		}
		if len(task.Files) == 0 {
			task.Files = m.groups[0]
		}
		passes = append(passes, pass{Task: task, brief: b, purpose: fmt.Sprintf("checking candidates (%d)", len(candidates))})
	}
	return passes, nil
}

// verified returns a verifier's findings, and the candidates that it left out. A
// violation stays one, whatever the model calls it.
func (rv *review) verified(p pass, said tools.Submission) []pr.Finding {
	for j, c := range said.Claims {
		for i, candidate := range p.Candidates {
			if !c.IsViolation() && candidate.IsViolation() && slices.Index(c.Candidates, i+1) == 0 {
				said.Claims[j].Category = candidate.Category
			}
		}
	}
	findings := rv.claimed(p, said)
	for i, c := range said.Claims {
		findings[i].FoundBy = findersOf(findings[i], c.Candidates, p.Candidates)
		findings[i].SetProof(rv.maskedProof(c.Proof))
	}
	return append(findings, rv.leftOut(p.Candidates, findings, said)...)
}

// An overlap is a candidate on the code of an earlier finding.
type overlap struct {
	Candidate int       // its number
	Earlier   pr.Digest // written out afresh, so that no text from the forge is in a prompt
}

func (rv *review) overlaps(ctx context.Context, candidates []pr.Finding) ([]overlap, error) {
	var all []overlap
	for i, c := range candidates {
		_, sharing, err := rv.recognize(ctx, c)
		if err != nil {
			return nil, err
		}
		for _, e := range sharing {
			all = append(all, overlap{i + 1, e.id()})
		}
	}
	return all, nil
}

// batch shares out the candidates, so that neighbours can be merged.
func batch(candidates []pr.Finding, most spec.Portions) [][]pr.Finding {
	slices.SortStableFunc(candidates, func(a, b pr.Finding) int { return cmp.Or(cmp.Compare(a.Path, b.Path), a.Line-b.Line) })
	var batches [][]pr.Finding
	start, bytes := 0, 0
	for i, c := range candidates {
		size := len(c.Quote) + len(c.Comment) + len(*cmp.Or(c.Suggestion, new("")))
		if i > start && (i-start == most.Candidates || bytes+size > most.CandidateBytes) {
			batches, start, bytes = append(batches, candidates[start:i]), i, 0
		}
		bytes += size
	}
	return append(batches, candidates[start:])
}

// around cuts the diff down to the lines near the candidates.
func (rv *review) around(candidates []pr.Finding) []*snapshot.File {
	starts := map[string][]pr.Position{}
	for _, c := range candidates {
		if c.Anchor != nil {
			starts[c.Path] = append(starts[c.Path], c.Anchor.Start)
		}
	}
	var files []*snapshot.File
	for _, f := range rv.snap.Files {
		if f.Skipped != "" || starts[f.Path] == nil {
			continue
		}
		var hunks []snapshot.Hunk
		for _, h := range f.Hunks {
			hunks = append(hunks, windows(h, starts[f.Path])...)
		}
		files = append(files, partOf(f, hunks, "only the lines near candidates"))
	}
	return files
}

// windows returns the runs of a hunk's lines that are near some of the starts.
func windows(h snapshot.Hunk, starts []pr.Position) []snapshot.Hunk {
	var runs []snapshot.Hunk
	from, to := 0, 0
	for i, line := range h.Lines {
		if !slices.Contains(starts, line.Position) {
			continue
		}
		if len(runs) == 0 || i-nearby > to {
			from, runs = max(0, i-nearby), append(runs, snapshot.Hunk{Section: h.Section})
		}
		to = min(len(h.Lines), i+nearby+1)
		runs[len(runs)-1].Lines = h.Lines[from:to]
	}
	return runs
}

// leftOut returns the candidates that are not among a verifier's findings, each
// withheld with the reason.
func (rv *review) leftOut(candidates, findings []pr.Finding, said tools.Submission) []pr.Finding {
	// Each finding is the outcome of one candidate, and any others are merged into it.
	cameOut, claimed := make([]bool, len(candidates)), make([]bool, len(findings))
	for j, f := range findings {
		if i := slices.IndexFunc(candidates, func(c pr.Finding) bool { return duplicates(f, c) }); i >= 0 {
			cameOut[i], claimed[j] = true, true
		}
	}
	named := map[int]int{} // the finding that stands for a candidate
	for j, claim := range said.Claims {
		for _, number := range claim.Candidates {
			if i := number - 1; 0 <= i && i < len(candidates) {
				named[i] = j
				if !claimed[j] {
					cameOut[i], claimed[j] = true, true
				}
			}
		}
	}

	var withheld []pr.Finding
	for i, c := range candidates {
		into, merged := named[i]
		why, rejected := said.Rejected[i+1]
		switch {
		case cameOut[i]:
			continue
		case merged:
			c.Why = fmt.Sprintf("merged by the verifier into the finding on line %d of %q", findings[into].Line, findings[into].Path)
		case rejected:
			c.Why = "rejected by the verifier: " + cmp.Or(rv.mask.text(why), "it gave no reason")
		case claimReworded(c, findings, claimed):
			continue
		default:
			c.Why = "not confirmed by the verifier"
		}
		c.Placement, c.Rejected = pr.Withheld, true
		withheld = append(withheld, c)
	}
	return withheld
}

// claimReworded pairs a candidate with a finding on its lines that has none yet,
// for a verifier that does not give numbers.
func claimReworded(c pr.Finding, findings []pr.Finding, claimed []bool) bool {
	for j, f := range findings {
		if !claimed[j] && f.Path == c.Path && f.Side == c.Side && linesOf(f).overlaps(linesOf(c)) {
			claimed[j] = true
			return true
		}
	}
	return false
}

// findersOf returns the reviewers that reported the candidates for which a verifier's
// finding stands. It goes by their numbers, or without any by their lines.
func findersOf(f pr.Finding, numbers []int, candidates []pr.Finding) (all []string) {
	for i, c := range candidates {
		sameLines := f.Path == c.Path && f.Side == c.Side && linesOf(f).overlaps(linesOf(c))
		if slices.Contains(numbers, i+1) || duplicates(f, c) || len(numbers) == 0 && sameLines {
			all = unite(all, c.FoundBy)
		}
	}
	return all
}

// unite returns the names of both lists, sorted, and each once.
func unite(a, b []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}
