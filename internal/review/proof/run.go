package proof

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/review/analysis/checks"
	"github.com/mergelens/mergelens/internal/sys/lazy"
)

// A Run is a test, and what came of it at the head and on the base.
type Run struct {
	Test

	Number int // from 1 in each session

	line string        // the command as it is run
	done chan struct{} // closed once the rest is set

	report   Report
	err      error
	failures []checks.TestFailure // the file's tests that failed both times at the head
}

// A Report says what a run showed.
type Report struct {
	Result     Result
	Why        string // it proves nothing; in our own words
	Head, Base string // the output, untrusted and not masked
}

// Result says what a run can prove.
type Result int

// The results.
const (
	Nothing    Result = iota
	Regression        // the test failed twice at the head, and passed on the base
	NewCode           // it failed twice at the head, and the base cannot judge it
)

// run tries the test twice at the head, then the command without it, and then the test on
// the base. It stops once it can prove nothing.
func (s *Session) run(ctx context.Context, r *Run) (report Report, err error) {
	first, err := s.try(ctx, r, pr.HeadSide, nil)
	if err != nil {
		return report, err
	}
	report.Head, r.failures = first.Output, r.failuresIn(first)
	if len(r.failures) == 0 {
		report.Why = whyNoFailure(first)
		return report, nil
	}
	second, err := s.try(ctx, r, pr.HeadSide, nil)
	if err != nil {
		return report, err
	}
	again := r.failuresIn(second)
	r.failures = slices.DeleteFunc(r.failures, func(f checks.TestFailure) bool { return !among(again, f) })
	if len(r.failures) == 0 {
		report.Why = "the test failed once at the head, but not a second time"
		return report, nil
	}
	// A test of the project can have the same name as one in the file.
	without, err := s.try(ctx, r, pr.HeadSide, map[string]string{r.Path: r.emptied()})
	if err != nil {
		return report, err
	}
	foreign := r.failuresIn(without)
	r.failures = slices.DeleteFunc(r.failures, func(f checks.TestFailure) bool { return among(foreign, f) })
	if len(r.failures) == 0 {
		report.Why = "a test of that name fails without your file too; give yours another name, and run only your file"
		return report, nil
	}
	base, err := s.try(ctx, r, pr.BaseSide, nil)
	if err != nil {
		return report, err
	}
	switch report.Base = base.Output; {
	case r.passes(base):
		report.Result = Regression
	case r.failsAlike(base), len(r.failuresIn(base)) > 0 && !missingName.Get().MatchString(base.Output):
		report.Why = "the test fails on the base too; if it tests what the change promises and lacks, keep the finding with no `proof`"
	default:
		report.Result = NewCode
	}
	return report, nil
}

func among(all []checks.TestFailure, f checks.TestFailure) bool {
	return slices.ContainsFunc(all, func(other checks.TestFailure) bool { return other.Title == f.Title })
}

// try runs the test once on a side, in which some files may be replaced.
func (s *Session) try(ctx context.Context, r *Run, side pr.Side, replaced map[string]string) (checks.Outcome, error) {
	files := map[string]string{r.Path: r.Content}
	maps.Copy(files, replaced)
	outcome, err := s.lab.Run(ctx, checks.Trial{Side: side, Files: files, Command: r.line})
	switch {
	case err == nil, errors.Is(err, checks.ErrPath):
		return outcome, err
	case ctx.Err() != nil:
		return outcome, errOutOfTime
	default: // its text may name folders of this machine
		return outcome, errors.New("the sandbox failed, so the test has no result; judge the candidates by reading")
	}
}

func whyNoFailure(o checks.Outcome) string {
	switch {
	case o.Status == pr.CheckPassed:
		return "the command passed at the head"
	case o.Status == pr.CheckTimedOut:
		return "the command timed out at the head"
	case o.Status == pr.CheckNotRun:
		return "the command could not run: " + cmp.Or(o.Why, "the sandbox lacks something that it needs")
	case o.Unbuilt:
		return "the test did not compile or load at the head"
	default:
		return "the command failed at the head, but the runner reported no failed test whose name is written in your file; " +
			"an error of import or setup, or a timeout, does not count"
	}
}

// failuresIn returns the tests of the run's own file that failed.
func (r *Run) failuresIn(o checks.Outcome) []checks.TestFailure {
	if o.Status != pr.CheckFailed {
		return nil
	}
	return slices.DeleteFunc(checks.TestFailures(o.Output), func(f checks.TestFailure) bool { return !r.defines(f.Title) })
}

// passes reports whether each test that failed at the head ran and passed.
func (r *Run) passes(o checks.Outcome) bool {
	return o.Status == pr.CheckPassed &&
		!slices.ContainsFunc(r.failures, func(f checks.TestFailure) bool { return !checks.TestPassed(o.Output, f.Title) })
}

// missingName matches how Python and JavaScript fail within a test that calls code which is not there yet.
var missingName = lazy.Compile(`AttributeError|NameError|unexpected keyword argument|positional arguments? but` +
	`|is not a (?:function|constructor)|is not defined|Cannot read properties of undefined`)

// varying matches what differs between two runs with the same failure: lines, times and addresses.
var varying = lazy.Compile(`(?::|line )\d+|[\d.]+m?s\b|duration_ms: [\d.]+|0x[[:xdigit:]]+|goroutine \d+`)

// failsAlike reports whether the tests fail just as they did at the head.
func (r *Run) failsAlike(o checks.Outcome) bool {
	there := r.failuresIn(o)
	return len(there) > 0 && varying.Get().ReplaceAllString(outputOf(there), "") == varying.Get().ReplaceAllString(outputOf(r.failures), "")
}

func outputOf(failures []checks.TestFailure) string {
	var all strings.Builder
	for _, f := range failures {
		all.WriteString(f.Output)
	}
	return strings.TrimSpace(all.String())
}
