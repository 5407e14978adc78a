package view

import (
	"cmp"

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
	f := h.Finding
	t.line(bold.f("%s  finding %d", h.Subject.Address.Short(), f.Number), plain.of("  "+join("  ", Location(f.Finding), f.Title)))
	t.block(plain.of("    "), faint.of(f.Comment))
	for _, r := range f.Thread.Replies {
		t.line()
		t.line(plain.of("  "+r.Author), faint.of("  "+when(r.At)))
		t.block(faint.of("  > "), plain.of(r.Body))
	}
	t.line()
	heading := map[pr.Stance]string{
		pr.Concede: "The reviewer concedes", pr.Hold: "The reviewer holds that the finding stands", pr.Settled: "The reviewer sees it as fixed",
	}[h.Answer.Stance]
	if h.Answer.Original != "" {
		heading = "The answer, as you edited it"
	}
	t.line(bold.of(cmp.Or(heading, "The reviewer's answer") + ":"))
	t.block(plain.of("    "), plain.of(h.Answer.Text))
	t.line()
	if h.Outdated != "" {
		t.Warning("this answer may be outdated, because " + h.Outdated)
	}
}
