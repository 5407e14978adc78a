package spec

import (
	"fmt"

	"github.com/zclconf/go-cty/cty"
)

// NoReviewer is the value of second_reviewer that turns an inherited one off.
const NoReviewer = "none"

// Reviewers returns the repository's reviewer, and then its second one if it has one.
func (r *Repository) Reviewers() []*Reviewer {
	if r.SecondReviewer == nil {
		return []*Reviewer{r.Reviewer}
	}
	return []*Reviewer{r.Reviewer, r.SecondReviewer}
}

func (b *body) readSecondReviewer(t *template) {
	named := declaredAs(b, "reviewer", b.reviewers)
	b.store("second_reviewer", func(v cty.Value) (err error) {
		t.SecondReviewer = nil // so that nothing is checked against the inherited one
		if s, _ := prose(v); fold(s) == NoReviewer {
			return nil
		}
		if t.SecondReviewer, err = named(v); err != nil {
			return fmt.Errorf("%s For no second reviewer, write %q", sentence(err), NoReviewer)
		}
		return nil
	})
}

// checkSecondReviewer reports a pair of reviewers that cannot give two opinions. It
// then drops the second, so that a fault in the defaults is reported only once.
func (b *body) checkSecondReviewer(t *template) {
	first, second := t.Reviewer, t.SecondReviewer
	var fault string
	switch {
	case second == nil:
		return
	case !b.runsModel(second):
		fault = fmt.Sprintf("reviewer.%s runs no model, and the rules are checked in every review. Name a reviewer with a model", second.Name)
	case first == second:
		fault = fmt.Sprintf("reviewer.%s is already the first reviewer. Name a reviewer of another model family", second.Name)
	case first != nil && !b.runsModel(first):
		fault = fmt.Sprintf("The first reviewer verifies the findings, but reviewer.%s runs no model. Set reviewer = reviewer.%s", first.Name, second.Name)
	default:
		return
	}
	b.errorf(b.at("second_reviewer"), "Invalid second_reviewer", "%s, or set second_reviewer = %q in this block.", fault, NoReviewer)
	t.SecondReviewer = nil
}

func (l *loader) runsModel(r *Reviewer) bool {
	t := l.catalog.Reviewers[r.Type]
	return t.Model || t.Command
}
