package spec

import "cmp"

// These are numbers of changed lines.
const (
	// GroupLines is the most that one pass is ever given to read.
	GroupLines = 3000
	// autoGroupLines is the most for one finder under "auto" and "deep".
	autoGroupLines = 1500
	// oneFinderLines is the most for which "auto" takes one finder and nothing else.
	oneFinderLines = 1000
	// sweepLines is the most for one line-by-line sweep.
	sweepLines = 500
)

const (
	// MinContextTokens is the least that holds the prompts, the tools, a page and a reply.
	MinContextTokens = 16_000
	// A context of fullContext is given the most, and one of spentContext could be given nothing.
	fullContext, spentContext = 200_000, 12_000
)

// Portions say how much a model is given at a time.
type Portions struct {
	PageBytes                  int // in the result of one tool call
	GroupLines, GroupBytes     int // of the diff, for one finder
	Candidates, CandidateBytes int // for one verifier
}

// Portions returns what suits the reviewer's context, leaving room for the code
// around the diff. A program manages its own context, and gets the most.
func (r *Reviewer) Portions() Portions {
	tokens := min(cmp.Or(r.ContextTokens, fullContext), fullContext)
	share := func(most int64) int { return int(most * int64(tokens-spentContext) / (fullContext - spentContext)) }
	return Portions{
		PageBytes:  min(32_000, tokens/4), // the reviewer CLIs cut or hide longer ones
		GroupLines: share(GroupLines), GroupBytes: share(256 << 10),
		Candidates: max(3, share(50)), CandidateBytes: share(100 << 10),
	}
}

// A Reading is one kind of pass over a whole diff, which it divides into groups.
// The zero value takes no pass.
type Reading struct {
	Passes                 int // for each group
	GroupLines, GroupBytes int // the most in one group
}

// Groups returns the least number of groups that hold so many changed lines.
func (r Reading) Groups(lines int) int {
	if r.Passes == 0 {
		return 0
	}
	return max(1, (lines+r.GroupLines-1)/r.GroupLines)
}

// Readings are the passes that look for faults in one diff. A review runs them, and a
// plan counts them.
type Readings struct {
	Finders    Reading
	Second     Reading // the finders of the second reviewer
	Sweeps     Reading // line by line
	Comparison Reading // of the behaviour at the base and at the head
	Fit        bool    // one more pass looks at how the groups fit together
}

// Readings returns the passes for a diff that changes so many lines.
func (r *Repository) Readings(lines int) Readings {
	reading := func(by *Reviewer, mostLines int) Reading {
		portions := by.Portions()
		return Reading{Passes: 1, GroupLines: min(mostLines, portions.GroupLines), GroupBytes: portions.GroupBytes}
	}
	numbered, groupLines := r.Passes > 0, autoGroupLines
	if numbered {
		groupLines = GroupLines
	}
	all := Readings{Finders: reading(r.Reviewer, groupLines)}
	// That pass picks the diffs of single files, for which the OpenMergeLens protocol has no call.
	all.Fit = !numbered && lines > oneFinderLines && r.Reviewer.Protocol != OpenMergeLens
	if numbered {
		all.Finders.Passes = int(r.Passes)
	}
	if r.Passes == DeepPasses {
		all.Sweeps, all.Comparison = reading(r.Reviewer, sweepLines), all.Finders
	}
	if r.SecondReviewer != nil {
		all.Second = reading(r.SecondReviewer, groupLines)
	}
	return all
}

// FindingRuns returns the model runs before the verifier, for a diff that changes so
// many lines. A review takes more if its text is too long for so few groups, or if
// the repository has architecture rules in prose.
func (r *Repository) FindingRuns(lines int) (runs int) {
	all := r.Readings(lines)
	for _, reading := range []Reading{all.Finders, all.Second, all.Sweeps, all.Comparison} {
		runs += reading.Passes * reading.Groups(lines)
	}
	if all.Fit {
		runs++
	}
	if r.Architecture == ArchitectureInfer {
		runs += all.Finders.Groups(lines)
	}
	return runs
}
