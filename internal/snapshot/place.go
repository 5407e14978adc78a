package snapshot

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/mergelens/mergelens/internal/pr"
)

const (
	excerptContext = 2  // lines on each side of the anchored ones
	maxExcerpt     = 40 // lines
)

// A Placement is where in the diff a claim belongs.
type Placement struct {
	Anchor  pr.Anchor
	Lines   []pr.Line // the anchored ones
	Excerpt []pr.Line // with a little context, and cut if long
	// Exact says that a suggestion would replace just the claimed lines, and
	// would harm nothing else in the file.
	Exact bool
	// SpansRemoved says that a removed line lies between the anchored lines of the head.
	SpansRemoved bool
	FileDiff     pr.DiffSize
}

// A span is a run of lines on one side.
type span struct {
	side        pr.Side
	first, last int
}

// gap returns how many lines s lies from other: 0 if they overlap.
func (s span) gap(other span) int {
	return max(0, s.first-other.last, other.first-s.last)
}

func (s span) holds(other span) bool {
	return s.side == other.side && s.first <= other.first && other.last <= s.last
}

// Place finds a claim in the diff. Its quote decides, and its line breaks ties.
// The error tells a model or the user why the claim has no place there.
func (s *Snapshot) Place(c pr.Claim) (Placement, error) {
	f := s.File(c.Path)
	if err := f.commentable(c.Path); err != nil {
		return Placement{}, err
	}
	claimed := span{side: cmp.Or(c.Side, pr.HeadSide)}
	if c.Line > 0 {
		claimed.first, claimed.last = c.Line, max(c.Line, c.EndLine)
	}
	switch {
	case claimed.side != pr.HeadSide && claimed.side != pr.BaseSide:
		return Placement{}, fmt.Errorf("the side must be head or base, not %.20q", c.Side)
	case f.Status == Deleted:
		claimed.side = pr.BaseSide
	}

	// The anchor is target, narrowed to the first hunk that core touches.
	target, core, sure := claimed, claimed, c.EndLine == 0 || c.Line <= c.EndLine
	if len(asCode(c.Quote)) > 0 {
		m, err := s.findQuote(f, c.Quote, claimed)
		if err != nil {
			return Placement{}, err
		}
		if core = m.span; !claimed.holds(core) {
			target = core
		}
		sure = m.isMeant(c) && claimed.side == m.side
	}
	p, ok := f.place(target, core)
	if !ok {
		return Placement{}, fmt.Errorf("line %d of %q is outside the diff, which on the %s side has %s",
			c.Line, f.Path, target.side, f.coverage(target.side))
	}
	whole := len(p.Lines) == target.last-target.first+1
	p.Exact = sure && whole && target.side == pr.HeadSide && f.after.takesSuggestion(p.Lines)
	return p, nil
}

// commentable returns why no line of f, which may be nil, can take a comment.
func (f *File) commentable(path string) error {
	switch {
	case f == nil:
		return fmt.Errorf("%.200q is not among the files that this pull request changes", path)
	case len(f.Hunks) == 0:
		return fmt.Errorf("%q has no lines in the diff (%s)", f.Path, cmp.Or(f.Skipped, f.Note, string(f.Status)))
	case f.before.utf16 || f.after.utf16:
		return fmt.Errorf("%q is in UTF-16, so the forge shows none of its lines", f.Path)
	case f.before.binary || f.after.binary:
		return fmt.Errorf("%q holds NUL bytes, so the forge shows none of its lines", f.Path)
	case !utf8.ValidString(f.Path + "/" + f.OldPath):
		return fmt.Errorf("the name of %q is not UTF-8, so the forge cannot be told it", f.Path)
	}
	return nil
}

// isMeant reports whether a suggestion was surely written for just the lines of m.
func (m match) isMeant(c pr.Claim) bool {
	return m.fit == wholeFit && (c.EndLine == 0 || c.EndLine-c.Line == m.last-m.first)
}

// place anchors as much of target as lies in one hunk: the first that core touches.
func (f *File) place(target, core span) (Placement, bool) {
	for _, h := range f.Hunks {
		if from, _ := h.cover(core); from < 0 {
			continue
		}
		from, to := h.cover(target)
		side := pr.HeadSide
		deleted := func(l pr.Line) bool { return l.Head == 0 }
		if target.side == pr.BaseSide {
			// Forges take only deleted lines on the base side.
			if first, last := bounds(h.Lines[from:to], deleted); first >= 0 {
				side, from, to = pr.BaseSide, from+first, from+last
			}
		}
		return Placement{
			Anchor: pr.Anchor{
				Path: f.Path, OldPath: f.OldPath, Side: side,
				Start: h.Lines[from].Position, End: h.Lines[to-1].Position,
			},
			Lines:   Hunk{Lines: h.Lines[from:to]}.on(side),
			Excerpt: h.excerpt(from, to),

			SpansRemoved: side == pr.HeadSide && slices.ContainsFunc(h.Lines[from:to], deleted),
			FileDiff:     f.diffSize(),
		}, true
	}
	return Placement{}, false
}

func (f *File) diffSize() (size pr.DiffSize) {
	for line := range f.Lines() {
		size.Lines++
		size.Bytes += len(line.Text) + len("+\n")
	}
	return size
}

// cover returns the bounds of the hunk's lines that lie in s.
func (h Hunk) cover(s span) (from, to int) {
	return bounds(h.Lines, func(l pr.Line) bool { return max(s.first, 1) <= l.On(s.side) && l.On(s.side) <= s.last })
}

// bounds returns the shortest lines[from:to] with all that match, or from is -1.
func bounds(lines []pr.Line, matches func(pr.Line) bool) (from, to int) {
	from = slices.IndexFunc(lines, matches)
	for to = len(lines); to > 0 && !matches(lines[to-1]); {
		to--
	}
	return from, to
}

func (h Hunk) excerpt(from, to int) []pr.Line {
	from = max(0, from-excerptContext)
	lines := slices.Clone(h.Lines[from:min(len(h.Lines), to+excerptContext, from+maxExcerpt)])
	for i := range lines {
		lines[i].Text = clip(lines[i].Text, 0)
	}
	return lines
}

// coverage names the first few runs of lines that the diff has on one side.
func (f *File) coverage(side pr.Side) string {
	const most = 8
	var runs []string
	for _, h := range f.Hunks {
		if len(runs) == most {
			return "lines " + strings.Join(runs, ", ") + " and more"
		}
		if lines := h.on(side); len(lines) > 0 {
			runs = append(runs, fmt.Sprintf("%d-%d", lines[0].On(side), lines[len(lines)-1].On(side)))
		}
	}
	if len(runs) == 0 {
		return "no lines"
	}
	return "lines " + strings.Join(runs, ", ")
}

// takesSuggestion reports whether a forge can replace these lines without harm.
// A suggestion is UTF-8 with LF endings, and holds only what a reviewer saw.
func (v version) takesSuggestion(lines []pr.Line) bool {
	if v.mode == symlinkMode || v.notUTF8 || v.hasNUL || v.hasCR {
		return false
	}
	return !slices.ContainsFunc(lines, func(l pr.Line) bool {
		return l.Head == 1 && v.hasBOM || l.Head == v.unended || len(l.Text) > maxLineSize
	})
}
