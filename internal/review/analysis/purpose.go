package analysis

import (
	"path"
	"slices"
	"strings"

	"github.com/mergelens/mergelens/internal/agent/secrets"
	"github.com/mergelens/mergelens/internal/sys/lazy"
)

var (
	dataPath = lazy.Compile(`(?i)(?:^|/)_*(?:test[-_]?(?:data|files|cases|resources)|(?:\w+[-_])?fixtures?|snapshots|golden|(?:\w+_)?cassettes|recordings)_*/` +
		`|\.(?:snap|golden|txtar|patch|diff|rej)$`)
	testPath = lazy.Compile(`(?i:(?:^|[/._-])(?:tests?|testing|testutils?|testkit|conftest|specs?|e2e|mocks?|fixtures?|stories|bench(?:marks?|es)?)(?:[/._-]|$))` +
		`|[a-z](?:Tests?|Spec)[/.]|(?:^|/)t/`)
	// A folder such as com/example is a Java package, and holds no sample.
	samplePath  = lazy.Compile(`(?i)(?:^|/)_?(?:examples|samples|demos?)/|^_?(?:example|sample)/`)
	docsPath    = lazy.Compile(`(?i)(?:^|/)(?:docs?|documentation|man)/|openapi|swagger|(?:^|/)(?:readme|changelog|changes|news)$|\.(?:example|sample|template|dist)(?:\.\w+)?$`)
	environment = lazy.Compile(`(?:^|/)\.env(?:\.local|\.prod\w*)?$`)
	// exampleLine matches a line of a documentation comment, and one that says that it gives an example.
	exampleLine = lazy.Compile(`^\s*(?:\* |/\*\*|///|//!|//\t|>>> )|(?i:\be\.g\.|\b(?:examples?|placeholder)["']?\s*[:=(])`)
)

func extension(file string) string { return strings.ToLower(path.Ext(file)) }

func isProse(file string) bool {
	return slices.Contains([]string{".md", ".mdx", ".markdown", ".mdc", ".rst", ".adoc", ".asciidoc", ".asc", ".org", ".tex"}, extension(file))
}

// isTestData reports whether a file is input for a test, or a patch. The code of a test is not.
func isTestData(file string) bool {
	if dataPath.Get().MatchString(file) {
		return true
	}
	dir := path.Dir(file) + "/"
	return (testPath.Get().MatchString(dir) || samplePath.Get().MatchString(dir)) && syntaxOf(file) == nil && !isProse(file)
}

func purposeOf(file string) secrets.Purpose {
	switch {
	case dataPath.Get().MatchString(file) && !slices.Contains([]string{".patch", ".diff", ".rej"}, extension(file)):
		return secrets.Testing
	case environment.Get().MatchString(file): // a person's own settings, in whatever folder
		return secrets.Production
	case testPath.Get().MatchString(file), samplePath.Get().MatchString(file):
		return secrets.Testing
	case isProse(file) && extension(file) != ".asc", docsPath.Get().MatchString(file):
		return secrets.Documentation
	}
	return secrets.Production
}

// purposesOf says what each line of a file is for. Source files also hold
// documentation and, in Rust, tests.
func purposesOf(file string, lines []string) []secrets.Purpose {
	const maxLine = 1000 // a longer one is machine-made, and holds many things
	purposes := make([]secrets.Purpose, len(lines))
	whole, inTests := purposeOf(file), false
	for i, line := range lines {
		switch {
		case inTests:
			purposes[i], inTests = secrets.Testing, line != "}"
		case whole == secrets.Production && len(line) < maxLine && exampleLine.Get().MatchString(line):
			purposes[i] = secrets.Documentation
		default:
			purposes[i] = whole
			inTests = i > 0 && lines[i-1] == "#[cfg(test)]" && strings.HasSuffix(line, "{")
		}
	}
	return purposes
}
