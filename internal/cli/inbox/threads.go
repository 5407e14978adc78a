package inbox

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/mergelens/mergelens/internal/app"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/view"
)

// A conversation is the threads of one pull request, of which one is open.
type conversation struct {
	view.Threads // those that wait come first

	row     view.InboxRow
	unsaved *app.UnsavedText

	cursor   int
	page     page // of the open thread
	waitsAt  int  // the line of the page at which the part that waits starts
	scrolled bool // by the user; until then the page shows that part

	reading  bool // the forge is being read
	readings int  // counts them, so that only the last one is shown
}

func (c *conversation) current() (view.Thread, bool) {
	if len(c.Threads.Threads) == 0 {
		return view.Thread{}, false
	}
	return c.Threads.Threads[c.cursor], true
}

func (c *conversation) index(finding pr.Digest) int {
	return slices.IndexFunc(c.Threads.Threads, func(t view.Thread) bool { return t.ID == finding })
}

// set replaces the threads. The same one stays open.
func (c *conversation) set(threads view.Threads) {
	open, _ := c.current()
	rank := func(t view.Thread) int { return slices.Index([]bool{len(t.Unanswered) > 0, t.Waits(), true}, true) }
	slices.SortStableFunc(threads.Threads, func(a, b view.Thread) int { return rank(a) - rank(b) })
	c.Threads = threads
	c.cursor, c.page.width = max(0, c.index(open.ID)), 0
	if now, _ := c.current(); now.Thread.Question() != open.Thread.Question() {
		c.scrolled = false
	}
}

func (c *conversation) moveTo(i int) {
	if n := len(c.Threads.Threads); n > 0 {
		c.cursor, c.page, c.scrolled = (i+n)%n, page{}, false
	}
}

// changedSince reports whether a thread has another last reply than it had.
func (c *conversation) changedSince(t view.Thread) bool {
	i := c.index(t.ID)
	return i < 0 || c.Threads.Threads[i].Thread.Question() != t.Thread.Question()
}

// openThreads shows a pull request's threads from the state, and then reads the forge.
func (m *model) openThreads(row view.InboxRow) {
	if !row.IsPullRequest() {
		m.warn(row.Reason)
		return
	}
	c := &conversation{row: row}
	if m.reader != nil {
		c.unsaved = m.reader.unsaved // two of them would overwrite each other's words
	}
	m.load("Opening "+row.Name(), func(ctx context.Context) (result, error) {
		threads, err := m.inbox.StoredThreads(ctx, row.Subject)
		if err == nil && c.unsaved == nil {
			c.unsaved, err = m.inbox.UnsavedText(row.Key)
		}
		if err != nil {
			return nil, err
		}
		return func() {
			c.set(threads)
			m.conversation = c
			m.recallUnsent()
			m.readThreads()
		}, nil
	})
}

// recallUnsent opens the first thread that has words which were not sent.
func (m *model) recallUnsent() {
	c := m.conversation
	for _, field := range c.unsaved.Fields() {
		key, finding, _ := strings.Cut(field, " ")
		if i := c.index(pr.Digest(finding)); i >= 0 && (key == replyField || key == answerField) {
			c.moveTo(i)
			m.warn("You typed something in this thread and did not send it. " + unsentHint(key))
			return
		}
	}
}

// readThreads reads the open conversation from the forge, while the user goes on.
func (m *model) readThreads() {
	c := m.conversation
	if c == nil {
		return
	}
	c.reading = true
	c.readings++
	reading, subject := c.readings, c.row.Subject
	m.behind(func(ctx context.Context) (result, error) {
		threads, err := m.inbox.ReadThreads(ctx, subject)
		return func() {
			if reading != c.readings || m.conversation != c {
				return
			}
			if c.reading = false; err != nil {
				m.warn(err.Error())
				return
			}
			m.showThreads(threads)
			m.readList()
		}, nil
	})
}

// showThreads puts a new reading on the screen, and names a thread that has a new reply.
func (m *model) showThreads(threads view.Threads) {
	c := m.conversation
	for _, t := range threads.Threads {
		if len(t.Unanswered) > 0 && c.changedSince(t) {
			m.warn(fmt.Sprintf("Finding %d has a new reply.", t.Number))
		}
	}
	c.set(threads)
	if p, ok := m.dialog.(*replyPreview); ok && c.changedSince(p.thread) {
		m.refuseUnread()
	}
}

func (m *model) conversationInput(key string) {
	c := m.conversation
	switch key {
	case "q", "esc":
		m.conversation = nil
	case "?":
		m.dialog = newHelp()
	case "t":
		if m.reader != nil {
			m.conversation = nil
		} else {
			m.open(c.row, nil)
		}
	case "ctrl+r":
		m.readThreads()
	case "R":
		m.reviewNow(c.row)
	case "o":
		row := c.row
		t, _ := c.current()
		row.URL = cmp.Or(t.Thread.URL, row.URL)
		m.browse(row)
	case "n", "tab":
		c.moveTo(c.cursor + 1)
	case "N", "shift+tab":
		c.moveTo(c.cursor - 1)
	default:
		if t, ok := c.current(); ok {
			m.threadKey(t, key)
		} else {
			m.otherKey(key)
		}
	}
}

func (m *model) threadKey(t view.Thread, key string) {
	c := m.conversation
	switch key {
	case "r":
		m.writeReply(c.replyTo(t))
	case "x":
		if t.Thread.Resolved {
			m.refuse("This thread is resolved already.")
			return
		}
		r := c.replyTo(t)
		r.Resolve = true
		m.previewReply(r)
	case "w", "L":
		r := c.replyTo(t)
		r.Withdraw, r.Learn = true, key == "L"
		m.writeReply(r)
	case "D":
		m.draftAnswer(t)
	case "e":
		m.onAnswer(t, func(t view.Thread) { m.editAnswer(t, nil) })
	case "d":
		m.onAnswer(t, m.discardAnswer)
	case "p":
		m.onAnswer(t, m.previewAnswer)
	default:
		top := c.page.top
		c.page.scroll(key)
		c.scrolled = c.scrolled || c.page.top != top
		m.otherKey(key)
	}
}
