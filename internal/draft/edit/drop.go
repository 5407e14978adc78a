package edit

import (
	"fmt"
	"maps"
	"slices"

	"github.com/mergelens/mergelens/internal/draft/verdict"
	"github.com/mergelens/mergelens/internal/pr"
)

// Drop returns the content without the findings of some numbers, counted from 1.
// The earlier findings that are still open have numbers too.
func Drop(before pr.Content, numbers []int) (pr.Content, error) {
	c, stillOpen := clone(before), maps.Collect(before.StillOpen())
	for _, n := range numbers {
		earlier, isEarlier := stillOpen[n]
		switch {
		case isEarlier:
			dropEarlier(&c, earlier.Finding)
		case n < 1 || n > len(c.Findings):
			return pr.Content{}, noFinding(n)
		case c.Findings[n-1].Repeat:
			dropEarlier(&c, c.Findings[n-1].ID)
		default:
			drop(&c.Findings[n-1])
		}
	}
	return reckon(before, c), nil
}

func noFinding(number int) error {
	return fmt.Errorf("the draft has no finding %d; `mergelens draft show` numbers them", number)
}

func clone(c pr.Content) pr.Content {
	c.Findings, c.Earlier = slices.Clone(c.Findings), slices.Clone(c.Earlier)
	return c
}

func drop(f *pr.Finding) {
	f.Placement, f.Why, f.Dropped = pr.Withheld, "you dropped it", true
	f.Muted, f.WhyUnmuted = false, ""
}

// dropEarlier drops an earlier finding, and any repeat of it in this review.
func dropEarlier(c *pr.Content, id pr.Digest) {
	for i, f := range c.Earlier {
		if f.Finding == id && !f.Fixed {
			c.Earlier[i].Dropped = true
		}
	}
	for i, f := range c.Findings {
		if f.ID == id && f.Repeat {
			drop(&c.Findings[i])
		}
	}
}

// reckon brings up to date what follows from the findings. It can take a verdict
// away, and never gives one.
func reckon(before, c pr.Content) pr.Content { return verdict.Recheck(before, rescore(c)) }

func rescore(c pr.Content) pr.Content {
	if c.Architecture != nil && c.Architecture.Error == "" {
		a := *c.Architecture
		a.Score = pr.ArchitectureScore(c.Violations())
		c.Architecture = &a
	}
	return c
}
