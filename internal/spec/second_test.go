package spec_test

import (
	"strings"
	"testing"
	"time"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/spec"
)

const severalReviewers = base + `reviewer "codex" "codex" {}
reviewer "codex" "none" { model = "other" }
reviewer "rules" "plain" {}
`

func withSettings(defaults, own string) string {
	return severalReviewers + "defaults {\n" + defaults + "\n}\nrepository \"acme/api\" {\n" + own + "\n}\n"
}

func TestSecondReviewerIsInheritedAndShapesDrafts(t *testing.T) {
	t.Parallel()
	const first, inherited = "reviewer = reviewer.main", "second_reviewer = reviewer.codex"
	repository := func(defaults, own string) *spec.Repository {
		return load(t, workspace(t, withSettings(defaults, first+"\n"+own))).Repositories[0]
	}
	digests := map[string]pr.Digest{"": repository("", "").Digest()}
	for own, want := range map[string]string{
		"": "codex", "second_reviewer = null": "codex", "second_reviewer = reviewer.none": "none", `second_reviewer = " None "`: "",
	} {
		repo, got := repository(inherited, own), ""
		if repo.SecondReviewer != nil {
			got = repo.SecondReviewer.Name
		}
		equal(t, got, want)
		for name, digest := range digests {
			equal(t, digest == repo.Digest(), name == got)
		}
		digests[got] = repo.Digest()
	}
}

func TestSettingsThatCannotWorkAreRefusedOnce(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ defaults, own, want string }{
		{"reviewer = reviewer.main\nsecond_reviewer = reviewer.main", "", "already the first reviewer"},
		{"second_reviewer = reviewer.codex", "reviewer = reviewer.codex", `set second_reviewer = "none" in this block`},
		{"reviewer = reviewer.main", "second_reviewer = reviewer.plain", "reviewer.plain runs no model"},
		{"reviewer = reviewer.plain", "second_reviewer = reviewer.codex", "The first reviewer verifies"},
		{"reviewer = reviewer.main", "second_reviewer = false", `For no second reviewer, write "none"`},
		{"reviewer = reviewer.main", `passes = "deeper"`, `"deep"`},
		{"reviewer = reviewer.main", `wait_for_ci = "-5m"`, "is not a duration"},
		{"reviewer = reviewer.main", `wait_for_ci = 20`, "is not a duration"},
	} {
		found := faults(t, workspace(t, withSettings(c.defaults, c.own)), spec.Variables{})
		if len(found) != 1 || !strings.Contains(found[0].Detail, c.want) {
			t.Errorf("%q and %q: got %v, want one fault with %q", c.defaults, c.own, found, c.want)
		}
	}
}

func TestDollarLimitMustHoldForTheSecondReviewer(t *testing.T) {
	t.Parallel()
	text := base + `reviewer "codex" "codex" {}
reviewer "codex" "priced" {
  price {
    input  = 1
    output = 2
  }
}
limits { usd_per_day = 5 }
repository "acme/api" {
  reviewer        = reviewer.priced
  second_reviewer = reviewer.codex
}`
	found := faults(t, workspace(t, text), spec.Variables{})
	if len(found) != 1 || !strings.Contains(found[0].Detail, "reviewer codex.codex") {
		t.Errorf("got %v, want one fault about codex.codex", found)
	}
}

func TestDeepPassesShapeDraftsAndWaitingForCIDoesNot(t *testing.T) {
	t.Parallel()
	repository := func(own string) *spec.Repository {
		return load(t, workspace(t, withSettings("reviewer = reviewer.main", own))).Repositories[0]
	}
	usual, deep, impatient := repository(""), repository(`passes = "Deep"`), repository(`wait_for_ci = "0"`)
	equal(t, []time.Duration{usual.WaitForCI, impatient.WaitForCI}, []time.Duration{20 * time.Minute, 0})
	equal(t, deep.Passes, spec.DeepPasses)
	equal(t, []bool{deep.Digest() == usual.Digest(), impatient.Digest() == usual.Digest()}, []bool{false, true})
}
