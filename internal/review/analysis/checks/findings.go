package checks

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/mergelens/mergelens/internal/comment"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/sys/lazy"
)

const (
	maxFindings = 25 // for each step
	maxListed   = 10 // failures in one finding
	maxMessage  = 400
	maxPath     = 600
)

// goLog matches a line that go test prints just as it does an error.
var goLog = lazy.Compile(`^\w+\.Logf?\(`)

// wording is how the findings of a step read.
type wording struct {
	severity pr.Severity
	category string
	tool     string // as in "Running the tests gives"

	here, fails, timesOut string // titles; without one there is no such finding
}

var (
	buildWording = wording{pr.Major, "build", "the build", "This change breaks the build", "The build fails", ""}
	testWording  = wording{pr.Major, "tests", "the tests", "The tests fail here", "The tests fail", "The tests time out"}
	lintWording  = wording{pr.Minor, "lint", "the linter", "The linter objects to this line", "The linter fails", ""}
)

// findings returns one for each added line that a failure of the change's is on,
// and one for all of its other failures.
func (s step) findings(j judgement, status pr.CheckStatus, changes diff) []pr.Finding {
	if s.here == "" {
		return nil
	}
	var findings []pr.Finding
	var elsewhere []string
	taken, separate := map[place]bool{}, false
	for _, f := range j.failures {
		switch d, ok := changes.onAddedLine(f); {
		case f.cause != pr.CauseChange:
		case !ok:
			// A package that does not build mostly echoes an error in another.
			elsewhere, separate = append(elsewhere, f.name), separate || f.Reach != itsSuite && f.Test
		case !taken[d.place] && len(findings) < maxFindings:
			findings, taken[d.place] = append(findings, s.inline(d)), true
		}
	}
	claim := pr.Claim{Severity: s.severity, Category: s.category, Title: s.fails}
	switch {
	case j.whole == pr.CauseChange && status == pr.CheckTimedOut:
		claim.Title = s.timesOut
		claim.Comment = "With this change, running " + s.tool + " reached the time limit twice. That does not happen without it."
	case separate, len(findings) == 0 && len(elsewhere) > 0:
		claim.Comment = "Running " + s.tool + " twice gives these failures, which the base does not have:" + quote(elsewhere[:min(len(elsewhere), maxListed)]...)
	case j.whole == pr.CauseChange:
		claim.Comment = "Running " + s.tool + " failed twice with this change, and does not fail without it."
	}
	if claim.Title == "" || claim.Comment == "" {
		return findings
	}
	return append(findings, pr.Finding{Rule: string(s.name) + "/failure", Claim: claim})
}

func (s step) inline(d diagnostic) pr.Finding {
	rule := "failure"
	if s.name == pr.Lint {
		rule = lintCode(s.Command, d.message)
	}
	return pr.Finding{Rule: string(s.name) + "/" + rule, Claim: pr.Claim{
		Path: d.path, Line: d.line, Severity: s.severity, Category: s.category,
		Title: s.here, Comment: "Running " + s.tool + " gives:" + quote(d.message),
	}}
}

// quote returns messages as a code block, in which they can only be text.
func quote(messages ...string) string {
	var lines []string
	for _, message := range messages {
		lines = append(lines, shorten(strings.Join(strings.Fields(message), " "), maxMessage))
	}
	text := strings.Join(lines, "\n")
	fence := comment.Fence(text)
	return "\n\n" + fence + "\n" + text + "\n" + fence
}

// lintCode returns the rule that a message names, or else the tool.
func lintCode(command, message string) string {
	code := regexp.MustCompile(`^(?:error )?([A-Z]{1,5}\d{3,5})\b|^(?:error|warning) .*  ([\w@/-]{1,60})$| \(([a-z][\w-]{0,40})\)$`)
	if m := code.FindStringSubmatch(message); m != nil {
		return m[1] + m[2] + m[3]
	}
	return cmp.Or(regexp.MustCompile(`vet|clippy|eslint|ruff|pylint|golangci-lint|checkstyle`).FindString(command), "lint")
}
