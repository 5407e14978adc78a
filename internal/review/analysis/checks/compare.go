package checks

import (
	"cmp"
	"slices"
	"time"

	"github.com/mergelens/mergelens/internal/pr"
)

// A judgement says whose fault a step's failures are.
type judgement struct {
	failures []failure // each with its cause
	whole    pr.Cause  // of a failure that none of those explains; else empty
	partial  bool      // as in pr.Check
	lacking  string    // what the sandbox lacks, if that is known of the change as a whole
}

// blameSandbox puts down to the sandbox all that was put down to the change.
func (j *judgement) blameSandbox(lacking string) {
	j.lacking = lacking
	if j.whole == pr.CauseChange {
		j.whole = pr.CauseSandbox
	}
	for i, f := range j.failures {
		if f.cause == pr.CauseChange {
			j.failures[i].cause = pr.CauseSandbox
		}
	}
}

func (j judgement) has(cause pr.Cause) bool {
	return j.whole == cause || slices.ContainsFunc(j.failures, func(f failure) bool { return f.cause == cause })
}

// A comparison sets two failed attempts at the head against the base.
type comparison struct {
	first, second attempt
	base          baseResult
	diff          diff
	timeout       time.Duration
}

func (c comparison) judge() judgement {
	both, once := persistent(c.first, c.second)
	if c.lacksStep() {
		c.base = baseResult{Absent: true}
	}
	if c.first.namesTests() {
		c.judgeTests(both)
	} else {
		both = c.judgeDiagnostics(both)
	}
	j := judgement{failures: append(both, once...)}
	timedOut := c.first.Status == pr.CheckTimedOut && c.second.Status == pr.CheckTimedOut
	onlyFlaky := c.first.namesTests() && c.second.namesTests()
	if timedOut || len(both) == 0 && !onlyFlaky {
		j.whole = c.judgeWhole(timedOut)
	}
	j.partial = j.whole != "" || len(both) == 0 || c.first.cut || c.first.script.mayStop ||
		c.first.Step == pr.Test && !c.first.namesTests() ||
		slices.ContainsFunc(both, func(f failure) bool { return f.Reach != itself })
	return j
}

// lacksStep reports whether the base failed for want of a script, a target or a file
// that the command names and the change adds.
func (c comparison) lacksStep() bool {
	if c.base.Status == pr.CheckPassed || len(c.base.Failures) > 0 {
		return false
	}
	for name, exists := range c.first.script.names {
		if exists && slices.Contains(c.base.Missing, pr.DigestOf(name)) {
			return true
		}
	}
	return false
}

func (c comparison) judgeWhole(timedOut bool) pr.Cause {
	b := c.base
	finished := b.Status == pr.CheckPassed || b.Status == pr.CheckFailed && b.namesTests() && !b.MayStop &&
		!slices.ContainsFunc(b.Failures, func(m mark) bool { return m.Reach != itself })
	switch {
	case b.Absent:
		return pr.CauseChange
	case timedOut && b.Status == pr.CheckTimedOut:
		return pr.CauseBase
	case timedOut && finished && b.Duration < c.timeout/2: // a busy machine does not explain it
		return pr.CauseChange
	case timedOut:
		return pr.CauseUnknown
	case b.Status == pr.CheckPassed:
		return pr.CauseChange
	case b.Status == pr.CheckFailed && len(b.Failures) == 0:
		return pr.CauseBase
	default:
		return pr.CauseUnknown
	}
}

// judgeTests sets the cause of tests that failed twice.
func (c comparison) judgeTests(tests []failure) {
	// gone are the base's failures that the head does not have under the same name.
	atBase, atHead := map[identity]int{}, map[identity]bool{}
	for _, f := range slices.Concat(c.first.failures, c.second.failures) {
		atHead[f.identity()] = true
	}
	var gone []mark
	for _, m := range c.base.Failures {
		if atBase[m.identity()]++; !atHead[m.identity()] {
			gone = append(gone, m)
		}
	}
	refused := slices.ContainsFunc(c.base.Failures, func(m mark) bool { return m.Refused })
	for i, f := range tests {
		moved := func(m mark) bool { return m.Name == f.Name }
		renamed := func(m mark) bool { return f.Message != "" && m.Message == f.Message && c.diff.names(f) }
		switch {
		case atBase[f.identity()] > 0:
			atBase[f.identity()]--
			tests[i].cause = pr.CauseBase
		case slices.ContainsFunc(gone, moved), slices.ContainsFunc(gone, renamed):
			tests[i].cause = pr.CauseBase
		case f.sandboxed, f.Refused && (refused || c.diff.brings(f)):
			tests[i].cause = pr.CauseSandbox
		case c.base.reached(f, gone), c.diff.brings(f):
			tests[i].cause = pr.CauseChange
		default:
			tests[i].cause = pr.CauseUnknown
		}
	}
}

