package review

import (
	"context"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/sys/textfile"
)

// maxSuggestionBuilds bounds the suggestions that one review builds.
const maxSuggestionBuilds = 10

// buildSuggestions builds the head with each suggestion alone, as the author would apply it.
// One that breaks the build is not offered for one click, and neither is one that the limits
// or an interrupt leave untried. All builds together get the time limit of the build step.
func (rv *review) buildSuggestions(ctx context.Context, findings []pr.Finding) {
	if rv.lab == nil {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, rv.Repository.Checks.Build.Timeout)
	defer cancel()
	tried := 0
	for i, f := range findings {
		if !f.Applies || f.Placement == pr.Withheld || !rv.lab.Compiles(f.Path) {
			continue
		}
		tried++
		findings[i].Applies = tried <= maxSuggestionBuilds && ctx.Err() == nil && rv.stillBuilds(ctx, f)
	}
}

func (rv *review) stillBuilds(ctx context.Context, f pr.Finding) bool {
	rv.progress("building the suggestion for " + f.Path)
	text, err := rv.snap.Read(ctx, pr.HeadSide, f.Path)
	at := linesOf(f)
	text, ok := textfile.ReplaceLines(text, at.first, at.last, *f.Suggestion)
	if err != nil || !ok {
		return false
	}
	breaks, err := rv.lab.Breaks(ctx, f.Path, text)
	return err == nil && !breaks
}
