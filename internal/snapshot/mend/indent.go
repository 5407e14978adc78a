package mend

import (
	"regexp"
	"slices"
	"strings"

	"github.com/mergelens/mergelens/internal/sys/lazy"
)

var (
	// longString matches what may open a string of several lines, in which indentation is content.
	longString = lazy.Compile(`"""|'''|<<[-~]?['"]?[A-Z]|^[^` + "`]*`[^`]*$")
	opensBlock = lazy.Compile(`[:{(\[]\s*$`)
	closer     = lazy.Compile(`^(?:[})\]]|end\b|fi\b|done\b|</)`)
	caseLabel  = lazy.Compile(`^\s*(?:case|default)\b`)
	// spaceIndent leaves out the one space that lines up a block comment.
	spaceIndent = lazy.Compile(`^  +\S`)
	tabIndent   = lazy.Compile(`^ *\t\s*\S`)
)

func indentOf(line string) string { return line[:len(line)-len(strings.TrimLeft(line, " \t"))] }

// indent gives the suggestion the indentation of the code that it replaces.
func (s *suggestion) indent() bool {
	if firstCode(s.lines) == "" || firstCode(s.Old) == "" {
		return true
	}
	want, got := indentOf(firstCode(s.Old)), indentOf(firstCode(s.lines))
	quote := firstCode(splitLines(s.Quote.Text))
	if slices.EqualFunc(s.lines, s.Old, sameCode) {
		// Indentation is the whole change, so the model must have shown that it can copy it.
		return got == want || got != "" && quote != "" && indentOf(quote) == want
	}
	lines, ok := s.lines, true
	switch misquoted := quote != "" && indentOf(quote) == got; {
	case got == want:
	case len(lines) > 1 && slices.ContainsFunc(lines, longString.Get().MatchString):
		return false
	case misquoted && len(lines) == 1 && len(s.Old) == 1:
		lines = []string{want + lines[0][len(got):]}
	case got == "" && (misquoted || s.isInBlock(want)):
		lines, ok = s.withMargin(want)
	default:
		lines, ok = s.withTabs(got, want)
	}
	if ok = ok && s.fits(lines); ok {
		s.lines = lines
	}
	return ok
}

// isInBlock reports whether the neighbours rule out that the code is meant to start its line.
func (s *suggestion) isInBlock(margin string) bool {
	above, below := lastCode(s.Above), firstCode(s.Below)
	return indentOf(below) != "" || closer.Get().MatchString(below) || opensBlock.Get().MatchString(above) && len(indentOf(above)) < len(margin)
}

// withMargin restores a margin that all lines have lost, or only the first.
func (s *suggestion) withMargin(margin string) ([]string, bool) {
	lines := slices.Clone(s.lines)
	first := slices.Index(lines, firstCode(lines))
	all, onlyFirst := s.whichLost(margin, lines[first], lines[first+1:])
	if all == onlyFirst || slices.ContainsFunc(s.Old, lacks(margin)) {
		return nil, false
	}
	for i, line := range lines {
		if i == first || all && !isBlank(line) {
			lines[i] = margin + line
		}
	}
	return lines, true
}

// whichLost reports whether there is a sign that all lines have lost a margin, and
// whether there is one that only the first has.
func (s *suggestion) whichLost(margin, first string, rest []string) (all, onlyFirst bool) {
	if firstCode(rest) == "" || slices.ContainsFunc(rest, lacks(margin)) {
		return true, false
	}
	for _, line := range rest {
		if !isBlank(line) {
			all, onlyFirst = all || slices.Contains(s.Old, margin+line), onlyFirst || slices.Contains(s.Old, line)
		}
	}
	if all || onlyFirst || !opensBlock.Get().MatchString(first) || closer.Get().MatchString(first) {
		return all, onlyFirst
	}
	// The body of a block is deeper than its first line, and its end is not.
	second := firstCode(rest)
	onlyFirst = closer.Get().MatchString(strings.TrimPrefix(lastCode(rest), margin)) && indentOf(second) != margin
	return indentOf(second) == margin && !caseLabel.Get().MatchString(second), onlyFirst
}

func lacks(margin string) func(line string) bool {
	return func(line string) bool { return !isBlank(line) && !strings.HasPrefix(line, margin) }
}

// withTabs turns spaces into the tabs that the file has, if one width explains every line.
func (s *suggestion) withTabs(got, want string) ([]string, bool) {
	if want == "" || strings.Trim(want, "\t") != "" || len(got)%len(want) != 0 ||
		spaceIndent.Get().MatchString(lastCode(s.Above)) || spaceIndent.Get().MatchString(firstCode(s.Below)) {
		return nil, false
	}
	width, depth := len(got)/len(want), len(want)
	if !slices.Contains([]int{2, 4, 8}, width) {
		return nil, false
	}
	lines := slices.Clone(s.lines)
	for i, line := range lines {
		if isBlank(line) {
			continue
		}
		spaces := indentOf(line)
		if strings.Contains(spaces, "\t") || len(spaces)%width != 0 || len(spaces)/width > depth+1 {
			return nil, false
		}
		depth = len(spaces) / width
		lines[i] = strings.Repeat("\t", depth) + line[len(spaces):]
	}
	return lines, true
}

// fits reports whether lines stay within the block of the old code, and are indented
// with the same character as the code around them.
func (s *suggestion) fits(lines []string) bool {
	around := slices.Concat(s.Above, s.Old, s.Below)
	uses := func(lines []string, kind *regexp.Regexp) bool { return slices.ContainsFunc(lines, kind.MatchString) }
	tabs, spaces := uses(around, tabIndent.Get()), uses(around, spaceIndent.Get())
	mixed := func(line string) bool { return strings.Contains(indentOf(line), "\t ") }
	switch {
	case tabs && !spaces && (uses(lines, spaceIndent.Get()) || slices.ContainsFunc(lines, mixed) && !slices.ContainsFunc(around, mixed)):
		return false
	case spaces && !tabs && uses(lines, tabIndent.Get()):
		return false
	case uses(s.Old, tabIndent.Get()) && !uses(s.Old, spaceIndent.Get()) && uses(lines, spaceIndent.Get()):
		return false
	default:
		return leastIndent(lines) >= leastIndent(s.Old)
	}
}

func leastIndent(lines []string) int {
	least := len(indentOf(firstCode(lines)))
	for _, line := range lines {
		if !isBlank(line) {
			least = min(least, len(indentOf(line)))
		}
	}
	return least
}
