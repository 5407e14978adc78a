package pager

import (
	"errors"

	"github.com/mergelens/mergelens/internal/pr"
)

// Selection returns the lines that a comment would be about: the selected range,
// the line under the cursor, or the lines of the finding under it. A range with
// any line at the head is a range there. The error tells the user what to do.
func (m *Model) Selection() (pr.Anchor, error) {
	if c := m.current().card; c != nil && c.Anchor != nil && !m.selecting {
		return *c.Anchor, nil
	}
	first, last := m.selected()
	f := m.items[first].file
	var all, atHead []*line
	for i := first; i <= last; i++ {
		switch it := m.items[i]; {
		case it.file != f:
			return pr.Anchor{}, errors.New("select lines of one file")
		case it.kind != codeItem:
		case it.line.hunk == outside:
			return pr.Anchor{}, errors.New("a comment must be on lines of the diff; move nearer to a change")
		default:
			if all = append(all, it.line); !it.line.removed() {
				atHead = append(atHead, it.line)
			}
		}
	}
	side, lines := pr.HeadSide, atHead
	switch {
	case len(all) == 0:
		return pr.Anchor{}, errors.New("move to a line of code to comment on it")
	case all[0].hunk != all[len(all)-1].hunk:
		return pr.Anchor{}, errors.New("select lines of one hunk")
	case len(atHead) == 0 && m.since:
		return pr.Anchor{}, errors.New("show the whole diff to comment on a removed line")
	case len(atHead) == 0:
		side, lines = pr.BaseSide, all
	}
	return pr.Anchor{Path: f.Path, OldPath: f.OldPath, Side: side, Start: lines[0].Position, End: lines[len(lines)-1].Position}, nil
}

// ClearSelection ends the selection of a range.
func (m *Model) ClearSelection() { m.selecting = false }

// selected returns the first and last item of the range, which without one is the cursor's.
func (m *Model) selected() (first, last int) {
	if !m.selecting {
		return m.cursor.item, m.cursor.item
	}
	return min(m.selectedFrom, m.cursor.item), max(m.selectedFrom, m.cursor.item)
}
