package inbox

import (
	"context"
	"strings"

	"charm.land/bubbles/v2/key"
	"charm.land/bubbles/v2/textarea"
	tea "charm.land/bubbletea/v2"

	"github.com/mergelens/mergelens/internal/app"
	"github.com/mergelens/mergelens/internal/view"
	"github.com/mergelens/mergelens/internal/view/styled"
)

// tabSign stands for a tab while it is edited, because the text area turns tabs into spaces.
const tabSign = "␉"

// A prompt says what the user is asked to type.
type prompt struct {
	title   string
	field   string
	initial string
	// previews says that enter leads to a preview, even with no words.
	previews bool
	// submit starts the work on the text. The editor stays open until that work calls
	// saved, so an error loses nothing.
	submit func(text string, saved func())
}

// An editor takes text at the foot of the screen. Each keystroke is also kept on disk.
type editor struct {
	prompt

	area    textarea.Model
	unsaved *app.UnsavedText
	beneath dialog // the one to return to, or nil
}

func (m *model) edit(p prompt) {
	area := textarea.New()
	area.Prompt, area.ShowLineNumbers, area.MaxHeight, area.MaxWidth = "", false, 0, 0
	area.SetStyles(textarea.Styles{}) // the terminal's own colours suit any background
	area.SetVirtualCursor(false)
	area.KeyMap.InsertNewline = key.NewBinding(key.WithKeys("ctrl+j", "alt+enter", "shift+enter"))
	area.KeyMap.Paste.SetEnabled(false) // the terminal pastes
	area.Focus()
	e := &editor{prompt: p, area: area, beneath: m.dialog}
	if m.conversation != nil {
		e.unsaved = m.conversation.unsaved
	} else {
		e.unsaved = m.reader.unsaved
	}
	e.initial = fromArea(toArea(p.initial))
	text := e.initial
	if kept := e.unsaved.Get(p.field); kept != "" {
		text = kept
		m.tell("These are the words that you had not saved.")
	}
	words, suggestion := app.SplitAtSuggestion(toArea(text))
	e.area.SetValue(suggestion)
	e.area.MoveToBegin()
	e.area.InsertString(words) // leaves the cursor where more words belong
	e.resize(m)
	e.update(nil) // scrolls to the cursor
	m.dialog = e
}

// toArea makes text inert, and gives it the line ends and tabs that the text area keeps.
func toArea(text string) string {
	return strings.NewReplacer("\r\n", "\n", "\r", "\n", "\t", tabSign).Replace(view.Visible(text))
}

func fromArea(text string) string { return strings.ReplaceAll(text, tabSign, "\t") }

func (e *editor) text() string { return fromArea(e.area.Value()) }

func (e *editor) update(msg tea.Msg) {
	e.area.View() // the text area scrolls only within what it has drawn
	e.area, _ = e.area.Update(msg)
}

func (e *editor) input(m *model, msg tea.Msg) {
	switch keyOf(msg) {
	case "esc":
		m.dialog = e.beneath
		switch {
		case e.unsaved.Get(e.field) == "":
		case m.conversation != nil:
			m.tell("Your words are kept. Nothing was sent.")
		default:
			m.tell("Your words are kept, but they are not in the review.")
		}
		return
	case "enter":
		e.finish(m)
		return
	case "ctrl+x":
		e.area.Reset()
	case "tab":
		e.area.InsertString(tabSign)
	default:
		if paste, ok := msg.(tea.PasteMsg); ok {
			msg = tea.PasteMsg{Content: toArea(paste.Content)}
		}
		e.update(msg)
	}
	e.update(nil)
	e.keep(m, e.text())
}

func (e *editor) finish(m *model) {
	saved := func() {
		e.keep(m, "")
		m.dialog = e.beneath
	}
	if text := e.text(); text == e.initial && !e.previews {
		saved()
		m.tell("Nothing was changed.")
	} else {
		e.submit(text, saved)
	}
}

func (e *editor) keep(m *model, text string) {
	if text == e.initial {
		text = ""
	}
	m.keep(e.unsaved, e.field, text)
}

// keep writes unsaved words to disk, while the user goes on.
func (m *model) keep(unsaved *app.UnsavedText, field, text string) {
	if text != unsaved.Get(field) {
		unsaved.Set(field, text)
		m.behind(func(context.Context) (result, error) { return nil, unsaved.Store() })
	}
}

// roomAbove is how many rows an editor that grows leaves for the rest of the screen.
const roomAbove = 13

// resize gives the editor a quarter of the screen, or up to half if its text needs that.
func (e *editor) resize(m *model) {
	most, text := min(m.height/2, m.height-roomAbove), e.area.Value()
	needed := len(prose(styled.Plain, text[:min(len(text), max(0, most*m.width))], m.width)) + 1
	if height := max(1, m.height/4, min(needed, most)); e.area.Width() != m.width || e.area.Height() != height {
		e.area.SetWidth(m.width)
		e.area.SetHeight(height)
		e.update(nil)
	}
}

func (e *editor) draw(m *model, s screen) screen {
	if e.beneath != nil {
		s = e.beneath.draw(m, s)
	}
	e.resize(m)
	s.panel = strings.Split(rule(styled.Line{styled.Bold.Of(e.title)}, m.width).String()+"\n"+e.area.View(), "\n")
	if s.cursor = e.area.Cursor(); s.cursor != nil {
		s.cursor.Y++
	}
	s.keys = []hint{{"enter", "save"}, {"ctrl+j", "new line"}, {"ctrl+x", "clear"}, {"esc", "leave for later"}}
	if e.previews {
		s.keys[0].does = "preview"
	}
	return s
}
