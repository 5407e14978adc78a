package review

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/mergelens/mergelens/internal/draft/edit"
	"github.com/mergelens/mergelens/internal/pr"
)

// maxLint keeps a linter from filling the summary, where all findings share the room.
const maxLint = 20

// selectFindings joins the model's findings to those of the rules, and decides
// where each goes.
func (rv *review) selectFindings(ctx context.Context, said []pr.Finding) ([]pr.Finding, error) {
	findings := append([]pr.Finding{}, rv.ruled...)
	for _, f := range said {
		if f.Placement == pr.Withheld { // by the verifier, so it must not lend its severity
			findings = append(findings, f)
		} else {
			findings = merge(findings, f)
		}
	}
	if err := rv.identify(ctx, findings); err != nil {
		return nil, err
	}
	slices.SortStableFunc(findings, func(a, b pr.Finding) int {
		return cmp.Or(a.Severity.Compare(b.Severity), rank(a)-rank(b), cmp.Compare(a.Path, b.Path), a.Line-b.Line)
	})
	rv.assign(findings)
	return findings, nil
}

// rank orders the findings of one severity: reproduced ones first, and a linter's last.
func rank(f pr.Finding) int {
	switch {
	case f.Evidence == pr.Reproduced:
		return -1
	case isFrom(f, pr.Lint):
		return 1
	default:
		return 0
	}
}

// identify gives each finding an ID of its own, and withholds those that repeat
// an earlier one. The first to do so has the ID of that one.
func (rv *review) identify(ctx context.Context, findings []pr.Finding) error {
	taken, given := map[pr.Digest]bool{}, map[pr.Digest]bool{}
	for _, e := range rv.memory {
		taken[e.ID] = true
	}
	for i := range findings {
		f := &findings[i]
		mark, sharing, err := rv.recognize(ctx, *f)
		if err != nil {
			return err
		}
		var repeated []*earlier
		if !f.Rejected {
			repeated = rv.repeated(*f, sharing)
		} else if repeated = rv.memory.namedIn(f.Why); len(repeated) == 0 {
			markRaised(sharing) // it may be a rewording all the same, so they are not called fixed
		}
		if len(repeated) > 0 {
			first := repeated[0]
			f.Placement, f.Why, f.Repeat, f.Rejected = pr.Withheld, first.whyNotAgain(), !first.dropped, first.concedes(*f)
			if !given[first.ID] {
				f.ID, given[first.ID] = first.ID, true
			}
			markRaised(repeated)
		}
		if f.ID == "" {
			f.ID = mark.freeID(taken)
			taken[f.ID] = true
		}
	}
	return nil
}

// merge adds a model's finding, unless it duplicates one. That then takes the
// graver of the two severities, the finders of both, and a proof that it lacks.
func merge(findings []pr.Finding, f pr.Finding) []pr.Finding {
	i := slices.IndexFunc(findings, func(earlier pr.Finding) bool { return earlier.Placement != pr.Withheld && duplicates(f, earlier) })
	if i < 0 {
		return append(findings, f)
	}
	kept := &findings[i]
	if kept.Rule == "" && kept.Proof == nil && f.Proof != nil {
		*kept, f = f, *kept // a proof may rest on its own finding's suggestion
	}
	if f.Severity.Compare(kept.Severity) < 0 {
		kept.Severity = f.Severity
	}
	kept.FoundBy = unite(kept.FoundBy, f.FoundBy)
	return findings
}

// duplicates goes by the cause as well as the place, since a line can have two faults.
func duplicates(f, earlier pr.Finding) bool {
	if f.Path != earlier.Path || f.Side != cmp.Or(earlier.Side, pr.HeadSide) {
		return false
	}
	if earlier.Rule == "" {
		return f.Line == earlier.Line && slices.Equal(words(f.Comment), words(earlier.Comment))
	}
	covers := f.Line <= earlier.Line && earlier.Line <= max(f.Line, f.EndLine)
	return covers && restates(strings.ToLower(f.Title+" "+f.Comment), earlier.Rule)
}

func words(text string) []string { return strings.Fields(strings.ToLower(text)) }

// restates reports whether text is about what a rule finds. In doubt it is not:
// a comment too many does less harm than a lost one.
func restates(text, rule string) bool {
	mentions := func(terms ...string) bool {
		return slices.ContainsFunc(terms, func(term string) bool { return strings.Contains(text, term) })
	}
	switch family, _, _ := strings.Cut(rule, "/"); family {
	case "secrets":
		return mentions("credential", "secret", "token", "key", "password") &&
			mentions("hardcod", "hard-cod", "hard cod", "leaked", "committed", "checked in", "revoke", "rotate")
	case "conflict-marker":
		return mentions("conflict marker", "merge conflict", "merge marker")
	default:
		return false
	}
}

// assign applies the floor and the caps to findings that come gravest first.
func (rv *review) assign(findings []pr.Finding) {
	floor := rv.Repository.MinSeverity
	room, full := edit.InlineRoom(rv.Repository.Settings, rv.Forge.Capabilities(), 0)
	lint := 0
	for i := range findings {
		if findings[i].Placement != pr.Withheld && isFrom(findings[i], pr.Lint) {
			lint++
		}
		switch f := &findings[i]; {
		case f.Placement == pr.Withheld:
		case f.Severity.Compare(floor) > 0:
			f.Placement, f.Why = pr.Withheld, fmt.Sprintf("below min_severity, which is %s", floor)
		case isFrom(*f, pr.Lint) && lint > maxLint:
			f.Placement, f.Why = pr.Withheld, fmt.Sprintf("over the limit of %d lint findings in one review", maxLint)
		case f.Anchor == nil:
			f.Placement = pr.InSummary
		case f.Unshown:
			f.Placement, f.Why = pr.InSummary, tooLargeToShow
		case room == 0:
			f.Placement, f.Why = pr.InSummary, full
		default:
			f.Placement = pr.Inline
			room--
		}
	}
}
