package mend

import (
	"html"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/mergelens/mergelens/internal/sys/lazy"
	"github.com/mergelens/mergelens/internal/sys/textfile/hidden"
)

// A Target is the code that a suggestion replaces.
type Target struct {
	Path              string
	Line              int // the number of the first of Old
	Above, Old, Below []string
	Quote             Quote // of Old, by the model
}

// Suggestion returns code as it was meant to replace a target, and whether that is
// certain enough for it to be applied unread. If not, the code is only for reading.
func Suggestion(code string, t Target) (mended string, certain bool) {
	s := suggestion{Target: t, lines: splitLines(code)}
	for _, step := range []func() bool{
		s.unescape, s.unwrap, s.dropGutters, s.dropNumbers, s.dropSigns, s.restoreHidden, s.dropNeighbours, s.indent, s.isWhole,
	} {
		if !step() {
			return s.result(code), false
		}
	}
	return s.result(code), true
}

// A suggestion is code that is being mended. Each step reports whether it left no doubt.
type suggestion struct {
	Target

	lines []string
}

func (s *suggestion) text() string { return strings.Join(s.lines, "\n") }

// result keeps the final line break of the code as it was written.
func (s *suggestion) result(code string) string {
	if n := len(s.lines); n > 0 && (s.lines[n-1] == "" || strings.HasSuffix(code, "\n")) {
		return s.text() + "\n"
	}
	return s.text()
}

// adds reports whether a pattern matches a line of the suggestion, and none that it replaces.
func (s *suggestion) adds(pattern *regexp.Regexp) bool {
	return slices.ContainsFunc(s.lines, pattern.MatchString) && !slices.ContainsFunc(s.Old, pattern.MatchString)
}

// isProse reports whether fences, lists and sentences are at home in the file.
func (s *suggestion) isProse() bool {
	return slices.Contains([]string{".md", ".mdx", ".mdc", ".markdown", ".rmd", ".qmd", ".rst", ".adoc", ".txt"}, strings.ToLower(path.Ext(s.Path)))
}

func (s *suggestion) unescape() bool {
	if s.Quote.entities {
		s.lines = splitLines(html.UnescapeString(s.text()))
	}
	if len(s.lines) != 1 {
		return true
	}
	hasEscapes := func(line string) bool { return unescapeCode(line) != line }
	if undone := unescapeFenced(s.lines[0]); undone != s.lines[0] && (s.Quote.escaped || !slices.ContainsFunc(s.Old, hasEscapes)) {
		// The indentation of the old code, after each break, shows that these are breaks.
		margin, lines := indentOf(firstCode(s.Old)), splitLines(undone)
		indented := margin != "" && !slices.ContainsFunc(lines, lacks(margin))
		if _, _, fenced := Unfence(undone); !s.Quote.escaped && !indented && !fenced {
			return false
		}
		s.lines = lines
	}
	// In prose, or in a string of several lines, an escape that is left may be a break too.
	addsEscape := strings.Count(s.text(), `\n`) > strings.Count(strings.Join(s.Old, ""), `\n`)
	return !addsEscape || len(s.Old) == 1 && !s.isProse()
}

var fenceLine = lazy.Compile("^\\s*(?:```|~~~)|```\\s*$")

func (s *suggestion) unwrap() bool {
	if inner, info, ok := Unfence(s.text()); ok && (info == "suggestion" || s.adds(fenceLine.Get())) {
		if s.isProse() && info != "suggestion" {
			return false // the fence may be the change
		}
		s.lines = splitLines(inner)
	}
	if inner, ok := unspan(s.text()); ok && !strings.HasPrefix(strings.TrimSpace(firstCode(s.Old)), "`") {
		if !s.Quote.spanned {
			return false // it may be a template string
		}
		s.lines = splitLines(inner)
	}
	added := countMatches(s.lines, fenceLine.Get()) - countMatches(s.Old, fenceLine.Get())
	return added == 0 || s.isProse() && added%2 == 0
}

var continuedRow = lazy.Compile(`^\.\.\.\||^next cursor: \d+$`)

func (s *suggestion) dropGutters() bool {
	if s.adds(quoteMark.Get()) {
		text, all := withoutPrefix(s.text(), quoteMark.Get())
		if !all || !s.Quote.marked {
			return false
		}
		s.lines = splitLines(text)
	}
	if s.adds(gutter.Get()) {
		if countMatches(s.lines, gutter.Get()) < len(s.lines) {
			return false
		}
		s.lines = splitLines(withSigns(s.text()))
	}
	return !s.adds(continuedRow.Get())
}

var (
	startsWithNumber = lazy.Compile(`^\s*L?\d`)
	// likeNumbered leaves out a number that starts an expression or a sentence.
	likeNumbered = lazy.Compile(`^\s*L?\d+(?: ?[:|→\t]|  )|^\d+\.? `)
)

func (s *suggestion) dropNumbers() bool {
	if !s.adds(startsWithNumber.Get()) {
		return true
	}
	var code []string
	for i, line := range s.lines {
		m := lineNumber.Get().FindStringSubmatch(line)
		if m == nil || m[1] != strconv.Itoa(s.Line+i) {
			return !s.adds(likeNumbered.Get())
		}
		code = append(code, line[len(m[0]):])
	}
	if s.isProse() {
		return false // a sentence may start with the number of its line
	}
	s.lines = s.withoutPadding(code)
	return true
}

// withoutPadding takes out the space that may follow a number or a sign, if the
// indentation of the old code shows it to be one.
func (s *suggestion) withoutPadding(lines []string) []string {
	if indentOf(firstCode(lines)) == " "+indentOf(firstCode(s.Old)) {
		for i, line := range lines {
			lines[i] = strings.TrimPrefix(line, " ")
		}
	}
	return lines
}

