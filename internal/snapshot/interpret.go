package snapshot

import (
	"cmp"
	"context"
	"strconv"
	"strings"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/snapshot/mend"
	"github.com/mergelens/mergelens/internal/sys/lazy"
)

// neighbourLines is how many lines on each side a suggestion is compared with.
const neighbourLines = 30

// Interpret is Place for a claim as a model wrote it. It returns the claim with the
// slips in its quote and its suggestion mended, as far as the code leaves no doubt.
func (s *Snapshot) Interpret(c pr.Claim) (pr.Claim, Placement, error) {
	quote, p, err := s.placeQuote(c)
	if err != nil {
		return c, Placement{}, err
	}
	if c.Quote = quote.Text; c.Suggestion != nil {
		code, certain := mend.Suggestion(*c.Suggestion, s.target(p, quote))
		c.Suggestion, p.Exact = &code, p.Exact && certain && !hasStandIn(code)
	}
	return c, p, nil
}

// placeQuote places the first reading of a claim's quote that is in the diff. The error
// is about the quote as it stands.
func (s *Snapshot) placeQuote(c pr.Claim) (_ mend.Quote, _ Placement, first error) {
	c.Suggestion = nil
	for _, quote := range mend.Quotes(c.Quote) {
		c.Quote = quote.Text
		p, err := s.Place(c)
		if err == nil {
			return quote, p, nil
		}
		first = cmp.Or(first, err)
	}
	return mend.Quote{}, Placement{}, first
}

func (s *Snapshot) target(p Placement, quote mend.Quote) mend.Target {
	t := mend.Target{Path: p.Anchor.Path, Line: p.Anchor.Start.Head, Quote: quote}
	for _, line := range p.Lines {
		t.Old = append(t.Old, line.Text)
	}
	content := s.Text(context.Background(), s.File(t.Path), pr.HeadSide) // one local blob of bounded size
	number, last := 0, p.Anchor.End.Head
	for line := range strings.Lines(content) {
		switch number++; {
		case t.Line-neighbourLines <= number && number < t.Line:
			t.Above = append(t.Above, lineText(line))
		case last < number && number <= last+neighbourLines:
			t.Below = append(t.Below, lineText(line))
		}
	}
	return t
}

var pathWithLines = lazy.Compile(`^(.+?)(?::|#)L?(\d+)(?:-L?(\d+)|:\d+)?$`)

// WithPath returns a claim with the name that its file has in the diff, if the model
// wrapped that name, added a line to it, or gave only a quote that one file has.
func (s *Snapshot) WithPath(c pr.Claim) pr.Claim {
	if c.Path == "" {
		c.Path = s.onlyFileQuoted(c)
		return c
	}
	if s.File(c.Path) != nil {
		return c
	}
	meant := c
	meant.Path = strings.Trim(c.Path, "`'\"* ")
	if m := pathWithLines.Get().FindStringSubmatch(meant.Path); m != nil {
		if meant.Path = m[1]; c.Line == 0 {
			meant.Line, _ = strconv.Atoi(m[2])
			meant.EndLine, _ = strconv.Atoi(m[3])
		}
	}
	// The tools show a name in Go's quotes, with escapes for its invisible characters.
	unquoted, _ := strconv.Unquote(`"` + meant.Path + `"`)
	for _, path := range []string{meant.Path, strings.ReplaceAll(meant.Path, `\`, "/"), unquoted} {
		if f := s.File(path); f != nil {
			meant.Path = f.Path
			return meant
		}
	}
	return c
}

func (s *Snapshot) onlyFileQuoted(c pr.Claim) (path string) {
	if len(asCode(c.Quote)) == 0 {
		return ""
	}
	quotes := mend.Quotes(c.Quote)
	for _, f := range s.Files {
		for _, quote := range quotes {
			if len(f.matches(quote.Text, c.Side)) == 0 {
				continue
			}
			if path != "" && path != f.Path {
				return ""
			}
			path = f.Path
		}
	}
	return path
}
