package inbox

import (
	"context"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/mergelens/mergelens/internal/app"
	"github.com/mergelens/mergelens/internal/view/styled"
)

// A model is all that is on the screen: the list, and over it perhaps a pull request,
// its conversation and a dialog, in that order.
type model struct {
	app     *app.App
	inbox   *app.Inbox
	browser func(ctx context.Context, url string) error
	worker  *worker

	width, height int
	colors        []tea.Msg // what the terminal said of its colours, for each new pager
	palette       styled.Palette

	list         list
	reader       *reader       // nil on the list
	conversation *conversation // nil unless the threads are shown
	dialog       dialog        // nil if none is open
	status       styled.Line

	waiting    *wait
	typedAhead []tea.Msg
	proseUntil time.Time           // zero unless the user may be typing prose outside an editor
	reviews    map[string]activity // the reviews and answers in progress, by the ID of their row
	refreshing bool
	listings   int // counts the reads of the list, so that only the last one is shown
	animating  bool
	quitting   bool // the user has pressed ctrl+c, and waits for a change to finish

	commands []tea.Cmd // what the present Update returns
}

// A dialog takes all keys while it is open.
type dialog interface {
	// input takes a key or a paste.
	input(m *model, msg tea.Msg)
	// draw lays the dialog over the screen beneath it.
	draw(m *model, beneath screen) screen
}

// Init starts the first refresh, late enough not to slow the first screen.
func (m *model) Init() tea.Cmd {
	m.refreshing = true
	return tea.Batch(tea.RequestBackgroundColor, after(frameTime, func() {
		m.refreshing = false
		m.refreshRegularly()
	}))
}

// Update takes one event. It does no I/O.
func (m *model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	m.watchProse(msg)
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		m.width, m.height = msg.Width, msg.Height
	case tea.BackgroundColorMsg, tea.ColorProfileMsg:
		m.colors = append(m.colors, msg)
		m.palette = paletteFor(m.colors)
		if m.reader != nil {
			m.reader.pager.Update(msg)
		}
	case result:
		msg()
	case tea.KeyPressMsg, tea.PasteMsg:
		m.accept(msg)
	}
	if m.quitting && !m.saving() {
		return m, tea.Quit
	}
	for m.waiting == nil && len(m.typedAhead) > 0 {
		next := m.typedAhead[0]
		m.typedAhead = m.typedAhead[1:]
		m.input(next)
	}
	m.loadReviewed()
	m.animate()
	if m.reader != nil && m.fits() {
		m.layOut() // the pager colours only the rows that it has room for
		m.command(m.reader.pager.Highlight())
	}
	commands := m.commands
	m.commands = nil
	return m, tea.Batch(commands...)
}

func (m *model) command(c tea.Cmd) { m.commands = append(m.commands, c) }

// accept queues a key, unless it is one that must work while the user waits.
func (m *model) accept(msg tea.Msg) {
	switch key := keyOf(msg); {
	case key == "ctrl+c" && m.saving() && !m.quitting:
		m.quitting, m.typedAhead = true, nil
	case key == "ctrl+c":
		m.command(tea.Quit)
	case key == "ctrl+z":
		m.command(tea.Suspend)
	case (key == "esc" || key == "q") && m.waiting != nil && m.waiting.cancel != nil:
		m.waiting.cancel()
		m.waiting, m.typedAhead = nil, nil
	default:
		m.typedAhead = append(m.typedAhead, msg)
	}
}

func (m *model) input(msg tea.Msg) {
	m.status = nil
	switch {
	case m.dialog != nil:
		m.dialog.input(m, msg)
	case m.conversation != nil:
		m.conversationInput(keyOf(msg))
	case m.reader != nil:
		m.readerInput(msg)
	default:
		m.listInput(keyOf(msg))
	}
}

// keyOf names a key, as in "ctrl+r". It is empty for a paste, which is never a command.
func keyOf(msg tea.Msg) string {
	if key, ok := msg.(tea.KeyPressMsg); ok {
		return key.String()
	}
	return ""
}

func (m *model) tell(text string) { m.status = styled.Line{styled.Green.Of(sentence(text))} }
func (m *model) warn(text string) { m.status = styled.Line{styled.Yellow.Of(sentence(text))} }

// refuse says why a key did nothing. Keys that were typed ahead counted on it, so they are dropped.
// Those that follow may count on it too.
func (m *model) refuse(text string) {
	m.warn(text)
	m.typedAhead = nil
	m.suspectProse()
}

// fail shows an error. Keys that were typed ahead counted on success, so they are dropped.
func (m *model) fail(err error) {
	m.status = styled.Line{styled.Red.With(styled.Bold).Of("Error: "), styled.Plain.Of(sentence(err.Error()))}
	m.typedAhead, m.quitting = nil, false
}

const frameTime = 100 * time.Millisecond

// animate draws the screen again soon, for as long as it has a spinner.
func (m *model) animate() {
	if !m.animating && (m.waiting != nil || len(m.reviews) > 0) {
		m.animating = true
		m.command(after(frameTime, func() { m.animating = false }))
	}
}
