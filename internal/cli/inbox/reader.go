package inbox

import (
	"cmp"
	"context"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/mergelens/mergelens/internal/app"
	"github.com/mergelens/mergelens/internal/cli/inbox/pager"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/view"
	"github.com/mergelens/mergelens/internal/view/styled"
)

// A reader is the open pull request. Only the user's own keys change what it shows.
type reader struct {
	view.PullRequest

	pager    *pager.Model
	unsaved  *app.UnsavedText
	news     string         // what has happened to it since it was opened
	reviewed *view.InboxRow // what the user's R has made, until it is loaded
	// following is in the order that the list had then, since each drop sorts the list anew.
	following []view.InboxRow
}

// draft returns the draft that waits, or nil.
func (r *reader) draft() *pr.Draft {
	if r.Draft == nil || !r.Draft.Waits() {
		return nil
	}
	return r.Draft
}

// version names the draft that the user sees, so that app refuses to act on another.
func (r *reader) version() pr.Digest {
	if d := r.draft(); d != nil {
		return d.Version()
	}
	return ""
}

func (r *reader) setDraft(d pr.Draft) {
	r.Draft, r.Need = &d, view.NeedsPosting
	r.pager.SetDraft(r.Draft)
}

// compare notes whether the list knows something newer.
func (r *reader) compare(rows []view.InboxRow) {
	i := indexOf(rows, r.ID())
	if r.Replies, r.Answers = 0, 0; i >= 0 {
		r.Replies, r.Answers = rows[i].Replies, rows[i].Answers
	}
	switch {
	case i < 0:
		r.news = "This pull request has left your inbox."
	case rows[i].Need == view.NeedsPosting && rows[i].Draft != nil && rows[i].Draft.Version() != r.version():
		r.news = "There is a newer draft. Press ctrl+r to read it."
	case rows[i].Head != r.Head:
		r.news = "The author has pushed " + rows[i].Head.Short() + ". Press R to review it."
	default:
		r.news = ""
	}
}

// notice is what the status line says when there is nothing else to say.
func (r *reader) notice() string {
	var threads string
	if awaiting := r.Awaiting(); awaiting != "" {
		threads = "Press t to read " + awaiting + "."
	}
	return cmp.Or(r.news, r.Reason, threads)
}

// open shows a pull request, and then calls next, which may be nil.
func (m *model) open(row view.InboxRow, next func()) {
	if !row.IsPullRequest() {
		m.warn(row.Reason)
		return
	}
	m.load("Opening "+row.Name(), func(ctx context.Context) (result, error) {
		p, err := m.inbox.Open(ctx, row)
		if err != nil {
			return nil, err
		}
		unsaved, err := m.inbox.UnsavedText(p.Key)
		if err != nil {
			return nil, err
		}
		r := &reader{PullRequest: p, pager: pager.New(p), unsaved: unsaved}
		return func() {
			m.show(r)
			if next != nil {
				next()
			}
		}, nil
	})
}

func (m *model) show(r *reader) {
	m.reader, m.conversation, r.following = r, nil, m.list.following(r.InboxRow)
	if i := m.list.index(r.ID()); i >= 0 {
		m.list.cursor = i
	}
	for _, msg := range m.colors {
		r.pager.Update(msg)
	}
	m.rescueUnsaved()
	if m.fits() {
		m.layOut()
	}
	r.pager.FirstFinding()
	m.readList()
}

func (m *model) readerScreen() screen {
	r := m.reader
	state := append(findings(r.InboxRow), ciWarning(r.CI)...)
	if d := r.draft(); d != nil && d.Verdict != pr.NoVerdict {
		state = append(state, styled.Plain.Of("  "), verdictLabel(d.Verdict))
	}
	return screen{
		head: []styled.Line{titleBar(styled.Line{styled.Cyan.Of(r.Name()), styled.Bold.Of("  " + r.Title)}, state, m.width)},
		body: func(int) []string { return strings.Split(r.pager.View(), "\n") },
		keys: r.possible(r.keys()),
	}
}

// ciWarning keeps a failed build in sight while the user decides.
func ciWarning(ci pr.CIState) styled.Line {
	if ci != pr.CIFailed {
		return nil
	}
	return styled.Line{ciStyle(ci).Of("  CI " + string(ci))}
}

// possible leaves out the keys of verdicts where the user can give none, and that of
// the threads where nothing was posted.
func (r *reader) possible(keys []hint) []hint {
	return slices.DeleteFunc(keys, func(h hint) bool {
		return r.NoVerdict != "" && (h.key == "a" || h.key == "r") || h.key == "t" && !r.Posted
	})
}

// keys returns those that do something here.
func (r *reader) keys() []hint {
	if r.pager.Typing() {
		return []hint{{"enter", "search"}, {"esc", "cancel"}}
	}
	if r.draft() == nil {
		return []hint{
			{"j/k", "move"},
			{"]/[", "file"},
			{"/", "search"},
			{"c", "comment"},
			{"a", "approve"},
			{"r", "request changes"},
			{"t", "threads"},
			{"R", "review now"},
			{"o", "browser"},
			{"?", "help"},
			{"q", "back"},
		}
	}
	drop := hint{"d", "drop"}
	if _, f, ok := r.pager.Finding(); ok && f.Placement == pr.Withheld {
		drop.does = "restore"
	}
	return []hint{
		{"j/k", "move"},
		{"n", "next finding"},
		drop,
		{"u", "undo"},
		{"e", "edit"},
		{"c", "comment"},
		{"L", "learn"},
		{"a", "approve"},
		{"r", "request changes"},
		{"p", "post"},
		{"t", "threads"},
		{"R", "review"},
		{"o", "browser"},
		{"?", "help"},
		{"q", "back"},
	}
}

func (m *model) readerInput(msg tea.Msg) {
	r := m.reader
	if r.pager.Update(msg) {
		return
	}
	switch key := keyOf(msg); key {
	case "q", "esc":
		m.reader = nil
	case "?":
		m.dialog = newHelp()
	case "ctrl+r":
		m.open(r.InboxRow, m.refresh)
	case "R":
		m.reviewNow(r.InboxRow)
	case "o":
		m.browse(r.InboxRow)
	case "t":
		m.openThreads(r.InboxRow)
	case "m":
		m.markSeen()
	case "+":
		m.widen()
	case "i":
		m.toggleSince()
	case "d":
		m.onFinding(m.dropOrRestore)
	case "e":
		m.onFinding(m.reword)
	case "L":
		m.onFinding(m.learn)
	case "u":
		m.undo()
	case "c":
		m.comment()
	case "a", "r", "p":
		m.postingKey(key)
	default:
		m.otherKey(key)
	}
}
