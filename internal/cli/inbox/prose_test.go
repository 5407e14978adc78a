package inbox

import (
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/sys/clock"
)

// A stillClock moves only when a test moves it.
type stillClock struct {
	clock.Clock

	now time.Time
}

func (c *stillClock) Now() time.Time { return c.now }

// pause lets time pass with no key.
func (m *model) pause(d time.Duration) {
	c := m.app.Clock.(*stillClock)
	c.now = c.now.Add(d)
	m.Update(result(func() {}))
}

// typeSlowly leaves more than a glance after each key.
func (m *model) typeSlowly(keys string) {
	for _, key := range keys {
		m.press(string(key))
		m.pause(300 * time.Millisecond)
	}
}

// readUnreviewed opens a pull request with no draft, where a leads straight to the preview.
func readUnreviewed() *model {
	row := someRows(1)[0]
	row.Draft = nil
	m := newModel(nil)
	m.read(row)
	return m
}

func TestProsePostsNothingUntilTheKeyboardIsQuiet(t *testing.T) {
	for _, keys := range []string{"gcmay", "cay", "eay", "Lay", "say", "may", "happy", "appy", "sjkjkjkjkay", "sayyyyyy"} {
		m := readUnreviewed()
		if m.typeSlowly(keys); m.waiting != nil || strings.Contains(m.shown(), "y post") {
			t.Fatalf("after %q:\n%s", keys, m.View().Content)
		}
		wantShown(t, m, "Wait a second")
		m.pause(proseTime)
		wantShown(t, m, "y post")
	}
}

func TestADeliberateApprovalWaitsOnlyForAGlance(t *testing.T) {
	m := readUnreviewed()
	m.press("c")
	m.pause(proseTime)
	m.press("jkGga")
	m.pause(glanceTime)
	wantShown(t, m, "y post")
}

func TestProsePaysForNothing(t *testing.T) {
	for name, c := range map[string]struct {
		m    *model
		keys string
	}{
		"list":    {newModel(someRows(1)), "cR"},
		"reader":  {readUnreviewed(), "cR"},
		"help":    {readUnreviewed(), "?sqR"},
		"threads": {inThreads(someThreads("Why not?")), "sR"},
		"answer":  {inThreads(someThreads("Why not?")), "eD"},
	} {
		if c.m.typeSlowly(c.keys); len(c.m.reviews) > 0 {
			t.Errorf("%s: the reviewer was started", name)
		}
		wantShown(t, c.m, "Wait a second")
	}
}

func TestProseThatWaitedForAJobIsStillProse(t *testing.T) {
	m := readUnreviewed()
	m.press("s")
	m.waiting = &wait{cancel: func() {}}
	m.press("R")
	m.pause(2 * proseTime)
	m.Update(result(func() { m.waiting = nil }))
	wantShown(t, m, "Wait a second")
}

func TestProseInTheThreadsSendsAndDiscardsNothing(t *testing.T) {
	threads := someThreads("Why not?")
	threads.Threads[6].Answer = &pr.Answer{Text: "Because."}
	m := inThreads(threads)
	m.typeSlowly("ady")
	wantShown(t, m, "Discard the drafted answer", "Wait a second")
	m.Update(tea.KeyPressMsg{Code: tea.KeyEscape})
	m.previewText("Because.")
	m.typeSlowly("jy")
	wantShown(t, m, "Your reply", "Wait a second")
}
