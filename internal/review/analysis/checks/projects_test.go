package checks_test

import (
	"strings"
	"testing"
)

func TestGo(t *testing.T) {
	needs(t, "go")
	t.Parallel()
	report := run(t, job(t, files{
		"go.mod":      "module example.test/calc\n\ngo 1.22\n",
		"calc/old.go": "package calc\n\nfunc Old(n int) int {\n\tn = n\n\treturn n\n}\n",
	}, files{
		"calc/add.go":      "package calc\n\nfunc Add(a, b int) int {\n\ta = a\n\treturn a - b\n}\n",
		"calc/add_test.go": "package calc\n\nimport \"testing\"\n\nfunc TestAdd(t *testing.T) {\n\tt.Error(\"got\", Add(1, 2))\n}\n",
	}))
	expect(t, report, "install passed", "build passed", "test failed", "lint failed", "calc/add_test.go:6 test/failure", "calc/add.go:4 lint/vet")
	contains(t, report.Findings[0].Comment, "got -1")
	contains(t, report.Checks[3].Output, "calc/old.go:4")
}

func TestRust(t *testing.T) {
	needs(t, "cargo", "cargo-clippy")
	t.Parallel()
	report := run(t, job(t, files{
		"Cargo.toml": "[package]\nname = \"calc\"\nversion = \"0.1.0\"\nedition = \"2021\"\n",
	}, files{
		"src/lib.rs": "pub fn add(a: i32, b: i32) -> i32 {\n    return a - b;\n}\n\n#[test]\nfn adds() {\n    assert_eq!(add(1, 2), 3);\n}\n",
	}))
	expect(t, report, "install passed", "build passed", "test failed", "lint passed", "src/lib.rs:7 test/failure", "src/lib.rs:2 lint/clippy")
}

func TestPython(t *testing.T) {
	needs(t, "python3")
	t.Parallel()
	j := job(t, files{"src/calc.py": "def add(a, b):\n    return a - b\n"}, files{
		"tests/test_calc.py": "import unittest, calc\n\nclass T(unittest.TestCase):\n    def test_add(self):\n        self.assertEqual(calc.add(1, 2), 3)\n",
	})
	j.Settings.Lint.Skip = true
	report := run(t, j)
	expect(t, report, "test failed", "tests/test_calc.py:5 test/failure")
	contains(t, report.Findings[0].Comment, "-1 != 3")
}

func TestMake(t *testing.T) {
	needs(t, "make", "cc")
	t.Parallel()
	report := run(t, job(t, files{
		"Makefile": "install:\n\tfalse\ntest: main\n\t./main\nlint:\n\tcc -Wall -Werror -fsyntax-only main.c\n",
	}, files{"main.c": "int main(void) {\n\tint unused;\n\treturn 0;\n}\n"}))
	expect(t, report, "test passed", "lint failed", "main.c:2 lint/lint")
}

// The output here is typed in, in the formats of the tools that are named.
func TestDiagnostics(t *testing.T) {
	needs(t)
	j := job(t, files{"src/a.x": "1\n", "a/twin.x": "1\n"}, files{
		"src/a.x":  "1\n2\n3\n4\n5\n6\n7\n8\n9\n",
		"b/twin.x": "1\n",
		"output": "src/a.x:1:1: on an unchanged line\ntwin.x:1: in one of two files\n../src/a.x:9: elsewhere\n" +
			"./src/a.x:2:5: unused (staticcheck)\nsrc/a.x:2:9: the same line again\n" + // golangci-lint
			"src/a.x:3:0: C0114: Missing docstring\n" + // pylint
			"src/a.x(4,7): error TS2322: Type mismatch\n" + // tsc
			"[ERROR] src/a.x:[5,3] cannot find symbol\n" + // Maven
			"error[E0308]: mismatched types\n --> src/a.x:6:5\n" + // rustc
			"  ● adds\n\n      at f (node_modules/x/y.js:1:1)\n      at Object.toBe (src/a.x:7:17)\n" + // Jest
			"    a.x:8: ``` @everyone\n", // go test
	})
	j.Settings.Test.Skip, j.Settings.Lint.Command = true, "cat output"
	report := run(t, j)
	expect(t, report, "lint passed", "src/a.x:2 lint/staticcheck", "src/a.x:3 lint/C0114", "src/a.x:4 lint/TS2322",
		"src/a.x:5 lint/lint", "src/a.x:6 lint/lint", "src/a.x:7 lint/lint", "src/a.x:8 lint/lint")
	contains(t, report.Findings[6].Comment, "\n````\n``` @everyone\n````")
}

func TestFindingsAreBounded(t *testing.T) {
	needs(t)
	j := job(t, files{"old": "1\n"}, files{"a.x": strings.Repeat("line\n", 100)})
	j.Settings.Test.Skip, j.Settings.Lint.Command = true, "seq 100 | sed 's/.*/a.x:&: wrong/'"
	if got := len(run(t, j).Findings); got != 25 {
		t.Errorf("got %d findings", got)
	}
}
