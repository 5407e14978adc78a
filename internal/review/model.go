package review

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/review/tools"
	"github.com/mergelens/mergelens/internal/sys/textfile"
)

// The summaries of reviews in which no finder took part.
const (
	rulesSummary     = "The added lines were checked for leaked credentials and leftover conflict markers."
	nothingSummary   = "This change has no file for a model to read, so none was run. " + rulesSummary
	rebaseSummary    = "The author's changes are the same as at the last review, so no model was run."
	architectSummary = "A model read this change for its architecture alone, and did not look for bugs. "
)

// A modelResult is what all the passes of a review come to.
type modelResult struct {
	outcome

	unjudged []pr.Unread // by the architect
}

// runPasses asks the model, if there is one and it has something to read.
func (rv *review) runPasses(ctx context.Context) (modelResult, error) {
	switch {
	case rv.Reviewer == nil:
		return modelResult{outcome: outcome{Summary: rulesSummary}}, nil
	case len(rv.toRead) == 0 && rv.since != "":
		return modelResult{outcome: outcome{Summary: rebaseSummary}}, nil
	case len(rv.toRead) == 0:
		return modelResult{outcome: outcome{Summary: nothingSummary}}, nil
	}
	lines := sizeOf(rv.toRead...).lines
	m := material{readings: rv.Repository.Readings(lines)}
	m.groups = divide(rv.toRead, m.readings.Finders)
	kinds := firstRound
	if rv.NoFinders {
		kinds = []*passKind{architect}
	}
	passes, err := rv.planPasses(ctx, m, kinds...)
	if err != nil {
		return modelResult{}, err
	}
	rv.progress(fmt.Sprintf("changed lines to read: %d; model runs before the verifier: %d", lines, len(passes)))
	first, err := rv.runAll(ctx, passes)
	if err != nil {
		return modelResult{}, err
	}
	// What would be withheld anyway is not worth paying a verifier for.
	candidates, repeats, err := rv.sift(context.WithoutCancel(ctx), first)
	if err != nil {
		return modelResult{}, err
	}
	found, judged := ofKind(finder, first), ofKind(architect, first)
	said := modelResult{unjudged: rv.unread(m, judged)}
	if rv.NoFinders {
		said.outcome = outcome{Summary: architectSummary + judged[0].Summary, Findings: append(candidates, repeats...), Unread: said.unjudged}
		said.Unusable = unusableIn(first)
		return said, nil
	}

	said.Summary, said.Unread = found[0].Summary, rv.unread(m, found)
	// Only a pass that had every concern or a share of them can speak for the change.
	found = append(found, ofKind(secondFinder, first)...)
	m.candidates, m.summaries = candidates, summaries(found, rv.portions().PageBytes/2)
	passes, err = rv.planPasses(ctx, m, verifier)
	if err != nil {
		return modelResult{}, err
	}
	verified, err := rv.runAll(ctx, passes)
	if err != nil {
		return modelResult{}, err
	}
	if len(verified) > 0 {
		said.Summary = verified[0].Summary
	}
	for _, o := range verified {
		said.Findings = append(said.Findings, o.Findings...)
	}
	said.Findings, said.Verdict = append(said.Findings, repeats...), proposal(found, verified)
	said.Unusable = unusableIn(first, verified)
	if rv.secondFailed() {
		said.Summary = secondFailedSummary + "\n\n" + said.Summary
	}
	return said, nil
}

// These bound what a summary says of the findings that could not be used.
const (
	maxUnusable      = 10
	maxUnusableBytes = 300
)

// describeUnusable says why a finding could not be used, and what the model wrote.
func (rv *review) describeUnusable(u tools.Unusable) string {
	written, rest := textfile.Cut(strings.ToValidUTF8(strings.Join(strings.Fields(rv.mask.text(u.Written)), " "), ""), maxUnusableBytes)
	if rest != "" {
		written += "…"
	}
	return fmt.Sprintf("%s: `%s`", u.Why, strings.ReplaceAll(written, "`", "'"))
}

// unusableIn returns the findings of some passes that could not be used, each once.
func unusableIn(outcomes ...[]outcome) (all []string) {
	for _, o := range slices.Concat(outcomes...) {
		for _, u := range o.Unusable {
			if !slices.Contains(all, u) {
				all = append(all, u)
			}
		}
	}
	return all
}

// summary starts with the findings that could not be used, where no cut can lose them.
func (o modelResult) summary() string {
	if len(o.Unusable) == 0 {
		return o.Summary
	}
	return fmt.Sprintf("This review is incomplete. The reviewer reported %s that could not be used:\n\n- %s\n\n%s",
		english.Plural(len(o.Unusable), "finding", ""), strings.Join(o.Unusable[:min(len(o.Unusable), maxUnusable)], "\n- "), o.Summary)
}
