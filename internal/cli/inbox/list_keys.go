package inbox

import (
	"context"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/mergelens/mergelens/internal/view"
)

// refreshInterval is how often an open inbox asks the forges for news.
const refreshInterval = 2 * time.Minute

func (m *model) listInput(key string) {
	m.list.move(key)
	switch key {
	case "q":
		m.quit()
	case "?":
		m.dialog = newHelp()
	case "/":
		m.dialog = filterPrompt{}
	case "esc":
		m.list.setFilter("")
	case "ctrl+r":
		m.refresh()
	default:
		if row, ok := m.list.current(); ok {
			m.rowKey(row, key)
		} else {
			m.otherKey(key)
		}
	}
}

func (m *model) rowKey(row view.InboxRow, key string) {
	switch key {
	case "enter":
		if row.Need == view.NeedsAnswer {
			m.openThreads(row)
		} else {
			m.open(row, nil)
		}
	case "t":
		m.openThreads(row)
	case "a", "r", "p":
		m.open(row, func() { m.postingKey(key) })
	case "R":
		m.reviewNow(row)
	case "o":
		m.browse(row)
	default:
		m.otherKey(key)
	}
}

func (m *model) quit() {
	if len(m.reviews) == 0 {
		m.command(tea.Quit)
		return
	}
	m.dialog = &question{
		text: "A review is still running. Stop it and quit?",
		yes:  hint{"y", "quit"}, no: hint{"n", "stay"},
		agree: func() { m.command(tea.Quit) },
	}
}

func (m *model) refreshRegularly() {
	m.refresh()
	m.readThreads()
	m.command(after(refreshInterval, m.refreshRegularly))
}

// refresh asks the forges for news. It then reads the list again, since the user may
// have changed something meanwhile.
func (m *model) refresh() {
	if m.refreshing {
		return
	}
	m.refreshing = true
	m.behind(func(ctx context.Context) (result, error) {
		_, err := m.inbox.Refresh(ctx)
		return func() {
			m.refreshing = false
			m.readList()
			if err != nil {
				m.warn("The list may be out of date: " + err.Error())
			}
		}, nil
	})
}

// readList reads the list from the state. It never changes the open pull request.
func (m *model) readList() {
	m.listings++
	listing := m.listings
	m.behind(func(ctx context.Context) (result, error) {
		rows, err := m.inbox.List(ctx)
		if err != nil {
			return nil, err
		}
		return func() {
			if listing != m.listings {
				return
			}
			m.list.set(rows)
			if m.reader != nil && m.waiting == nil {
				m.reader.compare(rows)
			}
		}, nil
	})
}

// startReviewer shows that the reviewer works on a row, or says why it may not start. Jobs may call progress.
func (m *model) startReviewer(row view.InboxRow, step string) (progress func(step string), ok bool) {
	id, since := row.ID(), time.Now()
	if _, running := m.reviews[id]; running {
		m.refuse("The reviewer is still working on this pull request.")
		return nil, false
	}
	if !m.meant() {
		return nil, false
	}
	m.reviews[id] = activity{step, since}
	return func(step string) {
		m.worker.then(func() {
			if _, running := m.reviews[id]; running {
				m.reviews[id] = activity{step, since}
			}
		})
	}, true
}

// reviewNow has a row reviewed while the user goes on.
func (m *model) reviewNow(row view.InboxRow) {
	if !row.IsPullRequest() {
		m.warn(row.Reason)
		return
	}
	progress, ok := m.startReviewer(row, "starting the review")
	if !ok {
		return
	}
	m.behind(func(ctx context.Context) (result, error) {
		reviewed, err := m.inbox.ReviewNow(ctx, row, progress)
		return func() {
			delete(m.reviews, row.ID())
			m.readList()
			if err != nil {
				m.warn(err.Error())
			} else {
				m.showReviewed(reviewed)
			}
		}, nil
	})
}

func readyText(row view.InboxRow) string { return "The review of " + row.Name() + " is ready." }

// showReviewed announces a new draft. If its pull request is open, loadReviewed shows it.
func (m *model) showReviewed(row view.InboxRow) {
	text := readyText(row)
	switch r := m.reader; {
	case r == nil || r.ID() != row.ID():
	case row.Draft != nil && row.Draft.Version() == r.version():
		text = "This draft is the review of this commit, so no model ran."
	default:
		r.reviewed = &row
	}
	m.tell(text)
}

// loadReviewed shows the review that the user asked for, once that interrupts nothing.
func (m *model) loadReviewed() {
	r := m.reader
	if r == nil || r.reviewed == nil || m.dialog != nil || m.conversation != nil || m.waiting != nil || r.pager.Typing() {
		return
	}
	row := *r.reviewed
	r.reviewed = nil
	m.open(row, func() {
		m.typedAhead = nil // those keys were meant for the old draft
		m.tell(readyText(row))
	})
}

func (m *model) browse(row view.InboxRow) {
	if row.URL == "" {
		m.warn(row.Name() + " has no page to open.")
		return
	}
	m.tell("Opening " + row.URL)
	m.behind(func(ctx context.Context) (result, error) { return nil, m.browser(ctx, row.URL) })
}
