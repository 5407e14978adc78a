package review

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/mergelens/mergelens/internal/pr"
)

type listingKey struct {
	path string
	side pr.Side
}

// recognize returns a finding's fingerprint, and the earlier findings whose code is
// now on its lines. It may repeat one of them, or be another fault.
func (rv *review) recognize(ctx context.Context, f pr.Finding) (fingerprint, []*earlier, error) {
	path := rv.currentPath(f.Path)
	l, err := rv.listing(ctx, path, f.Side)
	at, hasCode := linesOf(f), true
	switch {
	case f.Anchor == nil: // there may be no such file
		at, hasCode = l.seek(f)
	case err != nil:
		return fingerprint{}, nil, err
	case at.last > len(l):
		return fingerprint{}, nil, fmt.Errorf("%q has fewer lines than its diff", path)
	}

	// A leak is known by its credentials, whatever becomes of the line around them.
	name := cmp.Or(f.Quote, strconv.Itoa(f.Line))
	if values := rv.leakedAt(f); len(values) > 0 {
		name, hasCode = strings.Join(values, "\n"), false
	}
	p := fingerprint{site: site{line: uint16(hashCode(name))}}
	if hasCode {
		p = l.fingerprint(at)
	}
	p.tag, p.kind = uint8(hashCode(fmt.Sprint(path, p.line))), kindOf(f)

	sharing := slices.DeleteFunc(slices.Clone(rv.memory), func(e *earlier) bool {
		switch {
		case e.fixed && !e.dropped || e.kind != p.kind:
			return true
		case e.span == 0 || !hasCode:
			return e.span != p.span || e.line != p.line || rv.currentPath(e.Path) != path
		default:
			return !rv.isAt(ctx, e, f, l, at)
		}
	})
	return p, sharing, nil
}

// repeated returns those of the earlier findings on f's code that it repeats, as
// far as code can tell. Whether other words mean the same fault is for the verifier.
func (rv *review) repeated(f pr.Finding, sharing []*earlier) []*earlier {
	return slices.DeleteFunc(slices.Clone(sharing), func(e *earlier) bool {
		switch {
		case e.kind == ofLint && e.thread != nil: // one line can have several diagnostics
			return !sameWords(withoutNumbers(e.Comment), withoutNumbers(f.Comment))
		case f.Rule != "":
			return e.Severity.Compare(f.Severity) > 0 // a lesser remark must not hide it
		case e.dropped && e.Severity.Compare(f.Severity) <= 0: // the user's word holds, unless this is graver
			return false
		case rv.NoFinders: // so there is no verifier, and f is against the architecture
			return !e.IsViolation()
		default:
			return !sameWords(e.Comment, f.Comment)
		}
	})
}

// sameWords ignores punctuation, since a comment that is read from the forge has escapes.
func sameWords(a, b string) bool {
	split := func(text string) []string {
		return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	}
	return slices.Equal(split(a), split(b))
}

// withoutNumbers leaves out the line numbers and counts that a diagnostic may name.
func withoutNumbers(text string) string {
	return strings.Join(strings.FieldsFunc(text, unicode.IsDigit), "")
}

// leakedAt returns the credentials that a rule's finding is about, in a fixed order.
func (rv *review) leakedAt(f pr.Finding) (values []string) {
	if !strings.HasPrefix(f.Rule, "secrets/") {
		return nil
	}
	for _, value := range rv.report.Leaked[f.Path][f.Line] {
		values = append(values, value.Reveal())
	}
	slices.Sort(values)
	return slices.Compact(values)
}

// mayBeAmongOthers reports whether e is a leak in a file that has several on one line.
// Such a line is known by all of them together, so e's credential may still be there.
func (rv *review) mayBeAmongOthers(e *earlier) bool {
	path := rv.currentPath(e.Path)
	return e.span == 0 && slices.ContainsFunc(rv.report.Findings, func(f pr.Finding) bool {
		return f.Path == path && len(rv.leakedAt(f)) > 1
	})
}

// isAt reports whether f, on some lines of its file, is where the code of an
// earlier finding is now.
func (rv *review) isAt(ctx context.Context, e *earlier, f pr.Finding, l listing, at extent) bool {
	m, ok := l.find(e.fingerprint)
	switch {
	case !ok || !m.overlaps(at):
		return false
	case e.claimedFixed && m.neighbours < 2: // something has changed here, as the finder says
		return false
	case rv.currentPath(e.Path) == rv.currentPath(f.Path):
		return true
	default: // git sees no rename if the pull request itself added the file
		_, err := rv.listing(ctx, e.Path, pr.HeadSide)
		return err != nil && m.neighbours > 0
	}
}

// currentPath follows a rename, and mends a model's spelling.
func (rv *review) currentPath(path string) string {
	if f := rv.snap.File(path); f != nil {
		return f.Path
	}
	return path
}

// listing reads a file once. Its hashes owe nothing to the credentials in the diff.
func (rv *review) listing(ctx context.Context, path string, side pr.Side) (listing, error) {
	if f := rv.snap.File(path); f != nil && side == pr.BaseSide {
		path = f.PathOn(side)
	}
	key := listingKey{path, side}
	if l, ok := rv.listings[key]; ok {
		return l, nil
	}
	text, err := rv.snap.Read(ctx, side, path)
	if err != nil {
		return nil, err
	}
	var masked strings.Builder
	for line := range strings.Lines(text) { // a credential of several lines must keep their number
		masked.WriteString(rv.mask.known.Replace(line))
	}
	rv.listings[key] = newListing(masked.String())
	return rv.listings[key], nil
}
