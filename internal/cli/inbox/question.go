package inbox

import (
	tea "charm.land/bubbletea/v2"

	"github.com/mergelens/mergelens/internal/view/styled"
)

// A question is answered with y or n.
type question struct {
	text    string
	details *page // replaces the screen's body, unless it is nil
	yes, no hint
	agree   func()
}

func (q *question) input(m *model, msg tea.Msg) {
	switch key := keyOf(msg); key {
	case "y":
		if m.meant() {
			m.dialog = nil
			q.agree()
		}
	case "n", "q", "esc":
		m.dialog = nil
	default:
		m.otherKey(key)
		if q.details != nil {
			q.details.scroll(key)
		}
	}
}

func (q *question) draw(m *model, s screen) screen {
	if q.details != nil {
		s.body = q.details.body(m.width)
	}
	s.panel = rendered(prose(styled.Bold, q.text, m.width), m.width)
	s.keys = []hint{q.yes, q.no}
	return s
}
