package mend

import (
	"slices"
	"strings"
	"unicode"
)

// dropNeighbours takes out the lines that a suggestion repeats from above and below its
// target, which a click would double.
func (s *suggestion) dropNeighbours() bool {
	above, below := overlap(s.lines, s.Above), overlap(s.Below, s.lines)
	// The old code may itself start or end as its neighbours do.
	if above <= overlap(s.Old, s.Above) {
		above = 0
	}
	if below <= overlap(s.Below, s.Old) {
		below = 0
	}
	if above+below > 0 {
		own := s.lines[above:max(above, len(s.lines)-below)]
		if firstCode(own) == "" || slices.Equal(own, s.Old) {
			return false // the repeat is all that it says
		}
		// A closing bracket that the suggestion needs is its own.
		if balanceOf(own) == balanceOf(s.Old) {
			s.lines = own
		}
	}
	return !s.repeats(lastCode(s.Above)) && !s.repeats(firstCode(s.Below))
}

// overlap counts the lines with which upper ends and lower starts.
func overlap(lower, upper []string) int {
	for n := min(len(lower), len(upper)); n > 0; n-- {
		if slices.Equal(lower[:n], upper[len(upper)-n:]) && firstCode(lower[:n]) != "" {
			return n
		}
	}
	return 0
}

// repeats reports whether the suggestion still holds a neighbour, as when it swaps two lines.
func (s *suggestion) repeats(neighbour string) bool {
	same := func(line string) bool { return sameCode(line, neighbour) }
	if !strings.ContainsFunc(neighbour, unicode.IsLetter) || slices.ContainsFunc(s.Old, same) {
		return false
	}
	if indentOf(firstCode(s.lines)) == indentOf(firstCode(s.Old)) {
		// At another depth it is another statement, such as an early return.
		return slices.Contains(s.lines, neighbour) || same(firstCode(s.lines))
	}
	return slices.ContainsFunc(s.lines, same)
}
