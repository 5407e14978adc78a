package inbox

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/dustin/go-humanize/english"

	"github.com/mergelens/mergelens/internal/app"
	"github.com/mergelens/mergelens/internal/view"
	"github.com/mergelens/mergelens/internal/view/styled"
)

// A reply is one that the user is preparing.
type reply struct {
	app.ReplyOptions

	thread view.Thread // as the user read it
}

func (c *conversation) replyTo(t view.Thread) reply {
	return reply{thread: t, ReplyOptions: app.ReplyOptions{
		Account: c.row.Account, Address: c.row.Address.String(), Number: t.Number, Read: t.Thread.Question(),
	}}
}

func (r reply) field() string { return replyField + " " + string(r.thread.ID) }

// action says all that sending the reply does.
func (r reply) action() string {
	var steps []string
	if r.Message != "" {
		steps = append(steps, "reply")
	}
	if r.Withdraw {
		steps = append(steps, "withdraw the finding")
	}
	if r.Resolve {
		steps = append(steps, "resolve the thread")
	}
	if r.Learn {
		steps = append(steps, "add your words to the learnings")
	}
	return english.WordSeries(steps, "and")
}

// writeReply takes the words of a reply. They stay unsaved until they are sent.
func (m *model) writeReply(r reply) {
	title := "Reply on finding %d"
	switch {
	case r.Learn:
		title = "Withdraw finding %d. Your words go to the author and the learnings"
	case r.Withdraw:
		title = "Withdraw finding %d. You may tell the author why"
	}
	m.edit(prompt{title: fmt.Sprintf(title, r.Number), field: r.field(), previews: true, submit: func(text string, _ func()) {
		if r.Message = text; strings.TrimSpace(text) == "" {
			r.Message = ""
		}
		if r.action() == "" {
			m.refuse("A reply needs words. Press esc to leave it.")
			return
		}
		m.previewReply(r)
	}})
}

// refuseUnread takes the user back to a thread that has changed under their reply.
func (m *model) refuseUnread() {
	m.dialog, m.conversation.scrolled = nil, false
	m.refuse("Nothing was sent, because this thread has a new reply. Read it, and then send yours again. Your words are kept.")
}

func (m *model) previewReply(r reply) {
	m.load("Preparing the reply", func(ctx context.Context) (result, error) {
		text, err := m.app.PreviewReply(ctx, r.ReplyOptions)
		return func() {
			switch {
			case m.conversation.changedSince(r.thread):
				m.refuseUnread()
			case err != nil:
				m.fail(err)
			default:
				m.showReplyPreview(r, text)
			}
		}, nil
	})
}

// A replyPreview shows a reply word for word, as Markdown source.
type replyPreview struct {
	confirmation
	reply

	text string // empty if the thread is only resolved
}

func (m *model) showReplyPreview(r reply, text string) {
	p := &replyPreview{reply: r, text: text}
	p.write = p.lines
	m.dialog, m.typedAhead = p, nil
	p.glancedAt = m.redrawAfter(glanceTime)
}

func (p *replyPreview) input(m *model, msg tea.Msg) {
	r := p.reply
	switch key := keyOf(msg); key {
	case "y":
		if m.meant() && p.ready(m) {
			m.send(r)
		}
		return
	case "n", "q", "esc":
		m.dialog = nil
		m.tell("Nothing was sent.")
		return
	case "e":
		if m.dialog = nil; r.Answer == "" {
			m.writeReply(r)
		} else {
			m.editAnswer(r.thread, func(t view.Thread) {
				r.thread, r.Answer, r.Message = t, t.Answer.ID, t.Answer.Text
				m.previewReply(r)
			})
		}
		return
	case "x":
		r.Resolve = !r.Resolve
	case "w":
		r.Withdraw, r.Learn = !r.Withdraw, false
	default:
		p.scroll(key)
		m.otherKey(key)
		return
	}
	if r.action() != "" {
		m.previewReply(r)
	}
}

func (p *replyPreview) draw(m *model, _ screen) screen {
	row := m.conversation.row
	facts := styled.Line{styled.Plain.Of(fmt.Sprintf("As %s, you will ", row.Account)), styled.Bold.Of(p.action() + ".")}
	keys := []hint{{"e", "edit"}, {"x", "resolve too"}, {"w", "withdraw too"}, {"q", "back"}}
	if p.Resolve {
		keys[1].does = "do not resolve"
	}
	if p.Withdraw {
		keys[2].does = "do not withdraw"
	}
	if p.ready(m) {
		keys = slices.Insert(keys, 0, hint{"y", "send"})
	}
	title := styled.Line{
		styled.Bold.Of("Send to "), styled.Cyan.Of(row.Name()),
		styled.Plain.Of(fmt.Sprintf("  finding %d, on %s", p.Number, view.Location(p.thread.Finding.Finding))),
	}
	return screen{head: append([]styled.Line{title}, facts.Wrap(m.width)...), body: p.body(m.width), keys: keys}
}

func (p *replyPreview) lines(width int) (lines []styled.Line) {
	if p.Answer != "" {
		lines = prose(styled.Yellow, strings.Join(p.thread.Warnings(), "\n"), width)
	}
	if p.text == "" {
		lines = append(lines, section(styled.Faint.Of("No words are sent"), "", width)...)
	} else {
		lines = append(lines, section(styled.Bold.Of("Your reply"), p.text, width)...)
	}
	for _, r := range p.thread.Unanswered {
		lines = append(lines, section(styled.Faint.Of("From "+p.thread.Byline(r)), r.Body, width)...)
	}
	return lines
}

// send sends what a preview shows, and opens the next thread that waits.
func (m *model) send(r reply) {
	c := m.conversation
	c.readings++ // a reading that is on its way would be out of date
	c.reading, r.Step = false, m.showStep
	m.save("Sending", func(ctx context.Context) (result, error) {
		sent, err := m.app.Reply(ctx, r.ReplyOptions)
		threads, readErr := m.inbox.ReadThreads(ctx, c.row.Subject)
		return func() {
			m.dialog, m.typedAhead = nil, nil // those keys were not meant for what comes next
			if readErr == nil {
				c.set(threads)
			}
			switch {
			case errors.Is(err, app.ErrUnread):
				m.refuseUnread()
			case err != nil:
				m.fail(err)
			default:
				m.sent(r, sent)
			}
		}, nil
	})
}

func (m *model) sent(r reply, sent app.ReplyResult) {
	c := m.conversation
	if r.Answer == "" && r.Message != "" {
		m.keep(c.unsaved, r.field(), "")
	}
	if i := slices.IndexFunc(c.Threads.Threads, view.Thread.Waits); i >= 0 {
		c.moveTo(i)
	}
	text := "Done: " + sent.Reason + "."
	if sent.Sent {
		text = "Posted " + sent.Reason + "."
	}
	if sent.Learned != "" {
		text += " Added your words to " + sent.Learned + "."
	}
	if sent.Warning != "" {
		m.warn(text + " Warning: " + sent.Warning)
	} else {
		m.tell(text)
	}
}
