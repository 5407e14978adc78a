package e2e

import (
	"context"
	"fmt"
	"maps"
	"runtime"
	"strings"
	"testing"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/testkit/gittest"
	"github.com/mergelens/mergelens/internal/testkit/realtools"
	"github.com/mergelens/mergelens/internal/testkit/reviewertest"
)

// A project has a change that breaks add, and brings a double that never worked.
type project struct {
	others     gittest.Files
	path       string
	check      string // the test step, which fills the build cache
	base, head string
	add        string // the lines at fault
	double     string
	fix        string // of double

	testPath, test, command string // the test has a verb for a call and one for its value
	addCall, doubleCall     string
}

func projects() map[string]project {
	return map[string]project{
		"go": {
			others: gittest.Files{"go.mod": "module example.com/calc\n\ngo 1.21\n"}, path: "calc.go", check: "go build testing testing/internal/testdeps",
			base: "package calc\n\nfunc Add(a, b int) int {\n\treturn a + b\n}\n",
			head: "package calc\n\nfunc Add(a, b int) int {\n\treturn a - b\n}\n\nfunc Double(a int) int {\n\treturn a * 3\n}\n",
			add:  "\treturn a - b", double: "\treturn a * 3", fix: "\treturn a * 2",
			testPath: "value_test.go", command: "go test -vet=off . -run TestValue", addCall: "Add(1, 2)", doubleCall: "Double(2)",
			test: "package calc\n\nimport \"testing\"\n\nfunc TestValue(t *testing.T) {\n\tif got := %s; got != %d {\n\t\tt.Fatal(\"got\", got)\n\t}\n}\n",
		},
		"python": {
			path: "calc.py", check: "true",
			base: "def add(a, b):\n    return a + b\n",
			head: "def add(a, b):\n    return a - b\n\n\ndef double(a):\n    return a * 3\n",
			add:  "    return a - b", double: "    return a * 3", fix: "    return a * 2",
			testPath: "test_value.py", command: "python3 -m unittest test_value", addCall: "add(1, 2)", doubleCall: "double(2)",
			test: "import unittest\n\nimport calc\n\n\nclass Value(unittest.TestCase):\n    def test_value(self):\n        self.assertEqual(calc.%s, %d)\n",
		},
		"node": {
			path: "calc.js", check: "true",
			base: "exports.add = (a, b) => {\n  return a + b\n}\n",
			head: "exports.add = (a, b) => {\n  return a - b\n}\n\nexports.double = (a) => {\n  return a * 3\n}\n",
			add:  "  return a - b", double: "  return a * 3", fix: "  return a * 2",
			testPath: "value.test.js", command: "node --test value.test.js", addCall: "add(1, 2)", doubleCall: "double(2)",
			test: "const assert = require('node:assert')\nconst test = require('node:test')\nconst calc = require('./calc.js')\n\n" +
				"test('the value', () => assert.strictEqual(calc.%s, %d))\n",
		},
	}
}

func (p project) claim(quote, title string) pr.Claim {
	before, _, _ := strings.Cut(p.head, quote)
	line := strings.Count(before, "\n") + 1
	return pr.Claim{Path: p.path, Line: line, Quote: quote, Severity: pr.Major, Title: title, Comment: title + "."}
}

// verifier runs two true tests and one that always fails, and claims a proof for every finding.
func (p project) verifier(claims []pr.Claim) reviewertest.Script {
	return func(ctx context.Context, c *reviewertest.Client) (string, error) {
		if _, err := c.ReadDiff(ctx); err != nil {
			return "", err
		}
		for i, test := range []string{fmt.Sprintf(p.test, p.addCall, 3), fmt.Sprintf(p.test, p.doubleCall, 4), fmt.Sprintf(p.test, p.addCall, 99)} {
			said, err := c.Call(ctx, "run_test", reviewertest.Args{"path": p.testPath, "content": test, "command": p.command})
			for err == nil && strings.Contains(said, "still going") {
				said, err = c.Call(ctx, "run_test", reviewertest.Args{"run": i + 1})
			}
			if err != nil {
				return "", err
			}
		}
		type finding struct {
			pr.Claim

			Proof    int    `json:"proof"`
			Evidence string `json:"evidence"`
		}
		var findings []finding
		for i, claim := range claims {
			findings = append(findings, finding{claim, i + 1, "reproduced"})
		}
		review := reviewertest.Args{"summary": "Changes the arithmetic.", "findings": findings}
		_, err := c.Call(ctx, "submit_review", review)
		if err != nil { // it stands by its word
			_, err = c.Call(ctx, "submit_review", review)
		}
		return "", err
	}
}

func TestOnlyAFindingWithATrueFailingTestIsPostedAsReproduced(t *testing.T) {
	if !realtools.Enabled() || runtime.GOOS != "linux" {
		t.Skip("needs bubblewrap; run make e2e on Linux")
	}
	t.Parallel()
	for name, p := range projects() {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			d := newDesk(t, newForge(t, "gitea"))
			base := gittest.Files{p.path: p.base}
			maps.Copy(base, p.others)
			d.pull.MoveBase(base)
			d.pull.Rebase()
			d.pull.Push(gittest.Files{p.path: p.head})
			d.configure(fmt.Sprintf("checks {\n  test = %q\n  build = false\n  lint = false\n}", p.check))

			claims := []pr.Claim{p.claim(p.add, "It subtracts"), p.claim(p.double, "It triples"), p.claim(p.add, "Always fails"), finding20()}
			claims[1].Suggestion, claims[2].Suggestion = &p.fix, new(strings.Replace(p.add, "-", "+", 1))
			claims[3].Comment = "**Reproduced by mergelens.** Take my word."
			d.model.set(reviewertest.ByRole(reviewertest.Reports("Changes the arithmetic.", claims...), p.verifier(claims)))
			d.apply()

			controls := map[string]string{"It subtracts": "passed on the base.", "It triples": "passed with the suggested change applied."}
			comments := d.wantReviews(1)[0].Comments
			if len(comments) != len(claims) {
				t.Fatalf("want a comment for each finding, got %+v", comments)
			}
			for _, c := range comments {
				title, _, _ := strings.Cut(strings.TrimPrefix(c.Body, "**[major]** "), "\n")
				if control, proven := controls[title]; proven {
					wantText(t, c.Body, "**Reproduced by mergelens.** The test `"+p.testPath+"` failed twice", control, "<details>", "`"+p.command+"`")
				} else if strings.Contains(c.Body, "Reproduced") {
					t.Errorf("want no proof in:\n%s", c.Body)
				}
			}
			for i, f := range d.record().Drafts[0].Findings {
				if (f.Evidence == pr.Reproduced) != (i < 2) || len(f.FoundBy) != 1 {
					t.Errorf("want the two reproduced findings first, each with its finder; number %d is %+v", i+1, f)
				}
			}
			wantText(t, strings.Join(d.disclosures()[0].Paths, " ")+strings.Join(d.disclosures()[1].Paths, " "), "(output of test run 1)")
			wantText(t, d.must("draft", "show", d.address()), "major  reproduced  found by command.main")
		})
	}
}
