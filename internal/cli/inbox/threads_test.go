package inbox

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/mergelens/mergelens/internal/app"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/view"
)

// someThreads returns nine, of which the seventh has the replies.
func someThreads(replies ...string) view.Threads {
	threads := view.Threads{State: pr.Open, Threads: make([]view.Thread, 9)}
	for i := range threads.Threads {
		t := &threads.Threads[i]
		t.Number, t.ID, t.Outcome = i+1, pr.Digest(fmt.Sprint(i)), pr.FindingOpen
		t.Path, t.Title, t.Comment = hostile, hostile, strings.Repeat(hostile, 20)
		t.Excerpt = []pr.Line{{Text: hostile}}
	}
	t := &threads.Threads[6]
	for i, body := range replies {
		t.Thread.Replies = append(t.Thread.Replies, pr.Remark{ID: fmt.Sprint(i), Author: hostile, Body: body})
	}
	t.Unanswered = t.Thread.Replies
	return threads
}

func inThreads(threads view.Threads) *model {
	m := newModel(nil)
	m.conversation = &conversation{row: someRows(1)[0], unsaved: &app.UnsavedText{}}
	m.conversation.set(threads)
	return m
}

func (m *model) previewText(text string) {
	t, _ := m.conversation.current()
	r := m.conversation.replyTo(t)
	r.Message = text
	m.showReplyPreview(r, text)
}

func TestEveryScreenOfTheThreadsFillsTheTerminalAndIsInert(t *testing.T) {
	held := someThreads(hostile)
	held.Stale, held.Threads[6].Answer, held.Threads[6].Outdated = strings.Repeat(hostile, 9), &pr.Answer{Text: hostile}, hostile
	for name, enter := range map[string]func(*model){
		"thread":   func(*model) {},
		"nothing":  func(m *model) { m.conversation.set(view.Threads{}); m.press("nrjD") },
		"editor":   func(m *model) { m.press("r") },
		"answer":   func(m *model) { m.press("e") },
		"question": func(m *model) { m.press("d") },
		"preview":  func(m *model) { m.previewText(hostile) },
	} {
		threads := held
		threads.Threads = slices.Clone(held.Threads)
		m := inThreads(threads)
		enter(m)
		wantFitsAndIsInert(t, name, m)
	}
}

func TestTheUnansweredReplyIsShownFirstWithEveryKey(t *testing.T) {
	threads := someThreads("Why not?")
	threads.Threads[6].Answer = &pr.Answer{Text: "Because."}
	m := inThreads(threads)
	wantShown(t, m, "thread 1/9", "▌ 7.", "Why not?", "Because.", "k scrolls",
		"r reply x resolve w withdraw L withdraw and learn p send answer e edit d discard D draft answer t diff ? help q back")
	m.press("n")
	wantShown(t, m, "thread 2/9", "▌ 1.")
	m.showThreads(someThreads("Why not?", "Well?"))
	wantShown(t, m, "▌ 1.", "Finding 7 has a new reply.")
}

func TestANewReplyClosesThePreview(t *testing.T) {
	m := inThreads(someThreads("Why not?"))
	m.previewText("Because.")
	if m.press("y"); m.waiting != nil {
		t.Fatal("a y that was typed blind sent the reply")
	}
	m.showThreads(someThreads("Why not?"))
	wantShown(t, m, "Your reply", "Because.")
	m.showThreads(someThreads("Why not?", "Never mind."))
	if wantShown(t, m, "Never mind.", "Nothing was sent"); m.dialog != nil {
		t.Error("the preview is still open")
	}
}
