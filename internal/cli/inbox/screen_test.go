package inbox

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/mergelens/mergelens/internal/app"
	"github.com/mergelens/mergelens/internal/cli/inbox/pager"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/view"
)

const hostile = "漢字 \x1b]2;owned\x07 \x1b[2J\r\n\u202e and a title that is much longer than a narrow terminal is wide"

func someRows(n int) []view.InboxRow {
	rows := make([]view.InboxRow, n)
	for i := range rows {
		r := &rows[i]
		r.Address = pr.Address{Host: "github.com", Repo: "acme/api", Number: pr.Number(fmt.Sprint(i + 1))}
		r.Key.Number = r.Address.Number
		r.Title, r.Author, r.Reason, r.Need, r.Since = hostile, hostile, hostile, view.NeedsPosting, time.Now()
		r.Draft = &pr.Draft{Text: pr.Text{Summary: strings.Repeat(hostile, 40) + "\nThe end."}}
	}
	return rows
}

func newModel(rows []view.InboxRow) *model {
	m := &model{app: &app.App{Clock: &stillClock{now: time.Now()}}, width: 80, height: 24}
	m.list.set(rows)
	return m
}

func (m *model) read(row view.InboxRow) {
	p := view.PullRequest{InboxRow: row, Description: hostile}
	m.reader = &reader{PullRequest: p, pager: pager.New(p), unsaved: &app.UnsavedText{}}
}

func (m *model) press(keys string) {
	for _, key := range keys {
		m.Update(tea.KeyPressMsg{Code: key, Text: string(key)})
		m.View()
	}
}

func TestEveryScreenFillsTheTerminalAndIsInert(t *testing.T) {
	row := someRows(1)[0]
	for name, enter := range map[string]func(*model){
		"list":    func(*model) {},
		"help":    func(m *model) { m.press("?") },
		"error":   func(m *model) { m.warn(strings.Repeat(hostile, 20)) },
		"reader":  func(m *model) { m.read(row) },
		"editor":  func(m *model) { m.read(row); m.edit(prompt{title: hostile, initial: row.Draft.Text.Summary}) },
		"preview": func(m *model) { m.read(row); m.showPreview(row.Draft.Text, row.Draft); m.warn(hostile) },
	} {
		m := newModel(someRows(30))
		enter(m)
		wantFitsAndIsInert(t, name, m)
	}
}

// wantFitsAndIsInert draws a screen at three sizes.
func wantFitsAndIsInert(t *testing.T, name string, m *model) {
	t.Helper()
	for _, size := range []tea.WindowSizeMsg{{Width: 80, Height: 24}, {Width: minWidth, Height: minHeight}, {Width: 200, Height: 60}} {
		m.Update(size)
		screen := m.View().Content
		lines := strings.Split(screen, "\n")
		tooWide := slices.ContainsFunc(lines, func(line string) bool { return ansi.StringWidth(line) > size.Width })
		if len(lines) != size.Height || tooWide || strings.ContainsAny(screen, "\a\r\u202e") || strings.Contains(screen, "\x1b[2J") {
			t.Errorf("the %s at %v has %d rows:\n%q", name, size, len(lines), lines)
		}
	}
}

func TestRefreshLeavesTheCursorOnItsPullRequest(t *testing.T) {
	rows := someRows(200)
	m := newModel(rows[20:])
	m.press(strings.Repeat("j", 15))
	body := func() []string { return strings.Split(m.View().Content, "\n")[1:] }
	before := body()
	m.list.set(rows)
	if after := body(); !slices.Equal(before, after) {
		t.Errorf("the screen moved:\n%s\n%s", strings.Join(before, "\n"), strings.Join(after, "\n"))
	}
}

func TestPreviewScrollsToItsEndAndTakesNoBlindY(t *testing.T) {
	row := someRows(1)[0]
	m := newModel(nil)
	m.read(row)
	m.showPreview(row.Draft.Text, row.Draft)
	m.press("y")
	if m.waiting != nil || !strings.Contains(m.View().Content, "more; j or space scrolls") {
		t.Fatalf("want a preview that waits, got:\n%s", m.View().Content)
	}
	m.press("G")
	if screen := m.View().Content; !strings.Contains(screen, "The end.") {
		t.Errorf("the end is not shown:\n%s", screen)
	}
}
