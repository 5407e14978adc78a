package snapshot

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/sys/lazy"
	"github.com/mergelens/mergelens/internal/sys/secret"
	"github.com/mergelens/mergelens/internal/sys/textfile/hidden"
)

// maxSlip is by how many lines a claim may miss one of several matches.
const maxSlip = 3

// A quote is one reading of the code that a claim cites. It has no blank line at
// either end.
type quote []quotedLine

type quotedLine struct {
	text    string // bare
	changed bool   // it had the sign of a diff
	// pattern is set if the text has a stand-in, and matches what it may stand for.
	pattern *regexp.Regexp
}

// anyCredential matches what a placeholder may stand for: one word, or an entry of a
// Kubernetes Secret.
const anyCredential = `(?:\S+: )?\S{4,}`

// gapMark matches what shorten puts in place of a part of a line.
var gapMark = lazy.Compile(`…?⟦\d+ [^⟧]*⟧…?`)

// hasStandIn reports whether a model has copied something that the file does not have:
// the placeholder of a credential, or the mark of a gap.
func hasStandIn(text string) bool { return secret.IsMasked(text) || gapMark.Get().MatchString(text) }

func newQuotedLine(line string, changed bool) quotedLine {
	l := quotedLine{text: bare(line), changed: changed}
	if hasStandIn(l.text) {
		pattern := gapMark.Get().ReplaceAllLiteralString(regexp.QuoteMeta(secret.PlaceholdersToMask(l.text)), ".+")
		// A line that is too long for a pattern is compared as it is.
		l.pattern, _ = regexp.Compile(strings.ReplaceAll(pattern, regexp.QuoteMeta(secret.Mask), anyCredential))
	}
	return l
}

// as returns the quoted text as it would be in a line, with what its stand-ins stand for.
func (l quotedLine) as(line string) string {
	if l.pattern == nil {
		return l.text
	}
	return cmp.Or(l.pattern.FindString(line), l.text)
}

// bare returns a line without what a model may lose or add when copying it. Invisible
// characters are spelled out, as the model reads them.
func bare(line string) string {
	return hidden.Spell(strings.TrimSpace(strings.TrimPrefix(line, byteOrderMark)))
}

// asCode reads a quote as it stands.
func asCode(text string) quote {
	var q quote
	for line := range strings.Lines(text) {
		q = append(q, newQuotedLine(line, false))
	}
	return q.trim()
}

// asDiff reads a quote as lines of a diff, and returns those of one side. It
// returns nothing unless one of them has that side's sign.
func asDiff(text string, side pr.Side) quote {
	own, other := "+", "-"
	if side == pr.BaseSide {
		own, other = other, own
	}
	var q quote
	for line := range strings.Lines(text) {
		if !strings.HasPrefix(line, other) {
			rest, changed := strings.CutPrefix(line, own)
			q = append(q, newQuotedLine(rest, changed))
		}
	}
	if !slices.ContainsFunc(q, func(l quotedLine) bool { return l.changed }) {
		return nil
	}
	return q.trim()
}

func (q quote) trim() quote {
	for len(q) > 0 && q[0].text == "" {
		q = q[1:]
	}
	for len(q) > 0 && q[len(q)-1].text == "" {
		q = q[:len(q)-1]
	}
	return q
}

// A fit says how well a quote matches some lines.
type fit int

const (
	noFit   fit = iota
	partFit     // it starts or ends within a line
	wholeFit
)

// fit compares the quote with as many lines.
func (q quote) fit(lines []pr.Line) fit {
	result := wholeFit
	for i, want := range q {
		text, first, last := bare(lines[i].Text), i == 0, i == len(q)-1
		want.text = want.as(text)
		switch {
		case want.changed && !lines[i].Changed():
			return noFit
		case text == want.text:
		case first && last && strings.Contains(text, want.text),
			first && strings.HasSuffix(text, want.text),
			last && strings.HasPrefix(text, want.text):
			result = partFit
		default:
			return noFit
		}
	}
	return result
}

