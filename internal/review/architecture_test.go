package review_test

import (
	"context"
	"strings"
	"testing"

	"github.com/mergelens/mergelens/internal/comment"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/spec"
	"github.com/mergelens/mergelens/internal/testkit/reviewertest"
	"github.com/mergelens/mergelens/internal/testkit/slow"
)

const (
	rulesFile = ".arch-rules.yml"
	layers    = `layers:
  - {name: core, paths: ["core/**"], allowed_imports: []}
  - {name: web, paths: ["web/**"], allowed_imports: [core]}
`
	prose = "design_patterns:\n  - Steps are never edited\n"
)

func layered(t *testing.T) *fixture {
	t.Helper()
	return newFixture(t,
		files{rulesFile: layers, "web/page.js": "export const page = 1\n", "core/order.js": "export const order = 1\n"},
		files{"core/order.js": "import { page } from '../web/page.js'\nexport const order = page\n"})
}

func withProse(t *testing.T) *fixture {
	t.Helper()
	return newFixture(t, files{rulesFile: prose, "a.go": numbered(60)}, files{"a.go": edit(numbered(60), 5)})
}

// byPrompt follows the first script in an architect's pass, and else the second.
// The fixture runs one pass at a time.
func (f *fixture) byPrompt(architect, others reviewertest.Script) reviewertest.Script {
	return func(ctx context.Context, c *client) (string, error) {
		if passes := f.model.Passes(); strings.Contains(passes[len(passes)-1].Prompt, "# Your role: architect") {
			return architect(ctx, c)
		}
		return others(ctx, c)
	}
}

func TestNoRulesFileCostsNothing(t *testing.T) {
	t.Parallel()
	f := oneEdit(t)
	equal(t, f.review(reviewertest.Reports("Edits things.")).Architecture, nil)
	equal(t, len(f.model.Passes()), 1)
}

func TestAComputedViolationStandsUntilItsRuleSaysOtherwise(t *testing.T) {
	slow.Test(t)
	t.Parallel()
	f := layered(t)
	clean := reviewertest.Reports("Edits things.")
	first := f.post(f.review(clean))
	equal(t, places(first.Findings), []string{"core/order.js:1 major inline"})
	equal(t, first.Architecture, &pr.Architecture{Rules: rulesFile, Score: 85})
	equal(t, len(f.model.Passes()), 1)

	f.push(files{"README.md": "Hello\n"})
	again := f.review(clean)
	equal(t, places(again.Findings), []string{"core/order.js:1 major withheld"})
	equal(t, again.Architecture.Score, 85)

	f.Repository.Architecture = spec.ArchitectureOff
	off := f.review(clean)
	equal(t, off.Architecture, nil)
	equal(t, off.Earlier[0].Fixed, false)

	f.Repository.Architecture = spec.ArchitectureRules
	f.push(files{"core/order.js": "export const order = 2\n"})
	mended := f.review(clean)
	equal(t, mended.Earlier[0].Fixed, true)
	equal(t, mended.Architecture.Score, 100)
}

func TestProseRulesGoToAnArchitectAndAVerifier(t *testing.T) {
	t.Parallel()
	f := withProse(t)
	violation := claim(5, pr.Minor, "Rule: no edits. Fix: undo it.")
	violation.Category, violation.Title = pr.NamingConvention, "A step is edited"
	renamed := violation
	renamed.Category = "correctness"
	readsRules := func(next reviewertest.Script) reviewertest.Script {
		return func(ctx context.Context, c *client) (string, error) {
			contains(t, model{t, c}.read("pull_request", nil), "== architecture rules, by the maintainers", "Steps are never edited")
			return next(ctx, c)
		}
	}
	verifier := reviewertest.Submits(reviewertest.Review{Summary: "Edits.", Findings: []pr.Claim{renamed}, Candidates: [][]int{{1}}})
	first := f.post(f.review(f.byPrompt(readsRules(reviewertest.Reports("Edits.", violation)),
		reviewertest.ByRole(reviewertest.Reports("Edits."), readsRules(verifier)))))
	equal(t, first.Findings[0].Category, pr.NamingConvention)
	equal(t, first.Architecture.Score, 95)
	passes := f.model.Passes()
	equal(t, len(passes), 3)
	lacks(t, passes[1].Prompt, "Steps are never edited")
	contains(t, passes[2].Prompt, "a rule of architecture is broken")

	// Only the forge remembers it.
	f.push(files{"b.go": "package b\n"})
	again := f.review(reviewertest.Reports("Adds b."))
	equal(t, again.Architecture.Score, 95)
	contains(t, comment.Render(pr.Draft{Content: again}, comment.Style{}).Summary, "| minor | `naming_convention` | `a.go` | A step is edited |")
}

func TestARefutedViolationDoesNotCount(t *testing.T) {
	t.Parallel()
	f := withProse(t)
	c := f.review(f.byPrompt(reviewertest.Reports("Edits.", claim(5, pr.Minor, "Edited.")), reviewertest.Reports("Edits.")))
	equal(t, places(c.Findings), []string{"a.go:5 minor withheld"})
	equal(t, c.Architecture.Score, 100)
}

func TestRulesNamesWhatItLeftUnchecked(t *testing.T) {
	t.Parallel()
	f := withProse(t)
	f.Reviewer = nil
	equal(t, f.review(nil).Architecture.Unchecked, []string{"Design pattern: Steps are never edited"})

	f = oneEdit(t)
	f.Reviewer, f.Repository.Architecture = nil, spec.ArchitectureInfer
	contains(t, comment.Render(pr.Draft{Content: f.review(nil)}, comment.Style{}).Summary, "no score", "Not checked: the rules that a model would infer")
}

func TestWithoutFindersOnlyAnArchitectRuns(t *testing.T) {
	t.Parallel()
	f := oneEdit(t).allowVerdicts()
	f.NoFinders = true
	result, err := f.run(t.Context(), nil)
	equal(t, err == nil && !result.ByModel, true)

	f.Repository.Architecture = spec.ArchitectureInfer
	c := f.review(proposes(pr.Approve, claim(5, pr.Minor, "Unlike its neighbours.")))
	equal(t, len(f.model.Passes()), 1)
	contains(t, f.model.Passes()[0].Prompt, "infer them from the code")
	contains(t, c.Summary, "architecture alone")
	equal(t, c.Findings[0].Category, pr.DesignPattern)
	equal(t, c.Architecture, &pr.Architecture{Score: 95})
	equal(t, c.Complete, false)
	wantVerdict(t, c, "")
}
