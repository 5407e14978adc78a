package pager

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mergelens/mergelens/internal/view/styled"
)

// minSubject is how many columns the left of the status row needs before the right gets any.
const minSubject = 20

// status draws the last row: the search prompt, a notice, or where the cursor is.
func (m *Model) status() styled.Line {
	var left, right string
	switch f := m.current().file; {
	case m.search.typing:
		if left = "/" + m.search.query + "█"; m.search.missing {
			right = "not found"
		}
	case m.notice != "":
		left = m.notice
	case m.selecting:
		left, right = "Selecting lines", "j/k extend · c comment · esc cancel"
	case m.search.query != "":
		left, right = "/"+m.search.query, "n/N next, previous match · esc end the search"
	case f != nil:
		left, right = f.Path, m.position()
	default:
		right = m.position()
	}
	end := styled.Line{styled.Faint.Of("  " + right + " ")}
	if m.width-end.Width() < minSubject {
		end = nil
	}
	room := m.width - end.Width()
	start := styled.Line{styled.Plain.Of(left)}.ClipStart(room - 1).After(styled.Plain.Of(" "))
	return slices.Concat(start.Pad(room, styled.Plain, " "), end).Clip(m.width)
}

func (m *Model) position() string {
	var parts []string
	if m.since {
		parts = append(parts, "since your review")
	}
	if i, ok := slices.BinarySearch(m.cards, m.cursor.item); ok {
		parts = append(parts, fmt.Sprintf("finding %d/%d", i+1, len(m.cards)))
	}
	if i := slices.Index(m.files, m.current().file); i >= 0 {
		parts = append(parts, fmt.Sprintf("file %d/%d", i+1, len(m.files)))
	}
	return strings.Join(append(parts, fmt.Sprintf("%d%%", 100*m.cursor.item/(len(m.items)-1))), " · ")
}