var (
	diffHeader = lazy.Compile(`^(?:@@ .*|--- \S+|\+\+\+ \S+|diff --git .*|<{7}.*|>{7}.*)$`)
	plusSign   = lazy.Compile(`^\+`)
	minusSign  = lazy.Compile(`^-(?:[^-]|$)`)
)

func (s *suggestion) dropSigns() bool {
	before, after, isDiff := readDiff(s.lines)
	if isDiff {
		margin := indentOf(firstCode(s.Old))
		after = s.withoutPadding(after)
		onlyAdds := len(before) == 0 && s.adds(plusSign.Get()) &&
			(strings.HasPrefix(s.Quote.Text, "+") || margin != "" && indentOf(firstCode(after)) == margin)
		if onlyAdds || slices.EqualFunc(before, s.Old, sameCode) {
			s.lines = after
			return true
		}
	}
	removesOld := slices.ContainsFunc(s.lines, func(line string) bool {
		rest, signed := strings.CutPrefix(strings.TrimSpace(line), "-")
		return signed && !isBlank(rest) && sameCode(rest, firstCode(s.Old))
	})
	inList := !isDiff && (s.isProse() || minusSign.Get().MatchString(firstCode(s.Below)))
	signsBoth := isDiff && slices.ContainsFunc(s.lines, minusSign.Get().MatchString)
	return !removesOld && !signsBoth && !s.adds(plusSign.Get()) && !s.adds(diffHeader.Get()) && (inList || !s.adds(minusSign.Get()))
}

// readDiff returns the two sides of lines that all have the signs of a diff, and add something.
func readDiff(lines []string) (before, after []string, ok bool) {
	for len(lines) > 0 && diffHeader.Get().MatchString(lines[0]) {
		lines = lines[1:]
	}
	for _, line := range lines {
		switch {
		case line == "" || line[0] == ' ':
			line = strings.TrimPrefix(line, " ")
			before, after = append(before, line), append(after, line)
		case line[0] == '-':
			before = append(before, line[1:])
		case line[0] == '+':
			after, ok = append(after, line[1:]), true
		default:
			return nil, nil, false
		}
	}
	return before, after, ok
}

// restoreHidden also doubts an invisible character that is new, as nobody would see it go in.
func (s *suggestion) restoreHidden() bool {
	old := strings.Join(s.Old, "\n")
	text, err := hidden.Restore(s.text(), old)
	if err != nil {
		return false
	}
	if text != s.text() {
		s.lines = strings.Split(text, "\n")
	}
	needed := hidden.RemoveStray(text)
	return needed == text || !slices.ContainsFunc(distinct(text), func(r rune) bool {
		char := string(r)
		return hidden.RemoveAll(char) == "" && strings.Count(text, char) > strings.Count(needed, char)+strings.Count(old, char)
	})
}

func distinct(text string) []rune { return slices.Compact(slices.Sorted(slices.Values([]rune(text)))) }

var (
	elision = lazy.Compile(`(?i)^\s*(?:(?://|#|--|/\*|<!--)\s*(?:\.\.\.|…|(?:the )?rest of|existing code|unchanged|same as)|(?:\.\.\.|…)\s*$)`)
	// placeholder matches what a model writes when it has no suggestion.
	placeholder = lazy.Compile(`(?i)^\s*[(<]?(?:n/a|none|null|no changes?|no suggestion)[)>.]?\s*$`)
	// sentence matches advice in place of code, with or without its full stop.
	sentence = lazy.Compile(`^\s*(?:[A-Z][a-z]+(?: [^ =]+)+ (?:[^ =]+[.:]|[a-z]+)$|` +
		`(?i:add|change|consider|delete|move|remove|rename|replace) [^ =:(]|Use )`)
)

// isWhole reports whether the suggestion is code that leaves nothing out, and opens and
// closes what the old code does.
func (s *suggestion) isWhole() bool {
	switch {
	case len(s.lines) > 0 && isBlank(s.text()), s.adds(elision.Get()), placeholder.Get().MatchString(s.text()):
		return false
	case s.isProse():
		return true
	default:
		return !s.adds(sentence.Get()) && balanceOf(s.lines) == balanceOf(s.Old)
	}
}

// A balance counts what some lines leave open.
type balance struct{ round, square, curly, quotes int }

var lineComment = lazy.Compile(`(?:^|\s)(?://|# ).*`)

func balanceOf(lines []string) (b balance) {
	for _, line := range lines {
		code := lineComment.Get().ReplaceAllString(literal.Get().ReplaceAllString(line, ""), "")
		b.round += strings.Count(code, "(") - strings.Count(code, ")")
		b.square += strings.Count(code, "[") - strings.Count(code, "]")
		b.curly += strings.Count(code, "{") - strings.Count(code, "}")
		b.quotes += strings.Count(code, `"`)
	}
	return b
}

func countMatches(lines []string, pattern *regexp.Regexp) (n int) {
	for _, line := range lines {
		if pattern.MatchString(line) {
			n++
		}
	}
	return n
}

func sameCode(a, b string) bool { return strings.TrimSpace(a) == strings.TrimSpace(b) }

// firstCode returns the first line that is not blank, if there is one.
func firstCode(lines []string) string {
	for _, line := range lines {
		if !isBlank(line) {
			return line
		}
	}
	return ""
}

func lastCode(lines []string) string {
	for _, line := range slices.Backward(lines) {
		if !isBlank(line) {
			return line
		}
	}
	return ""
}
