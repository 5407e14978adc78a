package review_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/sys/secret"
	"github.com/mergelens/mergelens/internal/testkit/reviewertest"
	"github.com/mergelens/mergelens/internal/testkit/slow"
)

// calculator has a change that breaks add, adds a double that triples, and edits another file.
func calculator(t *testing.T) *fixture {
	t.Helper()
	const older = "def older():\n    return 0\n"
	return newFixture(t,
		files{"calc.py": "def add(a, b):\n    return a + b\n", "other.py": "x = 1\n" + older, "test_old.py": ""},
		files{"calc.py": "def add(a, b):\n    return a - b\ndef double(a):\n    return a * 3\n", "other.py": "x = 2\n" + older},
	)
}

// unittest returns the arguments of run_test for a test of one line.
func unittest(body string) args {
	return args{
		"path": "test_it.py", "command": "python3 -m unittest test_it",
		"content": "import unittest, calc, other\nclass T(unittest.TestCase):\n    def test_it(self):\n        " + body + "\n",
	}
}

const (
	adds    = "self.assertEqual(calc.add(1, 2), 3)"
	doubles = "self.assertEqual(calc.double(2), 4)"
)

func cites(run int, path string, line int, comment string) args {
	return args{"path": path, "line": line, "severity": "major", "comment": comment, "proof": run}
}

// verify lets a test be the verifier. It returns the findings, and why they were sent back, if they were.
func (f *fixture) verify(use func(m model), findings ...args) (_ []pr.Finding, objection string) {
	f.tb.Helper()
	finder := func(ctx context.Context, c *client) (string, error) {
		model{f.tb, c}.refused("run_test", unittest(adds), "run_test")
		return reviewertest.Reports("Edits things.", pr.Claim{Path: "calc.py", Line: 2, Severity: pr.Major, Comment: "It subtracts."})(ctx, c)
	}
	content := f.review(reviewertest.ByRole(finder, func(ctx context.Context, c *client) (string, error) {
		m, review := model{f.tb, c}, args{"summary": "Edits things.", "findings": findings}
		m.read("diff", nil)
		use(m)
		_, err := c.Call(ctx, "submit_review", review)
		if err != nil {
			objection = err.Error()
			_, err = c.Call(ctx, "submit_review", review)
		}
		return "", err
	}))
	return content.Findings, objection
}

func proofs(findings []pr.Finding) (all []string) {
	for _, f := range findings {
		if f.Evidence == pr.Reproduced {
			all = append(all, fmt.Sprintf("%s %s", f.Comment, f.Proof.PassedOn))
		}
	}
	return all
}

func TestAProofIsMaskedComesFirstAndOutlivesAStoredPass(t *testing.T) {
	t.Parallel()
	f := calculator(t).check("true", "true")
	f.Secrets, f.Passes = []secret.Value{secret.New("sesame")}, new(store)
	findings, objection := f.verify(func(m model) {
		said := m.read("run_test", unittest("self.assertEqual(calc.add(1, 2), 3, 'open sesame')"))
		contains(t, said, "== run 1 failed twice at the head and passed on the base", "> AssertionError: -1 != 3")
		lacks(t, said, "sesame")
		equal(t, m.read("run_test", args{"run": 1}), said)
	}, cites(0, "calc.py", 2, "Unproven."), cites(1, "calc.py", 4, "Proven."))
	equal(t, objection, "")
	equal(t, proofs(findings[:1]), []string{"Proven. base"})
	contains(t, findings[0].Proof.Output, "-1 != 3 : open [redacted]")
	lacks(t, fmt.Sprint(*findings[0].Proof), "sesame")
	equal(t, f.review(nil).Findings, findings)
}

func TestARunThatShowsNoFaultProvesNothing(t *testing.T) {
	t.Parallel()
	runs := []struct{ body, want string }{
		{"pass", "the command passed at the head"},
		{"self.fail('always')", "fails on the base too"},
		{"self.assertEqual(calc.add(1, 2), 99)", "fails on the base too"},
		{"def", "proves nothing"},
		{"other.x == 1 or __import__('absent')", "an error of import"},
		{"other.x == 1 or __import__('os')._exit(1)", "no failed test"},
		{"other.x == 2 or self.skipTest('base'); self.fail()", "the base cannot judge it"},
		{doubles, "the base cannot judge it"},
	}
	claims := []args{cites(9, "calc.py", 2, "No such run.")}
	for i := range runs {
		claims = append(claims, cites(i+1, "calc.py", 2, fmt.Sprintf("Run %d.", i+1)))
	}
	findings, objection := calculator(t).check("true", "true").verify(func(m model) {
		for _, r := range runs {
			contains(t, m.read("run_test", unittest(r.body)), r.want)
		}
		m.refused("run_test", unittest(adds), "all 8 runs are spent")
	}, claims...)
	contains(t, objection, "there is no run 9", "run 2 proves nothing", "run 8 did not pass on the base")
	equal(t, proofs(findings), nil)
	equal(t, strings.Count(fmt.Sprint(places(findings)), "inline"), len(claims))
}

