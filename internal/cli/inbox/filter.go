package inbox

import (
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/mergelens/mergelens/internal/view"
	"github.com/mergelens/mergelens/internal/view/styled"
)

// maxFilter is the most characters that a filter takes, so that a wrong paste does no harm.
const maxFilter = 200

// matching returns the rows that have every word of a filter, in any letter case.
func matching(rows []view.InboxRow, filter string) []view.InboxRow {
	words := strings.Fields(strings.ToLower(filter))
	return slices.DeleteFunc(slices.Clone(rows), func(r view.InboxRow) bool {
		text := strings.ToLower(strings.Join([]string{r.Name(), r.Title, r.Author, string(r.Need)}, " "))
		return slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(text, word) })
	})
}

// A filterPrompt narrows the list while the user types.
type filterPrompt struct{}

func (filterPrompt) input(m *model, msg tea.Msg) {
	filter := []rune(m.list.filter)
	switch msg := msg.(type) {
	case tea.PasteMsg:
		filter = append(filter, []rune(strings.TrimRight(msg.Content, "\r\n"))...)
	case tea.KeyPressMsg:
		switch key := msg.String(); key {
		case "enter":
			m.dialog = nil
		case "esc":
			m.dialog, filter = nil, nil
		case "ctrl+u":
			filter = nil
		case "backspace", "ctrl+h":
			filter = filter[:max(0, len(filter)-1)]
		case "up", "down":
			m.list.move(key)
		default:
			filter = append(filter, []rune(msg.Text)...)
		}
	}
	m.list.setFilter(string(filter[:min(len(filter), maxFilter)]))
}

func (filterPrompt) draw(m *model, s screen) screen {
	line := styled.Line{styled.Plain.Of("/" + m.list.filter)}.ClipStart(m.width - 1)
	s.panel, s.cursor = []string{line.String()}, tea.NewCursor(line.Width(), 0)
	s.keys = []hint{{"enter", "keep the filter"}, {"esc", "show all"}}
	return s
}
