package pr

import (
	"slices"
	"time"
)

// A Check is one step of building and testing a pull request in the sandbox.
type Check struct {
	Step     Step          `json:"step"`
	Command  string        `json:"command,omitempty"`
	Status   CheckStatus   `json:"status"`
	Why      string        `json:"why,omitempty"` // it was not run, or its result says little
	Duration time.Duration `json:"duration_ns,omitempty"`
	Output   string        `json:"output,omitempty"` // its end; untrusted text

	// Failures are the tests and diagnostics that the output names, those that the
	// change causes first. Omitted counts the rest of a long list.
	Failures []Failure `json:"failures,omitempty"`
	Omitted  int       `json:"failures_omitted,omitempty"`
	// Partial says that a failure which is not the change's could hide one that is.
	Partial bool `json:"partial,omitempty"`
}

// Clears reports whether the check shows that the change breaks nothing that it covers.
func (c Check) Clears() bool {
	return c.Status == CheckPassed || !c.Partial && (c.Status == CheckFailsOnBase || c.Status == CheckFlaky)
}

// A Failure is one test that failed in a check, or one diagnostic.
type Failure struct {
	Name  string `json:"name"` // untrusted text
	Cause Cause  `json:"cause"`
}

// Cause says what a failure is put down to.
type Cause string

// The causes. Only the first is the author's to mend.
const (
	CauseChange  Cause = "change"
	CauseUnknown Cause = "unknown" // the base gave no result to compare with
	CauseSandbox Cause = "sandbox"
	CauseBase    Cause = "base"
	CauseFlaky   Cause = "flaky"
)

// Phrase returns the words that follow a failure's name.
func (c Cause) Phrase() string {
	switch c {
	case CauseChange:
		return "fails with this change"
	case CauseSandbox:
		return "needs something that the sandbox does not have"
	case CauseBase:
		return CheckFailsOnBase.Phrase()
	case CauseFlaky:
		return CheckFlaky.Phrase()
	default:
		return "could not be compared with the base"
	}
}

// A Step is a kind of check.
type Step string

// The steps, in the order in which they run.
const (
	Install Step = "install"
	Build   Step = "build"
	Test    Step = "test"
	Lint    Step = "lint"
)

// CheckStatus says how a check went.
type CheckStatus string

// The statuses of a check. Only CheckFailed and CheckTimedOut blame the change.
const (
	CheckPassed   CheckStatus = "passed"
	CheckFailed   CheckStatus = "failed"
	CheckTimedOut CheckStatus = "timed_out"
	CheckNotRun   CheckStatus = "not_run"

	CheckFailsOnBase  CheckStatus = "fails_on_base"
	CheckFlaky        CheckStatus = "flaky"
	CheckInconclusive CheckStatus = "inconclusive" // it failed, and the cause is not known
)

// Phrase returns the words that follow a check's name, as in "timed out".
func (s CheckStatus) Phrase() string {
	switch s {
	case CheckTimedOut:
		return "timed out"
	case CheckNotRun:
		return "did not run"
	case CheckFailsOnBase:
		return "fails on the base too"
	case CheckFlaky:
		return "is flaky"
	case CheckInconclusive:
		return "is inconclusive"
	default:
		return string(s)
	}
}

// Architecture is how a change fares against a repository's architecture rules.
// Its violations are among the review's findings, by their Category.
type Architecture struct {
	Rules     string   `json:"rules,omitempty"` // the file; empty if they were inferred
	Score     int      `json:"score"`           // from 0 to 100
	Unchecked []string `json:"unchecked,omitempty"`
	Error     string   `json:"error,omitempty"` // why the rules could not be read; there is no score then
}

// The categories of the findings that violate an architecture.
const (
	LayerViolation     = "layer_violation"
	NamingConvention   = "naming_convention"
	DesignPattern      = "design_pattern"
	CircularDependency = "circular_dependency"
)

// IsViolation reports whether a claim is of one of those categories.
func (c Claim) IsViolation() bool {
	return slices.Contains([]string{LayerViolation, NamingConvention, DesignPattern, CircularDependency}, c.Category)
}

// Violations returns those of Raised that are against the architecture.
func (c Content) Violations() []Finding {
	return slices.DeleteFunc(c.Raised(), func(f Finding) bool { return !f.IsViolation() })
}

// ArchitectureScore is 100, less 25 for each critical violation of the architecture, 15 for a
// major one, 5 for a minor one and 1 for a nit, and at least 0.
func ArchitectureScore(findings []Finding) int {
	cost := map[Severity]int{Critical: 25, Major: 15, Minor: 5, Nit: 1}
	score := 100
	for _, f := range findings {
		if f.IsViolation() {
			score -= cost[f.Severity]
		}
	}
	return max(score, 0)
}