func TestARunProvesOnlyTheFindingThatItIsAbout(t *testing.T) {
	t.Parallel()
	suggests := func(run int, comment, code string) args {
		a := cites(run, "calc.py", 4, comment)
		a["quote"], a["suggestion"] = "    return a * 3", code
		return a
	}
	findings, objection := calculator(t).check("true", "true").verify(func(m model) {
		for _, body := range []string{adds, adds, doubles, doubles} {
			m.read("run_test", unittest(body))
		}
	},
		cites(1, "calc.py", 2, "Shared."), cites(1, "calc.py", 3, "Shared too."), cites(2, "other.py", 1, "In another file."),
		suggests(3, "A wrong fix.", "    return a * 4"), suggests(4, "The fix.", "    return a * 2"))
	contains(t, objection, "several findings name run 1")
	equal(t, proofs(findings), []string{"The fix. suggestion"})
}

func TestWhatIsNoTestIsNotRun(t *testing.T) {
	t.Parallel()
	calculator(t).check("true", "true").verify(func(m model) {
		for _, c := range []struct{ field, value, want string }{
			{"command", "exit 1", "test runner"},
			{"command", "grep -q + calc.py", "test runner"},
			{"command", "pytest; echo 'not ok 1 - test_it'", "test runner"},
			{"command", `pytest "$(cat calc.py)"`, "test runner"},
			{"command", "python3 -c pass", "test runner"},
			{"command", "python3 calc.py", "test runner"},
			{"command", "go test -exec false .", "test runner"},
			{"command", "", "required"},
			{"path", "calc.py", "named as a test"},
			{"path", "tests/conftest.py", "named as a test"},
			{"path", "test_old.py", "may not replace a file"},
			{"path", "../test_it.py", "plain path"},
			{"content", "assert '+' in open('calc.py').read()", "reads changed code as text"},
			{"content", strings.Repeat("#", 8001), "at most 8000 bytes"},
		} {
			a := unittest(adds)
			a[c.field] = c.value
			m.refused("run_test", a, c.want)
		}
		m.refused("run_test", args{"run": 1}, "there is no run 1")
	}, cites(0, "calc.py", 2, "It subtracts."))
}

func TestWithoutASandboxNoTestIsOfferedOrBelieved(t *testing.T) {
	t.Parallel()
	f := calculator(t)
	findings, _ := f.verify(func(m model) { m.refused("run_test", unittest(adds), "run_test") }, cites(1, "calc.py", 2, "It subtracts."))
	equal(t, proofs(findings), nil)
	lacks(t, f.model.Passes()[1].Prompt, "You can also run tests")
}

func TestTheFailureOfAnotherTestIsNoProof(t *testing.T) {
	slow.Test(t)
	t.Parallel()
	f := newFixture(t,
		files{"calc.py": "def add(a, b):\n    return a + b\n", "other.py": "", "test_old.py": unittest(adds)["content"].(string)},
		files{"calc.py": "def add(a, b):\n    return a - b\n"})
	findings, objection := f.check("true", "true").verify(func(m model) {
		for _, c := range [][2]string{{"test_it_too", "no failed test whose name"}, {"test_it", "fails without your file too"}} {
			passing := unittest("pass")
			passing["command"], passing["content"] = "python3 -m unittest", strings.Replace(passing["content"].(string), "test_it", c[0], 1)
			contains(t, m.read("run_test", passing), c[1])
		}
		contains(t, m.read("run_test", unittest(adds)), "passed on the base")
	}, cites(1, "calc.py", 2, "A longer name."), cites(2, "calc.py", 1, "The same name."), cites(3, "test_old.py", 4, "An unchanged file."))
	contains(t, objection, "run 3 shows a regression, so its finding belongs on the changed line")
	equal(t, proofs(findings), nil)
}
