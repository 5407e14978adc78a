package checks

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"
)

// A failedTest is a test that the output of a runner reports as failed.
type failedTest struct {
	suite string // its package or file, where the runner says
	name  string // the same in each run
	title string // the part of its name that stands in the code
	lines []line // what the runner printed about it

	message string // where the lines that name a place say too little
	reach   reach
	parent  bool // of Go subtests that failed
}

// A reach says which other tests a failure kept from running.
type reach int

const (
	itself reach = iota
	itsSuite
	allTests
)

// failedTests reads the output of any runner, since a script may run several.
func failedTests(lines []line) []failedTest {
	var tests []failedTest
	for _, read := range []func([]line) []failedTest{goTests, pytestTests, unittestTests, jestTests, vitestTests, mochaTests, tapTests, nodeTests, cargoTests} {
		tests = append(tests, read(lines)...)
	}
	return tests
}

// A section is a heading and the lines below it.
type section struct {
	heading []string // the groups of the pattern that it matched
	lines   []line   // the heading is the first
}

// sections cuts lines at each heading. A section also ends at a line that matches end.
func sections(lines []line, heading, end string) []section {
	opens, closes := regexp.MustCompile(heading), regexp.MustCompile(end)
	var all []section
	open := false
	for _, l := range lines {
		if m := opens.FindStringSubmatch(l.text); m != nil {
			all, open = append(all, section{heading: m}), true
		} else if open && closes.MatchString(l.text) {
			open = false
		}
		if open {
			last := &all[len(all)-1]
			last.lines = append(last.lines, l)
		}
	}
	return all
}

// find returns the groups of the first line that matches, or nil.
func find(lines []line, pattern *regexp.Regexp) []string {
	for _, l := range lines {
		if m := pattern.FindStringSubmatch(l.text); m != nil {
			return m
		}
	}
	return nil
}

// after returns what follows the last separator, or all of text.
func after(text, separator string) string {
	parts := strings.Split(text, separator)
	return parts[len(parts)-1]
}

func goTests(lines []line) []failedTest {
	var tests []failedTest
	var failed []string
	printed, builds := map[string][]line{}, map[string][]line{}
	crashed := false
	// go test names a package below its tests.
	const heading = `^ *(--- FAIL:|--- PASS:|=== (?:RUN|CONT|NAME)) +(\S+)|^(FAIL|ok +)\t(\S+)|^# (\S+?)(?:_test)?(?: \[\S+\])?$|^(panic|fatal error): `
	for _, s := range sections(lines, heading, `^FAIL$`) {
		switch test, pkg, build := s.heading[2], s.heading[4], s.heading[5]; {
		case test != "":
			printed[test] = append(printed[test], s.lines...)
			if s.heading[1] == "--- FAIL:" {
				failed = append(failed, test)
			}
		case build != "":
			build = strings.Trim(build, "[]") // as go vet names it
			builds[build] = append(builds[build], s.lines...)
		case s.heading[6] != "": // a crash
			crashed = true
			if len(failed) > 0 {
				printed[failed[len(failed)-1]] = append(printed[failed[len(failed)-1]], s.lines...)
			}
			printed[""] = append(printed[""], s.lines...)
		default:
			if s.heading[3] == "FAIL" && len(failed) == 0 { // it did not build, or ended outside a test
				tests = append(tests, failedTest{suite: pkg, lines: slices.Concat(builds[pkg], printed[""]), reach: itsSuite})
			}
			tests = append(tests, goPackage(pkg, failed, printed, crashed)...)
			failed, printed, crashed = nil, map[string][]line{}, false
		}
	}
	return append(tests, goPackage("", failed, printed, crashed)...)
}

func goPackage(pkg string, failed []string, printed map[string][]line, crashed bool) []failedTest {
	parents := map[string]bool{}
	for _, name := range failed {
		for i, r := range name {
			if r == '/' {
				parents[name[:i]] = true
			}
		}
	}
	var tests []failedTest
	for _, name := range failed {
		lines, first := printed[name]
		if !first { // -count repeats a test
			continue
		}
		delete(printed, name)
		function, _, _ := strings.Cut(name, "/")
		t := failedTest{suite: pkg, name: name, title: function, lines: lines, parent: parents[name]}
		if crashed {
			t.reach = itsSuite
		}
		tests = append(tests, t)
	}
	return tests
}

