package historytest

import (
	"fmt"
	"path"
	"strings"

	"github.com/mergelens/mergelens/internal/testkit/gittest"
)

func addGood(s *story) { s.land(s.write("Add $", s.source(goodLoop, goodPrice))) }
func addBad(s *story)  { s.introduce(s.write("Add $", s.source(badLoop, goodPrice))) }
func spoil(s *story)   { s.introduce(s.replace("Count the last item of $", goodLoop, badLoop)) }

func fixLoop(s *story) {
	s.mend([]string{badLoop}, s.tested(s.replace("Fix off-by-one in $", "<= len", "< len")))
}

// at moves a story to another file before it starts.
func at(format string) step { return func(s *story) { s.path = fmt.Sprintf(format, s.topic) } }

func (s *story) revert(reason string) edit {
	message := fmt.Sprintf("Revert \"Count the last item of $\"\n\nThis reverts commit %s.\n\n%s", s.id(s.culprit.landing), reason)
	return s.replace(message, badLoop, goodLoop)
}

// naming returns a fix without a test, whose message names a commit of the culprit.
func naming(format string) step {
	return func(s *story) {
		s.mend([]string{badLoop}, s.replace(fmt.Sprintf(format, s.id(s.culprit.commits[0])), badLoop, goodLoop))
	}
}

func bugs() []kind {
	return []kind{
		{"new code", []step{addBad, fixLoop}},
		{"edited code", []step{addGood, spoil, fixLoop}},
		{"Fixes trailer", []step{addGood, spoil, naming("Stop at the end of $\n\nFixes: %.12s (\"Count\")")}},
		{"introduced in", []step{addBad, naming("Keep $ in range\n\nThe crash was introduced in %.7s.")}},
		{"regression from", []step{addGood, spoil, func(s *story) {
			cause := fmt.Sprintf("#%d", s.culprit.number)
			if s.style == Rebase { // which leaves no number in the history
				cause = s.id(s.culprit.head).Short()
			}
			s.mend([]string{badLoop}, s.replace("Fix a regression from "+cause, badLoop, goodLoop))
		}}},
		{"revert", []step{addGood, spoil, func(s *story) { s.mend([]string{badLoop}, s.revert("It crashes on every order.")) }}},
		{"bare revert", []step{addGood, func(s *story) { spoil(s); s.mend([]string{badLoop}, s.revert("")) }}},
		{"missing check", []step{addBad, func(s *story) {
			s.mend([]string{lookup, use}, s.tested(s.replace("fix: panic for an unknown account in $", use, "if owner == nil {\n\t\treturn 0\n\t}\n\t"+use)))
		}}},
		{"two fixes", []step{func(s *story) {
			s.introduce(s.write("Add $", strings.Replace(s.source(badLoop, goodPrice), use, "return owner.Limit + spent", 1)))
		}, fixLoop, func(s *story) {
			s.mend([]string{"Limit + spent"}, s.tested(s.replace("Fix the sign of the credit in $", "Limit + spent", "Limit - spent")))
		}}},
		{"indented since", []step{addBad, func(s *story) { s.land(s.replace("Use spaces in $", "\t", "    ")) }, fixLoop}},
		{"renamed since", []step{addBad, func(s *story) {
			old := s.path
			s.path = path.Join(path.Dir(old), "sum.go")
			s.land(edit{"Rename a file", gittest.Files{old: "", s.path: s.text}})
		}, fixLoop}},
		{"moved since", []step{addBad, func(s *story) {
			from, to := strings.Index(s.text, "// Total"), strings.Index(s.text, "\treturn total\n}\n")+len("\treturn total\n}\n")
			function, rest := s.text[from:to], s.replace("Split $", s.text[from:to], "")
			s.path = path.Join(path.Dir(s.path), "loop.go")
			s.text = "package shop\n\n" + function
			rest.files[s.path] = s.text
			s.land(rest)
		}, fixLoop}},
		{"ignored revision", []step{addBad, func(s *story) {
			tidied := s.land(s.replace("Tidy $", "i++", "i += 1"))
			s.ignored += fmt.Sprintf("# tidying\r\n%s\r\n", s.id(tidied.head))
			s.push("Hide a commit from blame", gittest.Files{".git-blame-ignore-revs": s.ignored})
		}, fixLoop}},
		{"odd path and message", []step{at("-shop/%s \"café\" [1]*.go"), addBad, func(s *story) {
			s.mend([]string{badLoop}, s.tested(s.replace("Fix the caf\xe9 bug \x1b[31min $", badLoop, goodLoop)))
		}}},
		{"two changes blamed", []step{addGood, func(s *story) { s.introduce(s.replace("Price $ by count", goodPrice, badPrice)) }, func(s *story) {
			s.text = strings.Replace(s.text, goodLoop, "for i := range items {", 1)
			s.mend([]string{badPrice}, s.tested(s.replace("Fix the wrong total of $", badPrice, goodPrice)))
		}}},
	}
}

