package pager

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	tea "charm.land/bubbletea/v2"

	"github.com/mergelens/mergelens/internal/view/styled"
)

// maxQuery is the most bytes that a search takes, so that a wrong paste does no harm.
const maxQuery = 200

// maxMarks is how many matches in one line are marked.
const maxMarks = 40

// A search is for plain text. Letter case counts only if the query has a capital.
type search struct {
	query   string
	pattern *regexp.Regexp // marks the matches in the rows that are drawn
	missing bool
	typing  bool
	from    place // where the cursor was when the prompt opened
	offset  int
}

// Typing reports whether the search prompt is open, and so takes every letter.
func (m *Model) Typing() bool { return m.search.typing }

func (m *Model) typeQuery(k tea.KeyPressMsg) (handled bool) {
	switch query := m.search.query; k.String() {
	case "ctrl+c":
		return false
	case "enter":
		m.search.typing = false
		if m.search.missing {
			m.search, m.notice = search{}, "Not found: "+query
		}
	case "esc":
		m.setQuery("")
		m.search.typing = false
	case "ctrl+u":
		m.setQuery("")
	case "backspace", "ctrl+h":
		_, size := utf8.DecodeLastRuneInString(query)
		m.setQuery(query[:len(query)-size])
		m.search.typing = query != ""
	default:
		m.setQuery(query + k.Text)
	}
	return true
}

// setQuery moves to the first match from where the search began.
func (m *Model) setQuery(query string) {
	s := &m.search
	query, _, _ = strings.Cut(query[:min(len(query), maxQuery)], "\n")
	s.query, s.pattern, s.missing = strings.ToValidUTF8(strings.TrimSuffix(query, "\r"), ""), nil, false
	m.unfold(s.from.item)
	m.putCursor(s.from, s.offset)
	if s.query == "" {
		return
	}
	expr := regexp.QuoteMeta(styled.Inert(s.query))
	if s.query == strings.ToLower(s.query) {
		expr = "(?i)" + expr
	}
	s.pattern = regexp.MustCompile(expr)
	m.findMatch(s.from.item, forward)
}

// nextMatch moves to the next row of this text that matches, or else to the next item that does.
func (m *Model) nextMatch(d direction) {
	if kind := m.current().kind; kind == proseItem || kind == cardItem {
		rows := m.layout(m.cursor.item)
		for row := m.cursor.row + int(d); 0 <= row && row < len(rows); row += int(d) {
			if m.search.pattern.MatchString(rows[row].Text()) {
				m.move(row - m.cursor.row)
				return
			}
		}
	}
	m.findMatch(m.cursor.item+int(d), d)
}

// findMatch moves to the nearest item that matches, also in a folded file. It wraps around.
func (m *Model) findMatch(from int, d direction) {
	anyCase := m.search.query == strings.ToLower(m.search.query)
	count := len(m.items)
	for step := range count {
		i := (from + step*int(d) + count) % count
		if !strings.Contains(m.items[i].searched(anyCase, len(m.search.query)), m.search.query) {
			continue
		}
		m.jump(i)
		row := slices.IndexFunc(m.layout(i), func(l styled.Line) bool { return m.search.pattern.MatchString(l.Text()) })
		if row > 0 {
			m.putCursor(place{i, row}, m.window()/3)
		}
		return
	}
	m.search.missing = true
}

// searched returns the text of an item in which a match of some length can begin.
func (it item) searched(lower bool, length int) string {
	text := it.text
	switch it.kind {
	case codeItem:
		if text = it.line.Text; lower {
			text = it.line.lower
		}
		end := it.offset + len(it.text) + length - 1
		if it.offset+len(it.text) == len(it.line.Text) {
			end = len(text) // a lower-case letter can be longer than its capital
		}
		return text[min(it.offset, len(text)):min(end, len(text))]
	case headingItem:
		text = it.file.Path
	case cardItem:
		text = it.card.Title + "\n" + it.card.Comment
	case gapItem, sectionItem:
		return ""
	default:
	}
	if lower {
		return strings.ToLower(text)
	}
	return text
}

func (s search) mark(row styled.Line) styled.Line {
	if s.pattern != nil {
		for _, match := range s.pattern.FindAllStringIndex(row.Text(), maxMarks) {
			row = row.Mark(match[0], match[1], styled.Reverse)
		}
	}
	return row
}
