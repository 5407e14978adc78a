package review

import (
	"fmt"
	"hash/crc32"
	"slices"
	"strings"
	"unicode"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/sys/lazy"
)

// A fingerprint is enough to find a finding's code in a later version of its
// file. Written out it is the finding's ID, which the forge keeps for us.
type fingerprint struct {
	tag  uint8 // sets findings with the same fingerprint apart
	kind uint8 // 4 bits

	site       // of the first line that has a letter or a digit
	twin uint8 // how many lines above have the same site; 4 bits

	span uint8 // how many lines there are from that one on; 0 if no code was found
	rest uint8 // a hash of them all
}

// The bits of a fingerprint's kind. The upper two name the rules that do not run
// in every review.
const (
	ofRule = 0b0001
	onBase = 0b0010

	ofLint    = 0b0100 | ofRule
	ofTests   = 0b1000 | ofRule
	ofImports = 0b1100 | ofRule
	ofBuild   = 0b0100 // every kind with ofRule is taken
)

// byRule reports whether no model made the finding.
func (p fingerprint) byRule() bool { return p.kind&^onBase != 0 }

func kindOf(f pr.Finding) (kind uint8) {
	switch {
	case f.Rule == "":
	case isFrom(f, pr.Lint):
		kind = ofLint
	case isFrom(f, pr.Build):
		kind = ofBuild
	case isFrom(f, pr.Test):
		kind = ofTests
	case f.IsViolation():
		kind = ofImports
	default:
		kind = ofRule
	}
	if f.Side == pr.BaseSide {
		kind |= onBase
	}
	return kind
}

const idFormat = "%02x%1x%04x%02x%1x%1x%1x%02x%02x"

func (p fingerprint) id() pr.Digest {
	return pr.Digest(fmt.Sprintf(idFormat, p.tag, p.kind, p.line, p.scope, p.above, p.below, p.twin, p.span, p.rest))
}

// parseID returns the zero value, which matches no code, for any other text.
func parseID(id pr.Digest) (p fingerprint) {
	_, err := fmt.Sscanf(string(id), idFormat, &p.tag, &p.kind, &p.line, &p.scope, &p.above, &p.below, &p.twin, &p.span, &p.rest)
	if err != nil {
		return fingerprint{}
	}
	return p
}

func (p fingerprint) freeID(taken map[pr.Digest]bool) pr.Digest {
	first := p.tag
	for taken[p.id()] {
		if p.tag++; p.tag == first {
			p.rest++ // so many on one line: these will match only that line
		}
	}
	return p.id()
}

// A site holds short hashes of a line and of its surroundings.
type site struct {
	line         uint16
	scope        uint8 // the name of the enclosing function; 0 if there is none
	above, below uint8 // the nearest lines that are not blank; 4 bits each
}

// An extent is a run of lines, numbered from 1.
type extent struct{ first, last int }

func linesOf(f pr.Finding) extent { return extent{f.Line, max(f.Line, f.EndLine)} }

func (e extent) overlaps(other extent) bool { return e.first <= other.last && other.first <= e.last }

// A listing has an entry for each line of one version of a file.
type listing []entry

type entry struct {
	site

	wordy bool // it has a letter or a digit
}

// hashCode gives code the same hash however it is spaced.
func hashCode(code string) uint32 {
	return crc32.ChecksumIEEE([]byte(strings.Join(strings.Fields(code), "")))
}

func isWordy(code string) bool {
	return strings.ContainsFunc(code, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) })
}

func newListing(text string) listing {
	var l listing
	var open scopes
	previous := -1
	for code := range strings.Lines(text) {
		e := entry{site{line: uint16(hashCode(code))}, isWordy(code)}
		if strings.TrimSpace(code) != "" {
			e.scope = open.enter(code)
			if previous >= 0 {
				e.above, l[previous].below = uint8(l[previous].line&0xf), uint8(e.line&0xf)
			}
			previous = len(l)
		}
		l = append(l, e)
	}
	return l
}

// scopes are the lines that enclose the next one, to judge by indentation.
type scopes []scope

