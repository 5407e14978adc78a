package checks_test

import "testing"

func TestAFailureWithoutAChangedLineIsOneFinding(t *testing.T) {
	needs(t)
	j := job(t, files{"old.x": "1\n"}, files{"new.x": "1\n"})
	j.Settings.Test.Command, j.Settings.Lint.Command = "! test -e new.x || ! echo old.x:1: wrong", "! test -e new.x || ! echo bad settings"
	expect(t, run(t, j), "test failed", "lint failed", "test/failure", "lint/failure")

	j.Settings.Test.Command, j.Settings.Lint.Command = "true", j.Settings.Test.Command
	expect(t, run(t, j), "test passed", "lint failed", "lint/failure")
}

func TestAGoTestIsOneFinding(t *testing.T) {
	needs(t, "go")
	t.Parallel()
	j := job(t, files{"go.mod": "module example.test/calc\n\ngo 1.22\n"}, files{"a_test.go": `package calc

import "testing"

func TestA(t *testing.T) {
	t.Log("before")
	t.Error("first")
	t.Error("second")
	t.Logf("after")
}

func TestB(t *testing.T) { t.Run("sub", func(t *testing.T) { t.Fatal("third") }) }

func TestPasses(t *testing.T) { t.Log("fine") }
`})
	j.Settings.Install.Skip, j.Settings.Build.Skip, j.Settings.Lint.Skip = true, true, true
	j.Settings.Test.Command = "go test -vet=off -v; go test -vet=off"
	expect(t, run(t, j), "test failed", "a_test.go:7 test/failure", "a_test.go:12 test/failure")
}

// What is echoed here is typed in, in the formats of the tools.
func TestOnlyAToolsOwnErrorExcuses(t *testing.T) {
	needs(t, "make", "git", "python3")
	t.Parallel()
	for text, why := range map[string]string{
		`echo 'ok 1 - works in offline mode'; false`:                            "",
		`echo 'ok 2 - reports fatal: not a git repository'; false`:              "",
		`echo 'ok 3 - parses [x] Error 127'; false`:                             "",
		`echo 'ok 4 - explains No module named pytest'; false`:                  "",
		`git describe; false`:                                                   "",
		`printf 'a:\n\t-absent\n\tfalse\n' | make -f -`:                         "",
		`printf 'a:\n\tabsent\n' | make -f -`:                                   "not in the sandbox",
		`python3 -S -m pytest`:                                                  "not in the sandbox",
		`git describe`:                                                          "git's history",
		`printf 'a:\n\tgit describe\n' | make -f -`:                             "git's history",
		`echo 'a.go:3:8: module lookup disabled by GOPROXY=off'; false`:         "a network",
		`echo '[ERROR] Cannot access central in offline mode and so on'; false`: "a network",
	} {
		report := run(t, script(t, text))
		if why == "" {
			expect(t, report, "test failed", "test/failure")
			continue
		}
		expect(t, report, "test not_run")
		contains(t, report.Checks[0].Why, why)
		if report.Checks[0].Output == "" {
			t.Errorf("%s: the output is lost", text)
		}
	}
}

func TestAModuleThatWasLeftOutIsNoFault(t *testing.T) {
	needs(t, "python3")
	t.Parallel()
	const leftOut = "git+https://forge.test/absent\n"
	for _, tc := range []struct {
		requirements, module string
		want                 []string
	}{
		{leftOut, "absent", []string{"test not_run"}},
		{leftOut, "app.absent", []string{"test failed", "test_app.py:1 test/failure"}},
		{"# none\n", "absent", []string{"test failed", "test_app.py:1 test/failure"}},
	} {
		j := job(t, files{"requirements.txt": tc.requirements, "app/__init__.py": "\n"}, files{"test_app.py": "import unittest, " + tc.module + "\n"})
		j.Settings.Lint.Skip = true
		expect(t, run(t, j), tc.want...)
	}
}