// A match is a place where a quote fits.
type match struct {
	span

	fit fit
}

// findQuote returns the one place that a quote can mean.
func (s *Snapshot) findQuote(f *File, text string, claimed span) (match, error) {
	atLine := func(m match) bool { return m.first == claimed.first }
	found := f.matches(text, claimed.side)
	if i := slices.IndexFunc(found, atLine); i >= 0 {
		return found[i], nil
	}
	// A claim may be right about code that the diff has only in part, or not at
	// all. A twin in the diff must not draw it away.
	if q := asCode(text); s.standsAt(f, q, claimed) {
		return match{span: span{claimed.side, claimed.first, claimed.first + len(q) - 1}, fit: partFit}, nil
	}
	// Reviewers often quote a deleted line without saying so.
	other := pr.BaseSide
	if claimed.side == pr.BaseSide {
		other = pr.HeadSide
	}
	opposite := f.matches(text, other)
	if len(found) == 0 || slices.ContainsFunc(opposite, atLine) && nearest(found, claimed) > maxSlip {
		found = opposite
	}
	if len(found) == 0 {
		return match{}, fmt.Errorf("the quoted code is not in the diff of %q, or not within one hunk", f.Path)
	}
	m, ok := choose(found, claimed)
	if !ok {
		return match{}, fmt.Errorf("the quoted code is in the diff of %q %d times, as at lines %d and %d, and line %d does not tell which is meant",
			f.Path, len(found), found[0].first, found[1].first, claimed.first)
	}
	return m, nil
}

// choose picks the only match, else the one nearest to the claim if it is close
// by, else the only one of whole lines.
func choose(found []match, claimed span) (m match, ok bool) {
	if len(found) == 1 {
		return found[0], true
	}
	gap := nearest(found, claimed)
	best := slices.DeleteFunc(slices.Clone(found), func(m match) bool {
		if claimed.first > 0 && gap <= maxSlip {
			return m.gap(claimed) > gap
		}
		return m.fit != wholeFit
	})
	// Of several in the claimed range any will do, as the range is then the place.
	if len(best) == 0 || len(best) > 1 && !claimed.holds(best[0].span) {
		return match{}, false
	}
	m = best[0]
	m.fit = partFit // not sure enough for a suggestion
	return m, true
}

func nearest(found []match, claimed span) int {
	return slices.MinFunc(found, func(a, b match) int { return cmp.Compare(a.gap(claimed), b.gap(claimed)) }).gap(claimed)
}

// standsAt reports whether the file itself has the quote at the claimed line.
func (s *Snapshot) standsAt(f *File, q quote, claimed span) bool {
	content := s.Text(context.Background(), f, claimed.side) // one local blob of bounded size
	var lines []pr.Line
	number := 0
	for line := range strings.Lines(content) {
		if number++; number == claimed.first || len(lines) > 0 {
			if lines = append(lines, pr.Line{Text: line}); len(lines) == len(q) {
				return q.fit(lines) != noFit
			}
		}
	}
	return false
}

// matches returns every place on one side of the diff where the text fits.
func (f *File) matches(text string, side pr.Side) []match {
	var found []match
	code, diff := asCode(text), asDiff(text, side)
	for _, h := range f.Hunks {
		lines := h.on(side)
		for i := range lines {
			for _, q := range []quote{code, diff} {
				if len(q) == 0 || i+len(q) > len(lines) {
					continue
				}
				if fit := q.fit(lines[i:]); fit != noFit {
					first := lines[i].On(side)
					found = append(found, match{span{side, first, first + len(q) - 1}, fit})
					break
				}
			}
		}
	}
	return found
}

func (h Hunk) on(side pr.Side) []pr.Line {
	return slices.DeleteFunc(slices.Clone(h.Lines), func(l pr.Line) bool { return l.On(side) == 0 })
}
