package pager_test

import (
	"image/color"
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"

	"github.com/mergelens/mergelens/internal/cli/inbox/pager"
)

func TestRemovedLinesAndSuggestionsGetColours(t *testing.T) {
	p := sample()
	p.Draft.Findings[1].Suggestion = new("\tdefer done()\r\n")
	m := pager.New(p)
	m.SetSize(80, 60)
	plain := screen(m)
	m.Highlight()()
	if view := m.View(); !strings.Contains(view, "\x1b[35mdefer") || !strings.Contains(view, "\x1b[31m    return 1") || screen(m) != plain {
		t.Errorf("want a coloured suggestion, and a red line where there is no background:\n%q", view)
	}
	m.Update(tea.ColorProfileMsg{Profile: colorprofile.TrueColor})
	m.Update(tea.BackgroundColorMsg{Color: color.Black})
	if view := m.View(); !strings.Contains(view, "48;2;33;7;7;35mreturn") {
		t.Errorf("want a keyword on a red background:\n%q", view)
	}
}
