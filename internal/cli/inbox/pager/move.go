package pager

// A place is one row of an item.
type place struct{ item, row int }

func (p place) before(q place) bool { return p.item < q.item || p.item == q.item && p.row < q.row }

type direction int

const (
	backward direction = -1
	forward  direction = 1
)

// margin is how many rows stay in view beyond the cursor.
const margin = 3

// window returns how many rows there are above the status row.
func (m *Model) window() int { return max(1, m.height-1) }

// hidden reports whether an item is within a folded file.
func (m *Model) hidden(i int) bool {
	f := m.items[i].file
	return f != nil && f.folded && i > f.start
}

// neighbour returns the next item that is not hidden, or i itself at the end.
func (m *Model) neighbour(i int, d direction) (next int, ok bool) {
	next = i + int(d)
	if next >= 0 && next < len(m.items) && m.hidden(next) {
		if f := m.items[next].file; d == forward {
			next = f.end
		} else {
			next = f.start
		}
	}
	if next < 0 || next >= len(m.items) {
		return i, false
	}
	return next, true
}

// walk returns the place some rows below p, or above it if rows is negative. It stops at the ends.
func (m *Model) walk(p place, rows int) place {
	p.row += rows
	for p.row < 0 {
		previous, ok := m.neighbour(p.item, backward)
		if !ok {
			return place{}
		}
		p = place{previous, p.row + len(m.layout(previous))}
	}
	for height := len(m.layout(p.item)); p.row >= height; height = len(m.layout(p.item)) {
		next, ok := m.neighbour(p.item, forward)
		if !ok {
			return place{p.item, height - 1}
		}
		p = place{next, p.row - height}
	}
	return p
}

// cursorOffset returns the row of the window that the cursor is on.
func (m *Model) cursorOffset() (offset int) {
	for p := m.top; p.before(m.cursor) && offset < m.window(); p = m.walk(p, 1) {
		offset++
	}
	return offset
}

// putCursor moves the cursor, and scrolls so that it is on a row of the window.
func (m *Model) putCursor(p place, offset int) {
	p.row = min(p.row, len(m.layout(p.item))-1)
	m.cursor, m.top = p, m.walk(p, -min(offset, m.window()-1))
	// The window is kept full at the end.
	bottom := m.walk(m.top, m.window()-1)
	m.top = m.walk(bottom, 1-m.window())
}

// move moves the cursor, and scrolls only as far as it must.
func (m *Model) move(rows int) {
	edge := min(margin, (m.window()-1)/2)
	offset := m.cursorOffset() + rows
	if rows > 0 {
		offset = min(offset, m.window()-1-edge)
	} else {
		offset = max(offset, edge)
	}
	m.putCursor(m.walk(m.cursor, rows), offset)
}

// scroll moves the text under the cursor.
func (m *Model) scroll(rows int) { m.putCursor(m.walk(m.cursor, rows), m.cursorOffset()) }

// jump moves to an item, and shows as much of it as fits below some of the code before it.
func (m *Model) jump(i int) {
	m.unfold(i)
	offset := max(min(m.window()/3, m.window()-len(m.layout(i))), min(margin, m.window()/3))
	if kind := m.items[i].kind; kind == headingItem || kind == sectionItem {
		offset = 0
	}
	m.putCursor(place{item: i}, offset)
}

// jumpToNext moves to the nearest item in a direction that is in view and is wanted.
func (m *Model) jumpToNext(d direction, wanted func(i int) bool) bool {
	for i, ok := m.neighbour(m.cursor.item, d); ok; i, ok = m.neighbour(i, d) {
		if wanted(i) {
			m.jump(i)
			return true
		}
	}
	return false
}

func (m *Model) isHeading(i int) bool { return m.items[i].kind == headingItem }

// startsChange reports whether an item is the first of a run of changed lines.
func (m *Model) startsChange(i int) bool {
	changed := func(it item) bool { return it.kind == codeItem && (it.line.added() || it.line.removed()) }
	if !changed(m.items[i]) {
		return false
	}
	above := i - 1
	for m.items[above].kind == cardItem {
		above--
	}
	return !changed(m.items[above])
}

func (m *Model) unfold(i int) {
	if m.hidden(i) {
		m.items[i].file.folded = false
		clear(m.laid)
	}
}

func (m *Model) fold(f *file, folded bool) {
	at, offset := m.cursor, m.cursorOffset()
	f.folded, m.selecting = folded, false
	clear(m.laid)
	if m.hidden(at.item) {
		at = place{item: f.start}
	}
	m.putCursor(at, offset)
}