// says lands an edit with a test, which is no fix of a defect.
func says(message, old, with string) step {
	return func(s *story) { s.land(s.tested(s.replace(message, old, with))) }
}

func decoys() []kind {
	seemsFixed := says("Fix off-by-one in $", badLoop, goodLoop)
	return []kind{
		{"typo", []step{addGood, says("Fix a typo in $", "spent", "spend")}},
		{"wording", []step{addGood, says("Fix $", "acount", "account")}},
		{"comment", []step{addGood, says("Fix Total of $", "adds up the prices", "sums the prices")}},
		{"white space", []step{addGood, says("Fix $", "\t", "  ")}},
		{"wrapping", []step{addGood, says("Fix $", "Find(name)", "Find(\n\t\tname,\n\t)")}},
		{"new name", []step{addGood, says("Fix the wrong name in $", "owner", "holder")}},
		{"lint", []step{addGood, says("Fix lint errors in $", goodLoop, "for i := range items {")}},
		{"CI", []step{addBad, says("ci: fix the job of $", badLoop, goodLoop)}},
		{"feature", []step{addGood, says("Discount $ (fixes #9999)", goodPrice, goodPrice+" - discount")}},
		{"prefix", []step{addGood, says("Use a prefix and fixtures in $", "Find(name)", "Find(prefix + name)")}},
		{"dependency", []step{addGood, says("Bump accounts to fix a crash", "Find(name)", "Find(ctx, name)")}},
		{"no test", []step{addBad, func(s *story) { s.land(s.replace("Fix $", badLoop, goodLoop)) }}},
		{"document", []step{at("guide/%s.md"), addBad, seemsFixed}},
		{"test only", []step{at("shop/%s_test.go"), addBad, seemsFixed}},
		{"vendored", []step{at("vendor/acme/%s.go"), addBad, seemsFixed}},
		{"generated", []step{func(s *story) {
			s.land(s.write("Add $", "// Code generated by shopgen. DO NOT EDIT.\n"+s.source(badLoop, goodPrice)))
		}, seemsFixed}},
		{"own branch", []step{func(s *story) {
			s.land(s.write("Add $", s.source(badLoop, goodPrice)), s.tested(s.replace("Fix off-by-one in $", badLoop, goodLoop)))
		}}},
		{"imported tree", []step{func(s *story) {
			e := s.write("Bring in the old shop", s.source(badLoop, goodPrice))
			for i := range 80 {
				e.files[fmt.Sprintf("legacy/file%d.go", i)] = s.padding()
			}
			s.land(e)
		}, seemsFixed}},
		{"huge change", []step{func(s *story) {
			s.land(s.write("Add $", s.source(badLoop, goodPrice)+strings.Repeat("var _ = register()\n", 3000)))
		}, seemsFixed}},
		{"rewrite", []step{addGood, func(s *story) {
			s.land(s.tested(s.write("Fix the design of $", s.source(goodLoop, badPrice)+s.padding()+s.padding()+s.padding()+s.padding()+s.padding())))
		}}},
		{"other part of the line", []step{
			addBad, func(s *story) { s.land(s.replace("Skip the header of $", "i := 0", "i := 1")) },
			says("Fix off-by-one in $", "<= len", "< len"),
		}},
		{"postponed", []step{addGood, spoil, func(s *story) { s.land(s.revert("It is not ready, and breaks the plan for the release.")) }}},
		{"reapplied", []step{addGood, spoil, func(s *story) { s.land(s.revert("It may cause the crash.")) }, func(s *story) {
			s.land(s.replace("Reapply \"Count the last item of $\"", goodLoop, badLoop))
		}}},
	}
}
