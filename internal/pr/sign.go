package pr

// Changed reports whether a line of a diff is added or removed.
func (p Position) Changed() bool { return p.Base == 0 || p.Head == 0 }

// Sign returns what a unified diff has before the line: a minus, a plus or a space.
func (p Position) Sign() string {
	switch {
	case p.Head == 0:
		return "-"
	case p.Base == 0:
		return "+"
	}
	return " "
}
