package inbox

import (
	"errors"
	"image/color"
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"

	"github.com/mergelens/mergelens/internal/view/styled"
)

func TestColoursSuitTheBackground(t *testing.T) {
	for name, test := range map[string]struct {
		background color.Color
		profile    colorprofile.Profile
		want       string
	}{
		"light":            {color.White, colorprofile.ANSI256, "\x1b[38;5;24;1mq"},
		"light, with 16":   {color.White, colorprofile.ANSI, "\x1b[36;1mq"},
		"dark":             {color.Black, colorprofile.ANSI, "\x1b[91;1mError"},
		"one that is mute": {nil, colorprofile.TrueColor, "\x1b[31;1mError"},
	} {
		m := newModel(someRows(1))
		m.Update(tea.ColorProfileMsg{Profile: test.profile})
		if test.background != nil {
			m.Update(tea.BackgroundColorMsg{Color: test.background})
		}
		m.fail(errors.New("no such draft"))
		if got := m.View().Content; !strings.Contains(got, test.want) {
			t.Errorf("%s: want %q in %q", name, test.want, got)
		}
	}
}

func TestAPaletteLeavesTintsAndTextAlone(t *testing.T) {
	got := styled.OnDark().Apply("31m\x1b[48;2;31;34;31;31m34m\x1b[m\x1b[48;5;34;34mx\x1b[31C")
	if want := "31m\x1b[48;2;31;34;31;91m34m\x1b[m\x1b[48;5;34;94mx\x1b[31C"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
