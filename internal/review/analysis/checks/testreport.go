package checks

import (
	"regexp"
	"strings"

	"github.com/mergelens/mergelens/internal/sys/lazy"
)

// A TestFailure is a test that ran, and failed because of what the code did.
type TestFailure struct {
	Title  string // the part of its name that stands in the code
	Output string // what the runner printed about it
}

// incidental matches the failure of a test that never got to judge the code: it could
// not import it, was not set up, ran out of time, or needs what the sandbox lacks.
var incidental = lazy.Compile(`^(?:E +)?(?:ModuleNotFoundError|ImportError)\b|Cannot find (?:module|package)|ERR_MODULE_NOT_FOUND|ERR_REQUIRE_ESM` +
	`|^ERROR: (?:setUp|tearDown)|^_+ ERROR at |"(?:before|after) \w+" hook|hookFailed|cancelledByParent` +
	`|(?i:test timed out)|testTimeoutFailure|Exceeded timeout of|Timeout of \d+ms exceeded|Failed: Timeout |` + beyondSandbox)

// TestFailures returns the tests that a known runner reports as failed in its output.
// It leaves out errors of compilation, import and collection, and timeouts.
func TestFailures(output string) []TestFailure {
	var failures []TestFailure
	for _, test := range failedTests(splitLines(output)) {
		if test.title == "" || find(test.lines, incidental.Get()) != nil {
			continue
		}
		var printed strings.Builder
		for _, l := range test.lines {
			printed.WriteString(l.text + "\n")
		}
		failures = append(failures, TestFailure{test.title, printed.String()})
	}
	return failures
}

var (
	// These are the totals of pytest, Jest, Vitest, Mocha and unittest, which need not name a test that passes.
	somePassed  = lazy.Compile(`(?m)^(?:=* ?|\s*Tests:? +)[1-9]\d* passed\b|^  [1-9]\d* passing\b|^Ran [1-9]\d* tests? in .*\n+OK$`)
	someSkipped = lazy.Compile(`\b[1-9]\d* (?:skipped|xfailed|pending|todo)\b`)
)

// TestPassed reports whether the output of a command that succeeded shows that the test
// ran. A command also succeeds when it skips the test, or finds none.
func TestPassed(output, title string) bool {
	name := regexp.QuoteMeta(title)
	named := regexp.MustCompile(`(?m)^ *(?:--- PASS: ` + name + ` |ok \d+ (?:- )?` + name + `$|✔ ` + name + ` \([\d.]+ms\)$|test (?:\S+::)?` + name + ` \.\.\. ok$)`)
	return named.MatchString(output) || somePassed.Get().MatchString(output) && !someSkipped.Get().MatchString(output)
}
