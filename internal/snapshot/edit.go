package snapshot

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"sort"

	"github.com/bluekeyes/go-gitdiff/gitdiff"

	"github.com/mergelens/mergelens/internal/pr"
)

// An edit is an unbroken run of changed lines.
type edit struct {
	base, head     int // how many lines of each version come before it
	removed, added int
	lines          []pr.Line
	// sum is of the lines' own bytes, since their text hides endings and encodings.
	sum        [sha256.Size]byte
	neighbours [2]string
	hunk       int // its index in the file
}

// findEdits returns the edits of a fragment, which lines was made from.
func findEdits(fragment *gitdiff.TextFragment, lines []pr.Line) []edit {
	// A side without lines is numbered by the line before it.
	base := int(fragment.OldPosition - min(fragment.OldLines, 1))
	head := int(fragment.NewPosition - min(fragment.NewLines, 1))
	var edits []edit
	for i := 0; i < len(lines); {
		if !lines[i].Changed() {
			base, head, i = base+1, head+1, i+1
			continue
		}
		e, from, hash := edit{base: base, head: head}, i, sha256.New()
		for ; i < len(lines) && lines[i].Changed(); i++ {
			line := fragment.Lines[i]
			fmt.Fprintf(hash, "%s%d:%s", line.Op, len(line.Line), line.Line)
			if line.Old() {
				e.removed++
			} else {
				e.added++
			}
		}
		e.lines, e.sum = lines[from:i], [sha256.Size]byte(hash.Sum(nil))
		if from > 0 && i < len(lines) {
			e.neighbours = [2]string{lines[from-1].Text, lines[i].Text}
		}
		base, head = base+e.removed, head+e.added
		edits = append(edits, e)
	}
	return edits
}

// A patch is the edits of one file, in order.
type patch []edit

func (f *File) patch() patch {
	var p patch
	for i, h := range f.Hunks {
		for _, e := range h.edits {
			e.hunk = i
			p = append(p, e)
		}
	}
	return p
}

// before returns the last edit that starts after at most n lines of the base.
func (p patch) before(n int) (edit, bool) {
	i := sort.Search(len(p), func(i int) bool { return p[i].base > n })
	if i == 0 {
		return edit{}, false
	}
	return p[i-1], true
}

// follow says where the place after n lines of the base is once p is applied. If
// an edit touches that place, it could be anywhere from first to last.
func (p patch) follow(n int) (first, last int) {
	e, ok := p.before(n)
	if past := n - e.base - e.removed; !ok || past > 0 {
		return e.head + e.added + past, e.head + e.added + past
	}
	return e.head, e.head + e.added
}

// includes reports whether p makes the edit e, which has the same base.
func (p patch) includes(e edit) bool {
	same, _ := p.before(e.base)
	return same.base == e.base && same.sum == e.sum
}

// removesAround reports whether p removes the lines on both sides of e, which has the
// same base.
func (p patch) removesAround(e edit) bool {
	around, _ := p.before(e.base - 1)
	return e.base+e.removed < around.base+around.removed
}

// hunkAt returns the first hunk that shows a place after first to last lines of
// the base, or -1.
func (p patch) hunkAt(first, last int) int {
	i := sort.Search(len(p), func(i int) bool { return p[i].base+p[i].removed+contextLines >= first })
	if i == len(p) || p[i].base-contextLines > last {
		return -1
	}
	return p[i].hunk
}

// differences returns the edits that only one of two patches makes. drift leads
// from the base of earlier to that of current.
func differences(earlier, current, drift patch) (gone, fresh patch) {
	kept := make([]bool, len(current))
	bySum := map[[sha256.Size]byte][]int{}
	for i, e := range current {
		bySum[e.sum] = append(bySum[e.sum], i)
	}
	type setting struct {
		sum        [sha256.Size]byte
		neighbours [2]string
	}
	displaced := map[setting]int{}
	for _, e := range earlier {
		first, last := drift.follow(e.base)
		twins := bySum[e.sum]
		for len(twins) > 0 && current[twins[0]].base < first {
			twins = twins[1:]
		}
		switch {
		case drift.includes(e): // the base branch has made it too
		case len(twins) > 0 && current[twins[0]].base <= last:
			kept[twins[0]], twins = true, twins[1:]
		default:
			gone = append(gone, e)
			if drift.removesAround(e) {
				displaced[setting{e.sum, e.neighbours}]++
			}
		}
		bySum[e.sum] = twins
	}

	// Code that the base branch has moved takes its edits along.
	carried := map[setting]int{}
	for i, e := range current {
		switch s := (setting{e.sum, e.neighbours}); {
		case kept[i]:
		case carried[s] < displaced[s]:
			carried[s]++
		default:
			fresh = append(fresh, e)
		}
	}
	return slices.DeleteFunc(gone, func(e edit) bool {
		s := setting{e.sum, e.neighbours}
		if !drift.removesAround(e) {
			return false
		}
		carried[s]--
		return carried[s] >= 0
	}), fresh
}
