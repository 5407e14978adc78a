package mend

import (
	"html"
	"regexp"
	"slices"
	"strings"

	"github.com/mergelens/mergelens/internal/sys/lazy"
)

var (
	// gutter matches what the tools write before a line of code.
	gutter = lazy.Compile(`^\s*\d+([ +-])\|`)
	// lineNumber matches the numbers of editors, grep and cat -n.
	lineNumber = lazy.Compile(`^\s*L?(\d+)(?: ?[:|→\t]| |$)`)
	// quoteMark matches what the tools write before a line of a candidate.
	quoteMark = lazy.Compile(`^>(?: |$)`)
)

// A Quote is one reading of the code that a model cites. The slips that it took to get
// there are likely to be in the model's suggestion too.
type Quote struct {
	Text string

	spanned, escaped, marked, entities bool
}

// Quotes returns the readings of a quote: first as it stands, and then with one more
// wrapping taken off each time. Only the code can tell which is right.
func Quotes(text string) []Quote {
	q := Quote{Text: text}
	all := []Quote{q}
	try := func(text string, ok bool, slip *bool) {
		if ok && text != q.Text && !isBlank(text) {
			q.Text, *slip = text, true
			all = append(all, q)
		}
	}
	text, ok := unspan(q.Text)
	try(text, ok && !strings.HasPrefix(strings.TrimSpace(q.Text), "```"), &q.spanned)
	try(unescapeFenced(q.Text), !strings.Contains(q.Text, "\n"), &q.escaped)
	text, _, ok = Unfence(q.Text)
	try(text, ok, new(bool))
	text, ok = unspan(q.Text)
	try(text, ok, &q.spanned)
	text, ok = withoutPrefix(q.Text, quoteMark.Get())
	try(text, ok, &q.marked)
	try(withSigns(q.Text), true, new(bool))
	text, ok = withoutPrefix(q.Text, lineNumber.Get())
	try(text, ok, new(bool))
	try(html.UnescapeString(q.Text), true, &q.entities)
	text = strings.TrimSpace(q.Text)
	try(strings.Trim(text, `"“”`), strings.HasPrefix(text, `"`) || strings.HasPrefix(text, "“"), new(bool))
	try(strings.TrimSuffix(strings.TrimSuffix(q.Text, "..."), "…"), true, new(bool))
	return all
}

// unescapeFenced is unescapeCode for code that may be in a fence, which is no string literal.
func unescapeFenced(text string) string {
	if inner, ok := unspan(text); ok && strings.HasPrefix(text, "```") {
		return "```" + unescapeCode(inner) + "```"
	}
	return unescapeCode(text)
}

// withSigns turns the gutters of the tools into the signs of a diff, if every line has one.
func withSigns(text string) string {
	lines := splitLines(text)
	for i, line := range lines {
		if !gutter.Get().MatchString(line) {
			return text
		}
		lines[i] = gutter.Get().ReplaceAllString(line, "$1")
	}
	if !slices.ContainsFunc(lines, func(line string) bool { return line[0] == '-' }) {
		text, _ = withoutPrefix(text, gutter.Get())
		return text
	}
	return strings.Join(lines, "\n")
}

// withoutPrefix takes a prefix off each line, if all that are not blank have it.
func withoutPrefix(text string, prefix *regexp.Regexp) (string, bool) {
	lines := splitLines(text)
	for i, line := range lines {
		if !isBlank(line) && !prefix.MatchString(line) {
			return text, false
		}
		lines[i] = prefix.ReplaceAllString(line, "")
	}
	return strings.Join(lines, "\n"), true
}

func isBlank(line string) bool { return strings.TrimSpace(line) == "" }
