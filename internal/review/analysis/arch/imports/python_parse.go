package imports

import (
	"slices"
	"strings"
)

// A pythonImport is one name in an import statement.
type pythonImport struct {
	dots   int    // before a relative module
	module string // with slashes for dots
	line   int
	member word // of a from-import; it may be a module too
	weak   bool
}

// parsePython returns a file's imports. Those in a function or under
// TYPE_CHECKING are weak.
func parsePython(text string) ([]pythonImport, error) {
	var imports []pythonImport
	weak, weakIndent := false, 0
	err := scanPython(text, func(c clause) {
		if c.first && c.indent <= weakIndent {
			weak = false
		}
		switch c.words[0].text {
		case "import":
			for _, name := range dottedNames(c.words[1:]) {
				imports = append(imports, pythonImport{module: name.text, line: name.line, weak: weak})
			}
		case "from":
			imports = append(imports, fromImports(c.words, weak)...)
		default:
			if !weak && defers(c.words) {
				weak, weakIndent = true, c.indent
			}
		}
	})
	return imports, err
}

// defers reports whether the block under a header is not run when the module is loaded.
func defers(header []word) bool {
	has := func(text string) bool {
		return slices.ContainsFunc(header, func(w word) bool { return w.text == text })
	}
	keyword := header[0].text
	return has("def") || (keyword == "if" || keyword == "elif") && has("TYPE_CHECKING") && !has("not") && !has("or")
}

func fromImports(words []word, weak bool) []pythonImport {
	end := slices.IndexFunc(words, func(w word) bool { return w.text == "import" })
	if end < 0 {
		return nil
	}
	imp := pythonImport{line: words[0].line, weak: weak}
	for words[1+imp.dots].text == "." {
		imp.dots++
	}
	if names := dottedNames(words[1+imp.dots : end]); len(names) > 0 {
		imp.module = names[0].text
	}
	var imports []pythonImport
	for _, imp.member = range dottedNames(words[end+1:]) {
		imports = append(imports, imp)
	}
	return imports
}

// dottedNames reads a list such as (a.b as c, d), and returns a/b and d.
func dottedNames(words []word) []word {
	var names []word
	var parts []string
	line, isAlias := 0, false
	for _, w := range append(slices.Clip(words), word{text: ","}) {
		switch {
		case w.text == ",":
			if len(parts) > 0 {
				names = append(names, word{strings.Join(parts, "/"), line})
			}
			parts, isAlias = nil, false
		case w.text == "as":
			isAlias = true
		case !isAlias && w.text != "." && nesting(w.text) == 0:
			parts, line = append(parts, w.text), w.line
		}
	}
	return names
}
