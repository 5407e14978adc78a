package snapshot

import (
	"bytes"
	"path"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"

	"github.com/mergelens/mergelens/internal/sys/lazy"
)

// mention matches @path at the start of a word. A backslash keeps a space in the path.
var mention = lazy.Compile(`(?:^|[\s(*_])@((?:\\ |\S)+)`)

// imports returns the files of the base branch's tip that a rule names as @path. A path
// starts at the rule's file, or else at the folder that it is about. It is only ever
// looked up in the commit, so it cannot lead out of the repository.
func (s *Snapshot) imports(rule Rule) (found tree) {
	for _, m := range mention.Get().FindAllSubmatch(withoutCode([]byte(rule.Text)), -1) {
		name, _, _ := strings.Cut(strings.ReplaceAll(string(m[1]), `\ `, " "), "#")
		if path.IsAbs(name) {
			continue
		}
		name = strings.TrimRight(name, `.,;:!?)*_"'`)
		for _, from := range []string{path.Dir(rule.Path), rule.Scope.Folder} {
			if e, ok := s.trees[s.Base].find(path.Join(from, name)); ok {
				found = append(found, e)
				break
			}
		}
	}
	return found
}

// withoutCode blanks the code spans and code blocks of Markdown, where @ imports nothing.
func withoutCode(source []byte) []byte {
	prose := bytes.Clone(source)
	blank := func(s text.Segment) { copy(prose[s.Start:s.Stop], bytes.Repeat([]byte(" "), s.Stop-s.Start)) }
	document := goldmark.DefaultParser().Parse(text.NewReader(source))
	_ = ast.Walk(document, func(n ast.Node, _ bool) (ast.WalkStatus, error) { // it has no error but ours
		if t, ok := n.(*ast.Text); ok && n.Parent().Kind() == ast.KindCodeSpan {
			blank(t.Segment)
		}
		if n.Kind() == ast.KindFencedCodeBlock || n.Kind() == ast.KindCodeBlock {
			for i := range n.Lines().Len() {
				blank(n.Lines().At(i))
			}
		}
		return ast.WalkContinue, nil
	})
	return prose
}
