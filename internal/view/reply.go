package view

import (
	"github.com/mergelens/mergelens/internal/draft/outcome"
	"github.com/mergelens/mergelens/internal/pr"
)

// A HeldAnswer is a drafted answer, with what the user must read before they send it.
type HeldAnswer struct {
	Subject  pr.Subject
	Finding  outcome.Finding
	Answer   pr.Answer
	Outdated string // why it may not fit the thread, if so
}

// HeldAnswer writes a finding, the replies to it, and the answer that waits.
func (t Text) HeldAnswer(h HeldAnswer) {
	t.line(bold.of(h.Subject.Address.Short()), plain.of("  "+h.Subject.Title))
	t.line()
	t.Thread(Thread{Finding: h.Finding, Answer: &h.Answer, Outdated: h.Outdated})
	t.line()
}
