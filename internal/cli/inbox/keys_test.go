package inbox

import (
	"errors"
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/mergelens/mergelens/internal/pr"
)

// shown returns the words on the screen, however they are wrapped.
func (m *model) shown() string { return sentence(ansi.Strip(m.View().Content)) }

func wantShown(t *testing.T, m *model, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if !strings.Contains(m.shown(), text) {
			t.Errorf("%q is not shown:\n%s", text, m.View().Content)
		}
	}
}

func TestARowShowsItsFactsAndAllOfItsReason(t *testing.T) {
	rows := someRows(1)
	row := &rows[0]
	row.Title, row.Author, row.Additions, row.Deletions, row.CI = "Add a limit", "octocat", 12, 3, pr.CIFailed
	row.Reason = "this repository is newer than your consent; run `mergelens consent -target=acme/api`"
	m := newModel(rows)
	wantShown(t, m, "Add a limit", "acme/api#1 octocat 0m +12 -3 CI failed", row.Reason)
	m.read(*row)
	wantShown(t, m, "CI failed")
	m.showPreview(row.Draft.Text, row.Draft)
	wantShown(t, m, "CI failed")
}

func TestAFilterNarrowsTheListAndOutlastsARefresh(t *testing.T) {
	rows := someRows(200)
	rows[150].Title, rows[150].Author, rows[170].Author = "Quote the query", "octocat", "octocat"
	m := newModel(rows)
	m.press("/OCTO")
	wantShown(t, m, "1/2")
	m.Update(tea.PasteMsg{Content: " quote\n"})
	m.Update(tea.KeyPressMsg{Code: tea.KeyEnter})
	m.list.set(rows)
	wantShown(t, m, "200 drafts", "1/1", "Quote the query")
	m.Update(tea.KeyPressMsg{Code: tea.KeyEscape})
	wantShown(t, m, "151/200")
	m.press("/nowhere")
	wantShown(t, m, "Nothing matches")
}

func TestNoVerdictIsOfferedWhereItWouldBeRefused(t *testing.T) {
	m := newModel(nil)
	m.read(someRows(1)[0])
	m.reader.NoVerdict = "this forge takes only comments"
	m.press("a")
	wantShown(t, m, "because this forge takes only comments")
	if m.dialog != nil || strings.Contains(m.shown(), "approve") {
		t.Errorf("got:\n%s", m.View().Content)
	}
}

func TestProseAfterARefusedKeyIsNoCommand(t *testing.T) {
	for _, key := range "ceL" {
		m := newModel(nil)
		m.read(someRows(1)[0])
		m.waiting = &wait{}
		m.press(string(key) + "a test")
		m.Update(result(func() { m.waiting = nil }))
		if m.dialog != nil {
			t.Errorf("after %c:\n%s", key, m.View().Content)
		}
	}
}

func TestALongFindingIsEditedWhole(t *testing.T) {
	m := newModel(nil)
	m.read(someRows(1)[0])
	f := pr.Finding{Claim: pr.Claim{Comment: "First words." + strings.Repeat("\nMore.", 8) + "\nLast words."}}
	m.reader.setDraft(pr.Draft{Content: pr.Content{Findings: []pr.Finding{f}}})
	m.press("ne")
	wantShown(t, m, "First words.", "Last words.")
	m.dialog.(*editor).area.Reset()
	m.Update(tea.KeyPressMsg{Code: tea.KeyEnter})
	wantShown(t, m, "press esc and then d")
}

func TestNoEditorOpensForWordsThatCannotBeSaved(t *testing.T) {
	for want, content := range map[string]pr.Content{
		"Press d to restore it": {Findings: []pr.Finding{{Placement: pr.Withheld, Dropped: true}}},
		"will not be posted":    {Findings: []pr.Finding{{Placement: pr.Withheld}}},
		"is posted already":     {Earlier: []pr.FollowUp{{}}},
	} {
		m := readUnreviewed()
		m.reader.setDraft(pr.Draft{Content: content})
		m.press("ne")
		if wantShown(t, m, want); m.dialog != nil {
			t.Errorf("%s: the editor is open", want)
		}
	}
}

func TestTypingAtOnceAddsToTheEndOfTheProse(t *testing.T) {
	const heading, suggestion = "[major] A title\n\n", "\n\n```suggestion\n\treturn nil\n```"
	long := strings.Repeat("漢字 and\twords that wrap. ", 12) + strings.Repeat("\nMore.", 30)
	for before, want := range map[string]string{
		heading + "Words.":              heading + "Words.XY",
		heading + "Words." + suggestion: heading + "Words.XY" + suggestion,
		heading + long + suggestion:     heading + long + "XY" + suggestion,
		"One line.":                     "One line.XY",
	} {
		m := readUnreviewed()
		m.edit(prompt{initial: before})
		e := m.dialog.(*editor)
		e.update(tea.PasteMsg{Content: "XY"})
		if wantShown(t, m, "XY"); e.text() != want {
			t.Errorf("got %q, want %q", e.text(), want)
		}
	}
}

func TestCtrlCLetsAChangeFinish(t *testing.T) {
	interrupt := tea.KeyPressMsg{Code: 'c', Mod: tea.ModCtrl}
	for name, c := range map[string]struct {
		next func(*model) tea.Msg
		quit bool
	}{
		"it is saved":  {func(m *model) tea.Msg { return result(func() { m.waiting = nil }) }, true},
		"ctrl+c again": {func(*model) tea.Msg { return interrupt }, true},
		"it fails":     {func(m *model) tea.Msg { return result(func() { m.waiting = nil; m.fail(errors.New("no")) }) }, false},
	} {
		m := newModel(nil)
		m.waiting, m.animating = &wait{}, true
		if _, cmd := m.Update(interrupt); cmd != nil {
			t.Fatalf("the first ctrl+c gave %v", cmd())
		}
		if _, cmd := m.Update(c.next(m)); (cmd != nil && cmd() == tea.Quit()) != c.quit {
			t.Errorf("%s: want quit to be %t", name, c.quit)
		}
	}
}
