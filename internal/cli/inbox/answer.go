package inbox

import (
	"context"
	"fmt"
	"strings"

	"github.com/mergelens/mergelens/internal/app"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/view"
)

// onAnswer acts on a thread that holds a drafted answer.
func (m *model) onAnswer(t view.Thread, act func(view.Thread)) {
	if t.Answer == nil {
		m.refuse("This thread has no drafted answer. Press D to have one drafted, or r to reply yourself.")
		return
	}
	act(t)
}

// draftAnswer has the reviewer draft an answer while the user goes on.
func (m *model) draftAnswer(t view.Thread) {
	row := m.conversation.row
	progress, ok := m.startReviewer(row, fmt.Sprintf("drafting an answer on finding %d", t.Number))
	if !ok {
		return
	}
	options := app.AnswerOptions{Account: row.Account, Address: row.Address.String(), Number: t.Number, Step: progress}
	m.behind(func(ctx context.Context) (result, error) {
		answer, err := m.app.DraftAnswer(ctx, options)
		threads, readErr := m.inbox.StoredThreads(ctx, row.Subject)
		return func() {
			delete(m.reviews, row.ID())
			m.readList()
			if c := m.conversation; c != nil && c.row.ID() == row.ID() && readErr == nil {
				m.showThreads(threads)
				m.readThreads()
			}
			switch {
			case err != nil:
				m.warn(err.Error())
			case t.Answer != nil && t.Answer.ID == answer.ID:
				m.tell("This answer is kept, and no model ran. For a new one, press d and then D.")
			default:
				m.tell(fmt.Sprintf("The answer on finding %d of %s is drafted. Nothing was sent.", t.Number, row.Name()))
			}
		}, nil
	})
}

// changeAnswer saves a change of a held answer, shows the new threads, and calls done.
func (m *model) changeAnswer(change func(ctx context.Context, account, address string) (pr.Answer, error), done func(pr.Answer)) {
	c := m.conversation
	c.readings++ // a reading that is on its way would be out of date
	c.reading = false
	m.save("Saving", func(ctx context.Context) (result, error) {
		answer, err := change(ctx, c.row.Account, c.row.Address.String())
		if err != nil {
			return m.readThreads, err
		}
		threads, err := m.inbox.StoredThreads(ctx, c.row.Subject)
		if err != nil {
			return nil, err
		}
		return func() {
			done(answer)
			m.showThreads(threads)
			m.readThreads()
		}, nil
	})
}

// editAnswer lets the user reword a held answer, and then calls next, which may be nil.
func (m *model) editAnswer(t view.Thread, next func(view.Thread)) {
	id := t.Answer.ID
	m.edit(prompt{
		title: fmt.Sprintf("Edit the answer on finding %d", t.Number), field: answerField + " " + string(t.ID), initial: t.Answer.Text,
		submit: func(text string, saved func()) {
			if strings.TrimSpace(text) == "" {
				m.refuse("An answer needs words. To discard it, press esc and then d.")
				return
			}
			m.changeAnswer(func(ctx context.Context, account, address string) (pr.Answer, error) {
				return m.app.EditAnswer(ctx, account, address, id, text)
			}, func(answer pr.Answer) {
				saved()
				if t.Answer = &answer; next != nil {
					next(t)
				} else {
					m.tell("Saved the answer. Press p to send it.")
				}
			})
		},
	})
}

func (m *model) discardAnswer(t view.Thread) {
	unsaved := m.conversation.unsaved
	m.dialog = &question{
		text: fmt.Sprintf("Discard the drafted answer on finding %d?", t.Number),
		yes:  hint{"y", "discard"}, no: hint{"n", "keep"},
		agree: func() {
			m.changeAnswer(func(ctx context.Context, account, address string) (pr.Answer, error) {
				return m.app.DiscardAnswer(ctx, account, address, t.Answer.ID)
			}, func(pr.Answer) {
				m.keep(unsaved, answerField+" "+string(t.ID), "")
				m.tell("Discarded the answer. Nothing was sent.")
			})
		},
	}
}

// previewAnswer offers to send a held answer. One that concedes withdraws the finding,
// unless the user says otherwise.
func (m *model) previewAnswer(t view.Thread) {
	c := m.conversation
	if c.unsaved.Get(answerField+" "+string(t.ID)) != "" {
		m.refuse("Your edit of this answer is not saved. Press e, and then enter.")
		return
	}
	r := c.replyTo(t)
	r.Answer, r.Message, r.Withdraw = t.Answer.ID, t.Answer.Text, t.Answer.Stance == pr.Concede
	m.previewReply(r)
}
