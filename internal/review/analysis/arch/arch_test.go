package arch_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/review/analysis/arch"
	"github.com/mergelens/mergelens/internal/testkit/slow"
)

// body makes a file long enough for git to follow it through a rename.
var body = strings.Repeat("// what the file is really about\n", 10)

func TestOnlyWhatIsNewCounts(t *testing.T) {
	slow.Test(t)
	const bad = "import '../infra/db'\n"
	old := files{"domain/a.js": bad + body, "infra/db.js": "// db\n" + strings.ToUpper(body), "infra/mail.js": ""}
	knot := files{"a.js": "import './b'\n" + body, "b.js": "import './a'"}
	run(t, []scenario{
		{"reformatted", old, files{"domain/a.js": body + "import db from \"../infra/db.js\";"}, nil},
		{"renamed within its layer", old, files{"domain/a.js": gone, "domain/sub/b.js": "import '../../infra/db'\n" + body}, nil},
		{"moved to another file", old, files{"domain/a.js": body, "domain/b.js": bad}, nil},
		{"target renamed", old, files{"domain/a.js": "import '../infra/sql'", "infra/db.js": gone, "infra/sql.js": old["infra/db.js"]}, nil},
		{"copied to another file", old, files{"domain/0.js": bad, "domain/a.js": bad + body + "more()"}, []string{"domain/0.js:1 layer"}},
		{"swapped for another", old, files{"domain/a.js": "import '../infra/mail'\n" + body}, []string{"domain/a.js:1 layer"}},
		{"moved into a layer", files{"app/a.js": bad, "infra/db.js": ""}, files{"app/a.js": gone, "domain/a.js": bad}, []string{"domain/a.js:1 layer"}},
		{
			"target moved into a layer",
			files{"domain/a.js": "import './db'", "domain/db.js": body},
			files{"domain/a.js": bad, "domain/db.js": gone, "infra/db.js": body},
			[]string{"domain/a.js:1 layer"},
		},
		{"allowed, unlayered and ignored", old, files{"app/a.js": bad, "tools/a.js": bad, "domain/b.js": "import '../tools/a'", "domain/c.gen.js": bad}, nil},
		{"an old cycle, renamed", knot, files{"a.js": gone, "c.js": "import './b.js'\n" + body, "b.js": "import './c'"}, nil},
		{"a way into an old cycle", knot, files{"c.js": "import './a'"}, nil},
		{"one finding a cycle", nil, files{"a.js": "import './b'", "b.js": "import './c'", "c.js": "import './a'"}, []string{"a.js:1 cycle"}},
		{"a lazy import made eager", files{"a.js": "import('./b')", "b.js": "import './a'"}, files{"a.js": "import './b'"}, []string{"a.js:1 cycle"}},
	})
}

func TestFindingsNameTheRuleAndHaveAPlace(t *testing.T) {
	snap := fetch(t, files{"app/web.py": "import infra.db\n"}, files{"infra/db.py": "import os\r\nfrom app import web\r\n"}, files{rulesFile: layers})
	claim := func(category, title, comment string) pr.Claim {
		return pr.Claim{Path: "infra/db.py", Line: 2, Quote: "from app import web", Severity: pr.Major, Category: category, Title: title, Comment: comment}
	}
	want := arch.Report{File: rulesFile, Findings: []pr.Finding{
		{Rule: "arch/layer-violation", Claim: claim(pr.LayerViolation, "Layer infra may not import app",
			"This imports `app/web.py` from layer `app`, but by `.arch-rules.yml`, layer `infra` may import only `domain`.\n\n"+
				"Move what is needed to a layer that `infra` may import, or declare an interface in `infra` and have the caller pass in the implementation.")},
		{Rule: "arch/import-cycle", Claim: claim(pr.CircularDependency, "New import cycle",
			"Imports may not form a cycle, and this one closes `infra/db.py` → `app/web.py` → `infra/db.py`.\n\n"+
				"Move what they share to a module of its own, or have the caller pass it in, so that the imports run one way.")},
	}}
	report := check(t, snap)
	if diff := cmp.Diff(want, report); diff != "" {
		t.Fatal(diff)
	}
	if p, err := snap.Place(report.Findings[0].Claim); err != nil || p.Anchor.End.Head != 2 {
		t.Errorf("Place = %+v, %v", p, err)
	}

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := arch.Check(ctx, snap); !errors.Is(err, context.Canceled) {
		t.Errorf("after a cancellation: %v", err)
	}
}

