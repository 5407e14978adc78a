package historytest

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mergelens/mergelens/internal/spec/cases"
	"github.com/mergelens/mergelens/internal/testkit/gittest"
)

// A kind is the steps of a bug or a decoy. Each step lands a pull request.
type kind struct {
	name  string
	steps []step
}

type step func(*story)

// A story is what happens to one source file.
type story struct {
	*builder
	kind

	topic, path, text string
	tests             int

	// The change that is to be blamed, with the file as it left it.
	culprit          landed
	oldPath, oldText string
	defects          []defect
}

type defect struct {
	line, endLine int
	fix           mark
}

// The lines that stories edit.
const (
	goodLoop  = "for i := 0; i < len(items); i++ {"
	badLoop   = "for i := 0; i <= len(items); i++ {"
	goodPrice = "total += items[i].Price * items[i].Count"
	badPrice  = "total += items[i].Price + items[i].Count"
	lookup    = "owner := accounts.Find(name)"
	use       = "return owner.Limit - spent"
)

func newStory(b *builder, number int, k kind) *story {
	topic := fmt.Sprintf("Order%d", number)
	return &story{builder: b, kind: k, topic: topic, path: fmt.Sprintf("shop/order%d/total.go", number)}
}

// padding returns lines that no other file has.
func (s *story) padding() string {
	var text strings.Builder
	for range 4 + s.random.IntN(12) {
		fmt.Fprintf(&text, "const rate%d = %d\n", s.random.Uint32(), s.random.Uint32())
	}
	return text.String()
}

func (s *story) source(loop, price string) string {
	return fmt.Sprintf("package shop\n\n%s\n// Total adds up the prices.\nfunc Total(items []Item) (total int) {\n\t%s\n\t\t%s\n\t}\n\treturn total\n}\n\n"+
		"%s\nfunc Credit(name string, spent int) int {\n\tlog.Print(\"reading the acount\")\n\t%s\n\t%s\n}\n", s.padding(), loop, price, s.padding(), lookup, use)
}

// write returns an edit that gives the file a new text. $ in a message is the topic.
func (s *story) write(message, text string) edit {
	s.text = text
	return edit{strings.ReplaceAll(message, "$", s.topic), gittest.Files{s.path: text}}
}

func (s *story) replace(message, old, with string) edit {
	if !strings.Contains(s.text, old) {
		s.tb.Fatalf("%s: the file has no %q", s.name, old)
	}
	return s.write(message, strings.ReplaceAll(s.text, old, with))
}

// tested adds a test to an edit.
func (s *story) tested(e edit) edit {
	s.tests++
	e.files["tests/"+s.topic+"_test.go"] = strings.Repeat("check(Total(items))\n", s.tests)
	return e
}

// introduce lands the edit that is to be blamed, with a second commit that shifts its lines.
func (s *story) introduce(e edit) {
	s.oldPath, s.oldText = s.path, s.text
	s.culprit = s.land(e, s.replace("Add more rates to $", "package shop\n", "package shop\n\n"+s.padding()))
	if s.style == Rebase { // only the one commit is known to be the change
		s.culprit.head, s.culprit.landing = s.culprit.commits[0], s.culprit.commits[0]
	} else {
		s.oldText = s.text
	}
}

// mend lands a fix, and records that the defect is from the first to the last of the lines.
func (s *story) mend(lines []string, edits ...edit) {
	find := func(code string) int {
		return 1 + slices.IndexFunc(strings.Split(s.oldText, "\n"), func(line string) bool { return strings.Contains(line, code) })
	}
	s.defects = append(s.defects, defect{find(lines[0]), find(lines[len(lines)-1]), s.land(edits...).commits[0]})
}

func (s *story) planted() cases.Case {
	c := cases.Case{Name: s.name, Base: s.id(s.culprit.base), Head: s.id(s.culprit.head)}
	for _, d := range s.defects {
		c.Defects = append(c.Defects, cases.Defect{Path: s.oldPath, Line: d.line, EndLine: d.endLine, FixedBy: s.id(d.fix)})
	}
	return c
}
