package review_test

import (
	"testing"

	"github.com/mergelens/mergelens/internal/pr"
)

func (f *fixture) build(command string) *fixture {
	f.tb.Helper()
	f.check("true", "true").Repository.Checks.Build.Command = command
	return f
}

func TestABuildErrorStandsUntilTheBuildPasses(t *testing.T) {
	t.Parallel()
	f := oneEdit(t).allowVerdicts().build(linter)
	c := f.post(f.review(proposes(pr.Approve)))
	equal(t, places(c.Findings), []string{"a.go:5 major inline"})
	wantVerdict(t, c, "the build check failed")

	f.Reviewer = nil
	c = f.review(nil)
	equal(t, places(c.Findings), []string{"a.go:5 major withheld"})
	equal(t, c.Earlier[0].Fixed, false)
	f.Repository.Checks.Build.Skip = true
	equal(t, f.review(nil).Earlier[0].Fixed, false)
	equal(t, f.build("true").review(nil).Earlier[0].Fixed, true)
}

func TestASuggestionThatBreaksTheBuildDoesNotApply(t *testing.T) {
	t.Parallel()
	f := oneEdit(t).build("! grep -q typo a.go && test $(wc -l <a.go) = 60")
	for code, want := range map[string]bool{"fix()": true, "typo()": false} {
		claimed := claim(5, pr.Major, "Bad.")
		claimed.Suggestion = &code
		got := f.findings(claimed)[0]
		equal(t, []any{*got.Suggestion, got.Applies}, []any{code, want})
	}
}