// pytestTests takes the names from the short summary, and the text from above it.
func pytestTests(lines []line) []failedTest {
	printed := map[string][][]line{}
	for _, s := range sections(lines, `^_+ (?:ERROR (?:collecting|at \w+ of) )?([^_ ].*?|_\w.*?) _+$`, `^={3,} `) {
		printed[s.heading[1]] = append(printed[s.heading[1]], s.lines)
	}
	explanation := regexp.MustCompile(`^E +(\S.*)`)
	stopped := find(lines, regexp.MustCompile(`^!+ (?:Interrupted: |stopping after )`)) != nil
	var tests []failedTest
	for _, s := range sections(lines, `^(?:FAILED|ERROR) (\S+\.\w+)(?:::([^\s\[]+(?:\[.*?\])?))?(?: - .*)?$`, ``) {
		t := failedTest{suite: s.heading[1], name: s.heading[2]}
		function, parameters, _ := strings.Cut(t.name, "[")
		t.title = after(function, "::")
		heading := cmp.Or(strings.ReplaceAll(function, "::", "."), t.suite)
		if parameters != "" {
			heading += "[" + parameters
		}
		if waiting := printed[heading]; len(waiting) > 0 {
			t.lines, printed[heading] = waiting[0], waiting[1:]
		}
		if m := find(t.lines, explanation); m != nil {
			t.message = m[1]
		}
		if stopped {
			t.reach = allTests
		} else if t.name == "" {
			t.reach = itsSuite
		}
		tests = append(tests, t)
	}
	return tests
}

func unittestTests(lines []line) []failedTest {
	var tests []failedTest
	for _, s := range sections(lines, `^(?:FAIL|ERROR): ([\w.]+) \(([\w.]+)\)(.*)`, `^Ran \d+ tests? in`) {
		method, subtest := s.heading[1], s.heading[3]
		t := failedTest{suite: strings.TrimSuffix(s.heading[2], "."+method), name: method + subtest, title: method, lines: s.lines}
		if strings.HasSuffix(t.suite, "._FailedTest") { // a module could not be imported
			t.suite, t.name, t.title, t.reach = method, "", "", allTests
		} else if strings.HasPrefix(method, "setUp") {
			t.reach = allTests
		}
		tests = append(tests, t)
	}
	return tests
}

func jestTests(lines []line) []failedTest {
	var tests []failedTest
	explanation := regexp.MustCompile(`^    (\S.*)`)
	seen := map[line]bool{}
	for _, file := range sections(lines, `^ ?FAIL +(.+?)(?: \([\d.]+ m?s.*\))?$`, `^ ?PASS |^Test Suites: `) {
		if seen[file.lines[0]] { // the summary of a long run repeats each file
			continue
		}
		seen[file.lines[0]] = true
		for _, s := range sections(file.lines, `^  ● (.+)`, `^\S`) {
			switch name := s.heading[1]; name {
			case "Console":
			case "Test suite failed to run":
				tests = append(tests, failedTest{suite: file.heading[1], lines: s.lines, reach: itsSuite})
			default:
				t := failedTest{suite: file.heading[1], name: name, title: after(name, " › "), lines: s.lines}
				if m := find(s.lines, explanation); m != nil {
					t.message = name + ": " + m[1]
				}
				tests = append(tests, t)
			}
		}
	}
	return tests
}

func vitestTests(lines []line) []failedTest {
	var tests []failedTest
	var shared []line // tests that fail alike are listed above one error
	for _, s := range slices.Backward(sections(lines, `^ FAIL +(.+?)(?: > (.+)| \[ .+ \])$`, `^⎯`)) {
		if len(s.lines) > 1 {
			shared = s.lines
		}
		t := failedTest{suite: s.heading[1], name: s.heading[2], title: after(s.heading[2], " > "), lines: shared}
		if t.name == "" {
			t.reach = itsSuite
		}
		tests = append(tests, t)
	}
	slices.Reverse(tests)
	return tests
}

