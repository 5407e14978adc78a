package inbox

import (
	"fmt"

	"github.com/mergelens/mergelens/internal/view/styled"
)

// moved returns where a key takes a position among some rows. Other keys leave it alone.
func moved(at int, key string, page, rows int) int {
	switch key {
	case "j", "down":
		at++
	case "k", "up":
		at--
	case "space", "pgdown":
		at += page
	case "b", "pgup":
		at -= page
	case "ctrl+d":
		at += page / 2
	case "ctrl+u":
		at -= page / 2
	case "g", "home":
		at = 0
	case "G", "end":
		at = rows
	}
	return max(0, min(at, rows-1))
}

// A page is text that scrolls. Its last row says how much is below.
type page struct {
	// write lays out the text. It is called again only when the width changes.
	write func(width int) []styled.Line

	lines         []styled.Line
	width, height int
	top           int
}

func (p *page) scroll(key string) { p.top = moved(p.top, key, p.height, len(p.lines)-p.height+1) }

func (p *page) body(width int) func(height int) []string {
	return func(height int) []string {
		if p.width != width {
			p.lines, p.width = p.write(width), width
		}
		p.height = height - 1
		p.scroll("")
		shown := make([]styled.Line, p.height, height)
		var more styled.Line
		if below := len(p.lines) - p.top - copy(shown, p.lines[p.top:]); below > 0 {
			more = styled.Line{styled.Yellow.Of(fmt.Sprintf("↓ %d more; j or space scrolls", below))}
		}
		return rendered(append(shown, rule(more, width)), width)
	}
}
