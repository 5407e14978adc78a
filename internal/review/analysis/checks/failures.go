package checks

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/sys/lazy"
)

// An attempt is one run of a step.
type attempt struct {
	pr.Check

	script   script
	failures []failure
	cut      bool // the start of its output is lost
}

// namesTests reports whether its failures are tests, and not diagnostics.
func (a attempt) namesTests() bool { return len(a.failures) > 0 && a.failures[0].Test }

// A failure is a test that failed, or a diagnostic of a step that names no tests.
type failure struct {
	mark

	name        string // for people
	title       string // as in failedTest
	parent      bool   // as in failedTest
	diagnostics []diagnostic
	sandboxed   bool // it needs what the sandbox does not have
	cause       pr.Cause
}

// A mark is enough of a failure to know it in another run. It is kept on disk, so
// it holds no text.
type mark struct {
	Test    bool      `json:"test,omitempty"`
	Suite   pr.Digest `json:"suite"`             // for a diagnostic, the base name of its file
	Name    pr.Digest `json:"name"`              // for a diagnostic, its message
	Message pr.Digest `json:"message,omitempty"` // for a build error, its code
	Line    int       `json:"line,omitempty"`    // of a diagnostic
	Reach   reach     `json:"reach,omitempty"`
	Refused bool      `json:"refused,omitempty"` // a connection was

	Unresolved bool `json:"unresolved,omitempty"` // it is about a module that is missing
}

// An identity is what stays the same of a failure when lines shift.
type identity struct{ suite, name pr.Digest }

func (m mark) identity() identity { return identity{m.Suite, m.Name} }

// numbers match what differs between runs of the same code: lines, times, ports and addresses.
var numbers = lazy.Compile(`\b(?:0x[[:xdigit:]]+|\d+)`)

// readFailures finds the failures in a step's output, and the files that they mean.
func readFailures(t *tree, s step, sc script, output string) []failure {
	lines := splitLines(output)
	var failures []failure
	if s.runsTests {
		lacks, refused := regexp.MustCompile(beyondSandbox), regexp.MustCompile(refusedConnection)
		for _, test := range failedTests(lines) {
			f := testFailure(test, t.locate(parseDiagnostics(test.lines), test.suite, sc))
			details := test.lines[min(1, len(test.lines)):]
			f.sandboxed, f.Refused = find(details, lacks) != nil, find(details, refused) != nil
			failures = append(failures, f)
		}
	}
	if len(failures) > 0 {
		return failures
	}
	for _, d := range t.locate(parseDiagnostics(lines), "", sc) {
		if s.name == pr.Build && notAnError.Get().MatchString(d.message) {
			continue
		}
		file := cmp.Or(d.path, d.printed)
		name := fmt.Sprintf("%s:%d: %s", file, d.line, d.message)
		if changed := t.snap.File(file); changed != nil && t.side == pr.HeadSide {
			file = cmp.Or(changed.OldPath, file)
		}
		message := numbers.Get().ReplaceAllString(strings.Join(strings.Fields(d.message), " "), "0")
		m := mark{Suite: pr.DigestOf(path.Base(file)), Name: pr.DigestOf(message), Line: d.line}
		if s.name == pr.Build {
			m = m.asBuildError(d)
		}
		failures = append(failures, failure{mark: m, name: name, diagnostics: []diagnostic{d}})
	}
	return failures
}

func testFailure(test failedTest, diagnostics []diagnostic) failure {
	suite, name := unmarked(test.suite), unmarked(test.name)
	f := failure{
		mark: mark{Test: true, Suite: pr.DigestOf(suite), Name: pr.DigestOf(name), Reach: test.reach},
		name: strings.Trim(suite+": "+name, ": "), title: test.title, parent: test.parent, diagnostics: diagnostics,
	}
	if name == "" { // a whole file or package has no other name
		f.Name = f.Suite
	}
	for i, d := range diagnostics {
		diagnostics[i].message = cmp.Or(unmarked(test.message), d.message)
	}
	if len(diagnostics) > 0 {
		f.Message = pr.DigestOf(strings.ReplaceAll(diagnostics[0].message, test.title, ""))
	}
	return f
}

// locate returns the diagnostics that are about the repository's files. One that
// could mean several of them gets no path.
func (t *tree) locate(diagnostics []diagnostic, suite string, s script) []diagnostic {
	var located []diagnostic
	for _, d := range diagnostics {
		files := t.candidates(d, suite, s)
		d.printed, d.path = unmarked(d.path), ""
		if len(files) == 1 {
			d.path = files[0]
		}
		if len(files) > 0 {
			located = append(located, d)
		}
	}
	return located
}

// persistent returns the failures that both attempts have, and those of only one.
func persistent(first, second attempt) (both, once []failure) {
	unmatched := map[identity]int{}
	for _, f := range second.failures {
		unmatched[f.identity()]++
	}
	for _, f := range first.failures {
		if unmatched[f.identity()] > 0 {
			unmatched[f.identity()]--
			both = append(both, f)
		} else {
			once = append(once, f)
		}
	}
	for _, f := range second.failures {
		if unmatched[f.identity()] > 0 {
			unmatched[f.identity()]--
			once = append(once, f)
		}
	}
	for i := range once {
		once[i].cause = pr.CauseFlaky
	}
	// A Go test fails whenever one of its subtests does.
	derived := func(f failure) bool { return f.parent && len(f.diagnostics) == 0 }
	return slices.DeleteFunc(both, derived), slices.DeleteFunc(once, derived)
}
