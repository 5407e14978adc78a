// Package pager is the inbox's screen for one pull request: its description, its
// files, and its diff with the findings inline. It does no I/O.
//
// The screen is a list of items, each of which takes one or more rows. Only the
// items near the window are laid out, so no key costs more in a larger diff,
// except those that search the list or rebuild it.
package pager

import (
	"slices"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/view"
	"github.com/mergelens/mergelens/internal/view/markdown"
	"github.com/mergelens/mergelens/internal/view/styled"
)

// A Model is the screen of one pull request.
type Model struct {
	pull  view.PullRequest
	whole []*file
	files []*file // those that are shown: whole, or those of ShowSince
	since bool
	seen  map[string]bool

	parsed map[string][]markdown.Block // by their source
	items  []item
	cards  []int                 // the indexes of the items that are findings
	laid   map[int][]styled.Line // the rows of the items that were laid out at this width

	width, height int
	top, cursor   place
	selecting     bool
	selectedFrom  int // the item at which the range began
	search        search
	theme         theme
	notice        string // shown until the next key
}

// New returns the screen of a pull request, at its top. Files that are seen are folded.
func New(p view.PullRequest) *Model {
	m := &Model{pull: p, whole: newFiles(p.Files), width: 80, height: 24}
	m.seen, m.parsed = map[string]bool{}, map[string][]markdown.Block{}
	for _, f := range m.whole {
		m.seen[f.Path], f.folded = f.Seen, f.Seen
	}
	m.files = m.whole
	m.build()
	return m
}

// SetSize gives the screen its columns and rows.
func (m *Model) SetSize(width, height int) {
	if width == m.width && height == m.height {
		return
	}
	offset := m.cursorOffset()
	m.width, m.height = width, height
	clear(m.laid)
	m.putCursor(m.cursor, offset)
}

// SetDraft shows another draft, or none. The cursor stays where it is.
func (m *Model) SetDraft(d *pr.Draft) {
	m.pull.Draft = d
	m.rebuild()
}

// Finding returns the finding under the cursor, with its number in the draft.
func (m *Model) Finding() (number int, f pr.Finding, ok bool) {
	if c := m.current().card; c != nil {
		return c.number, c.Finding, true
	}
	return 0, pr.Finding{}, false
}

// Findings returns the draft's findings, and the earlier ones that are still open.
func (m *Model) Findings() (findings []pr.Finding) {
	for _, c := range cardsOf(m.pull.Draft) {
		findings = append(findings, c.Finding)
	}
	return findings
}

// FirstFinding moves to the first finding that is to be posted, if there is one.
func (m *Model) FirstFinding() {
	for _, i := range m.cards {
		if m.items[i].card.Placement != pr.Withheld {
			m.jump(i)
			return
		}
	}
}

func (m *Model) stepFinding(d direction) bool {
	if len(m.cards) == 0 {
		return false
	}
	i, onCard := slices.BinarySearch(m.cards, m.cursor.item)
	if onCard || d == backward {
		i += int(d)
	}
	m.jump(m.cards[(i+len(m.cards))%len(m.cards)])
	return true
}

// File returns the path of the file under the cursor, in the diff or in the list of files.
func (m *Model) File() (path string, ok bool) {
	if f := m.current().file; f != nil {
		return f.Path, true
	}
	return "", false
}

// Seen reports whether a file is marked as seen.
func (m *Model) Seen(path string) bool { return m.seen[path] }

// SetSeen marks a file and folds it, or undoes both. A cursor in a file that
// becomes seen moves on to the next file.
func (m *Model) SetSeen(path string, seen bool) {
	m.seen[path] = seen
	f := m.fileAt(path)
	if f == nil {
		return
	}
	inside := f.holds(m.cursor.item)
	m.fold(f, seen)
	if seen && inside && f.end < len(m.items) {
		m.putCursor(place{item: f.end}, 1)
	}
}

// Widen shows more unchanged lines in the file under the cursor. If it reports
// that it needs the file's text at the head, the caller passes that to SetText.
func (m *Model) Widen() (needsText bool) {
	f := m.current().file
	switch {
	case f == nil:
		m.notice = "Move to a file to see more of it."
	case len(f.Hunks) == 0:
		m.notice = "This file has no changed lines to show."
	case f.Status == "added" || f.Status == "deleted" || f.complete():
		m.notice = "The whole file is shown."
	case f.text == nil:
		return true
	default:
		f.widen()
		m.rebuild()
	}
	return false
}

// SetText gives a file its text at the head, and shows more of it.
func (m *Model) SetText(path, text string) {
	if f := m.fileAt(path); f != nil {
		f.setText(text)
		f.widen()
		m.rebuild()
	}
}

// ShowSince shows only what changed since the user's last review.
func (m *Model) ShowSince(files []view.File) {
	m.files, m.since = newFiles(files), true
	m.rebuild()
}

// ShowAll shows the whole diff.
func (m *Model) ShowAll() {
	m.files, m.since = m.whole, false
	m.rebuild()
}

// Since reports whether only the changes since the last review are shown.
func (m *Model) Since() bool { return m.since }

func (m *Model) current() item { return m.items[m.cursor.item] }

func (m *Model) fileAt(path string) *file {
	if i := slices.IndexFunc(m.files, func(f *file) bool { return f.Path == path }); i >= 0 {
		return m.files[i]
	}
	return nil
}
