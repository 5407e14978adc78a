package review_test

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	"github.com/mergelens/mergelens/internal/comment"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/testkit/slow"
)

const (
	goCode = "func send(job Job) error {\n\tif job.Ready {\n\t\tresp, _ := post(job)\n\t\tdefer resp.Close()\n\t}\n\treturn nil\n}\n"
	goLine = "\t\tresp, _ := post(job)"
	goFix  = "\t\tresp := must(job)"
	goTwo  = "\t\tlock()\n" + goFix

	pyCode = "def total(items):\n    count = 0\n    for item in items:\n        count += item\n    return count\n\nprint(total([]))\n"
	pyLine = "    count = 0"
)

// A suggestionCase is a model's suggestion for one line of a new file.
type suggestionCase struct {
	path, file string // a.go with goCode, unless set
	line       int
	quote      string
	code       string
	click      string // what one click writes; empty for plain code
}

func suggestionCases() map[string]suggestionCase {
	goCase := func(code, click string) suggestionCase {
		return suggestionCase{line: 3, quote: goLine, code: code, click: click}
	}
	quoted := func(quote, code, click string) suggestionCase {
		return suggestionCase{line: 3, quote: quote, code: code, click: click}
	}
	py := func(line int, quote, code, click string) suggestionCase {
		return suggestionCase{"a.py", pyCode, line, quote, code, click}
	}
	second := func(path, file, code, click string) suggestionCase {
		return suggestionCase{path, file, 2, strings.Split(file, "\n")[1], code, click}
	}
	const (
		guarded = "\t\tif ok(job) {\n\t\t\tpost(job)\n\t\t}"
		marked  = "say(\"שלום\u200f!\", 1)"
	)
	return map[string]suggestionCase{
		"sound":                        goCase(goFix, goFix),
		"sound block":                  goCase(guarded, guarded),
		"escape in a string":           goCase("\t\tlog(\"a\\n\\tb\", '\\n')", "\t\tlog(\"a\\n\\tb\", '\\n')"),
		"escape in a pattern":          second("a.js", "f()\ns.split(x)\n", `s.split(/\n/)`, `s.split(/\n/)`),
		"escape in a command":          second("a.tex", "a\nb\n", `b \newline c`, ""),
		"margin lost":                  goCase(goFix[2:], goFix),
		"margin lost in a block":       goCase("if ok(job) {\n\tpost(job)\n}", guarded),
		"first margin lost":            goCase(guarded[2:], guarded),
		"first margin of a switch":     goCase("switch {\n\t\tcase ok(job):\n\t\t}", ""),
		"escape in a table":            second("a.md", "| a |\n| b |\n", `| c |\n| d |`, ""),
		"later margin lost":            goCase("\t\tlock()\npost(job)", ""),
		"spaces for tabs":              goCase("        if ok(job) {\n            post(job)\n        }", guarded),
		"spaces after tabs":            goCase("\t\tlock()\n        post(job)", ""),
		"another depth":                goCase(goFix[1:], ""),
		"tabs for spaces":              py(2, pyLine, "\tcount = 1", ""),
		"python margin":                py(2, pyLine, "if items:\n    count = 1", "    if items:\n        count = 1"),
		"python, maybe dedented":       py(5, "    return count", "exit(count)", ""),
		"python, quoted alike":         py(5, "return count", "return count + 1", "    return count + 1"),
		"python long string":           py(2, pyLine, "count = len(\"\"\"\na\n\"\"\")", ""),
		"indentation is the fix":       py(5, "    return count", "        return count", "        return count"),
		"yaml, either margin":          second("a.yml", "steps:\n  - run: a\n  - run: c\n", "- name: b\n  run: b", ""),
		"yaml list":                    second("a.yml", "- a\n- b\n", "- c\n- d", "- c\n- d"),
		"tab for a Makefile":           second("Makefile", "all:\n    go build\n", "\tgo build", "\tgo build"),
		"fence":                        goCase("```go\n"+goFix+"\n```", goFix),
		"suggestion fence":             goCase("~~~suggestion\n"+goFix+"\n~~~\n", goFix),
		"fence amid prose":             goCase("Use:\n```go\n"+goFix+"\n```", ""),
		"open fence":                   goCase("```go\n"+goFix, ""),
		"fence in Markdown":            second("a.md", "Run:\nmake\n", "```sh\nmake\n```", ""),
		"Markdown adds a block":        second("a.md", "Title\nRun make.\n", "Run:\n```sh\nmake\n```", "Run:\n```sh\nmake\n```"),
		"backticks":                    goCase("`"+goFix[2:]+"`", ""),
		"backticks, quoted alike":      quoted("`"+goLine[2:]+"`", "`"+goFix[2:]+"`", goFix),
		"diff":                         goCase("-"+goLine+"\n+"+goFix, goFix),
		"diff in a fence":              goCase("```diff\n@@ -3 +3 @@\n- "+goLine+"\n+ "+goFix+"\n```", goFix),
		"diff of other lines":          goCase("-\t\tother()\n+"+goFix, ""),
		"plus":                         goCase("+"+goFix, goFix),
		"minus":                        goCase("-"+goLine, ""),
		"indented signs":               goCase("\t\t- "+goLine[2:]+"\n\t\t+ "+goFix[2:], ""),
		"gutter":                       quoted("3+|"+goLine, "3+|\t\tlock()\n4+|"+goFix, goTwo),
		"gutter of both sides":         goCase("3-|"+goLine+"\n3+|"+goFix, goFix),
		"gutter on some lines":         goCase("3+|\t\tlock()\n"+goFix, ""),
		"candidate's gutter":           quoted("> "+goLine, "> "+goFix, goFix),
		"line numbers":                 quoted("3: "+goLine, "3: \t\tlock()\n4: "+goFix, goTwo),
		"other numbers":                second("a.js", "f()\ng()\n", "17: h()", ""),
		"line above":                   goCase("\tif job.Ready {\n"+goFix, goFix),
		"line below":                   goCase(goFix+"\n\t\tdefer resp.Close()", goFix),
		"lines on both sides":          goCase("\tif job.Ready {\n"+goFix+"\n\t\tdefer resp.Close()\n\t}", goFix),
		"line above, no margin":        py(4, "        count += item", "for item in items:\n    count -= item", ""),
		"lines swapped":                goCase("\t\tdefer resp.Close()\n"+goLine, ""),
		"bracket of its own":           second("a.js", "if (a) {\nb()\n}\n", "if (c) {\nb()\n}", "if (c) {\nb()\n}"),
		"bracket left open":            goCase("\t\tif ok(job) {", ""),
		"string left open":             goCase("\t\tlog(\"a\n\t\tb\")", ""),
		"code left out":                goCase(goFix+"\n\t\t// ... rest of the code", ""),
		"prose":                        goCase("Check the error first.", ""),
		"prose with no full stop":      goCase("Check the error first", ""),
		"prose that names code":        goCase("Use must(job)", ""),
		"prose in lower case":          goCase("remove this line", ""),
		"a word for no suggestion":     py(2, pyLine, "None", ""),
		"code that starts with a verb": py(2, pyLine, "    change = 1\n    add(change)", "    change = 1\n    add(change)"),
		"only spaces":                  goCase(" ", ""),
		"CRLF":                         goCase(strings.ReplaceAll(goTwo, "\n", "\r\n"), goTwo),
		"CRLF file":                    {"a.js", "f()\r\ng()\r\n", 2, "g()", "h()", ""},
		"escaped twice":                goCase(`\t\tlock()\n\t\tlog("a\n")`, "\t\tlock()\n\t\tlog(\"a\\n\")"),
		"all escaped twice":            goCase(`\t\tlock()\n\t\tlog(\"a\\n\")`, "\t\tlock()\n\t\tlog(\"a\\n\")"),
		"spelled mark":                 {"a.js", "f()\n" + marked + "\n", 2, `say("שלום<U+200F>!", 1)`, `say("שלום<U+200F>!", 2)`, strings.Replace(marked, "1", "2", 1)},
		"spelling in the file":         second("a.js", "f()\nsay('<U+200F>', 1)\n", "say('<U+200F>', 2)", "say('<U+200F>', 2)"),
		"spelling from elsewhere":      goCase("\t\tsay(\"<U+200F>\")", ""),
		"new hidden character":         goCase("\t\tsay(\"a\u202eb\")", ""),
		"joiner in a Persian word":     goCase("\t\tsay(\"می\u200cشود\")", "\t\tsay(\"می\u200cشود\")"),
	}
}