// mochaTests reads the list at the end, where a name takes a line for each level.
func mochaTests(lines []line) []failedTest {
	hook := regexp.MustCompile(`^"(?:before|after) \w+" hook`)
	var tests []failedTest
	for _, list := range sections(lines, `^  \d+ failing$`, `^  \d+ passing|^> `) {
		for _, s := range sections(list.lines, `^  \d+\) (.+)`, `^(?:npm |-+\|)`) {
			last := max(0, slices.IndexFunc(s.lines, func(l line) bool { return strings.HasSuffix(l.text, ":") }))
			levels := []string{s.heading[1]}
			for _, l := range s.lines[1 : last+1] {
				levels = append(levels, strings.TrimSpace(l.text))
			}
			t := failedTest{name: strings.TrimSuffix(strings.Join(levels, " "), ":"), title: strings.TrimSuffix(levels[last], ":"), lines: s.lines}
			if hook.MatchString(t.title) {
				t.reach = allTests
			}
			tests = append(tests, t)
		}
	}
	return tests
}

// tapTests reads TAP, which node --test, tape and bats print.
func tapTests(lines []line) []failedTest {
	location := regexp.MustCompile(`^ +location: '(.+):\d+:\d+'$`)
	derived := regexp.MustCompile(`(?i)^ +failureType: 'subtestsFailed'|^ *not ok .* # (?:TODO|SKIP)`)
	var tests []failedTest
	for _, s := range sections(lines, `^ *not ok \d+ (?:- )?(.+?)(?: # time=.*)?$`, `^ *(?:ok \d|# Subtest|1\.\.\d|\.\.\.$)`) {
		if find(s.lines, derived) != nil {
			continue
		}
		var file string
		if m := find(s.lines, location); m != nil {
			file = m[1]
		}
		tests = append(tests, nodeTest(file, s.heading[1], s.lines))
	}
	return tests
}

// nodeTests reads the list at the end of the spec reporter of node --test.
func nodeTests(lines []line) []failedTest {
	title := regexp.MustCompile(`^✖ (.+?)(?: \([\d.]+ms\))?( # .*)?$`)
	var tests []failedTest
	for _, s := range sections(lines, `^test at (.+):\d+:\d+$`, `^(?:> |npm |ℹ |▶ |✔ )`) {
		if m := find(s.lines, title); m != nil && m[2] == "" {
			tests = append(tests, nodeTest(s.heading[1], m[1], s.lines))
		}
	}
	return tests
}

// nodeTest knows that a file which cannot be loaded is reported as a test of that name.
func nodeTest(file, name string, lines []line) failedTest {
	if file != "" && path.Base(unmarked(name)) == path.Base(unmarked(file)) {
		return failedTest{suite: file, lines: lines, reach: itsSuite}
	}
	return failedTest{suite: file, name: name, title: name, lines: lines}
}

func cargoTests(lines []line) []failedTest {
	// Only with --no-fail-fast does cargo go on after a target fails, and count them.
	complete := find(lines, regexp.MustCompile(`^error: \d+ targets? failed`)) != nil
	lineNumber := regexp.MustCompile(` \(line \d+\)`)
	var tests []failedTest
	var suite string
	for _, target := range sections(lines, `^ +(?:Running .*/deps/(\S+)-\w+\)|Doc-tests (\S+))$|^running \d+ tests?$`, `^test result: `) {
		suite = cmp.Or(target.heading[1], target.heading[2], suite)
		printed := map[string][]line{}
		for _, s := range sections(target.lines, `^---- (.+) stdout ----$`, `^failures:$`) {
			printed[s.heading[1]] = s.lines
		}
		for _, s := range sections(target.lines, `^test (.+?)(?: - should panic)? \.\.\. FAILED$|^(.+) --- FAILED$`, ``) {
			name := s.heading[1] + s.heading[2]
			t := failedTest{suite: suite, name: lineNumber.ReplaceAllString(name, ""), title: after(name, "::"), lines: printed[name]}
			if !complete {
				t.reach = allTests
			}
			tests = append(tests, t)
		}
	}
	return tests
}
