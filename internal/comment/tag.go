package comment

import (
	"strings"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/sys/lazy"
)

// A summary has tags: lines that are as invisible as a marker, and that say where
// each finding starts and which earlier ones are fixed. They hold the post's id,
// so no text that was written before the post can use one as a link.
const (
	listedTag = "listed" // a finding starts here
	endTag    = "end"    // the findings stop here
	fixedTag  = "fixed"

	// tagRoom is the bytes that a tag takes, with its blank line.
	tagRoom = len("[mergelens:0123456789abcdef:listed:0123456789abcdef]: #\n\n")
)

var tagLine = lazy.Compile(`^\[mergelens:([\w-]*):(listed|end|fixed):([\w-]*)\]: #\s*$`)

type tag struct {
	post    pr.ID
	kind    string
	finding pr.Digest
}

func (t tag) line() string {
	return "[mergelens:" + string(t.post) + ":" + t.kind + ":" + string(t.finding) + "]: #"
}

func parseTag(line string) (tag, bool) {
	fields := tagLine.Get().FindStringSubmatch(line)
	if fields == nil {
		return tag{}, false
	}
	return tag{pr.ID(fields[1]), fields[2], pr.Digest(fields[3])}, true
}

func tagged(text pr.Text, post pr.ID) string {
	var out strings.Builder
	var last []string
	done := 0
	for i, id := range text.Listed {
		start := tag{post, listedTag, id}.line()
		at, ok := spanOf(text, i)
		if !ok || at.Start < done {
			last = append(last, start)
			continue
		}
		out.WriteString(text.Summary[done:at.Start] + start + "\n\n" + text.Summary[at.Start:at.End])
		if next, _ := spanOf(text, i+1); next.Start != at.End+len("\n\n") {
			out.WriteString("\n\n" + tag{post, endTag, ""}.line())
		}
		done = at.End
	}
	for _, id := range text.Fixed {
		last = append(last, tag{post, fixedTag, id}.line())
	}
	return paragraphs(out.String()+text.Summary[done:], paragraphs(last...))
}

// spanOf returns where the summary has its listed finding number i.
func spanOf(text pr.Text, i int) (pr.Span, bool) {
	if i >= len(text.Spans) {
		return pr.Span{}, false
	}
	at := text.Spans[i]
	return at, 0 <= at.Start && at.Start < at.End && at.End <= len(text.Summary)
}

func tagsRoom(text pr.Text) int {
	return (len(text.Listed) + len(text.Fixed)) * tagRoom
}

// shortenSummary cuts text's summary to room bytes, and forgets the findings
// whose first paragraph is lost.
func shortenSummary(text pr.Text, room int) pr.Text {
	short := pr.Text{Summary: shorten(text.Summary, room), Fixed: text.Fixed, Verdict: text.Verdict}
	// Blocks that end within the same bytes are as they were.
	same := commonPrefix(text.Summary+"\n\n", short.Summary+"\n\n")
	for i, id := range text.Listed {
		at, ok := spanOf(text, i)
		if !ok || at.Start > len(same) || !strings.Contains(same[at.Start:], "\n\n") {
			break
		}
		if at.End+len("\n\n") > len(same) {
			at.End = len(short.Summary)
		}
		short.Listed, short.Spans = append(short.Listed, id), append(short.Spans, at)
	}
	return short
}

func commonPrefix(a, b string) string {
	n := 0
	for n < len(a) && n < len(b) && a[n] == b[n] {
		n++
	}
	return a[:n]
}
