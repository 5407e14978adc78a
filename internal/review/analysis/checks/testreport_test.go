package checks

import "testing"

func TestOnlyATestThatJudgedTheCodeCountsAsFailed(t *testing.T) {
	for output, want := range map[string]int{
		"--- FAIL: TestA (0.00s)\n    a_test.go:5: got 1\nFAIL\nFAIL\tx\t0.1s\n":                        1,
		"# x\n./a_test.go:5:2: undefined: B\nFAIL\tx [build failed]\n":                                  0,
		"=== RUN   TestA\npanic: test timed out after 1s\nFAIL\tx\t1.0s\n":                              0,
		"___ test_a ___\nE   assert 1 == 2\n=== short ===\nFAILED t.py::test_a - assert 1 == 2\n":       1,
		"___ test_a ___\nE   ImportError: no\n=== short ===\nFAILED t.py::test_a - ImportError\n":       0,
		"___ ERROR at setup of test_a ___\nE   no fixture\n=== short ===\nERROR t.py::test_a\n":         0,
		"___ ERROR collecting t.py ___\nE   SyntaxError\n=== short ===\nERROR t.py\n":                   0,
		"not ok 1 - a\n  ---\n  failureType: 'testTimeoutFailure'\n  ...\n":                             0,
		"FAIL a.test.js\n  ● a\n\n    thrown: \"Exceeded timeout of 5000 ms for a test.\nTest Suites: ": 0,
	} {
		if got := TestFailures(output); len(got) != want {
			t.Errorf("got %v, want %d failures in:\n%s", got, want, output)
		}
	}
}

func TestATestPassesOnlyIfItRan(t *testing.T) {
	for output, want := range map[string]bool{
		"--- PASS: a (0.00s)\nPASS\n":       true,
		"--- SKIP: a (0.00s)\nPASS\n":       false,
		"ok  \tx\t0.1s [no tests to run]\n": false,
		"===== 1 passed in 0.01s =====\n":   true,
		"1 passed, 1 skipped in 0.01s\n":    false,
		"Ran 0 tests in 0.000s\n\nOK\n":     false,
		"ok 1 - a # SKIP\n# pass 0\n":       false,
		"ok 1 - a.test.js\n# pass 1\n":      false,
		"Tests:       1 passed, 1 total\n":  true,
		"      Tests  1 passed (1)\n":       true,
		"  1 passing (2ms)\n":               true,
		"test cart::a ... ok\n":             true,
	} {
		if got := TestPassed(output, "a"); got != want {
			t.Errorf("got %t for:\n%s", got, output)
		}
	}
}
