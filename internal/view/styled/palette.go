package styled

import "strings"

// A Palette replaces some colours with others. The nil Palette replaces none.
type Palette map[Style]Style

// OnLight is for a light background with 256 colours. Most terminals have a green, a
// yellow and a cyan that were chosen for black, and their bright ones are paler still.
func OnLight() Palette { return Palette{Green: "38;5;22", Yellow: "38;5;94", Cyan: "38;5;24"} }

// OnDark is for a dark background. It takes the terminal's bright red and blue.
func OnDark() Palette { return Palette{Red: "91", Blue: "94"} }

// Apply returns a drawn screen in the palette's colours.
func (p Palette) Apply(screen string) string {
	const start = "\x1b["
	parts := strings.Split(screen, start)
	for i := 1; i < len(parts); i++ {
		if rest := strings.TrimLeft(parts[i], "0123456789;"); strings.HasPrefix(rest, "m") {
			parts[i] = p.replace(strings.TrimSuffix(parts[i], rest)) + rest
		}
	}
	return strings.Join(parts, start)
}

func (p Palette) replace(style string) string {
	codes := strings.Split(style, ";")
	for i := 0; i < len(codes); i++ {
		switch next := strings.Join(codes[i:min(i+2, len(codes))], ";"); next {
		case "38;5", "48;5": // the number that follows is no code
			i += 2
		case "38;2", "48;2": // nor are these three
			i += 4
		default:
			if other, ok := p[Style(codes[i])]; ok {
				codes[i] = string(other)
			}
		}
	}
	return strings.Join(codes, ";")
}
