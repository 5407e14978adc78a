package view

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"
	"github.com/mattn/go-runewidth"

	"github.com/mergelens/mergelens/internal/draft/outcome"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/view/jsondoc"
)

// Threads are the findings that were posted on a pull request, by number. Their text is untrusted.
type Threads struct {
	pr.Subject

	State   pr.State  // empty if the threads have never been read
	ReadAt  time.Time // when the forge showed them
	Stale   string    // why the forge could not be read just now
	Threads []Thread
}

// A Thread is one posted finding with its conversation.
type Thread struct {
	outcome.Finding

	Unanswered  []pr.Remark // empty once the pull request is closed
	Unconfirmed bool        // a reply of the user's may not have reached the forge
	Answer      *pr.Answer  // the one that is held, or nil
	Outdated    string      // why that answer may not fit any more
}

// Waits reports whether the thread needs the user.
func (t Thread) Waits() bool { return len(t.Unanswered) > 0 || t.Answer != nil || t.Unconfirmed }

// Facts lists what there is to say of a thread besides its outcome.
func (t Thread) Facts() (facts []string) {
	add := func(applies bool, fact string) {
		if applies {
			facts = append(facts, fact)
		}
	}
	seen, reactions := t.Thread, t.Thread.Reactions
	add(seen.Resolved, "resolved")
	add(reactions.Up > 0, count(reactions.Up, "thumb")+" up")
	add(reactions.Down > 0, count(reactions.Down, "thumb")+" down")
	add(reactions.Other > 0, count(reactions.Other, "other reaction"))
	add(seen.Line > 0 && (seen.Path != t.Path || seen.Line != t.Line), fmt.Sprintf("the code has moved to %s:%d", seen.Path, seen.Line))
	add(t.Placement == pr.InSummary, "posted in the summary")
	add(t.Own, "your comment")
	add(t.Reworded && !t.Own, "edited by you")
	return facts
}

// Byline says who wrote a reply, and when. Only the user's own starts without an @,
// so no name can pass for them.
func (t Thread) Byline(r pr.Remark) string {
	who := "@" + clip(strings.Join(strings.Fields(r.Author), " "), 30)
	switch {
	case r.Own:
		who = "You"
	case r.Bot:
		who += " (a bot)"
	}
	if who += ", " + when(r.At); slices.Contains(t.Unanswered, r) {
		who += ", unanswered"
	}
	return who
}

// AnswerHeading introduces the held answer.
func (t Thread) AnswerHeading() string {
	stance := map[pr.Stance]string{
		pr.Concede: "The reviewer concedes.", pr.Hold: "The reviewer holds that the finding stands.",
		pr.Settled: "The reviewer finds the fault fixed.", pr.Explain: "The reviewer explains.",
	}[t.Answer.Stance]
	if t.Answer.Status == pr.Edited {
		return "Drafted answer, edited by you and not sent. " + stance
	}
	return "Drafted answer, not sent. " + stance
}

// Warnings returns what the user should know before they answer.
func (t Thread) Warnings() (warnings []string) {
	if t.Outdated != "" {
		warnings = append(warnings, "This answer may be out of date: "+t.Outdated+".")
	}
	if t.Unconfirmed {
		warnings = append(warnings, "The forge has not confirmed your last reply. You can send it again, and it is posted only once.")
	}
	return warnings
}

// Staleness says that the forge could not be read, and what is shown instead. It is empty otherwise.
func (t Threads) Staleness() string {
	switch {
	case t.Stale == "":
		return ""
	case t.ReadAt.IsZero():
		return "The forge could not be read, so no replies are shown: " + t.Stale
	default:
		return fmt.Sprintf("The forge could not be read, so this is what was stored at %s: %s", when(t.ReadAt), t.Stale)
	}
}

// Awaiting counts what waits in a conversation, as in "2 replies, 1 drafted answer".
func Awaiting(replies, answers int) string {
	var parts []string
	if replies > 0 {
		parts = append(parts, english.Plural(replies, "reply", "replies"))
	}
	if answers > 0 {
		parts = append(parts, count(answers, "drafted answer"))
	}
	return strings.Join(parts, ", ")
}

