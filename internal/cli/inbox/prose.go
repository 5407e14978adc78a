package inbox

import (
	"strings"
	"time"
	"unicode/utf8"

	tea "charm.land/bubbletea/v2"
)

// proseTime is how long the keyboard must be quiet after a key that did nothing. Until then
// the user may think that an editor is open, and a word such as "maybe" would approve and post.
const proseTime = time.Second

// suspectProse keeps keys from posting or paying until the keyboard is quiet.
func (m *model) suspectProse() { m.proseUntil = m.redrawAfter(proseTime) }

func (m *model) mayBeProse() bool { return !m.proseUntil.IsZero() }

// watchProse sees each event as it arrives. A key prolongs the suspicion, and quiet ends it.
// Keys that wait for a job stay under it, however long the job takes.
func (m *model) watchProse(msg tea.Msg) {
	if len(m.typedAhead) == 0 && m.reached(m.proseUntil) {
		m.proseUntil = time.Time{}
	}
	switch msg.(type) {
	case tea.KeyPressMsg, tea.PasteMsg:
		if m.mayBeProse() {
			m.suspectProse()
		}
	}
}

// otherKey takes a key or a paste that is no command. Unless it scrolls, text may be prose.
func (m *model) otherKey(key string) {
	const scrollLetters = "jkbgG"
	if key == "" || utf8.RuneCountInString(key) == 1 && !strings.Contains(scrollLetters, key) {
		m.suspectProse()
	}
}

// meant reports whether a key that cannot be undone may act. If not, it says why.
func (m *model) meant() bool {
	if m.mayBeProse() {
		m.refuse("That key did nothing, because you seem to be typing. Wait a second, and press it again.")
	}
	return !m.mayBeProse()
}
