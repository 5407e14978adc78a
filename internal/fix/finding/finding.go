// Package finding looks a review's findings up in a checkout that may have moved on.
package finding

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/mergelens/mergelens/internal/fix/change"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/sys/secret"
	"github.com/mergelens/mergelens/internal/sys/textfile/hidden"
)

// Standing returns the findings that stand after a record's newest review, the
// gravest first, each in the words of the last review that had it.
func Standing(record pr.Record) []pr.Finding {
	newest, _ := record.Newest()
	whole := map[pr.Digest]pr.Finding{}
	for _, draft := range record.Drafts {
		for _, f := range draft.Findings {
			if f.Placement != pr.Withheld {
				whole[f.ID] = f
			}
		}
	}
	withdrawn := record.Withdrawn()
	findings := slices.DeleteFunc(slices.Clone(newest.Raised()), func(f pr.Finding) bool { return withdrawn[f.ID] })
	for i, f := range findings {
		if earlier, ok := whole[f.ID]; ok && f.Comment == "" {
			findings[i] = earlier
		}
	}
	slices.SortStableFunc(findings, func(a, b pr.Finding) int { return a.Severity.Compare(b.Severity) })
	return findings
}

// A Place is where a finding's code is now.
type Place struct {
	Line int  // 0 if that cannot be told
	Gone bool // the code has been changed or removed, or has the suggestion already

	count int  // of its lines
	exact bool // the suggestion replaces them
}

// Locate finds a finding by its code and the lines around it.
func Locate(ctx context.Context, set *change.Set, f pr.Finding) (Place, error) {
	q, ok := quoteOf(f)
	if !ok {
		return Place{}, nil
	}
	lines, err := set.Lines(ctx, f.Path)
	if errors.Is(err, change.ErrNoFile) {
		return Place{Gone: true}, nil
	} else if err != nil {
		return Place{}, err
	}
	var best []int
	most := -1
	for at := range lines {
		switch fit := q.fit(lines, at); {
		case fit > most:
			best, most = []int{at}, fit
		case fit == most && fit >= 0:
			best = append(best, at)
		}
	}
	switch {
	case len(best) == 0:
		return Place{Gone: true}, nil
	case len(best) > 1 || most == 0 && len(q.before)+len(q.after) > 0: // it may be a twin of code that is gone
		return Place{}, nil
	}
	at := best[0]
	exact := f.Applies && f.Suggestion != nil && isLiteral(*f.Suggestion, q.code) && slices.Equal(lines[at:at+len(q.code)], q.code)
	return Place{Line: at + 1, Gone: exact && surrounds(lines, at, len(q.code), change.Lines(*f.Suggestion)), count: len(q.code), exact: exact}, nil
}

// isLiteral reports whether nothing in a suggestion stands for something else in the code.
func isLiteral(suggestion string, code []string) bool {
	restored, err := hidden.Restore(suggestion, strings.Join(code, "\n"))
	return err == nil && restored == suggestion && !secret.IsMasked(suggestion)
}

// Suggest puts a finding's suggestion into the set, if it has one that fits the place exactly.
func Suggest(ctx context.Context, set *change.Set, f pr.Finding, at Place) (done bool, err error) {
	if !at.exact {
		return false, nil
	}
	return true, set.ReplaceLines(ctx, f.Path, at.Line, at.count, change.Lines(*f.Suggestion))
}

// surrounds reports whether the count lines at an index are part of the suggestion
// already, as they are once one that only adds lines has been taken.
func surrounds(lines []string, at, count int, suggestion []string) bool {
	for start := max(0, at+count-len(suggestion)); start <= at && start+len(suggestion) <= len(lines); start++ {
		if slices.Equal(lines[start:start+len(suggestion)], suggestion) {
			return true
		}
	}
	return false
}

// A quote is a finding's lines at the reviewed head, and their neighbours.
type quote struct{ before, code, after []string }

// quoteOf fails unless the finding has kept all of its lines, uncut and unmasked.
func quoteOf(f pr.Finding) (q quote, ok bool) {
	last := max(f.Line, f.EndLine)
	for _, line := range f.Excerpt {
		switch {
		case line.Head == 0:
		case line.Head < f.Line:
			q.before = append(q.before, line.Text)
		case line.Head > last:
			q.after = append(q.after, line.Text)
		case !strings.HasSuffix(line.Text, "…") && !secret.IsMasked(line.Text):
			q.code = append(q.code, strings.TrimPrefix(line.Text, "\ufeff"))
		}
	}
	return q, f.Side != pr.BaseSide && len(q.code) == last-f.Line+1
}

// fit returns -1 unless the code is at an index, and then how many neighbours are too.
func (q quote) fit(lines []string, at int) int {
	alike := func(start int, want []string) (n int) {
		for i, text := range want {
			if j := start + i; 0 <= j && j < len(lines) && strings.TrimSpace(lines[j]) == strings.TrimSpace(text) {
				n++
			}
		}
		return n
	}
	if alike(at, q.code) < len(q.code) {
		return -1
	}
	return alike(at-len(q.before), q.before) + alike(at+len(q.code), q.after)
}