func TestTheBaseBranchSetsTheRules(t *testing.T) {
	t.Parallel()
	head := files{rulesFile: "layers: []", "domain/a.py": "import infra.db", "infra/db.py": "import domain.a"}
	for name, c := range map[string]struct {
		base, tip files
		want      int
	}{
		"edited by the change":   {files{rulesFile: layers}, nil, 2},
		"tightened since":        {files{rulesFile: ""}, files{rulesFile: layers}, 2},
		"under its other name":   {files{".Arch-Rules.yaml": layers}, nil, 2},
		"empty: only the cycle":  {files{rulesFile: ""}, nil, 1},
		"added by the change":    {nil, nil, 0},
		"removed from the base ": {files{rulesFile: layers}, files{rulesFile: gone}, 0},
	} {
		report := check(t, fetch(t, c.base, head, c.tip))
		if len(report.Findings) != c.want || (report.File == "") != (c.want == 0) {
			t.Errorf("%s: %+v", name, report)
		}
	}
}

func TestProse(t *testing.T) {
	slow.Test(t)
	t.Parallel()
	const rules = layers + `naming_conventions:
  - {pattern: "*.service.ts", rule: Classes end in Service.}
design_patterns:
  - >
    Only repositories
    hold SQL.
`
	const (
		pattern = "Design pattern: Only repositories hold SQL."
		naming  = "Naming convention for files that match `*.service.ts`: Classes end in Service."
		layer   = "Layer rule for files whose imports could not be parsed: layer `infra` (`**/infra/**`) may not import `app` (`**/app/**`)."
	)
	for name, c := range map[string]struct {
		head files
		want []string
	}{
		"a match":          {files{"app/pay.service.ts": "", "infra/README.md": "a"}, []string{naming, pattern}},
		"only a deletion":  {files{"app/old.service.ts": gone}, nil},
		"another language": {files{"infra/Db.java": "a", "app/Web.java": "a"}, []string{layer, pattern}},
		"broken Go":        {files{"infra/a.go": "import"}, []string{layer, pattern}},
		"broken script":    {files{"infra/a.ts": "import {"}, []string{layer, pattern}},
		"broken Python":    {files{"infra/a.py": "'''"}, []string{layer, pattern}},
		"broken before":    {files{"infra/old.js": "import '../app/old.service'"}, []string{layer, pattern}},
		"too large":        {files{"infra/a.py": strings.Repeat(" ", 1<<20+1)}, []string{layer, pattern}},
	} {
		base := files{rulesFile: rules, "app/old.service.ts": body, "infra/old.js": "import '../app/old.service'; {", "infra/db.py": ""}
		report := check(t, fetch(t, base, c.head, nil))
		if diff := cmp.Diff(c.want, report.Prose); diff != "" || report.Findings != nil {
			t.Errorf("%s: findings %q, prose:\n%s", name, places(report), diff)
		}
	}
}

func TestABrokenFileDoesNotStopTheRest(t *testing.T) {
	slow.Test(t)
	t.Parallel()
	head := files{
		"domain/0-deep.js": strings.Repeat("(", 1<<20), "domain/0-slow.ts": strings.Repeat("a?(b):c=>", 60) + "1",
		"domain/a.js": "import {", "domain/b.js": "import './a'\nimport '../infra/db'", "infra/db.js": "}",
	}
	if diff := cmp.Diff([]string{"domain/b.js:2 layer"}, places(check(t, fetch(t, files{rulesFile: layers}, head, nil)))); diff != "" {
		t.Error(diff)
	}
}

func TestAMalformedRulesFileIsNoError(t *testing.T) {
	rules := strings.Replace(layers, "[domain, infra]", "[domian]", 1)
	want := arch.Report{File: rulesFile, Problem: `.arch-rules.yml:7: unknown layer "domian"; did you mean "domain"?`}
	if diff := cmp.Diff(want, check(t, fetch(t, files{rulesFile: rules}, files{"a.py": ""}, nil))); diff != "" {
		t.Error(diff)
	}
}

func TestALongCycleIsShortened(t *testing.T) {
	ring := files{}
	for i := range 20 {
		ring[fmt.Sprintf("m%d.py", i)] = fmt.Sprintf("import m%d", (i+1)%20)
	}
	report := check(t, fetch(t, files{rulesFile: ""}, ring, nil))
	if len(report.Findings) != 1 || !strings.Contains(report.Findings[0].Comment, "`m9.py` → 9 more → `m19.py` → `m0.py`.") {
		t.Errorf("%+v", report)
	}
}

// BenchmarkCheck closes a cycle through a tree of TypeScript files.
func BenchmarkCheck(b *testing.B) {
	for _, n := range []int{1000, 4000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			base := files{rulesFile: layers}
			for i := range n {
				base[fmt.Sprintf("app/m%d.ts", i)] = fmt.Sprintf("import './m%d'\nimport './m%d'\n", 2*i+1, 2*i+2) + body
			}
			snap := fetch(b, base, files{fmt.Sprintf("app/m%d.ts", n-1): "import './m0'"}, nil)
			for b.Loop() {
				if report := check(b, snap); len(report.Findings) != 1 {
					b.Fatalf("%+v", report)
				}
			}
		})
	}
}