type scope struct {
	indent int
	name   uint8 // of the outermost function that is open here
}

var functionName = lazy.Compile(`\w+\(`)

// enter takes the next line that is not blank, and returns its scope.
func (s *scopes) enter(line string) (name uint8) {
	code := strings.TrimLeft(line, " \t")
	indent := len(line) - len(code)
	// The end of a long signature, or a brace on its own line, closes nothing.
	continues := strings.HasPrefix(code, ")") || strings.HasPrefix(code, "{")
	for len(*s) > 0 && !continues && (*s)[len(*s)-1].indent >= indent {
		*s = (*s)[:len(*s)-1]
	}
	if len(*s) > 0 {
		name = (*s)[len(*s)-1].name
	}
	opened := scope{indent, name}
	if name == 0 && !strings.Contains(code, "class ") {
		if function := functionName.Get().FindString(code); function != "" {
			opened.name = uint8(hashCode(function)%255) + 1
		}
	}
	if !continues {
		*s = append(*s, opened)
	}
	return name
}

// fingerprint describes some lines, which are within the listing.
func (l listing) fingerprint(at extent) fingerprint {
	first := at.first - 1 + max(0, slices.IndexFunc(l[at.first-1:at.last], func(e entry) bool { return e.wordy }))
	p := fingerprint{site: l[first].site, span: uint8(min(at.last-first, 0xff))}
	p.rest = l.hash(first, int(p.span))
	for _, e := range l[:first] {
		if e.site == p.site {
			p.twin = min(p.twin+1, 0xf)
		}
	}
	return p
}

func (l listing) hash(from, lines int) uint8 {
	var data []byte
	for _, e := range l[from:min(len(l), from+lines)] {
		data = append(data, byte(e.line>>8), byte(e.line))
	}
	return uint8(crc32.ChecksumIEEE(data))
}

// A match is where a fingerprint's code is now.
type match struct {
	extent

	neighbours int // how many of the two are as they were
}

// find returns the one place that is most like p. Code that merely reads the
// same does not do: it must be in the same function, or between the same lines.
func (l listing) find(p fingerprint) (_ match, ok bool) {
	var best []int
	top := 0
	for i, e := range l {
		if e.line != p.line {
			continue
		}
		switch score := e.likeness(p.site); {
		case score > top:
			best, top = append(best[:0], i), score
		case score == top && score > 0:
			best = append(best, i)
		}
	}
	if len(best) == 0 {
		return match{}, false
	}
	i := best[min(int(p.twin), len(best)-1)]
	m := match{extent{i + 1, i + 1}, l[i].neighbours(p.site)}
	if l.hash(i, int(p.span)) == p.rest {
		m.last = i + int(p.span)
	}
	// Among several, with no neighbour to go by, any choice would be a guess.
	return m, m.neighbours > 0 || len(best) == 1
}

// likeness is 0 if s cannot be the site that other was.
func (s site) likeness(other site) int {
	switch n := s.neighbours(other); {
	case s.scope == other.scope:
		return 2 + n
	case n == 2:
		return 1
	default:
		return 0
	}
}

func (s site) neighbours(other site) (same int) {
	if s.above == other.above {
		same++
	}
	if s.below == other.below {
		same++
	}
	return same
}

// seek finds the lines of a finding that has no place in the diff: by its quote,
// or else by its number.
func (l listing) seek(f pr.Finding) (_ extent, ok bool) {
	quoted := strings.Split(f.Quote, "\n")
	key := slices.IndexFunc(quoted, isWordy)
	if key < 0 {
		return extent{f.Line, min(len(l), linesOf(f).last)}, 0 < f.Line && f.Line <= len(l)
	}
	hash, nearest := uint16(hashCode(quoted[key])), 0
	distance := func(line int) int { return max(line-f.Line, f.Line-line) }
	for i, e := range l {
		if e.line == hash && (nearest == 0 || distance(i+1) < distance(nearest)) {
			nearest = i + 1
		}
	}
	if nearest == 0 { // it may be a part of the line
		f.Quote = ""
		return l.seek(f)
	}
	return extent{nearest, nearest}, true
}
