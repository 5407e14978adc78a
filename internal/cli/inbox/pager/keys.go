package pager

import (
	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"
)

// Keys returns the keys that Update handles, for a help screen.
func Keys() []key.Binding {
	bind := func(label, does string, keys ...string) key.Binding {
		return key.NewBinding(key.WithKeys(keys...), key.WithHelp(label, does))
	}
	return []key.Binding{
		bind("j/k", "down, up", "j", "k", "down", "up"),
		bind("space/b", "page down, up", "space", "b", "pgdown", "pgup", "ctrl+f", "ctrl+b"),
		bind("ctrl+d/u", "half a page down, up", "ctrl+d", "ctrl+u"),
		bind("g/G", "top, bottom", "g", "G", "home", "end"),
		bind("n/N", "next, previous finding", "n", "N"),
		bind("]/[", "next, previous file", "]", "["),
		bind("}/{", "next, previous change", "}", "{"),
		bind("f", "list of files", "f"),
		bind("enter", "open or fold a file", "enter", "z"),
		bind("/", "search", "/"),
		bind("v", "select lines", "v"),
	}
}

// Update takes a message, and reports whether it was for this screen alone.
// Changed lines get a background once it has had the terminal's
// tea.BackgroundColorMsg and tea.ColorProfileMsg.
func (m *Model) Update(msg tea.Msg) (handled bool) {
	switch msg := msg.(type) {
	case tea.BackgroundColorMsg:
		m.theme.background = msg.Color
	case tea.ColorProfileMsg:
		m.theme.profile = msg.Profile
	case tea.PasteMsg:
		if m.search.typing {
			m.setQuery(m.search.query + msg.Content)
		}
		return m.search.typing
	case tea.KeyPressMsg:
		m.notice = ""
		if m.search.typing {
			return m.typeQuery(msg)
		}
		return m.movingKey(msg.String()) || m.otherKey(msg.String())
	}
	return false
}

func (m *Model) movingKey(name string) (handled bool) {
	switch name {
	case "j", "down":
		m.move(1)
	case "k", "up":
		m.move(-1)
	case "space", "pgdown", "ctrl+f":
		m.scroll(max(1, m.window()-2))
	case "b", "pgup", "ctrl+b":
		m.scroll(-max(1, m.window()-2))
	case "ctrl+d":
		m.scroll(m.window() / 2)
	case "ctrl+u":
		m.scroll(-m.window() / 2)
	case "g", "home":
		m.jump(0)
	case "G", "end":
		last, _ := m.neighbour(len(m.items), backward)
		m.putCursor(place{last, len(m.layout(last)) - 1}, m.window())
	case "n":
		m.next(forward)
	case "N":
		m.next(backward)
	case "]":
		m.explain(m.jumpToNext(forward, m.isHeading), "There is no file below.")
	case "[":
		m.explain(m.jumpToNext(backward, m.isHeading), "There is no file above.")
	case "}":
		m.explain(m.jumpToNext(forward, m.startsChange), "There is no change below.")
	case "{":
		m.explain(m.jumpToNext(backward, m.startsChange), "There is no change above.")
	case "f":
		m.listFiles()
	default:
		return false
	}
	return true
}

func (m *Model) otherKey(name string) (handled bool) {
	switch it := m.current(); {
	case name == "/":
		m.search = search{typing: true, from: m.cursor, offset: m.cursorOffset()}
	case name == "v" && !m.selecting:
		m.selecting, m.selectedFrom = it.kind == codeItem, m.cursor.item
		m.explain(m.selecting, "Move to a line of code to start a range.")
	case name == "v", name == "esc" && m.selecting:
		m.ClearSelection()
	case name == "esc" && m.search.query != "":
		m.search = search{}
	case name != "enter" && name != "z", it.file == nil:
		return false
	case it.kind == entryItem:
		m.fold(it.file, false)
		m.jump(it.file.start)
	default:
		m.fold(it.file, !it.file.folded)
	}
	return true
}

// explain says why a key did nothing, unless it did something.
func (m *Model) explain(done bool, why string) {
	if !done {
		m.notice = why
	}
}

// next moves to a match while there is a search, and otherwise to a finding.
func (m *Model) next(d direction) {
	if m.search.query != "" {
		m.nextMatch(d)
	} else {
		m.explain(m.stepFinding(d), "There are no findings.")
	}
}

// listFiles moves to the list of files, and in it to the file that the cursor was in.
func (m *Model) listFiles() {
	title, from := m.fileList(), m.current().file
	for i := title; i < len(m.items); i++ {
		if it := m.items[i]; it.kind == entryItem && (from == nil || it.file == from) {
			m.putCursor(place{item: i}, i-title)
			return
		}
	}
	m.jump(title)
}
