package hindsight

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/spec/cases"
	"github.com/mergelens/mergelens/internal/sys/lazy"
	"github.com/mergelens/mergelens/internal/sys/textfile/hidden"
)

// nearLines is how far from a defect a finding in its file may be.
const nearLines = 30

// IsCandidate reports whether a finding is near enough to a defect to be judged. It is
// generous, because a finding that is passed over counts as a miss.
func IsCandidate(d cases.Defect, fix Fix, f pr.Finding) bool {
	if f.Line == 0 {
		return true
	}
	places := []cases.Defect{d, d.Shown()} // as it was written, and as it was corrected
	inFile := func(place cases.Defect) bool {
		return f.Path == place.Path || f.Anchor != nil && f.Anchor.Path == place.Path
	}
	if slices.ContainsFunc(places, inFile) {
		// The numbers of removed lines cannot be compared with those of the head.
		return f.Side == pr.BaseSide || slices.ContainsFunc(places, func(place cases.Defect) bool {
			return inFile(place) && isNear(f.Line, max(f.Line, f.EndLine), place)
		})
	}
	// A defect can show in another file, such as that of a caller.
	return slices.ContainsFunc(fix.patches(), func(p patch) bool { return p.changes(f.Path) }) ||
		slices.ContainsFunc(places, func(place cases.Defect) bool { return strings.Contains(f.Words(), path.Base(place.Path)) })
}

func isNear(first, last int, d cases.Defect) bool {
	return first-nearLines <= max(d.Line, d.EndLine) && d.Line <= last+nearLines
}

// Key stands for all that a judgement depends on, except for the model that makes it.
// Findings that the judge cannot tell apart have the same key.
func Key(head pr.Commit, d cases.Defect, f pr.Finding) pr.Digest {
	d, c := d.Shown(), anonymous(f)
	return pr.DigestOf(judgePrompt, string(head), string(d.FixedBy), d.Path, strconv.Itoa(d.Line), strconv.Itoa(d.EndLine), d.Description,
		c.place(), c.words)
}

// A candidate is all that the judge learns of a finding. Its severity, category, rule
// and proof could tell whose it is, and could sway the judge.
type candidate struct {
	path          string
	line, endLine int
	removed       bool
	words         string
}

// labels matches what a reviewer may write into its own text: a severity that starts a
// line, such as "[P1]" or "**Major:**", and a claim of proof.
var labels = lazy.Compile(`(?im)^[ \t*_]*(?:[\[(]` + severityWords + `[\])]:?|(?:severity: *)?` + severityWords + `[*_]*:)[ \t*_]*` +
	`|[*_]*reproduced by mergelens\.?[*_]*`)

const severityWords = `(?:critical|blocker|major|minor|nit|high|medium|low|p[0-3])`

func anonymous(f pr.Finding) candidate {
	words := labels.Get().ReplaceAllString(hidden.RemoveAll(f.Words()), "")
	for _, reviewer := range f.FoundBy {
		words = strings.ReplaceAll(words, reviewer, "the reviewer")
	}
	return candidate{path: f.Path, line: f.Line, endLine: max(f.Line, f.EndLine), removed: f.Side == pr.BaseSide, words: strings.TrimSpace(words)}
}

func (c candidate) place() string {
	lines := strconv.Itoa(c.line) + " to " + strconv.Itoa(c.endLine) + " of " + strconv.Quote(c.path)
	switch {
	case c.path == "":
		return "on the change as a whole"
	case c.line == 0:
		return "on " + strconv.Quote(c.path)
	case c.removed:
		return "at the base's lines " + lines
	default:
		return "at lines " + lines
	}
}
