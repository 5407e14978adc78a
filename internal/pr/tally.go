package pr

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/dustin/go-humanize/english"
)

// Tally counts the findings that are posted, as in "1 major, 2 minor".
func (c Content) Tally() string {
	parts := c.tally(func(f Finding) bool { return f.Placement != Withheld })
	if c.Unusable > 0 {
		parts = append(parts, fmt.Sprintf("%d unusable", c.Unusable))
	}
	return cmp.Or(strings.Join(parts, ", "), "no findings")
}

// FullTally is for the user: it also counts what was withheld, but not by them.
func (c Content) FullTally() string {
	withheld := c.tally(func(f Finding) bool { return f.Placement == Withheld && !f.Dropped })
	if len(withheld) == 0 {
		return c.Tally()
	}
	return fmt.Sprintf("%s; withheld: %s", c.Tally(), strings.Join(withheld, ", "))
}

func (c Content) tally(counts func(Finding) bool) (parts []string) {
	for _, severity := range append(Severities(), "") {
		n := 0
		for _, f := range c.Findings {
			if f.Severity == severity && counts(f) {
				n++
			}
		}
		switch {
		case n == 0:
		case severity == "": // the user gave it none
			parts = append(parts, english.Plural(n, "comment", ""))
		default:
			parts = append(parts, fmt.Sprintf("%d %s", n, severity))
		}
	}
	return parts
}