// reached reports whether the base would have named a test if it failed there too.
// A change that mends what stopped the base can uncover older failures.
func (b baseResult) reached(f failure, gone []mark) bool {
	switch {
	case b.Absent, b.Status == pr.CheckPassed:
		return true
	case b.Status != pr.CheckFailed, b.Cut, !b.namesTests(), b.MayStop && len(gone) == len(b.Failures):
		return false
	default:
		return !slices.ContainsFunc(gone, func(m mark) bool { return m.Reach == allTests || m.Reach == itsSuite && m.Suite == f.Suite })
	}
}

// judgeDiagnostics sets the cause of diagnostics that came twice. It leaves out the
// warnings that the base passes with.
func (c comparison) judgeDiagnostics(all []failure) []failure {
	// The base's diagnostics that are not yet paired, by whether their line is removed.
	kept, removed := map[identity]int{}, map[identity][]changedLine{}
	for _, m := range c.base.Failures {
		if old, ok := c.diff.removed[oldPlace{m.Suite, m.Line}]; ok {
			removed[m.identity()] = append(removed[m.identity()], old)
		} else {
			kept[m.identity()]++
		}
	}
	unpaired := len(c.base.Failures)
	for i, f := range all {
		id := f.identity()
		code, added := c.diff.added[f.diagnostics[0].place]
		// An added line takes over the complaint about a line that it moves or rewrites.
		former := slices.IndexFunc(removed[id], func(old changedLine) bool { return !added || old.text == code.text || old.hunk == code.hunk })
		switch {
		case !added && kept[id] > 0:
			kept[id]--
		case former >= 0:
			removed[id] = slices.Delete(removed[id], former, former+1)
		default:
			continue
		}
		all[i].cause = pr.CauseBase
		unpaired--
	}
	// A tool that stops at an error, or after so many, says more once one is mended.
	complete := c.base.Status == pr.CheckPassed || c.base.Status == pr.CheckFailed && !c.base.Cut && len(c.base.Failures) > 0 && unpaired == 0
	gone := slices.DeleteFunc(slices.Clone(c.base.Failures), func(m mark) bool { return kept[m.identity()]+len(removed[m.identity()]) == 0 })
	for i, f := range all {
		if _, added := c.diff.onAddedLine(f); added || complete || c.first.Step == pr.Build && c.base.wouldReport(f, gone) {
			all[i].cause = cmp.Or(f.cause, pr.CauseChange)
		} else {
			all[i].cause = cmp.Or(f.cause, pr.CauseUnknown)
		}
	}
	return slices.DeleteFunc(all, func(f failure) bool { return f.cause == pr.CauseBase && c.base.Status == pr.CheckPassed })
}

// maxFailures bounds those that a check lists.
const maxFailures = 50

func (j judgement) conclude(check pr.Check, base baseResult) pr.Check {
	switch {
	case j.has(pr.CauseChange):
		if j.whole != pr.CauseChange {
			check.Status = pr.CheckFailed
		}
	case j.has(pr.CauseUnknown):
		check.Status, check.Why = pr.CheckInconclusive, whyUnknown(check, base)
	case j.has(pr.CauseSandbox):
		check.Status, check.Why = pr.CheckInconclusive, cmp.Or(j.lacking, "a test needs a network, a server or a program that the sandbox does not have")
	case j.has(pr.CauseBase):
		if check.Status == pr.CheckTimedOut {
			check.Why = "both reach the time limit"
		} else if j.partial {
			check.Why = "that could hide a new failure"
		}
		check.Status, check.Partial = pr.CheckFailsOnBase, j.partial
	default:
		check.Why = "it " + check.Status.Phrase() + ", and passed when it ran again"
		if j.partial {
			check.Why = "it failed twice, but not in the same tests"
		}
		check.Status, check.Partial = pr.CheckFlaky, j.partial
	}
	order := []pr.Cause{pr.CauseChange, pr.CauseUnknown, pr.CauseSandbox, pr.CauseFlaky, pr.CauseBase}
	slices.SortStableFunc(j.failures, func(a, b failure) int { return slices.Index(order, a.cause) - slices.Index(order, b.cause) })
	for _, f := range j.failures[:min(len(j.failures), maxFailures)] {
		check.Failures = append(check.Failures, pr.Failure{Name: shorten(f.name, maxMessage), Cause: f.cause})
	}
	check.Omitted = len(j.failures) - len(check.Failures)
	return check
}

func whyUnknown(check pr.Check, base baseResult) string {
	switch {
	case check.Status == pr.CheckTimedOut:
		return "it timed out, and the base gives no sign that the limit is enough; raise " + string(check.Step) + "_timeout in a checks block"
	case base.Status == pr.CheckNotRun:
		return "it failed, and could not run on the base"
	case base.Status == pr.CheckTimedOut:
		return "it failed, and timed out on the base"
	default:
		return "it failed in a part that the run on the base may not have reached"
	}
}
