package inbox

import (
	"fmt"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"

	"github.com/mergelens/mergelens/internal/view"
	"github.com/mergelens/mergelens/internal/view/styled"
)

// The smallest terminal that the inbox draws in.
const minWidth, minHeight = 40, 12

// A screen is one frame, from top to bottom.
type screen struct {
	head []styled.Line
	// body returns at most a number of rows, which fit the width.
	body func(height int) []string
	// panel is under the body, as the text input is.
	panel  []string
	cursor *tea.Cursor // relative to the panel
	keys   []hint
}

// A hint is a key and what it does.
type hint struct{ key, does string }

// View draws the screen.
func (m *model) View() tea.View {
	v := tea.View{AltScreen: true}
	if !m.fits() {
		v.SetContent(strings.Join(rendered(prose(styled.Plain, "The terminal is too small.", max(m.width, 1)), m.width), "\n"))
		return v
	}
	s, foot, height := m.layOut()
	body := s.body(height)
	body = append(body, make([]string, height-len(body))...)
	if s.cursor != nil {
		v.Cursor = s.cursor
		v.Cursor.Y += len(s.head) + height
	}
	rows := slices.Concat(rendered(s.head, m.width), body, s.panel, rendered(foot, m.width))
	v.SetContent(m.palette.Apply(strings.Join(rows, "\n")))
	return v
}

// paletteFor picks readable colours, given all that the terminal has said of its own.
func paletteFor(said []tea.Msg) styled.Palette {
	var background tea.BackgroundColorMsg
	var profile colorprofile.Profile
	for _, msg := range said {
		switch msg := msg.(type) {
		case tea.BackgroundColorMsg:
			background = msg
		case tea.ColorProfileMsg:
			profile = msg.Profile
		}
	}
	switch {
	case background.Color == nil:
		return nil
	case background.IsDark():
		return styled.OnDark()
	case profile >= colorprofile.ANSI256:
		return styled.OnLight()
	default:
		return nil
	}
}

func (m *model) fits() bool { return m.width >= minWidth && m.height >= minHeight }

// layOut divides the terminal's rows. The body gets those that are left.
func (m *model) layOut() (s screen, foot []styled.Line, bodyHeight int) {
	switch {
	case m.conversation != nil:
		s = m.conversationScreen()
	case m.reader != nil:
		s = m.readerScreen()
	default:
		s = m.listScreen()
	}
	if m.dialog != nil {
		s = m.dialog.draw(m, s)
	}
	status := m.statusLine().Wrap(m.width)
	foot = slices.Concat(status[:min(len(status), max(1, m.height/4))], keyBar(s.keys, m.width))
	bodyHeight = max(1, m.height-len(s.head)-len(s.panel)-len(foot))
	if m.reader != nil && m.conversation == nil {
		m.reader.pager.SetSize(m.width, bodyHeight)
	}
	return s, foot, bodyHeight
}

func (m *model) statusLine() styled.Line {
	switch {
	case m.waiting != nil && m.quitting:
		return append(m.waiting.line(), styled.Yellow.Of("  The inbox closes after this. Press ctrl+c again to stop it now."))
	case m.waiting != nil:
		return m.waiting.line()
	case m.status != nil:
		return m.status
	case m.conversation != nil:
		return m.progressOr(m.conversation.row, m.conversation.Staleness())
	case m.reader == nil:
		row, _ := m.list.current() // its own line may be too short for the reason
		return styled.Line{styled.Yellow.Of(sentence(row.Reason))}
	}
	notice := m.reader.notice()
	if reminder := m.reader.reminder(); reminder != "" && m.dialog == nil {
		// The notice goes first, since a long line is cut at its end.
		notice = strings.TrimPrefix(strings.TrimSuffix(notice, ".")+". ", ". ") + reminder
	}
	return m.progressOr(m.reader.InboxRow, notice)
}

// progressOr shows the reviewer's work on a row, or else a notice.
func (m *model) progressOr(row view.InboxRow, notice string) styled.Line {
	if review, ok := m.reviews[row.ID()]; ok {
		return review.line()
	}
	return styled.Line{styled.Yellow.Of(sentence(notice))}
}

func (a activity) line() styled.Line {
	spinner := []rune("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏")
	elapsed := time.Since(a.since)
	line := styled.Line{styled.Cyan.Of(fmt.Sprintf("%c %s", spinner[int(elapsed/frameTime)%len(spinner)], a.step))}
	if elapsed >= time.Second {
		line = append(line, styled.Faint.Of("  "+elapsed.Truncate(time.Second).String()))
	}
	return line
}

// keyBar lists keys on up to two rows. If they need more, it keeps the first ones and
// the last two, which lead to the help and out.
func keyBar(hints []hint, width int) []styled.Line {
	rows := []styled.Line{nil}
	for _, h := range hints {
		entry := styled.Line{styled.Cyan.With(styled.Bold).Of(h.key), styled.Plain.Of(" " + h.does)}
		switch last := &rows[len(rows)-1]; {
		case *last == nil:
			*last = entry
		case last.Width()+2+entry.Width() <= width:
			*last = append(*last, entry.After(styled.Plain.Of("  "))...)
		default:
			rows = append(rows, entry)
		}
	}
	if n := len(hints); len(rows) > 2 && n > 2 {
		return keyBar(slices.Concat(hints[:n-3], hints[n-2:]), width)
	}
	return rows
}

// titleBar puts one text at each end of a row. The left one gives way.
func titleBar(left, right styled.Line, width int) styled.Line {
	room := width - right.Width()
	return append(left.Clip(room-2).Pad(room, styled.Plain, " "), right...)
}

// rule is a horizontal line with a caption.
func rule(caption styled.Line, width int) styled.Line {
	if caption != nil {
		caption = append(caption.After(styled.Faint.Of("── ")), styled.Plain.Of(" "))
	}
	return caption.Clip(width).Pad(width, styled.Faint, "─")
}

// prose wraps text of any number of lines.
func prose(style styled.Style, text string, width int) []styled.Line {
	var rows []styled.Line
	for line := range strings.Lines(text) {
		rows = append(rows, styled.Line{style.Of(strings.TrimRight(line, "\r\n"))}.Wrap(width)...)
	}
	return rows
}

// sentence puts a message on one line.
func sentence(text string) string { return strings.Join(strings.Fields(text), " ") }

func rendered(lines []styled.Line, width int) []string {
	rows := make([]string, len(lines))
	for i, line := range lines {
		rows[i] = line.Clip(width).String()
	}
	return rows
}