// Threads writes each posted finding with its code, replies and state.
func (t Text) Threads(threads Threads) {
	t.line(bold.of(threads.Address.Short()), plain.of("  "+threads.Title))
	t.line(faint.of("  " + join(", ", string(threads.State), "commit "+threads.Head.Short(), count(len(threads.Threads), "posted finding"))))
	if text := threads.Staleness(); text != "" {
		t.Warning(text)
	}
	for _, thread := range threads.Threads {
		t.line()
		t.Thread(thread)
	}
	t.line()
}

// Thread writes one finding and its conversation.
func (t Text) Thread(thread Thread) {
	f := thread.Finding.Finding
	t.line(plain.f("  %d. ", thread.Number), cyan.of(Location(f)), plain.of("  "), severityStyle(f.Severity).of(string(f.Severity)), bold.of("  "+string(thread.Outcome)))
	if facts := thread.Facts(); len(facts) > 0 {
		t.line(faint.of("  " + strings.Join(facts, ", ")))
	}
	if f.Anchor != nil {
		t.excerpt(t.fitted(f.Excerpt), *f.Anchor)
	}
	t.quoted("  │ ", bold, f.Title)
	t.quoted("  │ ", plain, f.Comment)
	for _, r := range thread.Thread.Replies {
		t.line()
		t.line(bold.of("    " + thread.Byline(r)))
		t.quoted("    │ ", plain, r.Body)
	}
	if thread.Answer != nil {
		t.line()
		t.line(bold.of("    " + thread.AnswerHeading()))
		t.quoted("    ╎ ", plain, thread.Answer.Text)
	}
	for _, warning := range thread.Warnings() {
		t.line(yellow.of("    " + warning))
	}
}

// quoted writes anyone's text behind a margin. Unlike block, it breaks every row that is too
// long. The terminal would start the rest without the margin, where it could pass for a heading.
func (t Text) quoted(margin string, s style, text string) {
	width := t.Width - columns(margin)
	for line := range strings.Lines(text) {
		for _, row := range wrap([]span{s.of(withSpaces(strings.TrimRight(line, "\r\n")))}, width) {
			var words strings.Builder
			for _, part := range row {
				words.WriteString(part.text)
			}
			whole := words.String()
			if width > 0 {
				whole = runewidth.Wrap(whole, width)
			}
			for piece := range strings.SplitSeq(whole, "\n") {
				t.row(faint.of(margin), s.of(piece))
			}
		}
	}
}

// fitted cuts code to the width, for the same reason.
func (t Text) fitted(lines []pr.Line) []pr.Line {
	const gutter = 11
	lines = slices.Clone(lines)
	for i, l := range lines {
		if t.Width > gutter {
			lines[i].Text = runewidth.Truncate(withSpaces(l.Text), t.Width-gutter, "…")
		}
	}
	return lines
}

// withSpaces returns a line as it is shown, so that its width can be measured.
func withSpaces(line string) string {
	return withoutJobCommands(strings.ReplaceAll(inert(line), "\t", "    "))
}

// ThreadsJSON is the document of threads.
func ThreadsJSON(threads Threads) jsondoc.Document {
	doc := jsondoc.Threads{
		Address: threads.Address.String(), Account: threads.Account, Title: threads.Title, URL: threads.URL,
		State: threads.State, Head: threads.Head, ReadAt: threads.ReadAt, Stale: threads.Stale, Threads: []jsondoc.Thread{},
	}
	for _, t := range threads.Threads {
		public := jsondoc.Thread{
			Number: t.Number, ID: t.ID, Path: t.Path, Line: t.Line, Severity: t.Severity, Category: t.Category,
			Title: t.Title, Comment: t.Comment, Excerpt: jsondoc.Public[[]jsondoc.Line](t.Excerpt), URL: t.Thread.URL,
			Outcome: t.Outcome, Code: t.Thread.Code, Own: t.Own, Reworded: t.Reworded, Resolved: t.Thread.Resolved,
			Reactions: jsondoc.Public[jsondoc.Reactions](t.Thread.Reactions), Unanswered: len(t.Unanswered), Unconfirmed: t.Unconfirmed,
			Replies: append([]jsondoc.Remark{}, jsondoc.Public[[]jsondoc.Remark](t.Thread.Replies)...),
		}
		if a := t.Answer; a != nil {
			public.Answer = &jsondoc.HeldAnswer{ID: a.ID, Stance: a.Stance, Text: a.Text, Edited: a.Status == pr.Edited, Outdated: t.Outdated}
		}
		doc.Threads = append(doc.Threads, public)
	}
	return doc
}
