package history

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/mergelens/mergelens/internal/sys/lazy"
)

// What a path says about a file.
var (
	sourcePath = lazy.Compile(`(?i)\.(go|pyx?|rb|rs|[cm]?[jt]sx?|vue|svelte|java|kts?|scala|groovy|clj[sc]?|c|cc|cpp|cxx|cu|h|hh|hpp|mm?|cs|fs|vb|swift|dart|` +
		`php|p[lm]|lua|r|jl|exs?|erl|hs|mli?|elm|zig|nim|cr|d|sol|sql|tf|sh|bash|zsh|ps1|el|vim|f90)$`)
	testPath = lazy.Compile(`(?i:(^|/)(tests?|specs|__tests__|testdata|testsuite|e2e|fixtures|t|[^/]+[._-]tests?)/|^spec/|` +
		`(^|/)(test_[^/]*|tests?\.\w+|conftest\.py)$|[._-](tests?|spec|unittest)\.\w+$)|[a-z0-9](Tests?|Spec|IT)\.\w+$`)
	asidePath = lazy.Compile(`(?i)(^|/)(vendor(ed)?|_vendor|third.?party|node_modules|deps|dist|generated|__generated__|mocks?|_?examples?|samples?|demos?|docs?|` +
		`bench(es|marks?)?|ci|\.[^/]+)/|(\.min|\.pb|\.pb\.gw|_pb2|[._]gen|[._]generated|\.g|\.d|\.config|\.gradle)\.\w+$|(^|/)(zz_generated[^/]*|setup\.py|noxfile\.py|_*version_*\.\w+)$`)
)

// What a line says about itself.
var (
	generatedMark = lazy.Compile(`(?i)do not edit|@generated|auto-?generated|automatically generated`)
	commentLine   = lazy.Compile(`^(//|/\*|\*( |/|$)|#( |#|!|:|$)|-- |;;|<!--|[ru]?"""|'''|:\w+[^:]*: |>>> )`)
	proseLine     = lazy.Compile(`^[A-Za-z][\w'-]*,?( [\w'-]+,?){4,}[^=({;:]*$`)
	importLine    = lazy.Compile(`^(import\b|from \S+ import |package |use \S+(::|\\)|using [\w.]+;|#include|Subproject commit |require[ (]['"]|(\w+ )?"[\w./-]+"$)`)
	lineEnd       = lazy.Compile(`\s+(//|#) .*$`)
	annotation    = lazy.Compile(`^(\w+): (Optional|Union|Dict|List|Sequence|Callable)\[[^=]*`) // of Python
	reportsText   = lazy.Compile(`(?i)err|log|print|warn|raise|throw|panic|exception|help|usage`)
	sentence      = lazy.Compile(`"[^"]*\w \w[^"]*"|'[^']*\w \w[^']*'`)
	token         = lazy.Compile(`[\pL\pN_]+|[^\s,;]`)
	identifier    = lazy.Compile(`^[\pL_][\pL\pN_]*$`)
	inlineTest    = lazy.Compile(`^\s*(#\[(\w+::)?test\b|assert(_eq|_ne)!|test ")`)
)

func isTest(path string) bool { return testPath.Get().MatchString(path) }

// isProduction reports whether a file is source code that people wrote and that ships.
// It leaves out the paths that a cases file cannot hold.
func isProduction(path string) bool {
	return sourcePath.Get().MatchString(path) && !isTest(path) && !asidePath.Get().MatchString(path) &&
		utf8.ValidString(path) && !strings.ContainsFunc(path, func(r rune) bool { return r == '\\' || unicode.IsControl(r) })
}

func isGenerated(text string) bool {
	return generatedMark.Get().MatchString(text[:min(len(text), 1000)])
}

// code is the tokens of a line. It leaves out what does not change behaviour: layout,
// separators, the kind of quotes, a type annotation, a comment at the end and the wording of a message.
type code []string

// parseCode returns nothing for a comment, an import, or a line of only punctuation.
func parseCode(line string) code {
	if !strings.ContainsFunc(line, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }) {
		return nil
	}
	return tokenize(line)
}

func tokenize(line string) code {
	line = strings.TrimSpace(line)
	if commentLine.Get().MatchString(line) || importLine.Get().MatchString(line) || proseLine.Get().MatchString(line) {
		return nil
	}
	line = lineEnd.Get().ReplaceAllString(line, "")
	line = annotation.Get().ReplaceAllString(line, "$1 ")
	if reportsText.Get().MatchString(line) {
		line = sentence.Get().ReplaceAllString(line, `""`)
	}
	return token.Get().FindAllString(strings.ReplaceAll(line, "'", `"`), -1)
}

func (c code) String() string { return strings.Join(c, " ") }

// A span is the tokens of a line from one index up to another. It may be empty.
type span struct{ from, to int }

// meets reports whether two spans share a token, or an empty one touches the other.
func (s span) meets(other span) bool {
	if s.from == s.to || other.from == other.to {
		return s.from <= other.to && other.from <= s.to
	}
	return s.from < other.to && other.from < s.to
}

// difference returns the part of c that differs from the line which is most like it,
// and that line. If no line has half of c, it returns all of c and no line.
func (c code) difference(lines []code) (span, code) {
	part, best := span{0, len(c)}, (len(c)-1)/2
	var closest code
	for _, other := range lines {
		shorter := min(len(c), len(other))
		prefix, suffix := 0, 0
		for prefix < shorter && c[prefix] == other[prefix] {
			prefix++
		}
		for prefix+suffix < shorter && c[len(c)-1-suffix] == other[len(other)-1-suffix] {
			suffix++
		}
		if prefix+suffix > best {
			part, closest, best = span{prefix, len(c) - suffix}, other, prefix+suffix
		}
	}
	return part, closest
}

// renaming returns the name in c that other has replaced, if nothing else differs.
func (c code) renaming(other code) (from string, ok bool) {
	var to string
	if len(c) != len(other) {
		return "", false
	}
	for i := range c {
		switch {
		case c[i] == other[i]:
		case from == "":
			from, to = c[i], other[i]
		case c[i] != from || other[i] != to:
			return "", false
		}
	}
	return from, identifier.Get().MatchString(from) && identifier.Get().MatchString(to)
}

// resembles reports whether other has two thirds of the tokens of c, in any order.
func (c code) resembles(other code) bool {
	shared := 0
	for _, t := range c {
		if slices.Contains(other, t) {
			shared++
		}
	}
	return 3*shared >= 2*len(c)
}

func (c code) isAmong(lines []code) bool {
	return slices.ContainsFunc(lines, func(other code) bool { return slices.Equal(c, other) })
}