func TestOneClickWritesWhatWasMeantOrIsNotOffered(t *testing.T) {
	slow.Test(t)
	t.Parallel()
	head, byPath := files{}, map[string]string{}
	var claims []pr.Claim
	cases := suggestionCases()
	for name, c := range cases {
		path := fmt.Sprintf("%d/%s", len(claims), cmp.Or(c.path, "a.go"))
		head[path], byPath[path] = cmp.Or(c.file, goCode), name
		claims = append(claims, pr.Claim{Path: path, Line: c.line, Quote: c.quote, Severity: pr.Major, Comment: name, Suggestion: &c.code})
	}
	f := newFixture(t, files{"README": "x\n"}, head)
	f.Repository.MaxComments, f.forge.can = len(claims), pr.Capabilities{Ranges: true, Suggestions: true}
	seen := map[string]bool{}
	for _, found := range f.findings(claims...) {
		name := byPath[found.Path]
		seen[name] = true
		text := comment.Render(pr.Draft{Content: pr.Content{Findings: []pr.Finding{found}}}, comment.Style{Capabilities: f.forge.can})
		if len(text.Comments) != 1 {
			t.Errorf("%s: not inline: %s", name, found.Why)
			continue
		}
		body, want := text.Comments[0].Body, cases[name].click
		if want == "" && (found.Applies || !strings.Contains(body, "Suggested change:")) ||
			want != "" && (!found.Applies || !strings.Contains(body, "```suggestion\n"+want+"\n```")) {
			t.Errorf("%s: applies is %v in %q, want %q", name, found.Applies, body, want)
		}
	}
	equal(t, len(seen), len(cases))
}
